package hosts

import (
	"regexp"
	"strings"
	"sync"
)

// commandLine writes a hook's command for the shell in which hosts run it.
func (s *hookStyle) commandLine(event string, words []string, powerShell bool) string {
	// Status 2 blocks, and that of a missing or killed program does not.
	start, end := "", " || exit 2"
	if powerShell {
		start, end = "& ", "; if (-not $?) { exit 2 }"
	}
	// Cursor has failClosed, and may build the payload's redirection around the command.
	if s == cursorHooks || !s.decides(event) {
		end = ""
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = ShellWord(word, powerShell)
	}
	return start + strings.Join(quoted, " ") + end
}

func isPowerShell(line string) bool { return strings.HasPrefix(line, "& ") }

// PowerShell takes typographic quotes for plain ones.
const powerShellQuotes = "'‘’‚‛"

// ShellWord quotes a word for a POSIX shell or fish, or for PowerShell.
func ShellWord(word string, powerShell bool) string {
	plain := "abcdefghijklmnopqrstuvwxyz-"
	if !powerShell { // which reads some words with digits or dots as numbers
		plain += "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./"
	}
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	var out strings.Builder
	for _, r := range word {
		switch {
		case powerShell && strings.ContainsRune(powerShellQuotes, r):
			out.WriteString(string(r) + string(r))
		case !powerShell && strings.ContainsRune(`'\$`, r): // fish reads \ within quotes, and Gemini CLI expands $NAME
			out.WriteString(`'\` + string(r) + `'`)
		default:
			out.WriteRune(r)
		}
	}
	return "'" + out.String() + "'"
}

// wordSyntax gives the patterns of a word's pieces and of a line's first word.
func wordSyntax(piece string) func() (pieces, first *regexp.Regexp) {
	return sync.OnceValues(func() (_, _ *regexp.Regexp) {
		return regexp.MustCompile(piece), regexp.MustCompile(`^\s*((?:` + piece + `)+)`)
	})
}

var (
	posixWords      = wordSyntax(`'[^']*'|"[^"]*"|\\.|[^\s'"\\;|&]+`)
	powerShellWords = wordSyntax(`'(?:[^']|'')*'|"[^"]*"|[^\s'";|&]+`)
)

// splitCommand returns the words of a line's first command, with nothing expanded.
func splitCommand(line string) (words []string) {
	syntax, powerShell := posixWords, isPowerShell(line)
	if powerShell {
		syntax, line = powerShellWords, line[2:]
	}
	pieces, next := syntax()
	for match := next.FindStringSubmatch(line); match != nil; match = next.FindStringSubmatch(line) {
		line = line[len(match[0]):]
		words = append(words, pieces.ReplaceAllStringFunc(match[1], func(p string) string { return unquote(p, powerShell) }))
	}
	return words
}

func unquote(piece string, powerShell bool) string {
	switch {
	case piece[0] == '\'' && powerShell:
		piece = piece[1 : len(piece)-1]
		for _, r := range powerShellQuotes {
			piece = strings.ReplaceAll(piece, string(r)+string(r), string(r))
		}
	case piece[0] == '\'' || piece[0] == '"':
		piece = piece[1 : len(piece)-1]
	case piece[0] == '\\' && !powerShell && strings.ContainsAny(piece[1:], ` '"\$;|&()`): // else part of a Windows path
		piece = piece[1:]
	}
	return piece
}
