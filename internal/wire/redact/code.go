package redact

import "strings"

// code masks the strings that a program passes beside a secret's name:
//
//	setPassword("x")    fill("#password", "x")    getByLabel("Password").fill("x")    env.PASSWORD || "x"
func (f *finder) code(n *name, r role) bool {
	i := n.end
	if end := f.skip(i, "]"); isQuote(f.at(end)) {
		i = end + 1 // it ends the name
	}
	gap := f.gapBeforeString(i)
	if gap == "" || strings.Contains(gap, ";") {
		return false
	}
	isCall := f.at(n.end) == '(' || isOneOf(gap[0], ".)]") && strings.Contains(gap, "(")
	isOperator := consistsOf(gap, " ,|?]") && !strings.Contains(strings.ReplaceAll(gap, "||", ""), "|")
	if isWordOfASentence := gap == " " && i == n.end && n.words == 1; isWordOfASentence || !isCall && !isOperator {
		return false
	}
	return f.maskStrings(i, r)
}

// gapBeforeString returns the text from i to the next quote on its line, or "" if there is none.
func (f *finder) gapBeforeString(i int) string {
	line := f.lineAhead(i)
	return line[:max(0, strings.IndexAny(line, `"'`))]
}

// callsWithStrings reports a call or look-up at i that is given a string, such as getenv("A", "x") or []byte("x").
func (f *finder) callsWithStrings(i int) bool {
	gap := f.gapBeforeString(i)
	function, _, isCall := strings.Cut(gap, "(")
	return (isCall || strings.HasSuffix(gap, "[")) && len(function) > 1 && consistsOf(function, letters+digits+"_.:[]")
}

// maskStrings masks the strings from i to the end of their statement, apart from keys, paths and addresses.
func (f *finder) maskStrings(i int, r role) (found bool) {
	for {
		gap := f.gapBeforeString(i)
		i += len(gap)
		endsStatement := strings.Contains(gap, ";") || found && !strings.Contains(gap, ",")
		if _, opens := f.opensQuote(i); !opens || !isQuote(f.at(i)) || endsStatement {
			return found
		}
		value := f.shortWord(i)
		switch {
		case value.end == 0:
			return f.mask(f.quoted(i), r)
		case f.at(value.end+1) == ':': // the key of another member
			return found
		case isPlace(f.slice(value)) && !found:
			return false
		case isPlace(f.slice(value)), isVariableName(f.slice(value)):
			f.mask(value, noRole)
		default:
			f.mask(value, r)
		}
		found, i = true, value.end+1
	}
}

// signInCall masks the strings after the first in a call such as login("bob", "x").
func (f *finder) signInCall(n *name) bool {
	gap := f.gapBeforeString(n.end)
	if gap == "" || strings.Contains(gap, ")") {
		return false
	}
	i := n.end
	if isFirst := strings.TrimSpace(gap) == "("; isFirst {
		i = f.shortWord(n.end+len(gap)).end + 1
	}
	for i >= n.end && i < n.end+reach {
		if gap = f.gapBeforeString(i); gap == "" || strings.ContainsAny(gap, ")={") {
			break
		}
		if f.maskStrings(i, passwordRole) {
			return true
		}
		i = f.shortWord(i+len(gap)).end + 1 // a host or an address
	}
	return false
}

// identifiedBy masks the password in SQL's "IDENTIFIED BY x" and "IDENTIFIED WITH plugin BY x".
func (f *finder) identifiedBy(n *name) bool {
	line := f.lineAhead(n.end)
	by := max(strings.Index(line, " BY "), strings.Index(line, " by "))
	if by < 0 {
		return false
	}
	start := f.skipBlanks(n.end + by + len(" BY"))
	_, quoted := f.opensQuote(start)
	if isSQL := n.text == "IDENTIFIED" && !strings.HasPrefix(f.ahead(start), "PASSWORD"); quoted || isSQL {
		return f.mask(f.word(start), passwordRole)
	}
	return f.maskIfHidden(f.shortWord(start), doubtfulRole)
}

// isVariableName reports a string such as "DB_PASSWORD", which says where a secret is kept.
func isVariableName(text string) bool {
	return strings.Contains(text, "_") && consistsOf(text, upperCase+"_") && roleOfName(text) >= secretRole
}
