package redact

import "strings"

// pair follows settings whose name and value stand apart, in either order:
//
//   - name: DB_PASSWORD      <input type="password" value="x">      --name db-password --value x
//     value: x               <key>Password</key><string>x</string>  (user, password) VALUES ('a', 'x')
type pair struct {
	// until is how far the value of the latest secret's name may stand.
	until int
	role  role
	// column is that name's place in a list in brackets.
	column int
	// earlier is the latest value that had no such name before it.
	earlier span
}

func (f *finder) expectPairedValue(n *name, r role) {
	f.pair.until, f.pair.role = n.end+reach, r
	behind := f.lineBehind(n.start)
	f.pair.column = strings.Count(behind[strings.LastIndexByte(behind, '(')+1:], ",")
	earlier := f.pair.earlier
	if earlier.end == 0 || n.start < earlier.end || n.start-earlier.end > reach {
		return
	}
	between := f.text[earlier.end:n.start]
	if !strings.ContainsAny(between, "}>") && !strings.Contains(between, "- ") && strings.Count(between, "\n") <= 1 {
		f.mask(earlier, r)
	}
}

// pairedValue applies to a name such as "value".
func (f *finder) pairedValue(n *name) bool {
	expected := n.start < f.pair.until
	if expected && isAny(n.text, "name", "key") && f.startsEntry(n) {
		f.pair.until = 0
	}
	isBody := isAny(n.text, "--body", "-b") && f.command.takes("named") // gh secret set NAME --body x
	isValue := n.last&valueWord != 0 || expected && (isBody || isAny(n.text, "default", "string", "text"))
	if !isValue {
		return false
	}
	if !expected {
		if i, _, ok := f.afterSeparator(n); ok {
			f.pair.earlier = f.shortWord(i)
		}
		return false
	}
	found := f.assignment(n, f.pair.role) || f.rows(n) || n.text[0] == '-' && f.flagValue(n.end, f.pair.role)
	if found {
		f.pair.until = 0
	}
	return found
}

// startsEntry reports the "name" of the next entry in a list.
func (f *finder) startsEntry(n *name) bool {
	before := strings.TrimRight(f.lineBehind(n.start), `"' `)
	return strings.HasSuffix(before, "-") || strings.HasSuffix(before, "{")
}

// rows masks the secret column in the rows of an SQL INSERT.
func (f *finder) rows(n *name) (found bool) {
	for i := f.skip(n.end, " \t\r\n"); f.at(i) == '('; found = true {
		row := f.bracketed(i)
		f.mask(f.cell(row, f.pair.column), f.pair.role)
		f.next = row.end
		i = f.skip(row.end+1, ", \t\r\n")
	}
	return found
}

// cell returns one of the values in a row, or the whole row if it has too few.
func (f *finder) cell(row span, column int) span {
	start := row.start
	for i := start; i <= row.end; i++ {
		switch c := f.at(i); {
		case i < row.end && isQuote(c):
			i = f.quoted(i).end
		case i < row.end && c == '(':
			i = f.bracketed(i).end
		case (c == ',' || i == row.end) && column == 0:
			return f.trimmed(f.skipBlanks(start), i)
		case c == ',':
			start, column = i+1, column-1
		}
	}
	return row
}
