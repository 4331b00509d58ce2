package grants

import (
	_ "embed" // the grammar
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed grammar.txt
var grammarFile string

var englishGrammar = wordlist.Lazy[struct {
	Passive, Reporting, Ensuring, BeforeHave, AfterParticiple, Describing, BeforeGerund wordlist.List
	Definite, Proceeding, Fillers, Several, Pronouns, Chatter, Information              wordlist.List
	Prepositions, Joining, Contrasts, Ones, Tens, Currencies                            wordlist.List
	SwitchNames, PreparingVerbs, PreparingNouns, ForeignSpellings                       wordlist.List
	Artefacts, Purposes, Running, BeforeArtefact, NewClause, Subjects, Modals, Habits   wordlist.List
	Later, Needing, Preventing, RuledOutNouns, Passing, Ordinals                        wordlist.List
	States                                                                              map[string]wordlist.List
}](grammarFile)

// Purpose is what a tool is for.
type Purpose struct {
	tool         string
	effect, acts acts
	things       things
	verbs, nouns []string // stems
	// heads holds the main noun of each of its orders: "card", in "remove a saved card from an account".
	heads []string
	// undoneBy is the opposite of what its name says, and turns is what it can do either way, as in "lock or unlock".
	undoneBy, turns acts
	prepares        bool
}

// Others returns what the session's other tools are for. It is called only when that matters.
type Others func() []*Purpose

func noOthers() []*Purpose { return nil }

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
	isName := len(p.verbs) == 0
	var all acts
	for _, order := range said.orders {
		all |= order.acts
	}
	p.turns |= all & all.opposite()
	if len(said.orders) > 0 && isName {
		p.acts = said.orders[0].acts
		p.undoneBy = p.acts.opposite() &^ all
	} else if len(said.orders) > 0 { // a description may add to the name, but not narrow it
		p.acts |= said.orders[0].acts &^ known().exact &^ p.turns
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
	if head := headOf(sentence); head != "" {
		p.heads = append(p.heads, head)
	}
	if isName {
		p.prepares = englishGrammar().PreparingVerbs.Has(sentence[0].text) && englishGrammar().PreparingNouns.Has(sentence[len(sentence)-1].text)
	}
}

func headOf(order []token) (head string) {
	for _, t := range order[1:] {
		if isContent(t) {
			head = stem(t.text)
		} else if head != "" {
			break
		}
	}
	return head
}

// Prepares reports whether the tool only readies another call, as one that opens a session does.
func (p *Purpose) Prepares() bool { return p.prepares }

// does reports whether one of some acts is the tool's own.
func (p *Purpose) does(a acts) bool { return a&(p.acts|p.effect&^known().general) != 0 }

// Secures reports whether the tool locks or unlocks something.
func (p *Purpose) Secures() bool {
	return (p.acts|p.turns)&(actNamed("lock")|actNamed("unlock")) != 0
}

func (p *Purpose) ends() bool { return p.does(known().ending) }

// destroysMuch holds for deleting an account or the like.
func (p *Purpose) destroysMuch() bool {
	return p.does(actNamed("delete")) && p.things&known().weighty != 0
}

// supplies reports whether asking to have the tool's object is asking for the tool. Asking for a bill does not pay it.
func (p *Purpose) supplies() bool {
	pays := p.does(actNamed("pay")) && !p.does(actNamed("buy")|actNamed("refund"))
	return !pays && !p.does(known().unsupplied)
}

// isFor reports whether one of some stems is the tool's own object, and isCalled whether it is any of its nouns.
func (p *Purpose) isFor(words []string) bool {
	return slices.ContainsFunc(p.heads, func(head string) bool { return slices.Contains(words, head) })
}

func (p *Purpose) isCalled(words []string) bool {
	return slices.ContainsFunc(p.nouns, func(noun string) bool { return slices.Contains(words, noun) })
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
func (m *message) match(p *Purpose, about things, others Others) Level {
	asked, spentVerbs := m.askedOf(p, others)
	if asked&p.undoneBy != 0 && asked&p.acts&^actNamed("change") == 0 {
		return None
	}
	isSpent := asked != m.asked && !p.does(asked)
	if m.asksToHave(p) || slices.Contains(m.repeated, p.tool) && !isSpent {
		return Direct
	}
	v := known()
	ownActs := p.acts | p.turns
	if p.acts&v.exact == 0 {
		ownActs |= p.effect
	}
	specific := p.acts &^ v.general
	if specific == 0 && p.acts == 0 {
		specific = p.effect &^ v.general
	}
	sameThing := m.things&p.things != 0 || slices.ContainsFunc(p.nouns, m.mentions)
	otherThing := !sameThing && about != 0 && p.things != 0 && about&p.things == 0 && !m.ordersByID(p) && !m.sendsToAddress(p)
	ownVerb := slices.ContainsFunc(p.verbs, func(verb string) bool { return m.wants(verb) && !slices.Contains(spentVerbs, verb) })
	ordered := asked & ownActs
	if otherThing {
		ordered &^= v.general | v.ofAnything
	}
	switch {
	case ordered&^v.general != 0, ownVerb && !otherThing && (p.acts == 0 || specific != 0):
		return Direct
	case sameThing && (ownVerb || ordered != 0), sameThing && asked&actNamed("open") != 0 && p.acts&actNamed("unlock") != 0:
		return Direct
	case otherThing && ownVerb && !p.ends() && m.ordersUnknownThing(p):
		return Loose
	case otherThing && (specific == 0 || specific&v.ofAnything != 0):
		return None
	case p.destroysMuch() && !sameThing && about&p.things == 0:
		return None
	case ownVerb || asked.withRelated()&ownActs != 0:
		return Loose
	case specific&^v.plain == 0 && p.acts&v.exact == 0 && !m.hesitates && m.wishesAbout(p):
		return Loose
	}
	return None
}

// sendsToAddress holds for "send it to dana@example.com", which is a message whatever "it" is.
func (m *message) sendsToAddress(p *Purpose) bool {
	if p.effect&m.asked&actNamed("message") == 0 {
		return false
	}
	for word, wanted := range m.words {
		if wanted && strings.Index(word, "@") > 0 {
			return true
		}
	}
	return false
}

// ordersByID holds for "read the ticket and cancel ORD-7", which is no order about a ticket.
func (m *message) ordersByID(p *Purpose) bool {
	return slices.ContainsFunc(m.orders, func(o order) bool { return o.acts&p.acts != 0 && o.things == 0 && o.namesID() })
}

// ordersUnknownThing holds for "read the ticket and restart the proxy".
func (m *message) ordersUnknownThing(p *Purpose) bool {
	return slices.ContainsFunc(m.orders, func(o order) bool { return o.things == 0 && slices.Contains(p.verbs, o.verb) })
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
