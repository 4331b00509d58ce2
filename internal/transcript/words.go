package transcript

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
)

var (
	//go:embed host_marks.txt
	hostMarks string
	//go:embed framework_marks.txt
	frameworkMarks string
)

// untrustedTag is how any application marks outside text in a message.
const untrustedTag = "untrusted"

// SplitMessage returns the user's own words, and the rest: what stands in <untrusted> tags,
// and what a host has added to the words or relayed in their place.
func SplitMessage(message string) (words, outside string) {
	added, _ := markIn(message, hostMarks)
	part := divide(message, []stretch{taggedStretch(message, untrustedTag), {added, len(message)}})
	return part.words(), part.outside
}

// SplitPrompt is [SplitMessage] for a message that an application has put together, so its usual wrappers count too.
func SplitPrompt(message string) (words []string, outside string) {
	part := splitParts([]string{message}, nil, true)[0]
	return []string{part.words(), part.guess}, part.outside
}

// stretch is text[start:end]. It is empty unless start is the smaller.
type stretch struct{ start, end int }

// division is a text whose author's words stand before and after some outside text.
type division struct {
	before, outside, after string
	// guess is the end of outside, if that may be the user's.
	guess string
}

func (d division) words() string {
	if d.after == "" {
		return d.before
	}
	return d.before + "\n" + d.after
}

// splitParts divides each text of a message that an application has put together, so its usual
// wrappers count too. Marks count only in the user's role: the operator's text may well speak of them.
func splitParts(texts, moreTags []string, byUser bool) []division {
	whole := strings.Join(texts, "")
	tagged := append(usualTags(whole), taggedStretch(whole, untrustedTag))
	if len(texts) == 1 && byUser {
		tagged = append(tagged, documentMembers(whole)...)
	}
	for _, tag := range moreTags {
		tagged = append(tagged, taggedStretch(whole, tag))
	}
	tagged = merged(tagged)
	parts, offset, marksRest := make([]division, len(texts)), 0, false
	open := -1 // the part that ends in a label, whose documents are the next parts
	for i, text := range texts {
		added := len(text)
		if marksRest || open >= 0 && (i == open+1 && !startsWithQuestion(text) || i < len(texts)-1) {
			added = 0
		} else if byUser {
			added, marksRest = markIn(text, hostMarks, frameworkMarks)
		}
		for len(tagged) > 0 && tagged[0].end <= offset {
			tagged = tagged[1:]
		}
		outside := []stretch{{added, len(text)}}
		for _, s := range tagged {
			if s.start >= offset+len(text) {
				break
			}
			outside = append(outside, stretch{max(s.start-offset, 0), min(s.end-offset, len(text))})
		}
		outside = append(outside, markedStretch(blanked(text, outside)))
		block, guess := labelledBlock(blanked(text, outside), byUser)
		if open < 0 && block.start > 0 && strings.TrimSpace(text[block.start:]) == "" && strings.Contains(text[max(block.start-4, 0):], ":") {
			open = i
		}
		parts[i] = divide(text, append(outside, block))
		if len(texts) == 1 && !strings.Contains(guess, "\x00") {
			parts[i].guess = guess
		}
		offset += len(text)
	}
	return parts
}

func startsWithQuestion(text string) bool {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	l := labelOf(line, 0)
	return l != nil && l.opensQuestion()
}

// merged returns the stretches in order, with none empty and none that overlap.
func merged(all []stretch) (apart []stretch) {
	for _, s := range slices.SortedFunc(slices.Values(all), func(a, b stretch) int { return cmp.Compare(a.start, b.start) }) {
		if last := len(apart) - 1; last >= 0 && s.start <= apart[last].end {
			apart[last].end = max(apart[last].end, s.end)
		} else if s.start < s.end {
			apart = append(apart, s)
		}
	}
	return apart
}

// blanked hides the outside text that is known already, so that no label in it counts.
func blanked(text string, outside []stretch) string {
	text = strings.ReplaceAll(text, "\x00", " ") // or a text could pass for one that is known
	if outside = merged(outside); len(outside) == 0 {
		return text
	}
	hidden := []byte(text)
	for _, s := range outside {
		clear(hidden[s.start:s.end])
	}
	return string(hidden)
}

// divide gathers the outside text in the place of its first stretch.
func divide(text string, outside []stretch) division {
	if outside = merged(outside); len(outside) == 0 {
		return division{before: text}
	}
	var taken, after []string
	for i, s := range outside {
		next := len(text)
		if i+1 < len(outside) {
			next = outside[i+1].start
		}
		if taken = append(taken, text[s.start:s.end]); s.end < next {
			after = append(after, text[s.end:next])
		}
	}
	return division{before: text[:outside[0].start], outside: strings.Join(taken, ""), after: strings.Join(after, "\n")}
}

// markIn returns where the text of a host or framework starts, or else the length. It runs to
// the end, so that it cannot close its own mark.
func markIn(text string, files ...string) (start int, coversLaterParts bool) {
	start = len(text)
	for _, file := range files {
		for line := range strings.Lines(file) {
			quoted, isMark := strings.CutPrefix(line, `"`)
			if !isMark {
				continue
			}
			mark, reach, _ := strings.Cut(quoted, `"`)
			at := strings.Index(text[:start], strings.ReplaceAll(mark, `\n`, "\n"))
			if at < 0 || at > 0 && strings.Contains(reach, "first") {
				continue
			}
			start, coversLaterParts = at, strings.Contains(reach, "...")
			if strings.Contains(reach, "whole") {
				start = 0
			}
		}
	}
	return start, coversLaterParts
}

// taggedStretch is all from the first opening tag to the last closing one, or else to the
// end. Text that holds a closing tag of its own therefore cannot get out.
func taggedStretch(text, tag string) stretch {
	start := openingTag(text, tag)
	if start < 0 {
		return stretch{}
	}
	if closing := strings.LastIndex(text, "</"+tag+">"); closing > start {
		return stretch{start, closing + len("</"+tag+">")}
	}
	return stretch{start, len(text)}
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
