package remedy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/ledger"
)

// Latest stands for the number of the latest refusal.
const Latest = -1

// maxNearby is how many records are searched, each way, for a refusal's sources and its answer.
const maxNearby = 10_000

// ErrNoRefusal says that a ledger holds none.
var ErrNoRefusal = errors.New("nothing has been refused")

var errEnough = errors.New("enough was read")

// Explanation is what a ledger knows of one decision.
type Explanation struct {
	Seq int64 `json:"seq"`
	// Verified is true if the record was written with this machine's key. No other has remedies.
	Verified bool              `json:"verified"`
	Decision decision.Decision `json:"decision"`
	// Sources are the calls whose results supplied the values in question.
	Sources []Source        `json:"sources"`
	Answer  decision.Answer `json:"answer,omitempty"`
	// Remedies are those of the decision that still work.
	Remedies []decision.Remedy `json:"remedies"`
}

// Source is an earlier call.
type Source struct {
	Seq       int64           `json:"seq"`
	CallID    string          `json:"call_id"`
	ToolName  string          `json:"tool_name"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Explain reads the decision of a number. Key is nil on a machine that did not write the ledger.
func Explain(ctx context.Context, source ledger.Source, key *ledger.Key, seq int64) (*Explanation, error) {
	snapshot, err := source.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	x, err := findDecision(snapshot, key, seq)
	if err != nil {
		return nil, err
	}
	x.Sources, x.Remedies = []Source{}, []decision.Remedy{}
	if !x.Verified {
		x.Decision.Remedies = nil // whoever edited the record would choose what is pasted
	}
	x.Remedies = append(x.Remedies, StillWorking(x.Decision.Remedies)...)
	return x, errors.Join(x.findSources(snapshot), x.findAnswer(snapshot))
}

// StillWorking drops the remedies whose question is no longer open.
func StillWorking(remedies []decision.Remedy) []decision.Remedy {
	return slices.DeleteFunc(slices.Clone(remedies), func(r decision.Remedy) bool {
		if r.Question == "" {
			return false
		}
		_, err := questions.Find(r.Question)
		return err != nil
	})
}

func findDecision(snapshot ledger.Snapshot, key *ledger.Key, seq int64) (x *Explanation, err error) {
	before, notFound := int64(math.MaxInt64), ErrNoRefusal
	if seq != Latest {
		before, notFound = seq+1, fmt.Errorf(`there is no record %d: "vouchgate audit show" gives the numbers`, seq)
	}
	err = snapshot.LinesBefore(before, func(line ledger.Line) error {
		if seq == Latest && !bytes.Contains(line.Text, []byte(`"action":"ask"`)) && !bytes.Contains(line.Text, []byte(`"action":"block"`)) {
			return nil
		}
		e, err := audit.Parse(line)
		switch {
		case err != nil:
			return fmt.Errorf(`%w; run "vouchgate audit verify"`, err)
		case seq == Latest && (e.Decision == nil || !isRefusal(e.Decision)):
			return nil
		case seq != Latest && e.Seq != seq:
			return notFound
		case e.Decision == nil:
			return fmt.Errorf(`record %d is no decision: "vouchgate audit show" gives the numbers of those`, seq)
		}
		x = &Explanation{Seq: e.Seq, Decision: *e.Decision, Verified: key != nil && key.Wrote(line)}
		return errEnough
	})
	if x != nil {
		return x, nil
	} else if err != nil {
		return nil, err
	}
	return nil, notFound
}

func isRefusal(d *decision.Decision) bool {
	return d.Action == decision.Ask || d.Action == decision.Block
}

// nearby visits the session's records among the next maxNearby lines, until visit returns false.
func (x *Explanation) nearby(visit func(*audit.Entry) bool) func(ledger.Line) error {
	seen := 0
	return func(line ledger.Line) error {
		seen++
		e, err := audit.Parse(line)
		if seen > maxNearby || err == nil && e.SessionID == x.Decision.SessionID && !visit(e) {
			return errEnough
		}
		return nil
	}
}

func unlessEnough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func (x *Explanation) findSources(snapshot ledger.Snapshot) error {
	wanted := map[string]bool{}
	for _, p := range x.valuesInQuestion() {
		wanted[p.CallID] = true
	}
	if delete(wanted, ""); len(wanted) == 0 {
		return nil
	}
	return unlessEnough(snapshot.LinesBefore(x.Seq, x.nearby(func(e *audit.Entry) bool {
		if e.Decision != nil && e.Decision.Stage == decision.StageTool && wanted[e.CallID] {
			x.Sources = append(x.Sources, Source{e.Seq, e.CallID, e.ToolName, e.Decision.Arguments})
			delete(wanted, e.CallID)
		}
		return len(wanted) > 0
	})))
}

// valuesInQuestion returns the origins of the values that the detections quote.
func (x *Explanation) valuesInQuestion() []decision.Provenance {
	return slices.DeleteFunc(slices.Clone(x.Decision.Provenance), func(p decision.Provenance) bool {
		return !slices.ContainsFunc(x.Decision.Detections, func(f decision.Detection) bool { return f.Score > 0 && f.Evidence.Excerpt == p.Value })
	})
}

func (x *Explanation) findAnswer(snapshot ledger.Snapshot) error {
	if x.Decision.Stage != decision.StageTool || x.Decision.Allowed() {
		return nil
	}
	return unlessEnough(snapshot.Lines(x.Seq+1, x.nearby(func(e *audit.Entry) bool {
		if e.Answer != "" && e.DecisionID == x.Decision.ID {
			x.Answer = e.Answer
		}
		return x.Answer == "" || x.Answer == decision.AnswerUnanswered
	})))
}
