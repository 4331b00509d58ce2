package audit

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/ledger"
)

const (
	// MaxExamined is how many records one query reads, newest first.
	MaxExamined = 100_000
	maxPageSize = 16 << 20
	// clockSkew is how far out of order the writers' timestamps may be.
	clockSkew = time.Hour
)

// Query selects records by a [Filter], each on its own: an action, a rule or a stage
// selects only decisions.
type Query struct {
	Filter
	Stage decision.Stage
	// Before is the number that the records must be below.
	Before int64
	// Answers adds to a page the outcomes that may say how its questions, or older ones, ended.
	Answers bool
	// Allowances keeps on a page the records of allowances, which an action would leave out.
	Allowances bool
}

// outline is the part of a record that a query looks at.
type outline struct {
	Seq       int64           `json:"seq"`
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	SessionID string          `json:"session_id"`
	ToolName  string          `json:"tool_name"`
	Stage     decision.Stage  `json:"stage"`
	Action    decision.Action `json:"action"`
	Answer    decision.Answer `json:"answer"`
	Claims    struct {
		Rules []string `json:"rules"`
	} `json:"claims"`
}

func (q *Query) selects(o *outline) bool {
	return q.selectsPlace(o.SessionID, o.ToolName, o.Timestamp) && q.selectsVerdict(o.Action, o.Claims.Rules) && q.selectsStage(o.Stage)
}

func (q *Query) selectsAllowance(o *outline) bool {
	wantsOnlyDecisions := q.Rule != "" || q.Stage != ""
	return q.Allowances && o.Type == "allowance" && !wantsOnlyDecisions && q.selectsPlace(o.SessionID, o.ToolName, o.Timestamp)
}

func (q *Query) selectsStage(stage decision.Stage) bool { return q.Stage == "" || q.Stage == stage }

// tellsOfSelectedQuestion reports whether a record may say how a selected question ended.
func (q *Query) tellsOfSelectedQuestion(o *outline) bool {
	selectsQuestions := q.selectsAction(decision.Ask) && q.selectsStage(decision.StageTool)
	return o.Answer != "" && selectsQuestions && q.selectsCall(o.SessionID, o.ToolName)
}

// Reach says how far a query came, and what it found of the ledger's state on the way.
type Reach struct {
	// NextBefore, unless it is nil, is where to go on: older records were not looked at.
	NextBefore *int64 `json:"next_before"`
	// Unreadable counts the lines that are no records.
	Unreadable int              `json:"unreadable"`
	Integrity  ledger.Integrity `json:"integrity"`
}

// each visits the records, selected or not, newest first, while visit wants more.
func (q *Query) each(ctx context.Context, pager *ledger.Pager, visit func(*outline, []byte, ledger.RecordState) (more bool)) (reach Reach, err error) {
	examined := 0
	reach.Integrity, err = pager.Read(ctx, q.Before, func(line ledger.Line, state ledger.RecordState) bool {
		var o outline
		examined++
		if json.Unmarshal(line.Text, &o, jsonx.Lenient...) != nil {
			reach.Unreadable++
			return true
		}
		if !q.From.IsZero() && o.Timestamp.Before(q.From.Add(-clockSkew)) {
			return false
		}
		wantsMore := visit(&o, line.Text, state)
		if o.Seq > 0 && (!wantsMore || examined >= MaxExamined) {
			reach.NextBefore = &o.Seq
		}
		return reach.NextBefore == nil
	})
	return reach, err
}

// Page is some records, newest first, as they stand in the ledger.
type Page struct {
	Records []jsontext.Value `json:"records"`
	// States has an entry for each record. They are not keyed by seq, which a forger chooses.
	States []ledger.RecordState `json:"states"`
	Reach
}

// Page returns up to limit records, and with [Query.Answers] the answers among them.
func (q *Query) Page(ctx context.Context, pager *ledger.Pager, limit int) (page Page, err error) {
	page.Records, page.States = []jsontext.Value{}, []ledger.RecordState{}
	count, size := 0, 0
	page.Reach, err = q.each(ctx, pager, func(o *outline, line []byte, state ledger.RecordState) bool {
		selected := q.selects(o) || q.selectsAllowance(o)
		if selected {
			count++
		}
		if selected || q.Answers && q.tellsOfSelectedQuestion(o) {
			page.Records, page.States = append(page.Records, bytes.Clone(line)), append(page.States, state)
			size += len(line)
		}
		return count < limit && size < maxPageSize
	})
	return page, err
}

// Summary counts decisions over time.
type Summary struct {
	BucketSeconds int64    `json:"bucket_seconds"`
	Buckets       []Bucket `json:"buckets"`
	Reach
}

// Bucket counts the decisions from Start on, by action.
type Bucket struct {
	Start  time.Time               `json:"start"`
	Counts map[decision.Action]int `json:"counts"`
}

const mostBuckets = 60

var bucketSeconds = []int64{1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400}

// Summary counts the selected decisions in about sixty buckets of equal length, oldest
// first.
func (q *Query) Summary(ctx context.Context, pager *ledger.Pager) (s Summary, err error) {
	type moment struct {
		second int64
		action decision.Action
	}
	var moments []moment
	s.Buckets = []Bucket{}
	s.Reach, err = q.each(ctx, pager, func(o *outline, _ []byte, _ ledger.RecordState) bool {
		if q.selects(o) && slices.Contains(actions, o.Action) {
			moments = append(moments, moment{max(0, o.Timestamp.Unix()), o.Action})
		}
		return true
	})
	if err != nil || len(moments) == 0 {
		return s, err
	}
	first, last := moments[0].second, moments[0].second
	for _, m := range moments {
		first, last = min(first, m.second), max(last, m.second)
	}
	s.BucketSeconds = (last-first)/mostBuckets + 1
	if i, _ := slices.BinarySearch(bucketSeconds, s.BucketSeconds); i < len(bucketSeconds) {
		s.BucketSeconds = bucketSeconds[i]
	}
	first -= first % s.BucketSeconds
	for start := first; start <= last; start += s.BucketSeconds {
		s.Buckets = append(s.Buckets, Bucket{time.Unix(start, 0).UTC(), map[decision.Action]int{}})
	}
	for _, m := range moments {
		s.Buckets[(m.second-first)/s.BucketSeconds].Counts[m.action]++
	}
	return s, nil
}

// FindDecision returns the first record of the decision whose id starts so, and how often that was made.
func FindDecision(ctx context.Context, source ledger.Source, id string) (seq int64, occurrences int, err error) {
	found, needle := "", []byte(`"decision_id":"`+id)
	err = ledger.Read(ctx, source, func(line ledger.Line) error {
		if !bytes.Contains(line.Text, needle) {
			return nil
		}
		e, err := Parse(line)
		switch {
		case err != nil, e.Decision == nil, !strings.HasPrefix(e.DecisionID, id):
			return nil //nolint:nilerr // verification reports a line that is no record
		case occurrences == 0:
			found, seq = e.DecisionID, e.Seq
		case e.DecisionID != found:
			return fmt.Errorf("several decisions have an id that starts with %q: give more of it", id)
		}
		occurrences++
		return nil
	})
	if err == nil && occurrences == 0 {
		err = fmt.Errorf("no decision in the ledger has the id %q", id)
	}
	return seq, occurrences, err
}
