// Package wildcard matches the patterns of a policy.
package wildcard

import "strings"

// Match reports whether all of text fits a pattern in which "*" stands for any run of
// characters. Unlike in path.Match, that includes slashes.
func Match(pattern, text string) bool {
	part, pattern, starred := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, part)
	if !starred {
		return ok && text == ""
	}
	for ok {
		if part, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}
