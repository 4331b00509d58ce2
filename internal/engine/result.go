package engine

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// minSideBySide is the size from which a result is scanned while it is indexed.
const minSideBySide = 16 << 10

// Receive records and screens a result, and returns what the model may read of it.
func (s *Session) Receive(ctx context.Context, call gate.Call, result gate.Result, delivery Delivery) (gate.Result, Screening) {
	read := readResult(result)
	var indexing sync.WaitGroup
	if len(result.Text)+len(result.Data) < minSideBySide {
		s.record(call, result, read)
	} else {
		indexing.Go(func() { s.record(call, result, read) })
	}
	screening := s.screen(ctx, call.ID, read.document(call, delivery.Whole), rereading(call, result, delivery), indexing.Wait)
	return screening.Apply(result), screening
}

// ScreenResult is Receive for a result that has been recorded.
func (s *Session) ScreenResult(ctx context.Context, call gate.Call, result gate.Result, delivery Delivery) Screening {
	return s.Screen(ctx, call.ID, readResult(result).document(call, delivery.Whole), rereading(call, result, delivery))
}

// rereading returns a delivery whose Reread covers a result's data too.
func rereading(call gate.Call, result gate.Result, delivery Delivery) Delivery {
	ofDoor := delivery.Reread
	delivery.Reread = func(mask rewrite) string {
		var whole Document
		if ofDoor != nil {
			whole.Text = ofDoor(mask)
		} else {
			whole.Text = mask("", delivery.Whole.Text)
		}
		return readResult(Screening{Mask: mask}.Apply(result)).document(call, whole).Text
	}
	return delivery
}

// Record tracks a result, and records its size, digest and trust.
func (s *Session) Record(call gate.Call, result gate.Result) {
	s.record(call, result, readResult(result))
}

// RecallResult tracks a result from a transcript, and records nothing.
func (s *Session) RecallResult(call gate.Call, result gate.Result) {
	s.track(call, result, readResult(result))
}

func (s *Session) track(call gate.Call, result gate.Result, read *reading) (untrusted bool) {
	result.Data = read.data
	s.Adding(func(g *gate.Session) {
		untrusted = g.Record(call, result)
		if untrusted && len(read.decoded) > 0 {
			g.AddContext(strings.Join(read.decoded, "\n"), "tool:"+call.Tool, false)
		}
	})
	return untrusted
}

func (s *Session) record(call gate.Call, result gate.Result, read *reading) {
	returned := time.Now()
	untrusted := s.track(call, result, read)
	before := s.noteReturned(call)
	if !slices.ContainsFunc(s.guard.Sinks, takesOutcomes) {
		return
	}
	outcome := decision.Outcome{Server: secret.MaskAll(call.Server, secret.Credential), Result: describeResult(result, untrusted)}
	if before.DecisionID != "" && before.State != journal.Returned {
		outcome.DecisionID, outcome.Result.Microseconds = before.DecisionID, returned.Sub(before.Decided).Microseconds()
	}
	s.recordOutcome(call, outcome)
}

func describeResult(result gate.Result, untrusted bool) *decision.Result {
	masked := maskForDigest(result.Text) + maskForDigest(string(result.Data))
	described := &decision.Result{Bytes: len(result.Text) + len(result.Data), SHA256: digest(masked), Trust: "trusted", Error: result.Error}
	if untrusted {
		described.Trust = "untrusted"
	}
	return described
}

func maskForDigest(text string) string {
	if len(text) <= redact.LongestGuessable {
		return redact.Text(text)
	}
	return secret.MaskAll(text, secret.Credential)
}
