package grants

import (
	"maps"
	"slices"
	"strconv"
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
		m.takeUp(readOffer(offer), true)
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
	offer += m.takeSubject(topicOf(answer))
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

// closingQuestion is one that leaves its object, or all of the deed, to the sentences before it.
var closingQuestion = wordlist.Pattern(`(?i)[.!] [^.!?]{0,24}?(?:\b(?:it|them|that|those)|(\bproceed|\bgo ahead|\bcontinue|\bok(?:ay)?))\?$`)

// takeSubject hears "X takes 40 GB. Shall I remove it?" as one sentence. It returns the words that
// say what is to be removed, and none for another deed, since they may repeat outside text.
func (m *message) takeSubject(topic string) (removed string) {
	match := closingQuestion().FindStringSubmatchIndex(topic)
	if match == nil {
		return ""
	}
	before, question := readOffer(topic[:match[0]]), readOffer(topic[match[0]+1:])
	whole, leavesDeed := clause{words: map[string]bool{}}, match[2] >= 0
	for i, c := range slices.Concat(question.clauses, before.clauses) {
		isDeed := leavesDeed || i < len(question.clauses)
		if c.negated {
			return ""
		} else if isDeed {
			whole.acts |= c.acts
		}
		for word, wanted := range c.words {
			whole.words[word] = whole.words[word] || wanted && isDeed
		}
	}
	before.clauses = []clause{whole}
	if question.asked&actNamed("delete") != 0 {
		removed = topic[:match[0]] + "\n"
	} else if !leavesDeed {
		before.scopeOfName = nil
	}
	m.takeUp(before, false)
	return removed
}

var (
	pick         = wordlist.Pattern(`(?i)^\W*(?:(?:ok|okay|yes|please|let'?s|do|go with|go for|take|option|number|the)\W+)*(\d|[a-z]+)(?:\W+(?:one|option|please))*\W*$`)
	numberedItem = wordlist.Pattern(`(?m)^\W{0,4}(?:Option )?(\d)[.):]\W*\s(.+)$`)
)

// pickedOption returns the item of a numbered list that a reply such as "2" or "the second" chooses, or "".
func pickedOption(answer, reply string) (item string) {
	const longestPick = 40
	if len(reply) > longestPick || !isQuestion(answer) || !pick().MatchString(reply) {
		return ""
	}
	picked := strings.ToLower(pick().FindStringSubmatch(reply)[1])
	if i := slices.Index(englishGrammar().Ordinals, picked); i >= 0 {
		picked = strconv.Itoa(i + 1)
	}
	for _, match := range numberedItem().FindAllStringSubmatch(answer, -1) {
		if match[1] == picked {
			item = match[2] // that of the last list
		}
	}
	return item
}

// takeTopic lets a yes want the things that the question was about, and order nothing.
func (m *message) takeTopic(topic string) {
	m.topic = slices.Sorted(maps.Keys(readMessage(topic).words))
}

// accept adds what an offer would do to the message that takes it up. Without a yes, an
// offer of several things is a choice that the message has yet to make.
func (m *message) accept(offer string, agreed bool) {
	offered := readOffer(offer)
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
