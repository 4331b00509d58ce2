package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
)

// DefaultAskTimeout is how long a question waits for its answer.
const DefaultAskTimeout = 5 * time.Minute

// question is a yes or no that a request waits for.
type question struct {
	text string // for the user
	// subject is what an approval is bound to, besides the request's own values.
	subject []byte
	// approved notes a yes, and reports whether the request may still go ahead.
	approved func() (ok bool)
	// afterYes, if there is one, is a notification for a client of the earlier era.
	afterYes []byte
	// ended notes any other end.
	ended func(decision.Answer)
	// refusal is the response if the request is not approved. The cause is added to it.
	refusal []byte
}

// grant is the digest of a subject that the user has approved for one request.
type grant = [sha256.Size]byte

// ending is what came of a question.
type ending struct {
	answer decision.Answer
	cause  string // for the model; "" if the client expects no response
}

var (
	endApproved    = ending{answer: decision.AnswerApproved}
	endWithdrawn   = ending{answer: decision.AnswerCancelled}
	endDeclined    = ending{decision.AnswerDeclined, "The user declined. Do not try another way."}
	endNoYes       = ending{decision.AnswerDeclined, "The answer was not a clear yes. Tell the user."}
	endDismissed   = ending{decision.AnswerCancelled, "The user dismissed the question. Do not try another way."}
	endInterrupted = ending{decision.AnswerUnanswered, "The connection ended before the user answered."}
	endNotShown    = ending{decision.AnswerUnanswered, "The client could not put the question. Tell the user."}
	endCannotAsk   = ending{decision.AnswerUnanswered, "This client cannot put a question (it lacks MCP elicitation). Tell the user."}
	endTooMany     = ending{decision.AnswerUnanswered, "Too many questions are open. Try again once the user has answered them."}
)

const causeOverruled = "The user approved, but the policy does not let it go ahead. Tell the user."

// SetAskTimeout replaces [DefaultAskTimeout]. Call it before the first message.
func (r *Relay) SetAskTimeout(limit time.Duration) { r.tickets.timeout = limit }

// hold asks the user about m, a request in r.pending. After a yes the request is
// judged again from the start, and then hold forwards it for the same subject.
// Unless the verdict forwards the request, it is no longer pending.
func (r *Relay) hold(_ context.Context, m message, raw []byte, q question) Verdict {
	if m.granted(q.subject) {
		if q.approved() {
			return Verdict{Forward: raw}
		}
		r.pending.take(m.id)
		return Verdict{Reply: q.refusalFor(m.id, causeOverruled)}
	}
	r.pending.take(m.id)
	t := &ticket{request: m, raw: raw, question: &q}
	modern, canAsk := r.canAsk(m)
	if !modern {
		t.ended = make(chan ending, 1)
	}
	end := endCannotAsk
	if canAsk {
		switch err := r.tickets.issue(t); {
		case errors.Is(err, errClosed):
			end = endInterrupted
		case err != nil:
			end = endTooMany
		case modern:
			return Verdict{Reply: t.inputRequired()}
		default:
			return Verdict{Held: []Held{r.held(t)}}
		}
	}
	q.ended(end.answer)
	return Verdict{Reply: q.refusalFor(m.id, end.cause)}
}

func (m *message) granted(subject []byte) bool {
	return len(m.grants) > 0 && slices.Contains(m.grants, sha256.Sum256(subject))
}

// canAsk tells the era of a request, and whether its client can show a form.
func (r *Relay) canAsk(m message) (modern, can bool) {
	meta := fields(fields(m.params).get("_meta"))
	if meta.text("io.modelcontextprotocol/protocolVersion") < firstModernRevision {
		return false, r.showsForms.Load()
	}
	return true, m.method != methodSubscribe && slices.Contains(gatedMethods, m.method) && showsForms(meta.get("io.modelcontextprotocol/clientCapabilities"))
}

func showsForms(capabilities jsontext.Value) bool {
	elicitation := fields(capabilities).get("elicitation")
	modes := fields(elicitation)
	return elicitation.Kind() == '{' && (modes.get("form").Kind() == '{' || modes.get("url") == nil)
}

// admit judges a request that arrives from the client.
func (r *Relay) admit(ctx context.Context, m message, raw []byte) Verdict {
	if r.ifFree(m.id) == nil {
		return r.refuseRequest(ctx, ruleRequestID, nil, errIDInUse)
	}
	if m.method == "initialize" {
		r.showsForms.Store(showsForms(fields(m.params).get("capabilities")))
	}
	if r.tickets.used.Load() {
		if state := fields(m.params).text(stateKey); r.tickets.owns(state) {
			return r.retry(ctx, m, state)
		}
	}
	r.approving.RLock()
	defer r.approving.RUnlock()
	return r.clientRequest(ctx, m, raw)
}

// proceed judges m, the request of a ticket, again now that the user has said yes.
func (r *Relay) proceed(ctx context.Context, t *ticket, m message, raw []byte) Verdict {
	r.approving.Lock()
	defer r.approving.Unlock()
	m.grants = t.request.grants
	if q := t.question; q != nil {
		if !q.approved() {
			return Verdict{Reply: q.refusalFor(m.id, causeOverruled)}
		}
		m.grants = append(slices.Clip(m.grants), sha256.Sum256(q.subject))
	}
	return r.clientRequest(ctx, m, raw)
}

// elicitation returns the method and parameters that put the question.
func (q *question) elicitation() dict {
	approve := dict{"type": "boolean", "title": "Allow this", "default": false}
	return dict{"method": "elicitation/create", "params": dict{
		"message":         q.text,
		"requestedSchema": dict{"type": "object", "properties": dict{"approve": approve}, "required": []string{"approve"}},
	}}
}

// readAnswer reads the result of an elicitation, in which no key is repeated.
func readAnswer(result jsontext.Value) ending {
	answer := fields(result)
	switch action := answer.text("action"); {
	case result == nil:
		return endNotShown
	case action == "accept" && fields(answer.get("content")).get("approve").Kind() == 't':
		return endApproved
	case action == "decline":
		return endDeclined
	case action == "cancel":
		return endDismissed
	}
	return endNoYes
}

// refusalFor returns the refusal under id, which a retry changes, with its cause.
func (q *question) refusalFor(id jsontext.Value, cause string) []byte {
	var refusal struct{ Result, Error dict }
	_ = json.Unmarshal(q.refusal, &refusal) // the relay wrote it
	if content, _ := refusal.Result["content"].([]any); len(content) > 0 {
		if block, ok := content[0].(dict); ok {
			block["text"] = fmt.Sprint(block["text"], " ", cause)
		}
		return response(id, "result", refusal.Result)
	}
	if refusal.Error == nil {
		refusal.Error = dict{"code": codeInvalid, "message": "Blocked by Vouchgate."}
	}
	refusal.Error["message"] = fmt.Sprint(refusal.Error["message"], " ", cause)
	return response(id, "error", refusal.Error)
}
