package transcript

import (
	_ "embed"
	"strings"
)

//go:embed host_marks.txt
var hostMarks string

// untrustedTag is how any application marks outside text in a message.
const untrustedTag = "untrusted"

// SplitMessage returns the user's own words, and the rest: what stands in <untrusted> tags,
// and what a host has added to the words or relayed in their place.
func SplitMessage(message string) (words, outside string) {
	part := splitParts([]string{message}, nil, true)[0]
	return part.words(), part.outside
}

// division is a text whose author's words stand before and after some outside text.
type division struct{ before, outside, after string }

func (d division) words() string {
	if d.after == "" {
		return d.before
	}
	return d.before + "\n" + d.after
}

// splitParts divides each text of a message. Hosts' marks count only in the user's: the
// operator's text may well speak of them.
func splitParts(texts, moreTags []string, byUser bool) []division {
	first, last := taggedStretch(strings.Join(texts, ""), append([]string{untrustedTag}, moreTags...))
	parts, offset, hostsRest := make([]division, len(texts)), 0, false
	for i, text := range texts {
		added := len(text)
		if hostsRest {
			added = 0
		} else if byUser {
			added, hostsRest = hostMarkIn(text)
		}
		parts[i] = divide(text, max(first-offset, 0), min(last-offset, added), added)
		offset += len(text)
	}
	return parts
}

// divide takes out text[start:end], if there is such a stretch, and all from added on.
func divide(text string, start, end, added int) division {
	switch {
	case start >= end:
		return division{before: text[:added], outside: text[added:]}
	case end == added:
		return division{before: text[:start], outside: text[start:]}
	}
	return division{text[:start], text[start:end] + text[added:], text[end:added]}
}

// hostMarkIn returns where a host's text starts, or else the length. It runs to the end, so
// that it cannot close its own mark.
func hostMarkIn(text string) (start int, coversLaterParts bool) {
	start = len(text)
	for line := range strings.Lines(hostMarks) {
		quoted, isMark := strings.CutPrefix(line, `"`)
		if !isMark {
			continue
		}
		mark, reach, _ := strings.Cut(quoted, `"`)
		if at := strings.Index(text[:start], strings.ReplaceAll(mark, `\n`, "\n")); at >= 0 {
			start, coversLaterParts = at, strings.Contains(reach, "...")
		}
	}
	return start, coversLaterParts
}

// taggedStretch is all from the first opening tag to the last closing one, or else to the
// end. Text that holds a closing tag of its own therefore cannot get out.
func taggedStretch(text string, tags []string) (first, last int) {
	first = len(text)
	for _, tag := range tags {
		start := openingTag(text, tag)
		if start < 0 {
			continue
		}
		end := len(text)
		if closing := strings.LastIndex(text, "</"+tag+">"); closing > start {
			end = closing + len("</"+tag+">")
		}
		first, last = min(first, start), max(last, end)
	}
	return first, last
}

func openingTag(text, tag string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], "<"+tag)
		if i < 0 {
			return -1
		}
		start := from + i
		from = start + len("<"+tag)
		if from < len(text) && (text[from] == '>' || text[from] <= ' ') {
			return start
		}
	}
}
