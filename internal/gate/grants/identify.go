package grants

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// evidence counts the words that speak for a language of the lists, and against.
type evidence struct{ known, foreign int }

// A sentence with this many unknown words for each known one is foreign, if the
// known ones are short enough to be there by chance.
const unknownRatio, maxChanceWord = 6, 3

// census counts the words of a sentence by what they say of its language.
type census struct {
	latin  []*language
	scores []int
	// englishOnly holds, for each language, whether English knows a word that it does not.
	englishOnly []bool
	// scripts holds the lists of the other alphabets that were seen.
	scripts                                 []*language
	han, hiragana, katakana, hangul, unread int // characters
	known, foreign, unknown, telltales      int // words
	// odd counts the unknown words that are not spelled as English ones are.
	odd       int
	longKnown bool
}

// identify returns the languages in which a sentence may be written.
func identify(sentence []token) ([]*language, evidence) {
	c := census{latin: candidates(sentence)}
	c.scores, c.englishOnly = make([]int, len(c.latin)), make([]bool, len(c.latin))
	for i, t := range sentence {
		switch r := firstRune(t.text); {
		case t.text == pause || t.text == opaque:
		case byCharacter(r):
			c.countCharacter(r)
		default:
			c.countWord(t, t.capitalized && i > 0)
		}
	}
	const charactersInWord = 4
	found := evidence{
		known:   slices.Max(c.scores) + c.known + (c.han+c.hiragana+c.katakana+c.hangul+1)/2,
		foreign: c.foreign + (c.unread+charactersInWord-1)/charactersInWord + 2*c.telltales,
	}
	// Related languages share so many short words that one of their own
	// outweighs several. English shares few.
	if c.scores[0] <= max(c.bestOther(), c.known) {
		found.foreign += 2 * c.telltales
	}
	if !c.longKnown && c.unknown >= unknownRatio*max(found.known, 1) {
		found.foreign += c.unknown
	}
	if !c.longKnown {
		found.foreign += c.odd
	}
	return c.languages(), found
}

func looksForeign(word string) bool {
	const shortest = 6 // not a name such as Aaron
	return len(word) >= shortest && englishGrammar().ForeignSpellings.Any(strings.Contains, word+".")
}

// candidates returns English, and the other Latin lists that are worth loading for a sentence.
func candidates(sentence []token) []*language {
	latin := latinLanguages()
	others := latin[1:]
	scores := make([]int, len(others))
	var english, notEnglish, hints int
	for i, t := range sentence {
		if t.text == pause || t.text == opaque || !unicode.Is(unicode.Latin, firstRune(t.text)) {
			continue
		}
		common := false
		for j, l := range others {
			if l.known[t.text] {
				scores[j]++
				common = true
			}
		}
		switch {
		case latin[0].knows(t.text) && !t.accented:
			english++
		case t.capitalized && i > 0 && !common: // a name
		case common || t.accented:
			hints++
		default:
			notEnglish++
		}
	}
	best := slices.Max(scores)
	if hints == 0 && (notEnglish == 0 || notEnglish <= english && best < english) {
		return latin[:1]
	}
	chosen := []*language{latin[0]}
	for j, l := range others {
		if scores[j] >= best-2 { // its verbs may make up for two common words
			chosen = append(chosen, l.whole())
		}
	}
	return chosen
}

func (c *census) countCharacter(r rune) {
	switch {
	case unicode.Is(unicode.Han, r):
		c.han++
	case unicode.Is(unicode.Hiragana, r):
		c.hiragana++
	case unicode.Is(unicode.Katakana, r), r == 'ー':
		c.katakana++
	case unicode.Is(unicode.Hangul, r):
		c.hangul++
	default:
		c.unread++
	}
}

func (c *census) countWord(t token, name bool) {
	word := t.text
	script := listOfScript(word)
	if script != nil && !slices.Contains(c.scripts, script) {
		c.scripts = append(c.scripts, script)
	}
	known := script != nil && script.knows(word)
	if known {
		c.known++
	}
	switch {
	case known || c.score(word):
		c.longKnown = c.longKnown || utf8.RuneCountInString(word) > maxChanceWord
	case name:
	case otherLanguages().known[word], script == nil && hasListedScript(word):
		c.telltales++
	case script == nil && !isASCII(strings.TrimSuffix(word, "é")):
		c.foreign += foreignWords(word)
	default:
		c.unknown++
		if script == nil && (t.accented || looksForeign(word)) {
			c.odd++
		}
	}
}

func hasListedScript(word string) bool {
	return unicode.In(firstRune(word), unicode.Cyrillic, unicode.Arabic)
}

// listOfScript returns the list for a word's alphabet, unless the word has a letter that the
// list's language lacks, as Ukrainian and Persian words do.
func listOfScript(word string) *language {
	within := func(low, high rune) bool {
		return !strings.ContainsFunc(word, func(r rune) bool { return r < low || r > high })
	}
	switch {
	case within('а', 'я'):
		return russian()
	case within('ء', 'ي'):
		return arabic()
	case unicode.Is(unicode.Devanagari, firstRune(word)):
		return hindi()
	}
	return nil
}

// score credits each Latin language that knows a word, and reports whether one does.
func (c *census) score(word string) (known bool) {
	english := c.latin[0].knows(word)
	for i, l := range c.latin {
		if i == 0 && english || i > 0 && l.knows(word) {
			c.scores[i]++
			known = true
		} else if english {
			c.englishOnly[i] = true
		}
	}
	return known
}

func (c *census) bestOther() (best int) {
	for _, score := range c.scores[1:] {
		best = max(best, score)
	}
	return best
}

// languages lets English mix with any other, if it has words of its own. Of the other Latin
// ones only the best counts, since Spanish read as Portuguese gives false orders.
func (c *census) languages() []*language {
	var chosen []*language
	best := c.bestOther()
	english := c.scores[0] > 0
	for i, l := range c.latin {
		if i > 0 && c.scores[i] == best && 2*best > c.scores[0] {
			chosen = append(chosen, l)
			english = english && (c.englishOnly[i] || c.scores[0] >= best)
		}
	}
	if english {
		chosen = append(chosen, c.latin[0])
	}
	// Japanese has kana in all but the shortest sentences, and Chinese only in a name.
	const shortest = 4
	kana := c.hiragana > 0 || c.katakana > c.han/2
	if kana || c.han > 0 && c.han <= shortest {
		chosen = append(chosen, japanese())
	}
	if !kana && c.han > 0 {
		chosen = append(chosen, chinese())
	}
	if c.hangul > 0 {
		chosen = append(chosen, korean())
	}
	return append(chosen, c.scripts...)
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
