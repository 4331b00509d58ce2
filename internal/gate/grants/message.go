package grants

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Of one message, this many words, orders, bans and sums are kept. A longer one is mostly pasted.
const maxWords, maxOrders = 2048, 64

// message is what one of the user's messages asks for.
type message struct {
	// asked is what it orders, and refused what it rules out without naming a target.
	asked, refused acts
	// pending holds each order that no call has served yet.
	pending []acts
	things  things
	// words holds the stems of its words and, in lower case, its numbers, addresses and quotations.
	// Those are true that stand in a wish, not in a question or a negation.
	words map[string]bool
	// banned holds what it rules out for each target, as in "do not delete notes.txt".
	banned map[string]acts
	// sums are its sums of money, as written.
	sums []string
	// used holds the tools that it has been a grant for.
	used map[string]bool
	// foreign is true if it is in a language that the lists lack.
	foreign bool
	// wished holds the first words of its wishes, as they are written.
	wished []string
	// topic holds the stems of the question that it says yes to.
	topic []string
	// several is true if it speaks of more than one object, and enquires if it has a question or an order to read.
	several, enquires bool
	// acceptsPrice is true if it takes up an answer that quoted a price, until a call has gone ahead.
	acceptsPrice bool
	// agrees is true if it says yes, and declines if it starts with a no.
	agrees, declines bool
}

var sumOfMoney = wordlist.Pattern(`(?i)(?:\p{Sc}|\b(?:usd|eur|gbp|chf))\s?(\d[\d.,]*)|` +
	`(\d[\d.,]*)\s?(?:\p{Sc}|[元円원]|(?:usd|eur|gbp|chf|dollars?|euros?|pounds?|bucks)\b)`)

// readMessage reads one message. Quoted text and fenced code in it order nothing.
func readMessage(text string) *message {
	m := newMessage()
	m.foreign = m.read(text)
	return m
}

func newMessage() *message {
	return &message{words: map[string]bool{}, banned: map[string]acts{}, used: map[string]bool{}}
}

func (m *message) read(text string) (foreign bool) {
	var tongue tally
	first := true
	for sentence := range sentences(text) {
		languages, found := identify(sentence)
		tongue.add(found)
		scopes := make([]scope, len(sentence))
		undoGerunds(sentence)
		for _, l := range languages {
			said := l.read(sentence, scopes)
			m.take(said, sentence)
			m.declines = m.declines || first && said.declines
		}
		for i := range sentence {
			m.enquires = m.enquires || scopes[i] == enquiry
			m.noteWord(sentence[i], scopes[i] == wish && len(languages) > 0 && isWanted(sentence, i))
		}
		first = false
	}
	if m.asked != 0 && strings.ContainsAny(text, "0123456789") {
		for _, match := range sumOfMoney().FindAllStringSubmatch(text, maxOrders) {
			m.sums = append(m.sums, match[1]+match[2])
		}
	}
	return tongue.isForeign()
}

func (m *message) take(said reading, sentence []token) {
	m.things |= said.things
	m.agrees = m.agrees || said.agrees
	for _, order := range said.orders {
		if m.asked |= order; len(m.pending) < maxOrders && !slices.Contains(m.pending, order) {
			m.pending = append(m.pending, order)
		}
	}
	for _, b := range said.bans {
		named := false
		for _, t := range sentence[b.start:b.end] {
			named = named || t.text == opaque
			if len(m.banned) < maxWords {
				m.banned[t.spelling()] |= b.acts
			}
		}
		if !named && !b.exception && b.acts != anyAct {
			m.refused |= b.acts
		}
	}
}

func (m *message) noteWord(t token, wanted bool) {
	if t.text == pause || len(m.words) >= maxWords {
		return
	}
	word := t.spelling()
	if wanted && len(m.wished) < maxOrders && !m.words[word] {
		m.wished = append(m.wished, word)
	}
	m.several = m.several || wanted && englishGrammar().Several.Has(word)
	if t.text != opaque {
		if wanted && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") {
			m.words[stem(word)+plural] = true
		}
		word = stem(word)
	}
	m.words[word] = m.words[word] || wanted
}

// plural follows a stem that a wish has in the plural.
const plural = " s"

// undoGerunds turns "mind closing" into "to close", so that the lists need only one form of a verb.
func undoGerunds(sentence []token) {
	for i := 1; i < len(sentence); i++ {
		base, isGerund := strings.CutSuffix(sentence[i].text, "ing")
		if !isGerund || len(base) < 2 || !englishGrammar().BeforeGerund.Has(sentence[i-1].text) {
			continue
		}
		for _, verb := range []string{base + "e", base, base[:len(base)-1]} {
			if slices.ContainsFunc(latinLanguages()[0].phrases[verb], func(p *phrase) bool { return p.role == roleOrder }) {
				sentence[i-1].text, sentence[i].text = "to", verb
				break
			}
		}
	}
}

func stem(word string) string {
	if !isASCII(word) {
		return word
	}
	return english.Stem(word, true)
}

// isWanted tells "have it locked" from "I locked it", and "an exchange" from "my exchange".
func isWanted(sentence []token, i int) bool {
	grammar := englishGrammar()
	follows := func(cues wordlist.List, reach int) bool {
		return slices.ContainsFunc(sentence[max(0, i-reach):i], func(t token) bool { return cues.Has(t.text) })
	}
	switch word := sentence[i].text; {
	case strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed"):
		return follows(grammar.Passive, maxGap)
	case follows(grammar.Definite, 1):
		return follows(grammar.Proceeding, muteReach)
	}
	return true
}

// refersBack reports whether a message says "it" or the like, or names no object at all.
func (m *message) refersBack() bool {
	const fewest = 3
	return m.things == 0 && (len(m.words) <= fewest || slices.ContainsFunc(englishGrammar().Pronouns, m.mentions))
}

// merge makes m stand for a later message too. It keeps what grants, and the bans.
func (m *message) merge(later *message) {
	m.asked, m.things, m.refused = m.asked&^later.refused|later.asked, m.things|later.things, 0
	for word, wanted := range later.words {
		if wanted {
			delete(m.banned, word)
		}
		m.words[word] = m.words[word] || wanted
	}
	for target, banned := range later.banned {
		m.banned[target] |= banned
	}
	for tool := range later.used {
		m.used[tool] = true
	}
	m.sums, m.wished, m.foreign, m.several = nil, nil, false, m.several || later.several
}

func (m *message) snapshot(c *fields.Codec) {
	fields.Number(c, &m.asked)
	fields.Number(c, &m.refused)
	fields.List(c, &m.pending, fields.Number)
	fields.Number(c, &m.things)
	fields.Set(c, &m.words)
	fields.Map(c, &m.banned, fields.String, fields.Number)
	fields.Strings(c, &m.sums)
	fields.Set(c, &m.used)
	fields.Strings(c, &m.wished)
	fields.Strings(c, &m.topic)
	fields.Bool(c, &m.foreign)
	fields.Bool(c, &m.several)
	fields.Bool(c, &m.enquires)
	fields.Bool(c, &m.acceptsPrice)
}
