// Package secret finds credentials and personal data in plain text.
package secret

import "strings"

// Class is a set of groups of sensitive data.
type Class uint8

// The classes.
const (
	Credential Class = 1 << iota
	Personal
)

// Match is one piece of sensitive data, at text[Start:End].
type Match struct {
	Start, End int
	Kind       string
	Class      Class
}

// Kind describes one value of Match.Kind.
type Kind struct {
	ID    string // "aws-access-key"
	Class Class
	Name  string // "an AWS access key"
}

// Kinds lists every kind that Find reports.
func Kinds() []Kind { return []Kind{{"aws-access-key", Credential, "an AWS access key"}} }

// Find returns the matches in text, sorted and not overlapping.
func Find(text string, classes Class) []Match {
	if i := strings.Index(text, "AKIA"); classes&Credential != 0 && i >= 0 && i+20 <= len(text) {
		return []Match{{i, i + 20, "aws-access-key", Credential}}
	}
	return nil
}

// Pending returns the offset from which more bytes could change what Find reports.
func Pending(text string, _ Class) int { return strings.LastIndexByte(text, '\n') + 1 }

// Mask replaces each match with "[masked KIND]".
func Mask(text string, matches []Match) string {
	if len(matches) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start] + "[masked " + m.Kind + "]")
		done = m.End
	}
	return out.String() + text[done:]
}
