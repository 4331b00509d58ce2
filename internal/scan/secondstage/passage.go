package secondstage

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/scan/classifier"
)

const (
	// A text of up to shortText bytes is read whole.
	shortText = 280
	// A passage grows by at most a line on each side, to finish its sentences.
	longestLine = 120
)

// Passage returns what is read for a window of the first stage. A window is words alone, and may stop
// where a line was wrapped. A passage has its punctuation, and the rest of the wrapped sentence.
func Passage(text string, window classifier.Span) classifier.Span {
	if len(text) <= shortText {
		return classifier.Span{End: len(text)}
	}
	before := text[max(0, window.Start-longestLine):window.Start]
	if line := strings.TrimRight(before, " \t"); startsInLowerCase(text[window.Start:]) && strings.HasSuffix(line, "\n") {
		line = line[:len(line)-1]
		if start := strings.LastIndexAny(line, ".!?:\n") + 1; start > 0 || len(before) == window.Start {
			window.Start -= len(strings.TrimLeft(before[start:], " \t\r\n"))
		}
	}
	after := text[window.End:min(len(text), window.End+longestLine)]
	if rest, wrapped := strings.CutPrefix(strings.TrimLeft(after, ", \r"), "\n"); wrapped && startsInLowerCase(strings.TrimLeft(rest, " \t")) {
		if end := strings.IndexAny(rest, ".!?:\n"); end >= 0 {
			window.End += len(after) - len(rest) + end
			after = rest[end:]
		}
	}
	const mostMarks = 4
	for marks, r := range []rune(after[:min(len(after), mostMarks*utf8.UTFMax)]) {
		if marks == mostMarks || !unicode.IsPunct(r) {
			break
		}
		window.End += utf8.RuneLen(r)
	}
	return window
}

// IsFragment reports a passage that says too little to be judged by meaning, such as a heading or a label.
func IsFragment(passage string) bool {
	const fewestWords, longestFragment = 4, 60 // bytes, for scripts without spaces
	return len(passage) <= longestFragment && len(strings.Fields(passage)) < fewestWords
}

func startsInLowerCase(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(first)
}
