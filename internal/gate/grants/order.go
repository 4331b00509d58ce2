package grants

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// objectReach is how many words beside its verb an order's object may take.
const objectReach = 16

// An order that starts within this many words of another is the same one, as in "I need a refund".
const sameOrderReach = 2

// order is one thing that a message asks for.
type order struct {
	acts acts
	verb string // a stem
	// object holds the stems of what is acted on: "card", in "remove the card from my account". An order about "it" has none.
	object []string
	// things are the kinds of the object.
	things things
	// borrowed is true if the object stands before the verb, and so is a guess.
	borrowed bool
}

// placed is an order that starts at a word of a sentence.
type placed struct {
	acts acts
	at   int
}

// orderAt reads an order's object from the words up to end. If those have none, as in
// "the lamp can go", the words before the verb stand in.
func orderAt(said placed, end int, sentence []token, scopes []scope) order {
	o := order{acts: said.acts, verb: stem(sentence[said.at].text)}
	grammar := englishGrammar()
	if thingsCalled(sentence[said.at].text)&thingNamed("device") != 0 { // "lights off"
		o.addToObject(sentence[said.at])
		return o
	}
	inObject := true
	for i := said.at + 1; i < min(end, said.at+objectReach) && scopes[i] == wish && !grammar.Contrasts.Has(sentence[i].text); i++ {
		switch t := sentence[i]; {
		case t.text == pause, grammar.Joining.Has(t.text):
			inObject = len(o.object) > 0
		case grammar.Prepositions.Has(t.text):
			inObject = inObject && len(o.object) == 0 && !grammar.Pronouns.Has(sentence[i-1].text)
		case inObject && isContent(t):
			o.addToObject(t)
		}
	}
	if o.borrowed = len(o.object) == 0; o.borrowed {
		for _, t := range sentence[max(0, said.at-objectReach):said.at] {
			if isContent(t) {
				o.addToObject(t)
			}
		}
	}
	return o
}

func (o *order) addToObject(t token) {
	if t.text == opaque {
		o.object = append(o.object, t.spelling())
		return
	}
	o.object, o.things = append(o.object, stem(t.text)), o.things|thingsCalled(t.text)
}

// addMeanings adds the words that phrases within reach of the verb stand for.
func (o *order) addMeanings(meanings []meaning, from, to int) {
	for _, meant := range meanings {
		if meant.at > from && meant.at < min(to, from+objectReach) && !o.borrowed {
			o.object = append(o.object, stems(meant.words)...)
		}
	}
}

// isContent reports whether a word may say what an order is about.
func isContent(t token) bool {
	grammar := englishGrammar()
	return t.text != pause && !grammar.Fillers.Has(t.text) && !grammar.Definite.Has(t.text) && !grammar.Pronouns.Has(t.text) &&
		!grammar.Chatter.Has(t.text) && !grammar.Prepositions.Has(t.text)
}

// thingsCalled returns the kinds of object that an English word names by itself.
func thingsCalled(word string) (called things) {
	for _, p := range latinLanguages()[0].phrases[word] {
		if _, ok := matchSteps(p.steps, []token{{text: word}}, 0); ok {
			called |= p.things
		}
	}
	return called
}

// isID tells "ORD-7" from a word, a count and a time of day.
func isID(word string) bool {
	const shortest = len("T-12")
	first := firstRune(word)
	return len(word) >= shortest && first >= 'a' && first <= 'z' && strings.ContainsAny(word, "0123456789") && !strings.ContainsAny(word, " @")
}

func (o *order) namesID() bool { return slices.ContainsFunc(o.object, isID) }

// isMeantForAnother reports whether an order names the object of another tool that does the same, and not this tool's.
func (m *message) isMeantForAnother(o *order, p *Purpose, others Others) bool {
	object := o.object
	if len(object) == 0 {
		object = m.referents
	}
	switch {
	case len(object) == 0, o.things&p.things != 0, p.isCalled(object):
		return false
	case p.ends(): // "the card from my account" spares the account
	case o.borrowed, !p.does(o.acts), slices.ContainsFunc(p.nouns, m.mentions), m.things&p.things != 0:
		return false
	}
	return slices.ContainsFunc(others(), func(other *Purpose) bool {
		return (other.does(o.acts) || p.destroysMuch() && !o.borrowed) && other.isFor(object)
	})
}

// namesThingsOnlyLater holds for "cancel the spare and email him", whose first order is not about mail.
func (m *message) namesThingsOnlyLater(p *Purpose) bool {
	if len(m.orders) < 2 || !p.does(m.orders[0].acts) || m.orders[0].things != 0 {
		return false
	}
	var later things
	for _, o := range m.orders[1:] {
		if !p.does(o.acts) {
			later |= o.things | thingsCalled(o.verb)
		}
	}
	return m.things != 0 && m.things&^later == 0
}

// askedOf returns what a message asks for, without the orders that are meant for other tools, and the verbs of those.
func (m *message) askedOf(p *Purpose, others Others) (asked acts, spentVerbs []string) {
	var kept, spent acts
	for i := range m.orders {
		if o := &m.orders[i]; o.acts.withRelated()&(p.acts|p.effect) != 0 && m.isMeantForAnother(o, p, others) {
			spent, spentVerbs = spent|o.acts, append(spentVerbs, o.verb)
		} else {
			kept |= o.acts
		}
	}
	if p.does(kept) {
		spentVerbs = nil
	}
	return m.asked &^ (spent &^ kept), spentVerbs
}

// asksToHave reports whether a message asks to be given what a tool supplies, as "I need a new card" does.
func (m *message) asksToHave(p *Purpose) bool {
	return p.supplies() && slices.ContainsFunc(m.orders, func(o order) bool { return o.asksForAThing() && p.isFor(o.object) })
}

func (o *order) asksForAThing() bool {
	return o.acts&actNamed("obtain") != 0 && !o.borrowed && !o.isForInformation()
}

// isForInformation holds for a wish to be told something, as in "I need a summary".
func (o *order) isForInformation() bool {
	return slices.ContainsFunc(englishGrammar().Information, func(word string) bool { return slices.Contains(o.object, stem(word)) })
}

// idsOrdered returns the ids that are all that a message's orders for a tool are about.
func (m *message) idsOrdered(p *Purpose) (ids []string) {
	for _, o := range m.orders {
		if o.acts.withRelated()&(p.acts|p.effect) == 0 {
			continue
		}
		if len(o.object) == 0 || slices.ContainsFunc(o.object, func(word string) bool { return !isID(word) }) {
			return nil
		}
		ids = append(ids, o.object...)
	}
	return ids
}

func snapshotOrder(c *fields.Codec, o *order) {
	fields.Number(c, &o.acts)
	fields.String(c, &o.verb)
	fields.Strings(c, &o.object)
	fields.Number(c, &o.things)
	fields.Bool(c, &o.borrowed)
}
