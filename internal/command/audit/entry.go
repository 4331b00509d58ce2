// Package audit presents a ledger's records to people and to other tools.
package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/ledger"
)

// Entry is one record of any type.
type Entry struct {
	Seq        int64     `json:"seq"`
	Type       string    `json:"type"`
	Timestamp  time.Time `json:"timestamp"`
	SessionID  string    `json:"session_id"`
	CallID     string    `json:"call_id"`
	ToolName   string    `json:"tool_name"`
	DecisionID string    `json:"decision_id"`

	// Server is a result's.
	Server string `json:"server"`
	// An outcome has one of these.
	Answer decision.Answer  `json:"answer"`
	Result *decision.Result `json:"result"`
	// AnsweredBy is an answer's.
	AnsweredBy string `json:"answered_by"`
	// These are an allowance's.
	AllowanceID string `json:"allowance_id"`
	Removed     bool   `json:"removed"`
	Effect      string `json:"effect"`
	// DiscardedBytes is a recovery's.
	DiscardedBytes int64 `json:"discarded_bytes"`
	// These are a restart's, and Reason is its acknowledgement's.
	ReplacedRecords int64               `json:"replaced_records"`
	Cause           ledger.RestartCause `json:"cause"`
	Problem         string              `json:"problem"`
	SetAside        string              `json:"set_aside"`
	Reason          string              `json:"reason"`

	// Decision is set for that type.
	Decision *decision.Decision `json:"-"`
	// Line is the record as it stands in the ledger, and valid as long as that is.
	Line []byte `json:"-"`
	// Long reads the whole of a line of which Line is a shortened form.
	Long *io.SectionReader `json:"-"`
}

// Parse reads a line. It checks nothing against the ledger.
func Parse(line ledger.Line) (*Entry, error) {
	line, err := line.Shortened()
	if err != nil {
		return nil, err
	}
	e := &Entry{Line: line.Text, Long: line.Long}
	err = json.Unmarshal(line.Text, e)
	if err == nil && e.Type == "decision" {
		e.Decision = new(decision.Decision)
		err = e.Decision.UnmarshalJSON(line.Text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d is not a record: %w", line.File, line.Number, err)
	}
	return e, nil
}

// Restart says what a restart or its acknowledgement means, in words that are safe to
// print. It is empty for any other record.
func (e *Entry) Restart() string {
	var text string
	switch e.Type {
	case "restart":
		restart := ledger.Restart{Time: e.Timestamp, Cause: cmp.Or(e.Cause, ledger.RestartRemoved), Problem: e.Problem, SetAside: e.SetAside}
		text = fmt.Sprintf("Restart: %v.", restart)
		if e.ReplacedRecords > 0 {
			text += fmt.Sprintf(" It had at least %s.", printable.Count(int(e.ReplacedRecords), "record"))
		}
	case "acknowledgement":
		text = "An operator acknowledged the restart on " + e.Timestamp.Format("2 January 2006 at 15:04:05 MST") + "."
		if e.Reason != "" {
			text += " The reason given: " + e.Reason
		}
	}
	return printable.Line(text)
}

// AllowanceChange says what a record of an allowance means, in words that are safe to print. It is
// empty for any other record.
func (e *Entry) AllowanceChange() string {
	if e.Type != "allowance" {
		return ""
	}
	change := "was added."
	if e.Removed {
		change = "was removed. It said:"
	}
	return printable.Line(fmt.Sprintf("The allowance %s %s %s", e.AllowanceID, change, e.Effect))
}

// Filter selects entries. The zero value selects all.
type Filter struct {
	// Session, Rule and Tool match the start of an id or a name.
	Session, Rule, Tool string
	Actions             []string
	From, Until         time.Time

	// selected holds, by session, the decisions whose outcomes belong to the selection.
	selected map[[3]string]bool
}

// Validate reports an action that does not exist, which would select nothing.
func (f *Filter) Validate() error {
	for _, action := range f.Actions {
		if !slices.Contains(actions, decision.Action(action)) {
			return fmt.Errorf("%q is not an action: use allow, flag, ask or block", action)
		}
	}
	return nil
}

var actions = []decision.Action{decision.Allow, decision.Flag, decision.Ask, decision.Block}

// Selects reports whether an entry is wanted. Entries must come in order, since an
// outcome is selected with its decision.
func (f *Filter) Selects(e *Entry) bool {
	if !f.selectsPlace(e.SessionID, e.ToolName, e.Timestamp) {
		return false
	}
	if f.Rule == "" && len(f.Actions) == 0 {
		return true
	}
	call := [3]string{e.SessionID, e.CallID, e.DecisionID}
	d := e.Decision
	if d == nil {
		selected := f.selected[call]
		if e.Result != nil {
			delete(f.selected, call)
		}
		return selected
	}
	if !f.selectsVerdict(d.Action, d.Claims.Rules) {
		return false
	}
	if d.Stage == decision.StageTool {
		if f.selected == nil {
			f.selected = map[[3]string]bool{}
		}
		f.selected[call] = true
	}
	return true
}

func (f *Filter) selectsPlace(session, tool string, at time.Time) bool {
	inTime := !at.Before(f.From) && (f.Until.IsZero() || !at.After(f.Until))
	return f.selectsCall(session, tool) && inTime
}

func (f *Filter) selectsCall(session, tool string) bool {
	return strings.HasPrefix(session, f.Session) && strings.HasPrefix(tool, f.Tool)
}

func (f *Filter) selectsAction(action decision.Action) bool {
	return len(f.Actions) == 0 || slices.Contains(f.Actions, string(action))
}

func (f *Filter) selectsVerdict(action decision.Action, rules []string) bool {
	return f.selectsAction(action) &&
		(f.Rule == "" || slices.ContainsFunc(rules, func(rule string) bool { return strings.HasPrefix(rule, f.Rule) }))
}

// ParseEnd is [ParseTime], with a date standing for the end of that day.
func ParseEnd(text string, now time.Time) (time.Time, error) {
	moment, err := ParseTime(text, now)
	if err == nil && moment.Format(time.DateOnly) == text {
		moment = moment.AddDate(0, 0, 1).Add(-time.Nanosecond)
	}
	return moment, err
}

// ParseTime reads a moment as people give it: RFC 3339, a date or a date and time
// in the local zone, or a span such as 90m or 7d before now.
func ParseTime(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, nil
		}
	}
	if days, ok := strings.CutSuffix(text, "d"); ok {
		if hours, err := time.ParseDuration(days + "h"); err == nil && hours >= 0 {
			return now.Add(-24 * hours), nil
		}
	}
	if span, err := time.ParseDuration(text); err == nil && span >= 0 {
		return now.Add(-span), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write 2026-12-24, \"2026-12-24 18:00\", or a span before now such as 90m or 7d", text)
}
