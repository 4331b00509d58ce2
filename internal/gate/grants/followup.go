package grants

import (
	"maps"
	"slices"
)

// Of what was said before, "it" may stand for this many words, from this much of the end of an answer.
const maxReferents, maxReferredBytes = 64, 400

// follow reads a message in the light of the earlier ones, and of the agent's answer since.
func (m *message) follow(earlier []*message, answer string) {
	if len(earlier) == 0 {
		m.noteReferents(newMessage(), answer)
		return
	}
	previous := earlier[len(earlier)-1]
	m.noteReferents(previous, answer)
	m.liftBans(previous)
	switch {
	case m.agrees && !m.declines:
		m.addOrders(previous.deferred...)
	case m.hesitates && m.asked == 0 && !isQuestion(answer): // or it only answers that question
		m.holdBack(previous.pending)
	}
	if m.repeats && m.asked == 0 && !m.enquires && !m.hesitates {
		m.repeat(earlier)
	}
}

func (m *message) noteReferents(previous *message, answer string) {
	if !m.agrees && !slices.ContainsFunc(m.orders, func(o order) bool { return len(o.object) == 0 }) {
		return
	}
	for _, said := range []*message{m, previous, readMessage(answer[max(0, len(answer)-maxReferredBytes):])} {
		if len(said.words) <= maxReferents {
			m.referents = slices.AppendSeq(m.referents, maps.Keys(said.words))
		}
	}
	slices.Sort(m.referents)
}

// holdBack rules out orders that the user has thought better of. It spares those that other wishes may share, such as a change.
func (m *message) holdBack(orders []acts) {
	for _, order := range orders {
		m.refused |= order &^ known().general
	}
}

// repeat lets "that one too" ask again for what the latest message with an order did.
func (m *message) repeat(earlier []*message) {
	const reach = 4
	for _, before := range slices.Backward(earlier[max(0, len(earlier)-reach):]) {
		m.repeated = slices.AppendSeq(m.repeated, maps.Keys(before.used))
		if before.asked != 0 {
			m.repeatOrders(before)
		}
		if before.asked != 0 || before.enquires || before.hesitates || len(m.repeated) > 0 {
			break
		}
	}
	slices.Sort(m.repeated)
}

func (m *message) repeatOrders(before *message) {
	var object []string
	for _, word := range m.wished[:min(len(m.wished), objectReach)] {
		if isContent(token{text: word}) {
			object = append(object, stem(word))
		}
	}
	for _, o := range before.orders {
		if m.things != 0 {
			o.object, o.things = nil, m.things
		}
		o.object = slices.DeleteFunc(slices.Clone(o.object[:min(len(o.object), objectReach)]), isID)
		o.object = slices.Concat(object, o.object)
		m.addOrders(o)
	}
	if m.things == 0 {
		m.things = before.things
	}
	if len(m.sums) == 0 {
		m.sums = slices.Clone(before.sums)
	}
}
