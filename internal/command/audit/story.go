package audit

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

const (
	maxValue = 100 // bytes of a value on one line
	indent   = "                 "
)

// Painter colours text that is already safe to print.
type Painter interface {
	Action(action decision.Action, text string) string
	Dim(text string) string
}

// Story tells entries in order, as they come, and then their totals.
type Story struct {
	out   io.Writer
	paint Painter
	zone  *time.Location
	err   error

	heading   string
	restarted bool
	// latestCall is the call whose lines were printed last.
	latestCall callKey
	// awaited holds the calls that were not blocked, and have no result yet.
	awaited  map[callKey]bool
	sessions map[string]bool
	calls    map[decision.Action]int
	scans    map[decision.Action]int
	answers  map[decision.Answer]int
	observed int
	results  struct{ count, untrusted, bytes int }
}

// callKey has the tool too, since gateways that share a session number their calls alike.
type callKey struct{ session, id, tool string }

func (e *Entry) callKey() callKey { return callKey{e.SessionID, e.CallID, e.ToolName} }

// NewStory returns a Story that gives times in a zone.
func NewStory(out io.Writer, paint Painter, zone *time.Location) *Story {
	return &Story{
		out: out, paint: paint, zone: zone,
		sessions: map[string]bool{}, calls: map[decision.Action]int{}, scans: map[decision.Action]int{},
		answers: map[decision.Answer]int{}, awaited: map[callKey]bool{},
	}
}

func (s *Story) printf(format string, args ...any) {
	if s.err == nil {
		_, s.err = fmt.Fprintf(s.out, format+"\n", args...)
	}
}

// detail prints an indented line of which any part may be outside text.
func (s *Story) detail(format string, args ...any) {
	s.printf("%s%s", indent, printable.Line(fmt.Sprintf(format, args...)))
}

// Tell prints an entry.
func (s *Story) Tell(e *Entry) error {
	switch {
	case e.Decision != nil && e.Decision.Stage == decision.StageTool:
		s.tellCall(e)
	case e.Decision != nil:
		s.tellScan(e)
	case e.Result != nil:
		s.tellResult(e)
	case e.Answer != "":
		s.answers[e.Answer]++
		s.aboutCall(e, describeAnswer(e))
	case e.Restart() != "":
		s.restarted = true
		s.printf("%s", e.Restart())
	case e.AllowanceChange() != "":
		s.begin(e)
		s.printf(" %s %s  %s", e.Timestamp.In(s.zone).Format(time.TimeOnly), e.AllowanceChange(), s.paint.Dim(fmt.Sprintf("record %d", e.Seq)))
	case e.DiscardedBytes > 0:
		s.printf("%s", s.paint.Dim(fmt.Sprintf("(record %d: a crash left %s unfinished, and a writer removed it)", e.Seq, size(int(e.DiscardedBytes)))))
	}
	return s.err
}

func describeAnswer(e *Entry) string {
	switch {
	case e.Answer == decision.AnswerUnanswered:
		return "answer: unanswered, so the call was refused"
	case e.AnsweredBy != "":
		return fmt.Sprintf("answer: %s by %s", e.Answer, short(e.AnsweredBy))
	}
	return "answer: " + string(e.Answer)
}

// begin prints a heading when the session or the day changes.
func (s *Story) begin(e *Entry) {
	heading := "Outside a session"
	if e.SessionID != "" {
		heading, s.sessions[e.SessionID] = "Session "+short(e.SessionID), true
	}
	heading += ", " + e.Timestamp.In(s.zone).Format("2 January 2006 (MST)")
	if heading != s.heading {
		if s.heading != "" {
			s.printf("")
		}
		s.printf("%s", printable.Line(heading))
		s.heading = heading
	}
}

func (s *Story) headline(e *Entry, subject string) {
	s.begin(e)
	d := e.Decision
	notes := []string{fmt.Sprintf("record %d", e.Seq)}
	if d.Caller != "" {
		notes = append(notes, "caller "+short(d.Caller))
	}
	if d.CallID != "" && (e.SessionID == "" || !d.Evaluated) {
		notes = append(notes, "id "+short(d.CallID))
	}
	if d.AgentID != "" {
		notes = append(notes, "agent "+short(d.AgentID))
	}
	if !d.Evaluated {
		notes = append(notes, "not evaluated")
	}
	if d.Observed && d.Action != decision.Allow {
		notes = append(notes, "not enforced")
		s.observed++
	}
	verdict := fmt.Sprintf("%-5s", printable.Line(short(strings.ToUpper(string(d.Action)))))
	s.printf(" %s %s  %s  %s", e.Timestamp.In(s.zone).Format(time.TimeOnly), s.paint.Action(d.Action, verdict),
		printable.Line(subject), s.paint.Dim(printable.Line(strings.Join(notes, ", "))))
}

func (s *Story) tellCall(e *Entry) {
	d := e.Decision
	s.calls[d.Action]++
	s.headline(e, short(cmp.Or(d.ToolName, "(a call that could not be read)")))
	s.latestCall = e.callKey()
	if d.Action != decision.Block || d.Observed {
		s.awaited[e.callKey()] = true
	}
	for _, p := range d.Provenance {
		value := ""
		if p.Value != "" {
			value = ` "` + short(p.Value) + `"`
		}
		s.detail("%s%s: %s", p.Argument, value, describeOrigin(p))
	}
	if others := otherArguments(d); others != "" {
		s.detail("with %s", others)
	}
	for _, f := range d.Detections {
		s.detail("why: %s", strings.TrimSpace(f.Reason+" ["+f.Rule+"]"))
	}
	if len(d.Detections) > 0 && d.Detections[0].Advice != "" {
		s.detail("note: %s", d.Detections[0].Advice)
	}
	if len(d.Remedies) > 0 {
		s.detail("to allow it, see: vouchgate why %d", e.Seq)
	}
}

func describeOrigin(p decision.Provenance) string {
	words := map[decision.Origin]string{
		decision.OriginUser:    "named by the user",
		decision.OriginAllowed: "on the allow list",
		decision.OriginRecord:  "a record",
		decision.OriginListed:  "listed",
		decision.OriginClaimed: "claimed by an outsider",
		decision.OriginMember:  "written by a member",
		decision.OriginProse:   "untrusted text",
		decision.OriginUnseen:  "in nothing that the agent read",
	}
	if p.Origin == decision.OriginUnseen && p.Source != "" {
		return "in no text that the gate saw, and it missed some"
	}
	text := cmp.Or(words[p.Origin], string(p.Origin))
	if p.Source != "" && p.Source != "request" {
		text += ", from " + p.Source
	}
	if p.Field != "" {
		text += ", field " + p.Field
	}
	return text
}

func (s *Story) tellScan(e *Entry) {
	d := e.Decision
	s.scans[d.Action]++
	if d.Action == decision.Allow && e.SessionID != "" && e.CallID != "" {
		return // a clean result has its own line
	}
	subject := "scan of " + short(string(d.Stage))
	if len(d.Detections) > 0 && d.Detections[0].Evidence.Source != "" {
		subject += " from " + short(d.Detections[0].Evidence.Source)
	}
	s.headline(e, subject)
	s.latestCall = callKey{}
	for _, f := range d.Detections {
		s.detail("why: %s [%s]", f.Reason, f.Rule)
		if excerpt := cmp.Or(f.Evidence.Revealed, f.Evidence.Excerpt); excerpt != "" {
			s.detail(`     "%s"`, short(excerpt))
		}
	}
}

func (s *Story) tellResult(e *Entry) {
	r := e.Result
	s.results.count++
	s.results.bytes += r.Bytes
	if r.Trust != "trusted" {
		s.results.untrusted++
	}
	what := "result"
	if r.Error {
		what = "error"
	}
	text := fmt.Sprintf("%s: %s, %s", what, size(r.Bytes), short(r.Trust))
	switch {
	case e.DecisionID != "":
		text += ", after " + duration(r.Microseconds)
	case s.awaited[e.callKey()]: // a hook of release 0.1 wrote it, or the arguments were changed
		text += ", with no decision id"
	default:
		text += ", of a call that was not put to the gate"
	}
	delete(s.awaited, e.callKey())
	s.aboutCall(e, text)
}

// aboutCall names the call unless it is the one just above.
func (s *Story) aboutCall(e *Entry, text string) {
	s.begin(e)
	if s.latestCall != e.callKey() || e.DecisionID == "" {
		text = short(e.ToolName) + " " + text
	}
	s.detail("%s", text)
}

// End prints the totals.
func (s *Story) End() error {
	if s.heading == "" && len(s.scans) == 0 {
		if !s.restarted {
			s.printf("No records.")
		}
		return s.err
	}
	s.printf("")
	if len(s.sessions) > 1 {
		s.printf("%s.", printable.Count(len(s.sessions), "session"))
	}
	s.total("call", s.calls)
	for _, answer := range slices.Sorted(maps.Keys(s.answers)) {
		s.printf("%s %s.", printable.Count(s.answers[answer], "question"), printable.Line(short(string(answer))))
	}
	if r := s.results; r.count > 0 {
		s.printf("%s, %s in all: %d untrusted, %d trusted.", printable.Count(r.count, "result"), size(r.bytes), r.untrusted, r.count-r.untrusted)
	}
	s.total("scan", s.scans)
	if s.observed > 0 {
		s.printf("%s in observe mode stopped nothing.", printable.Count(s.observed, "verdict"))
	}
	return s.err
}

func (s *Story) total(noun string, counts map[decision.Action]int) {
	var parts []string
	all := 0
	for i, word := range []string{"allowed", "flagged", "asked about", "blocked"} {
		if n := counts[actions[i]]; n > 0 {
			parts, all = append(parts, fmt.Sprintf("%d %s", n, word)), all+n
		}
	}
	if all > 0 {
		s.printf("%s: %s.", printable.Count(all, noun), strings.Join(parts, ", "))
	}
}

func short(text string) string { return printable.Shorten(text, maxValue) }

func size(bytes int) string {
	switch {
	case bytes < 1000:
		return printable.Count(bytes, "byte")
	case bytes < 1e6:
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func duration(microseconds int64) string {
	if microseconds < 1e3 {
		return fmt.Sprintf("%d µs", microseconds)
	}
	if microseconds < 1e6 {
		return fmt.Sprintf("%.1f ms", float64(microseconds)/1e3)
	}
	return fmt.Sprintf("%.1f s", float64(microseconds)/1e6)
}

const mostArguments = 6 // named on one line

// otherArguments lists the arguments of a call that have no line for their origin.
func otherArguments(d *decision.Decision) string {
	arguments := jsonx.ParseShallow(jsonx.Canonical(d.Arguments))
	if arguments.Err != nil {
		return short(string(d.Arguments))
	}
	var parts []string
	for name, value := range arguments.All() {
		hasLine := func(p decision.Provenance) bool { return p.Argument == name && p.Value == jsonx.Unquote(value) }
		if !slices.ContainsFunc(d.Provenance, hasLine) {
			parts = append(parts, short(name)+" "+short(string(value)))
		}
	}
	if more := len(parts) - mostArguments; more > 0 {
		parts = append(parts[:mostArguments], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}
