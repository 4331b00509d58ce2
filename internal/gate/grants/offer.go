package grants

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxAnswer is how much of the end of an answer is searched for an offer.
const maxAnswer = 8 << 10

// maxOffered is how many orders one offer has, as in "I can cancel it and refund you".
const maxOffered = 2

var (
	sentenceOfAnswer = wordlist.Pattern(`.+?(?:[.!?](?:\s|$)|[。！？।]|$)`)
	listItem         = wordlist.Pattern(`^\s*(?:[-*•|]|\d+[.)]\s)`)
)

// offerIn returns the sentences in which the agent says what it would do, and the lists that
// these introduce. The rest of an answer may repeat outside text, and a yes is not about that.
func offerIn(answer string) (offer, details string) {
	introduced := false
	for line := range strings.Lines(answer) {
		line = strings.TrimSpace(line)
		switch {
		case line == "":
		case introduced && listItem().MatchString(line):
			details += line + "\n"
		case strings.HasPrefix(line, ">"):
			introduced = false
		default:
			offered := offersOf(line)
			offer += offered
			introduced = offered != "" && strings.HasSuffix(strings.TrimRight(line, "*"), ":")
		}
	}
	return offer, details
}

func offersOf(line string) (offers string) {
	for _, text := range sentenceOfAnswer().FindAllString(line, -1) {
		for sentence := range sentences(text) {
			languages, _ := identify(sentence)
			if slices.ContainsFunc(languages, func(l *language) bool { return l.read(sentence, make([]scope, len(sentence))).offers }) {
				offers += text + "\n"
				break
			}
		}
	}
	return offers
}

// accept adds what an offer would do to the message that takes it up. Without a yes, an
// offer of several things is a choice that the message has yet to make.
func (m *message) accept(offer string, agreed bool) {
	offered := readMessage(offer)
	if !agreed && len(offered.pending) > maxOffered {
		return
	}
	m.several = m.several || offered.several
	m.asked |= offered.asked &^ m.refused &^ actNamed("delegate")
	m.things |= offered.things
	m.pending, m.sums = append(m.pending, offered.pending...), append(m.sums, offered.sums...)
	for word, wanted := range offered.words {
		m.words[word] = m.words[word] || wanted
	}
}
