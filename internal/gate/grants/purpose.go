package grants

import (
	_ "embed" // the grammar
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed grammar.txt
var grammarFile string

var englishGrammar = wordlist.Lazy[struct{ Passive, Definite, Proceeding, Fillers, BeforeGerund, Several, Pronouns wordlist.List }](grammarFile)

// Purpose is what a tool is for.
type Purpose struct {
	tool         string
	effect, acts acts
	things       things
	verbs, nouns []string // stems
}

// NewPurpose takes a tool's effect by its name in package gate, and English orders that
// say what the tool does, such as "cancel order". Each starts with its verb.
func NewPurpose(tool, effect string, orders []string) *Purpose {
	p := &Purpose{tool: tool, effect: actNamed(effect)}
	for _, order := range orders {
		for sentence := range sentences(order) {
			p.add(sentence)
		}
	}
	if specific := p.acts &^ known().general; specific != 0 { // "place" says little beside "place order"
		p.acts = specific | p.acts&known().exact
	}
	return p
}

// IsPlain reports whether the tool does nothing that the lists have a word of its own for, such as a refund.
func (p *Purpose) IsPlain() bool {
	return p.acts&^known().general&^known().plain&^actNamed("message") == 0 && p.acts&(known().exact|actNamed("open")) == 0
}

func (p *Purpose) add(sentence []token) {
	said := latinLanguages()[0].read(sentence, make([]scope, len(sentence)))
	p.things |= said.things
	if len(said.orders) > 0 && len(p.verbs) == 0 {
		p.acts = said.orders[0]
	} else if len(said.orders) > 0 { // a description may add to the name, but not narrow it
		p.acts |= said.orders[0] &^ known().exact
	}
	for i, t := range sentence {
		switch {
		case t.text == pause || t.text == opaque || englishGrammar().Fillers.Has(t.text):
		case i == 0:
			p.verbs = append(p.verbs, stem(t.text))
		default:
			p.nouns = append(p.nouns, stem(t.text))
		}
	}
}

// Level says how plainly the user asked for a tool.
type Level uint8

// The levels.
const (
	None Level = iota
	// Loose is for a tool of the kind that was asked for, or on the object that was spoken of.
	Loose
	// Direct is for a tool whose own verb, or a synonym, was ordered.
	Direct
)

// match says how plainly a message asks for a tool. about is what the conversation is about.
func (m *message) match(p *Purpose, about things) Level {
	v := known()
	ownActs := p.acts
	if p.acts&v.exact == 0 {
		ownActs |= p.effect
	}
	specific := p.acts &^ v.general
	if specific == 0 && p.acts == 0 {
		specific = p.effect &^ v.general
	}
	sameThing := m.things&p.things != 0 || slices.ContainsFunc(p.nouns, m.mentions)
	otherThing := !sameThing && about != 0 && p.things != 0 && about&p.things == 0
	ownVerb := slices.ContainsFunc(p.verbs, m.wants)
	ordered := m.asked & ownActs
	if otherThing {
		ordered &^= v.general | v.ofAnything
	}
	switch {
	case ordered&^v.general != 0, ownVerb && !otherThing && (p.acts == 0 || specific != 0):
		return Direct
	case sameThing && (ownVerb || ordered != 0):
		return Direct
	case otherThing && (specific == 0 || specific&v.ofAnything != 0):
		return None
	case ownVerb || m.asked.withRelated()&ownActs != 0:
		return Loose
	case specific&^v.plain == 0 && p.acts&v.exact == 0 && m.wishesAbout(p):
		return Loose
	}
	return None
}

// isServed reports whether other tools have carried out all of a message's orders, and it has no word of this one's.
func (m *message) isServed(p *Purpose) bool {
	return m.asked != 0 && len(m.pending) == 0 && !slices.ContainsFunc(p.verbs, m.wants) && !slices.ContainsFunc(p.nouns, m.wants)
}

func (m *message) mentions(word string) bool {
	_, has := m.words[word]
	return has
}

func (m *message) wants(word string) bool { return m.words[word] }

// wishesAbout reports whether a message wants something done to a tool's object, in whatever words.
func (m *message) wishesAbout(p *Purpose) bool {
	isTopic := func(noun string) bool { return slices.Contains(m.topic, noun) }
	return slices.ContainsFunc(p.nouns, m.wants) || slices.ContainsFunc(p.nouns, isTopic) || m.asked != 0 && slices.ContainsFunc(p.nouns, m.mentions)
}

// spellings returns how a message may have written a value: whole, or a path by its last step.
func spellings(value string) [2]string {
	value = strings.TrimLeft(strings.ToLower(value), "#@~./")
	return [2]string{value, value[strings.LastIndexByte(value, '/')+1:]}
}
