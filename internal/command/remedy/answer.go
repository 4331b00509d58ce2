// Package remedy is a person's side of a refusal: why it happened, the answer to its question, and
// the allowances that spare the next one. Every change goes into a ledger before it takes effect.
package remedy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/ledger"
)

// WriteTo opens a ledger for a record or two. It deletes no old files, since only the policy of its usual writers says how many to keep.
func WriteTo(path string, write func(*ledger.Ledger) error) error {
	l, err := ledger.Open(path, nil, ledger.Config{Sync: true, MaxBytes: math.MaxInt64 / 2})
	if err == nil {
		err = cmp.Or(write(l), l.Close())
	}
	if err != nil {
		return fmt.Errorf("it cannot be recorded: %w", err)
	}
	return nil
}

// Answer approves or declines a question, and records that beside its decision. If that is in
// no file, the session records a yes when it acts on it.
func Answer(ctx context.Context, q *questions.Waiting, yes bool) error {
	return q.Answer(yes, func() (recorded bool, err error) {
		if q.Ledger == "" {
			return false, nil
		}
		return true, WriteTo(q.Ledger, func(l *ledger.Ledger) error { return l.RecordOutcome(ctx, OutcomeOf(&q.Question, yes)) })
	})
}

// OutcomeOf returns the record of an answer.
func OutcomeOf(q *questions.Question, yes bool) decision.Outcome {
	o := decision.Outcome{
		Timestamp: time.Now(), SessionID: q.SessionID, CallID: q.Call.ID, DecisionID: q.DecisionID,
		ToolName: secret.MaskAll(q.Call.Tool, secret.Credential), Answer: decision.AnswerDeclined,
	}
	if yes {
		o.Answer = decision.AnswerApproved
	}
	return o
}

// AllowanceFor returns what keeps a yes to a question, for its project or for all.
func AllowanceFor(q *questions.Waiting, scope decision.Scope) (allowances.Allowance, error) {
	switch {
	case q.Allowance == nil:
		return allowances.Allowance{}, errors.New("no allowance covers a call like this one, so it can only be approved once: leave the flag out")
	case scope == decision.ScopeAlways:
		return allowances.Allowance{Allowance: *q.Allowance}, nil
	case q.Project == "":
		return allowances.Allowance{}, errors.New("the call belongs to no project: use --always, or approve it once")
	}
	return allowances.Allowance{Allowance: *q.Allowance, Project: q.Project}, nil
}
