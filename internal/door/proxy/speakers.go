package proxy

import (
	"net/http"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
)

// This file finds text in the user's role that only its place in the conversation gives away.

// relaysToolContent knows Pydantic AI, which sends the content of a ToolReturn as an unmarked user's
// message after the result. From other clients, a message there is a person who steps in.
func relaysToolContent(r *http.Request) bool { return strings.Contains(r.UserAgent(), "pydantic-ai") }

// spoken returns what the session is told for an event of the turn at an index.
func (in *intake) spoken(index int, e *transcript.Event) *transcript.Event {
	c := in.conversation
	switch {
	case e.Kind == transcript.Result: // that of a final answer ends the run, and the user speaks next
		c.afterResult = !c.answerTools[in.toolOf[e.Call.ID]]
	case e.Kind == transcript.Call && c.answerTools[e.Call.Tool]:
		c.session.Answer(string(e.Call.Args))
		c.speakers.Note(&transcript.Event{Kind: transcript.Answer, Text: string(e.Call.Args)})
	case e.Kind == transcript.Answer:
		c.afterResult = false
	case e.Kind != transcript.Request:
	case e.Guessed && (in.has(index-1, transcript.Request) || in.has(index+1, transcript.Request)):
		return new(transcript.Event) // the user's words are in a message of their own
	case in.relaysToolContent && c.afterResult:
		e = &transcript.Event{Kind: transcript.Document, Text: e.Text, Source: transcript.Attachment}
	}
	own := c.speakers.Own(e)
	c.speakers.Note(e)
	return own
}

func (in *intake) has(index int, kind transcript.Kind) bool {
	isOfKind := func(e transcript.Event) bool { return e.Kind == kind }
	return index >= 0 && index < len(in.turns) && slices.ContainsFunc(in.turns[index].Events, isOfKind)
}
