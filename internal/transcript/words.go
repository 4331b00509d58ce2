// Package transcript reads what was said in a conversation: which words of a message are
// the user's own.
package transcript

import (
	_ "embed"
	"strings"
)

//go:embed host_marks.txt
var hostMarks string

// SplitMessage returns the user's own words, and what a host has added to them or relayed in
// their place. That runs to the end, so that it cannot close its own mark.
func SplitMessage(message string) (words, outside string) {
	end := len(message)
	for line := range strings.Lines(hostMarks) {
		mark, isMark := strings.CutPrefix(strings.TrimRight(line, "\r\n"), `"`)
		if !isMark {
			continue
		}
		if at := strings.Index(message[:end], strings.TrimSuffix(mark, `"`)); at >= 0 {
			end = at
		}
	}
	return message[:end], message[end:]
}
