package vouchgate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// Record notes what a call returned, and records its size, digest and trust. It
// does not scan it. The result of a call that was refused, or never put to
// [Session.Authorize], vouches for nothing.
func (s *Session) Record(call Call, result Result) {
	returned := time.Now()
	untrusted := s.gate.Record(call, result)
	if len(s.guard.outcomeSinks) == 0 {
		return
	}
	hash := sha256.New()
	for _, part := range []string{result.Text, string(result.Data)} {
		_, _ = io.WriteString(hash, maskForDigest(part)) // a hash does not fail
	}
	described := &decision.Result{
		Bytes: len(result.Text) + len(result.Data), SHA256: hex.EncodeToString(hash.Sum(nil)), Trust: "trusted", Error: result.Error,
	}
	if untrusted {
		described.Trust = "untrusted"
	}
	open := s.open.take(call)
	if open.decisionID != "" {
		described.Microseconds = returned.Sub(open.since).Microseconds()
	}
	s.recordOutcome(call, decision.Outcome{DecisionID: open.decisionID, Result: described})
}

func maskForDigest(text string) string {
	if len(text) <= redact.LongestGuessable {
		return redact.Text(text)
	}
	return secret.MaskAll(text, secret.Credential)
}

// Approve notes that a person agreed to a call. For the rest of the session its
// destinations count as named by the user. It reports false if the call must not
// run all the same: an operator rule denies it, or the policy requires an audit
// trail and the approval could not be recorded.
func (s *Session) Approve(call Call) bool {
	open := s.open.take(call)
	if !s.recordOutcome(call, decision.Outcome{DecisionID: open.decisionID, Answer: decision.AnswerApproved}) && s.guard.auditRequired() {
		return false
	}
	s.expect(call, open.decisionID)
	return s.gate.Approve(call)
}

// Decline records that a question about a call ended without an approval. It
// changes nothing else: the call stays refused.
func (s *Session) Decline(call Call, answer decision.Answer) {
	if answer != decision.AnswerCancelled && answer != decision.AnswerUnanswered {
		answer = decision.AnswerDeclined
	}
	open := s.open.take(call)
	s.recordOutcome(call, decision.Outcome{DecisionID: open.decisionID, Answer: answer})
	if answer == decision.AnswerUnanswered { // somebody may yet approve it
		s.expectSince(call, open.decisionID, open.since)
	}
}

func (s *Session) expectSince(call Call, decisionID string, decided time.Time) {
	if len(s.guard.outcomeSinks) > 0 {
		s.open.put(call, openCall{decisionID, decided})
	}
}

func (s *Session) expect(call Call, decisionID string) { s.expectSince(call, decisionID, time.Now()) }

func (s *Session) recordOutcome(call Call, o decision.Outcome) (recorded bool) {
	o.Timestamp, o.SessionID, o.CallID, o.ToolName = time.Now().UTC(), s.id, call.ID, secret.MaskAll(call.Tool, secret.Credential)
	return s.guard.recordOutcome(context.Background(), o)
}

// openCalls holds the calls that have been decided and have no outcome yet. A
// refused call never gets one, so the oldest are dropped, a generation at a time.
type openCalls struct {
	mu            sync.Mutex
	recent, older map[callKey]openCall
}

const openCallsAGeneration = 1 << 13

type callKey [sha256.Size]byte

type openCall struct {
	decisionID string
	since      time.Time
}

func keyOf(call Call) callKey {
	hash := sha256.New()
	_, _ = io.WriteString(hash, call.ID+"\x00"+call.Server+"\x00"+call.Tool+"\x00") // a hash does not fail
	hash.Write(call.Args)
	return callKey(hash.Sum(nil))
}

func (o *openCalls) put(call Call, open openCall) {
	key := keyOf(call)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.recent == nil || len(o.recent) == openCallsAGeneration {
		o.recent, o.older = map[callKey]openCall{}, o.recent
	}
	delete(o.older, key)
	o.recent[key] = open
}

func (o *openCalls) take(call Call) openCall {
	key := keyOf(call)
	o.mu.Lock()
	defer o.mu.Unlock()
	open, ok := o.recent[key]
	if !ok {
		open = o.older[key]
	}
	delete(o.recent, key)
	delete(o.older, key)
	return open
}
