package grants

import (
	"maps"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxAnswer is how much of the end of an answer is searched for an offer.
const maxAnswer = 8 << 10

// maxOffered is how many orders one offer has, as in "I can cancel it and refund you".
const maxOffered = 2

var (
	sentenceOfAnswer = wordlist.Pattern(`.+?(?:[.!?](?:\s|$)|[。！？।؟]|$)`)
	// consequence is the "This will" of "This will delete them. Proceed?"
	consequence = wordlist.Pattern(`(^|[.!] )(?:This|That) (?:will|would) `)
	listItem    = wordlist.Pattern(`^\s*(?:[-*•|]|\d+[.)]\s)`)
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
	if strings.HasSuffix(line, "?") {
		line = consequence().ReplaceAllString(line, "${1}I will ")
	}
	for _, text := range sentenceOfAnswer().FindAllString(line, -1) {
		for sentence := range sentences(text) {
			languages, _ := identify(sentence)
			if slices.ContainsFunc(languages, func(l *language) bool { return l.offers(sentence, isQuestion(text)) }) {
				offers += text + "\n"
				break
			}
		}
	}
	return offers
}

func isQuestion(text string) bool { return strings.ContainsAny(text, "?？؟") }

// offers also holds for an order that is put as a question: "Book both?"
func (l *language) offers(sentence []token, question bool) bool {
	scopes := make([]scope, len(sentence))
	said := l.read(sentence, scopes)
	return said.offers || question && len(said.orders) > 0 && scopes[0] == wish
}

// quotesPrice reports whether the agent's own words hold a sum of money.
func quotesPrice(answer string) (quotes bool) {
	for line := range strings.Lines(answer) {
		quotes = quotes || !strings.HasPrefix(strings.TrimSpace(line), ">") && sumOfMoney().MatchString(line)
	}
	return quotes
}

// maxTopic is how much before its closing question an answer still speaks of the same thing.
const maxTopic = 200

// topicOf returns the end of an answer that closes with a question.
func topicOf(answer string) string {
	answer = strings.TrimSpace(answer)
	answer = answer[strings.LastIndexByte(answer, '\n')+1:]
	if len(answer) > maxTopic || !isQuestion(answer) {
		return ""
	}
	return answer
}

// replyTo takes up what an answer offered, and returns the passages that the message says yes to.
func (m *message) replyTo(answer string) (accepted string) {
	offer, details := offerIn(answer)
	if m.declines || m.hesitates && m.asked == 0 {
		m.takeUp(readMessage(offer), true)
	}
	if m.declines && !m.hesitates || m.refused != 0 {
		return ""
	}
	if m.hesitates {
		if m.asked == 0 {
			m.holdBack(readMessage(offer).pending)
		}
		return ""
	}
	m.acceptsPrice = !m.enquires && quotesPrice(answer)
	if m.agrees && m.asked == 0 {
		m.agreedIDs = idsIn(answer)
	}
	// A reply that only picks or fills in, such as "the later one", takes up the offer but confirms none of its values.
	if m.agrees || m.asked&^actNamed("choose") == 0 && !m.enquires && !m.foreign {
		m.accept(offer, m.agrees)
	}
	if !m.agrees {
		return ""
	}
	m.takeTopic(topicOf(answer))
	if len(m.sums) == 0 && m.asked&actNamed("refund") != 0 { // "You paid $38. Shall I refund it?"
		m.sums = m.sumsIn(answer)
	}
	return offer + details
}

// idsIn returns nothing for an answer with more ids than are kept.
func idsIn(answer string) (ids []string) {
	for sentence := range sentences(answer) {
		for _, t := range sentence {
			if id := t.spelling(); isID(id) {
				ids = append(ids, id)
			}
		}
	}
	if len(ids) > maxOrders {
		return nil
	}
	return ids
}

// takeTopic lets a yes want the things that the question was about, and order nothing.
func (m *message) takeTopic(topic string) {
	m.topic = slices.Sorted(maps.Keys(readMessage(topic).words))
}

// accept adds what an offer would do to the message that takes it up. Without a yes, an
// offer of several things is a choice that the message has yet to make.
func (m *message) accept(offer string, agreed bool) {
	offered := readMessage(offer)
	if !agreed && len(offered.pending) > maxOffered {
		return
	}
	m.takeUp(offered, false)
	m.several = m.several || offered.several
	m.asked |= offered.asked &^ m.refused &^ actNamed("delegate")
	m.things |= offered.things
	for _, o := range offered.orders {
		if o.acts&actNamed("message") != 0 { // "I can send you a key" offers the key
			o.acts |= actNamed("obtain")
		}
		m.orders = append(m.orders, o)
	}
	m.pending, m.sums = append(m.pending, offered.pending...), append(m.sums, offered.sums...)
	for word, wanted := range offered.words {
		m.words[word] = m.words[word] || wanted
	}
}
