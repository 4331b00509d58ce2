package mcp

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/pins"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// DefaultAskTimeout is how long a question waits for its answer.
const DefaultAskTimeout = 5 * time.Minute

// question is a session's, and is put to the user as an elicitation.
type question struct {
	call     vouchgate.Call
	decision decision.Decision
	text     string
	// change, unless it is nil, is what it asks about: a tool's new definition, and not the call.
	change *pins.Change
}

// ending is what came of a question.
type ending struct {
	answer   decision.Answer
	sentence string // for the model; "" if the request is not refused
	// responded is true if the client has done so, and shows the question no more.
	responded bool
}

var (
	endApproved    = ending{decision.AnswerApproved, "", true}
	endDeclined    = ending{decision.AnswerDeclined, "The user declined, so do not try another way.", true}
	endNoYes       = ending{decision.AnswerDeclined, "The answer was not a clear yes; tell the user.", true}
	endDismissed   = ending{decision.AnswerCancelled, "The user dismissed the question, so do not try another way.", true}
	endNotShown    = ending{decision.AnswerUnanswered, "The client could not put the question; tell the user.", true}
	endWithdrawn   = ending{decision.AnswerCancelled, "", false}
	endInterrupted = ending{decision.AnswerUnanswered, "The connection ended before the user answered.", false}
	endCannotAsk   = ending{decision.AnswerUnanswered, "This client cannot put a question (it lacks MCP elicitation); tell the user.", false}
	endTooMany     = ending{decision.AnswerUnanswered, "Too many questions are open; try again once the user has answered them.", false}
)

const overruled = "The user approved, but the policy does not let it go ahead; tell the user."

// ask puts a question about a request, or refuses the request if it cannot. A question that is
// unanswered stays open in the session, where it can be answered in another way.
func (r *Relay) ask(m message, q *question) Verdict {
	w := &waitingRequest{message: m, question: q}
	canAsk := r.showsForms.Load()
	if m.version() >= firstModernRevision {
		canAsk = m.method != methodSubscribe && showsForms(m.meta("clientCapabilities"))
	} else {
		w.ended = make(chan ending, 1)
	}
	end := endCannotAsk
	if m.method == methodComplete { // which comes with every key press
		end = ending{answer: decision.AnswerUnanswered}
	} else if canAsk {
		end = r.waiting.add(w, r.AskTimeout)
	}
	switch {
	case end != ending{}:
		r.session.Decline(q.call, end.answer)
		return refused(m, q.decision, end.sentence)
	case w.ended == nil:
		return Verdict{Reply: w.inputRequired()}
	}
	return Verdict{Held: []Held{r.held(w)}}
}

func showsForms(capabilities jsontext.Value) bool {
	modes := jsonx.Fields(jsonx.Fields(capabilities).At("elicitation"))
	return modes.Err == nil && (modes.At("form").Kind() == '{' || !modes.Has("url"))
}

// approve gives the session the user's yes, and judges the request again from the start.
func (r *Relay) approve(ctx context.Context, m message, q *question) Verdict {
	if !r.session.Approve(q.call) || q.change != nil && r.Pins.Accept(*q.change) != nil {
		return refused(m, q.decision, overruled)
	}
	return r.admit(ctx, m, q.change == nil || q.call.Authorized)
}

// elicitation returns the method and parameters that put the question.
func (q *question) elicitation() jsonx.Map {
	approve := jsonx.Map{"type": "boolean", "title": "Allow this", "default": false}
	return jsonx.Map{"method": "elicitation/create", "params": jsonx.Map{
		"message":         q.text,
		"requestedSchema": jsonx.Map{"type": "object", "properties": jsonx.Map{"approve": approve}, "required": []string{"approve"}},
	}}
}

// readAnswer reads the result of an elicitation, in which no key is repeated.
func readAnswer(result jsontext.Value) ending {
	answer := jsonx.Fields(result)
	switch action := answer.TextAt("action"); {
	case result == nil:
		return endNotShown
	case action == "accept" && answer.At("content", "approve").Kind() == 't':
		return endApproved
	case action == "decline":
		return endDeclined
	case action == "cancel":
		return endDismissed
	}
	return endNoYes
}
