package allowances

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// Command returns the command that adds the allowance, or "" if it cannot be written safely.
func (a *Allowance) Command() string {
	words := []string{"allow", "add"}
	if strings.HasPrefix(a.Tool, "-") {
		words = append(words, "--tool="+a.Tool)
	} else if a.Tool != "" {
		words = append(words, "--tool", a.Tool)
	}
	if a.Project != "" {
		words = append(words, "--project", a.Project)
	}
	if a.Unasked {
		words = append(words, "--unasked")
	}
	if a.Run {
		words = append(words, "--run")
	}
	if a.Exact {
		words = append(words, "--exact")
	}
	words = append(words, home.Arguments()...)
	if slices.ContainsFunc(a.Values, func(value string) bool { return strings.HasPrefix(value, "-") }) {
		words = append(words, "--")
	}
	return CommandOf(append(words, a.Values...)...)
}

// Hint returns a command with the flag that finds the same state folder, as far as that can be written.
func Hint(arguments ...string) string {
	return cmp.Or(CommandOf(slices.Concat(arguments, home.Arguments())...), CommandOf(arguments...))
}

// CommandOf returns the line that runs vouchgate with some arguments. An outsider may have chosen
// them, so it returns "" unless every usual shell reads them back as they are.
func CommandOf(arguments ...string) string {
	line := "vouchgate"
	for _, word := range arguments {
		switch {
		case isBare(word):
			line += " " + word
		case runtime.GOOS == "windows" || !isQuotable(word): // cmd.exe has no quotes that keep all text inert
			return ""
		default:
			line += " '" + word + "'"
		}
	}
	return line
}

func isBare(word string) bool {
	marks := "-_./:@+="
	if runtime.GOOS == "windows" {
		marks += `\`
	}
	needsQuotes := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	}
	return word != "" && word[0] != '@' && word[0] != '=' && !strings.ContainsFunc(word, needsQuotes)
}

// isQuotable knows that fish reads a backslash within single quotes, and that PowerShell ends them
// at a curly one. A backtick would end the quotes of Markdown.
func isQuotable(word string) bool {
	return printable.Line(word) == word && !strings.ContainsAny(word, "'\\`\t‘’‚‛")
}
