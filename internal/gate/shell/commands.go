package shell

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Command is a simple command as it is spelled. Quotes are removed and nothing is
// expanded: a variable reads "$NAME" or "$NAME:default", and any other expansion "*".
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
			if n.Hdoc != nil {
				c.Inputs = append(c.Inputs, spell(n.Hdoc)+"\n")
			} else if strings.HasPrefix(n.Op.String(), "<") {
				c.Inputs = append(c.Inputs, spell(n.Word))
			}
		default:
			return true
		}
		return false
	})
	return c
}

func spell(word *syntax.Word) string {
	var text strings.Builder
	if word != nil {
		spellParts(&text, word.Parts)
	}
	return text.String()
}

// punctuation is what a backslash is taken to escape. Before anything else it may be part of a Windows path.
const punctuation = " \t\n;|&()<>'\"`$\\"

func spellParts(text *strings.Builder, parts []syntax.WordPart) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(p.Value, punctuation))
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			spellParts(text, p.Parts)
		case *syntax.ExtGlob:
			text.WriteString(p.Pattern.Value)
		case *syntax.ParamExp:
			if p.Param != nil {
				text.WriteString("$" + p.Param.Value)
			}
			if p.Exp != nil && p.Exp.Word != nil && among(p.Exp.Op.String(), "- :- = :=") {
				text.WriteString(":")
				spellParts(text, p.Exp.Word.Parts)
			}
		default:
			text.WriteString("*")
		}
	}
}

func commandsInPieces(parser *syntax.Parser, text string) (commands []Command) {
	for start := 0; start < len(text); {
		end := start + pieceLength(text[start:])
		piece := text[start:end]
		isArgument := strings.HasPrefix(text[end:], ")") && !strings.HasSuffix(text[:start], "$(")
		isVariable := isArgument && among(strings.Trim(piece, ` "'`), "env set") // print(env) runs no command
		if !isVariable && strings.TrimSpace(piece) != "" {
			commands = append(commands, readPiece(parser, piece)...)
		}
		start = end + 1
	}
	return commands
}

// pieceLength finds the first mark, outside quotes and comments, that ends a command or a call in most languages.
func pieceLength(text string) int {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case ';', '|', '&', '(', ')', '`', '\n':
			return i
		case '"', '\'':
			i += 1 + strings.IndexByte(text[i+1:], c)
		case '#':
			if i == 0 || text[i-1] <= ' ' {
				comment, _, _ := strings.Cut(text[i:], "\n")
				return i + len(comment)
			}
		}
	}
	return len(text)
}

func readPiece(parser *syntax.Parser, piece string) []Command {
	commands, parsed := []Command(nil), false
	if strings.ContainsAny(piece, `"'#<>$\`) {
		commands, parsed = parseCommands(parser, ": "+piece) // after a first word, "if" and "for" are no keywords
	}
	if parsed {
		commands[0].Words = commands[0].Words[1:]
	} else {
		commands = []Command{{Words: strings.FieldsFunc(piece, func(c rune) bool { return c <= ' ' || strings.ContainsRune(";|&()<>'\"`", c) })}}
	}
	for i, word := range commands[0].Words {
		commands[0].Words[i] = strings.TrimSuffix(word, ",")
	}
	return commands
}
