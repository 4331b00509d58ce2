package proxy

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
)

// This file is for a request that opens with a summary, and has kept nothing else of its conversation.

// openingSummary returns the text of a summary that stands before the model's first turn, or is
// that turn. In the second case the gate is told that it is outside text.
func (q *request) openingSummary() string {
	const longestOpening = 4
	speaksOfSummary := func(e transcript.Event) bool {
		const reach = 200
		return strings.Contains(strings.ToLower(e.Text[:min(len(e.Text), reach)]), "summar")
	}
	for i := q.head; i < min(len(q.turns), q.head+longestOpening); i++ {
		t := &q.turns[i]
		switch {
		case t.ByModel && i == q.head+1 && len(t.Events) == 1 && t.Events[0].Kind == transcript.Answer && q.turns[i-1].asksForSummary():
			t.retell(0, outsideText(t.Events[0].Text))
			return t.Events[0].Text
		case t.ByModel:
			return ""
		case slices.ContainsFunc(t.Events, speaksOfSummary):
			if text := t.documents(); text != "" {
				return text
			}
		}
	}
	return ""
}

// wantsSummary holds for a request with no tools, whose one message quotes a conversation to be summarized.
func (q *request) wantsSummary() bool {
	if q.fieldInForce("tools") != nil || len(q.turns) != q.head+1 {
		return false
	}
	return slices.ContainsFunc(q.turns[q.head].Events, func(e transcript.Event) bool {
		return e.Kind == transcript.Request && strings.Contains(e.Text, "ummar")
	})
}

// asksForSummary holds for "Summarize the conversation so far". As a first message, only a program says that.
func (t *turn) asksForSummary() bool {
	const longest = 100
	if len(t.Events) != 1 || len(t.Events[0].Text) > longest {
		return false
	}
	text := strings.ToLower(t.Events[0].Text)
	return strings.Contains(text, "summar") && strings.Contains(text, "conversation")
}

func (t *turn) documents() string {
	var texts []string
	for _, e := range t.Events {
		if e.Kind == transcript.Document {
			texts = append(texts, e.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// findSummarized returns the conversation that a model has just written this summary of, or nil.
func (m *passed) findSummarized(q *request, summary string) *source {
	s := search{passed: m, q: q, now: m.now(), work: searchRatio * min(q.size+1<<14, maxSearched), aboutSummary: true}
	repeats := s.repeatsIn(flatten(summary[:min(len(summary), maxSearched)]))
	for _, r := range repeats {
		earlier, isWhole := m.pastOf(q, r.source)
		if r.call != nil || !r.mayLink || !isWhole || 2*len(r.text) < len(summary) {
			continue
		}
		// What follows the model's last turn and its results is the summarizer's own prompt.
		for i, t := range slices.Backward(earlier.turns) {
			if t.ByModel || slices.ContainsFunc(t.Events, func(e transcript.Event) bool { return e.Kind == transcript.Result }) {
				summarized := *r.source
				summarized.turns = i + 1
				return &summarized
			}
		}
	}
	return nil
}
