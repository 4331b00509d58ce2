package grants

import (
	"slices"
	"strings"
)

// Switch is an argument that turns something one way or the other, such as "enabled": false.
type Switch struct {
	// Name holds the words of the argument's name, in lower case.
	Name  []string
	Value string
}

// Accord says how a call's switches stand to what the user said.
type Accord uint8

// The accords, the weightiest last.
const (
	Unsaid Accord = iota
	AsAsked
	// Unbidden is for unlocking or disarming, where no message asks for anything of the kind, and for switches too many to compare.
	Unbidden
	Opposed
)

// IsSwitchValue reports whether a value may be that of a switch.
func IsSwitchValue(value string) bool {
	const longest = len("deactivated")
	if len(value) > longest {
		return false
	}
	value = strings.ToLower(value)
	return value == "true" || value == "false" || stateCalled(value) != 0
}

// TurnsAnything reports whether any message has an order that has an opposite.
func (r *Requests) TurnsAnything() bool {
	return slices.ContainsFunc(r.read(), func(m *message) bool { return m.asked.opposite() != 0 })
}

// AccordOf compares a switch with the latest message that turns the tool's object one way or the other.
func (r *Requests) AccordOf(p *Purpose, s Switch) Accord {
	for _, m := range slices.Backward(r.read()) {
		if m != r.latest() && m.used[p.tool] { // it has been carried out
			break
		}
		if accord := m.accordOf(p, s); accord != Unsaid {
			return accord
		}
	}
	if does, _ := s.read(); p.Secures() && does&(actNamed("unlock")|actNamed("stop")) != 0 && r.latest().asked&(actNamed("unlock")|actNamed("open")) == 0 {
		return Unbidden
	}
	return Unsaid
}

func (m *message) accordOf(p *Purpose, s Switch) Accord {
	if m.asked.opposite() == 0 {
		return Unsaid
	}
	does, subject := s.read()
	var onSubject, onTool, onAnything acts
	for _, o := range m.orders {
		switch {
		case slices.ContainsFunc(subject, func(word string) bool { return slices.Contains(o.object, word) }):
			onSubject |= o.acts
		case len(subject) > 0:
		case o.acts&o.acts.opposite() != 0: // it does not say which goes which way
			onAnything |= o.acts
		case p.isCalled(o.object):
			onTool |= o.acts
		case o.things == 0 || p.things == 0 || o.things&p.things != 0:
			onAnything |= o.acts
		}
	}
	for _, asked := range []acts{onSubject, onTool, onAnything} {
		switch {
		case asked&does != 0:
			return AsAsked
		case asked.opposite()&does != 0:
			return Opposed
		}
	}
	return Unsaid
}

// read returns what a switch does, and the stems of what it does that to, if its name says.
func (s Switch) read() (does acts, subject []string) {
	value := strings.ToLower(s.Value)
	if value != "true" && value != "false" {
		does = stateCalled(value)
	}
	for _, word := range s.Name {
		switch state := stateCalled(word); {
		case state != 0 && value == "true":
			does |= state
		case state != 0 && value == "false":
			does |= state.opposite()
		case state == 0 && !englishGrammar().Fillers.Has(word) && !englishGrammar().SwitchNames.Has(word):
			subject = append(subject, stem(word))
		}
	}
	if does == 0 && len(subject) == 1 && value == "true" { // "roaming": true
		does = actNamed("start")
	} else if does == 0 && len(subject) == 1 && value == "false" {
		does = actNamed("stop")
	}
	return does, subject
}

// stateCalled returns the acts that lead to a state, such as "locked".
func stateCalled(word string) (leadTo acts) {
	for act, states := range englishGrammar().States {
		if states.Has(word) {
			leadTo |= actNamed(act)
		}
	}
	return leadTo
}
