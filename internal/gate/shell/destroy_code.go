package shell

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxArgumentBytes is how much of a call's arguments is read in inline code.
const maxArgumentBytes = 2048

var (
	codeName = wordlist.Pattern(`[A-Za-z_]\w*`)
	// sqlShape tells a statement from a label such as "delete tag".
	sqlShape   = wordlist.Pattern(`\b(?:DELETE|TRUNCATE)\s|(?i:\bdelete\s+(?:\S+\s+)?from\s|\bupdate\s[^;]*\sset\s|\b(?:drop|create|alter|insert)\s|\btruncate\s+table\s)`)
	codeAssign = wordlist.Pattern(`([A-Za-z_]\w*) *= *[^=\n;][^\n;]*`)
)

// snippet is code in any language, beside a copy in which strings and comments are blanked out.
// So a script that only edits or prints the text "rmtree(" removes nothing.
type snippet struct{ text, bare string }

func newSnippet(text string) snippet {
	bare := []byte(text)
	for i := 0; i < len(text); i++ {
		opening, closing := text[i:i+1], text[i:i+1]
		switch startsWord := i == 0 || text[i-1] <= ' '; {
		case strings.HasPrefix(text[i:], `"""`), strings.HasPrefix(text[i:], `'''`):
			opening, closing = text[i:i+3], text[i:i+3]
		case startsWord && (text[i] == '#' || strings.HasPrefix(text[i:], "// ")):
			closing = "\n"
		case !strings.ContainsAny(opening, "'\"`"):
			continue
		}
		mark := byte(0)
		if closing == "\n" {
			mark = ' '
		}
		for i += len(opening); i < len(text) && !strings.HasPrefix(text[i:], closing); i++ {
			if bare[i] = mark; text[i] == '\\' && mark == 0 && i+1 < len(text) {
				i++
				bare[i] = mark
			}
		}
		i += len(closing) - 1
	}
	return snippet{text, string(bare)}
}

func (s snippet) part(from, to int) snippet { return snippet{s.text[from:to], s.bare[from:to]} }

// literals returns the contents of the strings.
func (s snippet) literals() (texts []string) {
	for i := 0; i < len(s.bare); i++ {
		if length := len(s.bare[i:]) - len(strings.TrimLeft(s.bare[i:], "\x00")); length > 0 {
			texts = append(texts, s.text[i:i+length])
			i += length
		}
	}
	return texts
}

// firstArgument returns that of the call whose name ends at an offset.
func (s snippet) firstArgument(at int) snippet {
	if at == len(s.bare) || s.bare[at] != '(' && s.bare[at] != ' ' {
		return snippet{}
	}
	end, depth := at+1, 0
	for ; end < min(len(s.bare), at+maxArgumentBytes); end++ {
		c := s.bare[end]
		if strings.IndexByte("([{", c) >= 0 {
			depth++
		} else if strings.IndexByte(")]}", c) >= 0 {
			depth--
		}
		if depth < 0 || depth == 0 && (c == ',' || c == ';' || c == '\n' && s.bare[at] == ' ') {
			break
		}
	}
	return s.part(at+1, end)
}

// destroysInCode looks for the calls that remove folders, run commands or SQL, or wipe data.
func (c *call) destroysInCode(text string) {
	c.spend(parsingCost * len(text))
	code, w := newSnippet(text), lossWords()
	var variables map[string]snippet
	var system *marks
	marksOf := func() marks {
		if system == nil {
			system = new(c.marksInCode(code))
		}
		return *system
	}
	for _, at := range codeName().FindAllStringIndex(code.bare, -1) {
		name := strings.ToLower(strings.ReplaceAll(code.bare[at[0]:at[1]], "_", ""))
		isMethod := at[0] > 0 && strings.IndexByte(".:>", code.bare[at[0]-1]) >= 0
		wipes := isMethod && (w.DataCalls.Has(name) || w.ResourceCalls.Has(name) || name == "delete" && strings.HasSuffix(code.bare[:at[0]], ".all()."))
		if !wipes && !w.TreeCalls.Has(name) && !w.ShellCalls.Has(name) && !w.QueryCalls.Has(name) {
			continue
		}
		if variables == nil {
			variables = code.variables()
		}
		argument := code.firstArgument(at[1])
		if known, ok := variables[strings.TrimSpace(argument.bare)]; ok {
			argument = known
		}
		c.spend(2*maxArgumentBytes + parsingCost*len(argument.text))
		switch {
		case wipes:
			c.wipesInCode(code, at, argument, marksOf())
		case w.TreeCalls.Has(name):
			c.removes(pathInCode(argument, variables), true)
		default:
			c.runsFromCode(name, argument, marksOf)
		}
	}
}

// variables returns what is first assigned to each name.
func (s snippet) variables() map[string]snippet {
	found := map[string]snippet{}
	for _, at := range codeAssign().FindAllStringSubmatchIndex(s.bare, -1) {
		if name := s.bare[at[2]:at[3]]; found[name].text == "" {
			start := at[3] + strings.IndexByte(s.bare[at[3]:], '=') + 1
			found[name] = s.part(start, min(at[1], start+maxArgumentBytes))
		}
	}
	return found
}

func (c *call) marksInCode(code snippet) marks {
	m := c.marks()
	for _, text := range code.literals() {
		if !strings.ContainsAny(text, " \n") || strings.Contains(text, "dbname=") {
			m = m.with(text)
		}
	}
	return m
}

// pathInCode joins the strings of an expression. One that starts from something unknown gives no path.
func pathInCode(expression snippet, variables map[string]snippet) value {
	var start []string
	for _, name := range codeName().FindAllString(expression.bare, -1) {
		switch known, isVariable := variables[name]; {
		case lossWords().HomeCalls.Has(name):
			start = []string{"~"}
		case lossWords().FolderCalls.Has(name):
			start = []string{"."}
		case name == "parent" && len(start) > 0:
			start = append(start, "..")
		case among(name, "os path Path pathlib join resolve expanduser expandvars abspath str require process env environ ENV getenv get Dir File expand_path r"):
		case isVariable && start == nil:
			if start = []string{pathInCode(known, nil).text}; start[0] == "" {
				return value{}
			}
			variables = nil // one is followed, which bounds the work
		default:
			return value{}
		}
	}
	for _, text := range expression.literals() {
		switch text = strings.Replace(strings.Replace(text, "$ENV{HOME}", "~", 1), "$HOME", "~", 1); {
		case among(text, "os path node:os node:path"):
		case among(text, "HOME USERPROFILE"):
			start = []string{"~"}
		default:
			start = append(start, text)
		}
	}
	return literal(strings.Join(start, "/"))
}

func (c *call) runsFromCode(name string, argument snippet, system func() marks) {
	texts := argument.literals()
	if len(texts) == 0 {
		return
	}
	truncates := strings.HasPrefix(texts[0], "truncate ") && !among(name, "run text exec")
	if lossWords().QueryCalls.Has(name) && (truncates || sqlShape().MatchString(texts[0])) {
		c.destroysInSQL(c.name+" *", texts[0], system())
	}
	if lossWords().ShellCalls.Has(name) {
		command := texts[0]
		if strings.HasPrefix(strings.TrimSpace(argument.bare), "[") {
			command = Join(texts)
		}
		// What the language adds to the string is not known.
		if _, rest, _ := strings.Cut(argument.bare, "\x00"); strings.ContainsAny(rest, "+%") {
			command += "?"
		}
		c.onlyLosses(anyHarm, func() { c.script(command, value{}) })
	}
}

// wipesInCode handles a method that drops or empties something. With a filter, it only picks some rows.
func (c *call) wipesInCode(code snippet, at []int, argument snippet, m marks) {
	method := code.bare[at[0]:at[1]]
	name := strings.ToLower(strings.ReplaceAll(method, "_", ""))
	before := code.bare[max(0, at[0]-maxLossBytes):at[0]]
	filtered := strings.Trim(argument.bare, "{} ") != "" && among(name, "deletemany drop remove truncate") ||
		among(name, "deleteall destroyall") && strings.HasSuffix(before, ").")
	isAmbiguous := among(name, "drop remove truncate") && !strings.HasPrefix(c.name, "mongo") && !strings.Contains(before, "db.") && !strings.HasSuffix(before, "::")
	loss := Loss{Harm: Data, Things: "row record document", Production: m.production}
	if lossWords().ResourceCalls.Has(name) {
		loss = Loss{Harm: Resources, Names: argument.literals(), Things: "bucket instance database table stack cluster", Production: m.production}
	} else if receivers := NameParts(before); len(receivers) > 0 && !fits(name, "flush*|dropall|dropdatabase") {
		receivers = slices.DeleteFunc(receivers, func(word string) bool { return among(word, "objects all") })
		loss.Names = receivers[max(0, len(receivers)-1):]
	}
	if !filtered && !isAmbiguous && !m.with(strings.Join(loss.Names, " ")).spare(loss.Harm) {
		c.destroy(c.name+" * "+strings.Join(append([]string{method}, loss.Names...), " "), loss)
	}
}
