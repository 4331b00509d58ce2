package mcp

import (
	"bytes"
	"context"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

const (
	stateKey     = "requestState"
	responsesKey = "inputResponses"
	questionKey  = "vouchgate_approval" // in inputRequests and inputResponses
)

// inputRequired puts a question as modern revisions do: it ends the request, which comes again with the answer.
func (w *waitingRequest) inputRequired() []byte {
	return response(w.id, "result", jsonx.Map{
		"resultType":    "input_required",
		"inputRequests": jsonx.Map{questionKey: w.question.elicitation()},
		stateKey:        w.name,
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
	return refused(m, w.question.decision, end.sentence)
}

func (r *Relay) refuseRetry(ctx context.Context, m message, reason string) Verdict {
	return refused(m, r.recordFault(ctx, decision.StageTool, rule.MCPApproval, m.id, reason, true), "")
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
