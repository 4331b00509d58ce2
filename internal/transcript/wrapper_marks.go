package transcript

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// markedStretch returns all from the first line such as "BEGIN DOCUMENT" to the last such as "END OF DOCUMENT".
func markedStretch(text string) (found stretch) {
	const longestLine, mostWords = 80, 5
	lists, start, at := wrappers(), -1, 0
	for line := range strings.Lines(text) {
		at += len(line)
		mark := strings.TrimLeft(line, " -=*#[<")
		if len(line) > longestLine || mark == "" || !strings.ContainsAny(mark[:1], "bBsSeE") {
			continue
		}
		switch words := WordsOf(mark); {
		case mark == strings.TrimLeft(line, " ") && mark != strings.ToUpper(mark): // a sentence
		case len(words) > mostWords || !slices.ContainsFunc(words, isMaterial):
		case start < 0 && lists.BeginWords.Has(words[0]):
			start = at - len(line)
		case start >= 0 && words[0] == "end":
			found = stretch{start, at}
		}
	}
	return found
}

// documentMembers returns the values that hold outside text, if the prompt is a JSON object that also has a question.
func documentMembers(text string) (found []stretch) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if _, err := decoder.ReadToken(); err != nil {
		return nil
	}
	hasQuestion := false
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		key, start, end := token.String(), int(decoder.InputOffset()), len(text)
		if decoder.SkipValue() == nil {
			end = int(decoder.InputOffset())
		}
		if name := (label{words: WordsOf(key)}); name.opensQuestion() {
			hasQuestion = true
		} else if holdsOutsideText(key) && !isField(key, strings.TrimLeft(text[start:end], ": ")) {
			found = append(found, stretch{start, end})
		}
		if end == len(text) {
			break
		}
	}
	if !hasQuestion {
		return nil
	}
	return found
}
