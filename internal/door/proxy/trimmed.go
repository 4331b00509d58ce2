package proxy

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
)

// This file puts back what a client has dropped from a conversation, for a summary or to save room.

// maxRestored bounds, by estimate, the earlier turns that a request is judged with.
const maxRestored = 128 << 20

// link adds to a request's turns those of the conversation that it goes on with, or was delegated by.
func (m *passed) link(q *request, name string) {
	q.describe(name)
	m.noteResults(q)
	at, from := m.latestAnchor(q)
	parent := m.findDelegation(q, from == nil)
	if summary := q.openingSummary(); summary != "" && from == nil && parent == nil {
		parent = m.findSummarized(q, summary)
	}
	if from != nil {
		m.restore(q, at, from)
	} else if parent != nil {
		m.adopt(q, parent)
	}
}

// latestAnchor returns the index of the last turn that is surely from an answer that was passed, and its source.
func (m *passed) latestAnchor(q *request) (int, *source) {
	for i := q.newest - 1; i >= q.head; i-- {
		for _, e := range q.turns[i].Events {
			if from := m.sourceOf(q, i, &e); from != nil && !differ(from.endUser, q.speaker.endUser) {
				return i, from
			}
		}
	}
	return 0, nil
}

// sourceOf returns nil for whatever another user's conversation could hold as well.
func (m *passed) sourceOf(q *request, index int, e *transcript.Event) *source {
	var found mark
	if e.Kind == transcript.Call && looksRandom(&e.Call) {
		found, _ = m.marks.Get(callKey(q.credentials, &e.Call))
	} else if e.Kind == transcript.Answer && len(e.Text) >= shortestLink {
		found, _ = m.marks.Get(answerKey(q.credentials, e.Text))
	}
	if found.source == nil || found.isCommon {
		return nil
	} else if e.Kind == transcript.Call {
		return found.source
	}
	const longEnoughAlone = 120 // for an answer that names nothing
	isTelling := found.isSpecific || len(e.Text) >= longEnoughAlone
	switch before := q.turnBefore(index); {
	case differ(found.name, q.speaker.name):
	case before != nil && m.endsWith(found.source, before):
		if isTelling {
			return found.source
		}
	case before == nil && found.quotesUser, before != nil && before.isOnlyDocuments() && found.isSpecific:
		return found.source // it opens the tail, or follows a summary
	}
	return nil
}

// turnBefore returns the last turn before an answer that is not the model's or the operator's, or nil.
func (q *request) turnBefore(index int) *turn {
	const mostSkipped = 16
	for i := index - 1; i >= max(q.head, index-mostSkipped); i-- {
		if !q.turns[i].ByModel {
			return &q.turns[i]
		}
	}
	return nil
}

func (t *turn) isOnlyDocuments() bool {
	return !slices.ContainsFunc(t.Events, func(e transcript.Event) bool { return e.Kind != transcript.Document })
}

func (t *turn) hasRandomCall() bool {
	return slices.ContainsFunc(t.Events, func(e transcript.Event) bool { return e.Kind == transcript.Call && looksRandom(&e.Call) })
}

func (m *passed) endsWith(from *source, t *turn) bool {
	earlier, found := m.pasts.Get(from.past)
	return found && from.turns <= len(earlier.turns) && earlier.turns[from.turns-1].meaning == t.meaning
}

// pastOf returns the turns of a source. If they are forgotten or too many, it reports false.
func (m *passed) pastOf(q *request, from *source) (_ past, isWhole bool) {
	earlier, found := m.pasts.Get(from.past)
	if !found || from.turns > len(earlier.turns) || from.turns+len(q.turns) > 2*transcript.MaxMessages {
		return past{}, false
	}
	earlier.turns = earlier.turns[:from.turns]
	return earlier, weightOf(earlier.turns) <= maxRestored
}

func weightOf(turns []turn) (weight int64) {
	for i := range turns {
		weight += turns[i].weight
	}
	return weight
}

// restore judges a request with the turns that came before the answer at an index, when that was given.
func (m *passed) restore(q *request, at int, from *source) {
	earlier, isWhole := m.pastOf(q, from)
	if !isWhole {
		if at-q.head < from.turns-from.head { // some were dropped
			q.insert([]turn{unreadTurn()}, q.head)
		}
		return
	}
	turns := earlier.turns[from.head:]
	left, isChanged := map[digest]int{}, false
	for i := range turns {
		if len(turns[i].Events) > 0 {
			left[turns[i].meaning]++
			isChanged = isChanged || turns[i].retold != nil
		}
	}
	var repeats []*turn
	var hasOtherAnswer bool
	for i := q.head; i < at; i++ {
		t := &q.turns[i]
		if left[t.meaning] == 0 && len(t.Events) > 0 {
			hasOtherAnswer = hasOtherAnswer || t.ByModel
			continue
		}
		if hasOtherAnswer && len(t.Events) > 0 && !q.turns[at].hasRandomCall() {
			return // another conversation, which came to the same question and answer
		}
		repeats = append(repeats, t)
		if left[t.meaning]--; left[t.meaning] <= 0 {
			delete(left, t.meaning)
		}
	}
	if len(left) == 0 && !isChanged {
		return // the request has it all
	}
	for _, t := range repeats {
		t.isRepeat = true
	}
	said := latestWords(turns)
	for i := q.head; i < at; i++ {
		if t := &q.turns[i]; !t.isRepeat {
			t.disown(said)
		}
	}
	q.insert(turns, q.head)
}

// disown makes outside text of a turn's words. They stand before an answer that was given without
// them, so the application has put them there, as it does a summary.
func (t *turn) disown(said string) {
	for i, e := range t.Events {
		if e.Kind == transcript.Request && strings.Contains(said, flatten(e.Text)) {
			t.retell(i) // the same words, without the template that they had while they were the latest
		} else if e.Kind == transcript.Request {
			t.retell(i, outsideText(e.Text))
		}
	}
}

// latestWords returns a bounded part of what the user said last, flattened.
func latestWords(turns []turn) string {
	const enough = 4 << 10
	var said []string
	for i, room := len(turns)-1, enough; i >= 0 && room > 0; i-- {
		for index := range turns[i].Events {
			for _, e := range turns[i].told(index) {
				if e.Kind == transcript.Request && room > 0 {
					said = append(said, flatten(e.Text[max(0, len(e.Text)-room):]))
					room -= len(e.Text)
				}
			}
		}
	}
	return strings.Join(said, "\n")
}

func outsideText(text string) transcript.Event {
	return transcript.Event{Kind: transcript.Document, Text: text, Source: transcript.Attachment}
}

func (t *turn) retell(index int, events ...transcript.Event) {
	if t.retold == nil {
		t.retold = map[int][]transcript.Event{}
	}
	t.retold[index] = events
}

// told returns what the gate is told of one of a turn's events.
func (t *turn) told(index int) []transcript.Event {
	if retold, found := t.retold[index]; found {
		return retold
	}
	return t.Events[index : index+1]
}

// toldMeaning differs from the meaning only if something is retold.
func (t *turn) toldMeaning() digest {
	if t.retold == nil {
		return t.meaning
	}
	sum := sha256.Sum256(t.meaning[:])
	for i := range t.Events {
		for _, e := range t.told(i) {
			next := e.Digest()
			sum = sha256.Sum256(append(next[:], sum[:]...))
		}
	}
	return sum
}

// ownTurn returns a turn that no message stands for.
func ownTurn(meaning digest, weight int64, events ...transcript.Event) turn {
	return turn{item: item{Message: transcript.Message{Events: events}, meaning: meaning, weight: weight + itemOverhead}, screened: true}
}

func unreadTurn() turn {
	e := outsideText(transcript.Unread)
	return ownTurn(e.Digest(), 0, e)
}

// insert puts earlier turns among a request's own, and takes out those that repeat them.
func (q *request) insert(earlier []turn, at int) {
	own := q.turns
	q.turns = make([]turn, 0, len(own)+len(earlier))
	newest := -1
	for i := range len(own) + 1 {
		if i == at {
			q.turns = append(q.turns, earlier...)
		}
		if i == q.newest {
			newest = len(q.turns)
		}
		if i < len(own) && !own[i].isRepeat {
			q.turns = append(q.turns, own[i])
			q.given[i] = &q.turns[len(q.turns)-1]
		}
	}
	q.newest = newest
	q.size += int(weightOf(earlier) / 2) // their findings are recorded again
}
