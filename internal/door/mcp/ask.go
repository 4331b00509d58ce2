package mcp

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/pins"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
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
		return r.unapproved(m, q, end)
	case w.ended == nil:
		return Verdict{Reply: w.inputRequired()}
	}
	return Verdict{Held: []Held{r.held(w)}}
}

// unapproved refuses a request whose question got no yes. If it got no answer at all, the user is told where to give one.
// The model reads that too, so it has no code, and the command works only in a terminal.
// The sentences of those endings close with "tell the user".
func (r *Relay) unapproved(m message, q *question, end ending) Verdict {
	staysOpen := slices.ContainsFunc(q.decision.Remedies, func(remedy decision.Remedy) bool { return remedy.Scope == decision.ScopeOnce })
	var command string
	switch {
	case end.answer != decision.AnswerUnanswered || end.sentence == "" || end == endInterrupted || end == endTooMany:
	case q.change != nil:
		command = commandFor("pins", "accept", r.Pins.ID)
	case staysOpen:
		command = commandFor("approve")
	case len(q.decision.Remedies) > 0:
		command = commandFor("why")
	}
	if command != "" {
		end.sentence = strings.TrimSuffix(end.sentence, ".") + ` to answer it with "` + command + `" in a terminal of their own, and make the same call again once they have.`
	}
	return refused(m, q.decision, end.sentence)
}

// commandFor names the state folder if a variable chose it, since a host's variables are not the terminal's.
func commandFor(arguments ...string) string {
	return cmp.Or(allowances.CommandOf(slices.Concat(arguments, home.ArgumentsForTerminal())...), allowances.CommandOf(arguments...))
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

// held puts a question as revisions up to 2025-11-25 do: in a request of the
// gateway's own, while the client's stays open.
func (r *Relay) held(w *waitingRequest) Held {
	elicitation := w.question.elicitation()
	elicitation["id"] = w.name
	return Held{Question: ownMessage(elicitation), Wait: func(ctx context.Context) (notice []byte, v Verdict) {
		stop := context.AfterFunc(ctx, func() { r.waiting.end(w.name, endInterrupted) })
		defer stop()
		end := <-w.ended
		if !end.responded {
			notice = ownMessage(jsonx.Map{"method": methodCancelled, "params": jsonx.Map{"requestId": w.name}})
		} else if end == endApproved && w.question.change != nil {
			notice = ownMessage(jsonx.Map{"method": "notifications/tools/list_changed"})
		}
		switch end {
		case endApproved:
			return notice, r.approve(context.WithoutCancel(ctx), w.message, w.question)
		case endWithdrawn:
			return notice, Verdict{}
		}
		return notice, r.unapproved(w.message, w.question, end)
	}}
}

// answer takes the client's response to a question. One that comes late or twice does nothing.
func (r *Relay) answer(m message) {
	w := r.waiting.take(jsonx.Unquote(m.id))
	switch {
	case w == nil:
	case m.failure != nil || w.ended == nil: // a requestState is no id to respond to
		r.waiting.finish(w, endNotShown)
	default:
		r.waiting.finish(w, readAnswer(m.result))
	}
}

// cancel takes the client's notifications/cancelled. The server hears only of
// requests that it has seen.
func (r *Relay) cancel(m message) Verdict {
	switch id := m.params.At("requestId"); {
	case !validID(id):
	case r.waiting.owns(id):
		r.waiting.end(jsonx.Unquote(id), endDismissed)
		return Verdict{}
	case r.waiting.end(r.waiting.nameOf(id), endWithdrawn):
		return Verdict{}
	default:
		r.pending.cancel(id)
	}
	return Verdict{Forward: m.raw}
}

const (
	stateKey     = "requestState"
	requestsKey  = "inputRequests"
	responsesKey = "inputResponses"
	questionKey  = "vouchgate_approval" // in inputRequests and inputResponses
)

// inputRequired puts a question as modern revisions do: it ends the request, which comes again with the answer.
func (w *waitingRequest) inputRequired() []byte {
	return response(w.id, "result", jsonx.Map{
		"resultType": "input_required",
		requestsKey:  jsonx.Map{questionKey: w.question.elicitation()},
		stateKey:     w.name,
	})
}

// retry judges a request that comes back with a state of the gateway's.
func (r *Relay) retry(ctx context.Context, m message) Verdict {
	w := r.waiting.take(m.params.TextAt(stateKey))
	if w == nil {
		return r.refuseRetry(ctx, m, "the question about this request has expired or was answered before")
	}
	if w.ended != nil || m.method != w.method || !bytes.Equal(m.askedFor(), w.askedFor()) {
		r.waiting.finish(w, endNoYes)
		return r.refuseRetry(ctx, m, "the request differs from the one that the user was asked about")
	}
	// The server gets the request that the user saw, with its own state and answers.
	params := jsonx.Fields(w.params.Bytes()).Set("_meta", m.params.At("_meta"))
	if w.question == nil {
		params.Set(stateKey, w.serverState).Set(responsesKey, m.params.At(responsesKey))
	}
	end := readAnswer(m.params.At(responsesKey, questionKey))
	m.params, m.raw = *params, jsonx.Fields(w.raw).Set("id", m.id).Set("params", params.Bytes()).Bytes()
	switch {
	case w.question == nil:
		return r.admit(ctx, m, true)
	case end == endApproved:
		return r.approve(ctx, m, w.question)
	}
	r.waiting.finish(w, end)
	return r.unapproved(m, w.question, end)
}

func (r *Relay) refuseRetry(ctx context.Context, m message, reason string) Verdict {
	return refused(m, r.recordFault(ctx, fault{faultKind: ofClient(rule.MCPApproval), id: m.id, reason: reason}), "")
}

// askedFor returns the parameters that a retry may not change, whatever their order and spacing.
func (m *message) askedFor() []byte {
	return jsonx.Canonical(jsonx.Fields(m.params.Bytes()).Delete("_meta").Delete(stateKey).Delete(responsesKey).Bytes())
}

// awaitNextRound puts a state of the gateway's in place of the server's, if its response to an
// approved request asks for another round. With no room to wait, that round is judged as a new request.
func (r *Relay) awaitNextRound(approved message, raw []byte) []byte {
	answer := jsonx.Fields(raw)
	result := jsonx.Fields(answer.At("result"))
	w := &waitingRequest{message: approved, serverState: result.At(stateKey).Clone()}
	if result.TextAt("resultType") != "input_required" || r.waiting.add(w, r.AskTimeout) != (ending{}) {
		return raw
	}
	return answer.Set("result", result.Delete(stateKey).Set(stateKey, jsonx.Encode(w.name)).Bytes()).Bytes()
}
