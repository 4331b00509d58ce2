package intent

import (
	"slices"
	"strings"
	"unicode"
)

// evidence counts the words that speak for a language of the lists, and against.
type evidence struct{ known, foreign int }

// A sentence with this many unknown words for each known one is foreign.
const unknownRatio = 6

// identify returns the languages in which a sentence may be written. Sentences
// mix languages, so each with over half the evidence of the best counts, and
// English, the first, with any.
func identify(sentence []token) ([]*language, evidence) {
	latin := latinLanguages()
	scores := make([]int, len(latin))
	var found evidence
	var han, unknown, telltales int
	japanese := false
	for i, t := range sentence {
		switch {
		case t.text == pause || t.text == opaque:
		case isHan(t.text):
			han++
		case score(t.text, latin, scores):
		case t.capitalized && i > 0: // a name
		case !isASCII(t.text):
			found.foreign += foreignWords(t.text)
			japanese = japanese || strings.ContainsFunc(t.text, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) })
		case otherLanguages().known[t.text]:
			telltales++
		default:
			unknown++
		}
	}
	best := slices.Max(scores)
	found.known = best
	// The Romance languages share so many short words that one of their own
	// outweighs several. English shares few.
	if scores[0] > slices.Max(scores[1:]) {
		found.foreign += 2 * telltales
	} else {
		found.foreign += 4 * telltales
	}
	var languages []*language
	for i, l := range latin {
		if 2*scores[i] > best || i == 0 && scores[i] > 0 {
			languages = append(languages, l)
		}
	}
	switch {
	case japanese:
		found.foreign += (han + 1) / 2
	case han > 0:
		found.known += (han + 1) / 2
		languages = append(languages, chinese())
	}
	if unknown >= unknownRatio*max(found.known, 1) {
		found.foreign += unknown
	}
	return languages, found
}

// score credits each language that knows a word, and reports whether one does.
func score(word string, languages []*language, scores []int) (known bool) {
	var buffer [16]*phrase
	for i, l := range languages {
		if l.known[word] || len(l.startingWith(word, buffer[:0])) > 0 {
			scores[i]++
			known = true
		}
	}
	return known
}

// foreignWords estimates the words in a run of letters, as some scripts use no spaces.
func foreignWords(letters string) int {
	const bytesInWord = 12
	return 1 + len(letters)/bytesInWord
}

// tally tells the language of a request. The first sentence that says enough
// decides, since what follows is often pasted: a mail to translate, an error.
type tally struct {
	evidence
	settled bool
}

func (t *tally) add(sentence evidence) {
	const enough = 2
	switch {
	case t.settled:
	case max(sentence.known, sentence.foreign) >= enough && sentence.known != sentence.foreign:
		t.evidence, t.settled = sentence, true
	default:
		t.known += sentence.known
		t.foreign += sentence.foreign
	}
}

func (t *tally) isForeign() bool { return t.foreign > t.known }
