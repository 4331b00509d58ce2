package hosts

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// commandLine writes a hook's command for the shell in which hosts run it.
func (s *HookStyle) commandLine(event string, words []string, powerShell bool) string {
	// Status 2 blocks, and that of a missing or killed program does not.
	start, end := "", " || exit 2"
	if powerShell {
		start, end = "& ", "; if (-not $?) { exit 2 }"
	}
	if s.BareCommand || !s.decides(event) {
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

// powerShellWord matches the next word of a PowerShell command, quoted or plain.
var powerShellWord = wordlist.Pattern(`^\s*(?:'((?:[^']|'')*)'|"([^"]*)"|([^\s'";|&]+))`)

// splitCommand returns the words of a line's first command, with nothing expanded.
func splitCommand(line string) (words []string) {
	if !isPowerShell(line) {
		return append(shell.Commands(line), shell.Command{})[0].Words
	}
	for line = line[len("& "):]; ; {
		match := powerShellWord().FindStringSubmatch(line)
		if match == nil {
			return words
		}
		quoted := match[1]
		for _, r := range powerShellQuotes {
			quoted = strings.ReplaceAll(quoted, string(r)+string(r), string(r))
		}
		words, line = append(words, quoted+match[2]+match[3]), line[len(match[0]):]
	}
}
