// Package tune suggests refinements of a policy from the refusals in a ledger. It goes by the
// records' structured fields, and never by their wording.
package tune

import (
	"fmt"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/state/journal"
)

const (
	// maxObjectionsInAll bounds the memory for what is weighed together. A refusal counts as one at least.
	maxObjectionsInAll = 100_000
	// maxTools bounds those whose servers are kept.
	maxTools = 10_000
	// maxNameBytes is the longest name or value that a record shows whole.
	maxNameBytes = 120
	// attackReach is how many calls before and after an attack's pattern may be its other steps.
	// A whole session would be too much: a coding agent's lasts a day.
	attackReach = 5
)

// Ledger gathers what a ledger says of refused calls. The zero value is empty.
type Ledger struct {
	calls, objections int
	refusals          []*refusal
	byCall            map[journal.Digest]*refusal
	// callsIn counts a session's calls from its first refusal on.
	callsIn map[journal.Digest]int
	// servers holds the server of each tool that has returned a result.
	servers map[string]server
}

type server struct {
	name string
	// several is true if tools of one name have answered from more than one.
	several bool
}

// refusal is a call that was asked about or blocked, or that would have been.
type refusal struct {
	session journal.Digest
	// turn is its place among the session's calls.
	turn       int
	nearAttack bool
	tool       string
	objections []objection
	// barred says why nothing may be suggested for the call, whatever a person answered.
	barred reason
	answer decision.Answer
}

// objection is one reason of a refusal.
type objection struct {
	decision.Cause
	rule, value string
	// byUser is true if the user chose all of the call's targets.
	byUser bool
}

// Add takes in the next record. It fails once there are too many refusals, since the rest
// could hold the attack that speaks against a change.
func (l *Ledger) Add(e *audit.Entry) error {
	if l.byCall == nil {
		l.byCall, l.servers = map[journal.Digest]*refusal{}, map[string]server{}
		l.callsIn = map[journal.Digest]int{}
	}
	switch d := e.Decision; {
	case e.Result != nil:
		l.noteServer(e.ToolName, e.Server)
	case e.Answer != "":
		if r := l.byCall[callOf(e)]; r != nil && r.answer != decision.AnswerDeclined && isDefinite(e.Answer) {
			r.answer = e.Answer
		}
	case d == nil || d.Stage != decision.StageTool:
	case d.Action == decision.Allow || d.Action == decision.Flag:
		l.calls++
		if session := sessionOf(d); l.callsIn[session] > 0 {
			l.callsIn[session]++
		}
	default:
		r := newRefusal(d)
		if l.objections += max(1, len(r.objections)); l.objections > maxObjectionsInAll {
			return fmt.Errorf("the ledger holds more than %d reasons for refusals: take a part of it with --from, --until or --session", maxObjectionsInAll)
		}
		l.calls++
		l.callsIn[r.session]++
		r.turn = l.callsIn[r.session]
		l.refusals, l.byCall[callOf(e)] = append(l.refusals, r), r
	}
	return nil
}

func isDefinite(answer decision.Answer) bool {
	return answer == decision.AnswerApproved || answer == decision.AnswerDeclined
}

func sessionOf(d *decision.Decision) journal.Digest { return journal.DigestOf(d.Caller, d.SessionID) }

// markNearAttacks finds the refusals around a block. An attack has several steps, and the gate may recognise only one.
func (l *Ledger) markNearAttacks() {
	type turn struct {
		session journal.Digest
		number  int
	}
	attacks := map[turn]bool{}
	for _, r := range l.refusals {
		if r.barred == attack || r.barred == leak {
			attacks[turn{r.session, r.turn}] = true
		}
	}
	for _, r := range l.refusals {
		for number := r.turn - attackReach; number <= r.turn+attackReach; number++ {
			r.nearAttack = r.nearAttack || attacks[turn{r.session, number}]
		}
	}
}

func callOf(e *audit.Entry) journal.Digest {
	return journal.DigestOf(e.SessionID, e.CallID, e.DecisionID)
}

func (l *Ledger) noteServer(tool, name string) {
	known, seen := l.servers[tool]
	if len(tool) > maxNameBytes || !seen && len(l.servers) == maxTools {
		return
	}
	l.servers[tool] = server{name: clipped(name), several: seen && (known.several || known.name != clipped(name))}
}

func newRefusal(d *decision.Decision) *refusal {
	r := &refusal{session: sessionOf(d), tool: clipped(d.ToolName), barred: barOf(d)}
	byUser := true
	for _, p := range d.Provenance {
		byUser = byUser && (p.Origin == decision.OriginUser || p.Origin == decision.OriginAllowed)
	}
	for _, f := range d.Detections[:min(len(d.Detections), maxObjections)] {
		if f.Score > 0 { // the others are notes
			r.objections = append(r.objections, objection{f.Cause, clipped(f.Rule), clipped(f.Evidence.Excerpt), byUser})
		}
	}
	return r
}
