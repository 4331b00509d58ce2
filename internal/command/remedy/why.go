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
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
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

// IsAuthentic reports whether this machine's key wrote every record that is quoted.
func (x *Explanation) IsAuthentic() bool {
	return x.Verified && !slices.ContainsFunc(x.Sources, func(s Source) bool { return !s.Verified })
}

// Source is an earlier call. Where ids repeat, several may have one id, and any of them may be meant.
type Source struct {
	Verified  bool            `json:"verified"`
	Seq       int64           `json:"seq"`
	CallID    string          `json:"call_id"`
	ToolName  string          `json:"tool_name"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Which picks a record by its number or, for [Latest], by its question's name unless that is "".
type Which struct {
	Seq      int64
	Question string
}

// Explain reads a decision. Key is nil on a machine that did not write the ledger.
func Explain(ctx context.Context, source ledger.Source, key *ledger.Key, which Which) (*Explanation, error) {
	snapshot, err := source.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	x, err := findDecision(snapshot, key, which)
	if err != nil {
		return nil, err
	}
	x.Sources, x.Remedies = []Source{}, []decision.Remedy{}
	if !x.Verified {
		x.Decision.Remedies = nil // whoever edited the record would choose what is pasted
	}
	x.Remedies = append(x.Remedies, StillWorking(x.Decision.Remedies)...)
	return x, errors.Join(x.findSources(snapshot, key), x.findAnswer(snapshot))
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

func findDecision(snapshot ledger.Snapshot, key *ledger.Key, which Which) (x *Explanation, err error) {
	seq, before, notFound := which.Seq, int64(math.MaxInt64), ErrNoRefusal
	if which.Question != "" {
		notFound = fmt.Errorf("no refusal has the code %s: leave it out for the latest", jsonx.Quote(which.Question))
	}
	if seq != Latest {
		before, notFound = seq+1, fmt.Errorf(`there is no record %d: "vouchgate audit show" gives the numbers`, seq)
	}
	err = snapshot.LinesBefore(before, func(line ledger.Line) error {
		if seq == Latest && !bytes.Contains(line.Text, []byte(`"action":"ask"`)) && !bytes.Contains(line.Text, []byte(`"action":"block"`)) {
			return nil
		}
		if which.Question != "" && !bytes.Contains(line.Text, []byte(`"question":"`+which.Question+`"`)) {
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
// It parses only those that have a mark.
func (x *Explanation) nearby(mark string, visit func(*audit.Entry, ledger.Line) bool) func(ledger.Line) error {
	seen := 0
	return func(line ledger.Line) error {
		if seen++; seen > maxNearby {
			return errEnough
		}
		if !bytes.Contains(line.Text, []byte(mark)) {
			return nil
		}
		if e, err := audit.Parse(line); err == nil && e.SessionID == x.Decision.SessionID && !visit(e, line) {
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

func (x *Explanation) findSources(snapshot ledger.Snapshot, key *ledger.Key) error {
	const mostShown = 8
	values := slices.DeleteFunc(x.valuesInQuestion(), func(p decision.Provenance) bool { return p.CallID == "" })
	if len(values) == 0 {
		return nil
	}
	return unlessEnough(snapshot.LinesBefore(x.Seq, x.nearby(`"stage":"tool"`, func(e *audit.Entry, line ledger.Line) bool {
		supplied := func(p decision.Provenance) bool { return p.CallID == e.CallID && p.Source == "tool:"+e.ToolName }
		known := func(s Source) bool { return s.CallID == e.CallID && bytes.Equal(s.Arguments, e.Decision.Arguments) }
		mayHaveRun := e.Decision != nil && (e.Decision.Action != decision.Block || e.Decision.Observed)
		if mayHaveRun && slices.ContainsFunc(values, supplied) && !slices.ContainsFunc(x.Sources, known) {
			x.Sources = append(x.Sources, Source{key != nil && key.Wrote(line), e.Seq, e.CallID, e.ToolName, e.Decision.Arguments})
		}
		return len(x.Sources) < mostShown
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
	return unlessEnough(snapshot.Lines(x.Seq+1, x.nearby(`"answer":`, func(e *audit.Entry, _ ledger.Line) bool {
		if e.Answer != "" && e.DecisionID == x.Decision.ID {
			x.Answer = e.Answer
		}
		return x.Answer == "" || x.Answer == decision.AnswerUnanswered
	})))
}
