package shell

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Command is a simple command as it is spelled. Quotes are removed and nothing is
// expanded: a variable reads "$NAME", and any other expansion "*".
type Command struct {
	// Words start with the assignments, or with a keyword such as "for".
	Words []string
	// Inputs are the files that it is given with "<", and the texts with "<<" and "<<<".
	Inputs []string
}

// Commands returns the commands of a text, those inside others too. A text that is no
// Bash, such as a Python program, is cut at its punctuation and read piece by piece.
func Commands(text string) []Command {
	parser, _ := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	if commands, parsed := parseCommands(parser, text); parsed {
		return commands
	}
	return commandsInPieces(parser, text)
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func parseCommands(parser *syntax.Parser, text string) (commands []Command, parsed bool) {
	if len(text) > maxCommandBytes {
		return nil, false
	}
	file, err := parser.Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			if c := spellStatement(statement); len(c.Words)+len(c.Inputs) > 0 {
				commands = append(commands, c)
			}
		}
		return true
	})
	return commands, true
}

func spellStatement(statement *syntax.Stmt) (c Command) {
	switch command := statement.Cmd.(type) {
	case *syntax.DeclClause:
		c.Words = []string{command.Variant.Value}
	case *syntax.TestClause:
		c.Words = []string{"[["}
	case *syntax.ForClause, *syntax.CaseClause, *syntax.ArithmCmd, *syntax.LetClause:
		c.Words = []string{"for"} // their words are operands, and name no program
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			return n == statement
		case *syntax.Word:
			c.Words = append(c.Words, spell(n))
		case *syntax.Assign:
			if n.Name == nil || n.Array != nil {
				return true
			}
			c.Words = append(c.Words, n.Name.Value+"="+spell(n.Value))
		case *syntax.Redirect:
			if strings.HasPrefix(n.Op.String(), "<") {
				c.Inputs = append(c.Inputs, spell(n.Word), spell(n.Hdoc))
			}
		default:
			return true
		}
		return false
	})
	return c
}

func spell(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return spellParts(word.Parts)
}

// punctuation is what a backslash is taken to escape. Before anything else it may be part of a Windows path.
const punctuation = " \t\n;|&()<>'\"`$\\"

func spellParts(parts []syntax.WordPart) string {
	texts := make([]string, 0, 4)
	for _, part := range parts {
		text := "*"
		switch p := part.(type) {
		case *syntax.Lit:
			text = unescape(p.Value, punctuation)
		case *syntax.SglQuoted:
			text = p.Value
		case *syntax.DblQuoted:
			text = spellParts(p.Parts)
		case *syntax.ExtGlob:
			text = p.Pattern.Value
		case *syntax.ParamExp:
			if p.Param != nil {
				text = "$" + p.Param.Value
			}
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "")
}

// pieces matches what lies between the marks that end a command or a call in most languages.
var pieces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\B#.*|[^;|&()\n` + "`])+")
})

func commandsInPieces(parser *syntax.Parser, text string) (commands []Command) {
	for _, at := range pieces().FindAllStringIndex(text, -1) {
		before, piece, after := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
		isArgument := strings.HasPrefix(after, ")") && !strings.HasSuffix(before, "$(")
		if isArgument && strings.TrimFunc(strings.Trim(piece, ` "'`), unicode.IsLetter) == "" {
			continue // print(env) runs no command
		}
		// After a first word, "if" and "for" are no keywords.
		found, parsed := parseCommands(parser, ": "+piece)
		if parsed {
			found[0].Words = found[0].Words[1:]
		} else {
			found = []Command{{Words: strings.FieldsFunc(piece, func(c rune) bool { return c != '\\' && strings.ContainsRune(punctuation, c) })}}
		}
		commands = append(commands, found...)
	}
	return commands
}
