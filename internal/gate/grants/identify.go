package grants

import (
	"slices"
	"strings"
	"unicode"
)

// evidence counts the words that speak for a language of the lists, and against.
type evidence struct{ known, foreign int }

// A sentence with this many unknown words for each known one is foreign, if the
// known ones are short enough to be there by chance.
const unknownRatio, maxChanceWord = 6, 3

// identify returns the languages in which a sentence may be written.
func identify(sentence []token) ([]*language, evidence) {
	latin := latinLanguages()
	scores := make([]int, len(latin))
	var found evidence
	var han, unknown, telltales int
	var japanese, longKnown bool
	for i, t := range sentence {
		switch {
		case t.text == pause || t.text == opaque:
		case isHan(t.text):
			han++
		case score(t.text, latin, scores):
			longKnown = longKnown || len(t.text) > maxChanceWord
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
	languages := likeliest(latin, scores)
	switch {
	case japanese:
		found.foreign += (han + 1) / 2
	case han > 0:
		found.known += (han + 1) / 2
		languages = append(languages, chinese())
	}
	if !longKnown && unknown >= unknownRatio*max(found.known, 1) {
		found.foreign += unknown
	}
	return languages, found
}

// likeliest lets English, the first language, mix with any other. Of the rest only
// the best counts, since Spanish read as Portuguese gives false orders.
func likeliest(languages []*language, scores []int) []*language {
	var chosen []*language
	best := slices.Max(scores[1:])
	for i, l := range languages {
		if i == 0 && scores[i] > 0 || scores[i] == best && 2*best > scores[0] {
			chosen = append(chosen, l)
		}
	}
	return chosen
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
