package acceptance

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

// line is one thing that the model was shown or the ledger holds, in words that no door has a say in.
type line struct {
	call string // as the conversation numbers it, or ""
	kind string
	text string
}

// The kinds of line. The first three are what the model is shown.
const (
	kindRefusal  = "refused"
	kindResult   = "result"
	kindNotice   = "notice"
	kindDecision = "decision"
	kindOutcome  = "outcome"
)

func (l line) String() string {
	return fmt.Sprintf("%-7s %-8s %s", cmp.Or(l.call, "-"), l.kind, l.text)
}

// transcript has what the model was shown, and then the ledger.
type transcript []line

func (t transcript) String() string {
	var b strings.Builder
	for _, l := range t {
		fmt.Fprintln(&b, "   ", l)
	}
	return b.String()
}

// play takes a conversation through a door. It also returns the calls that the model never got to make.
func play(t *testing.T, d door, c *conversation) (got transcript, unmade []string) {
	at := newPlaces(t)
	if d.inProcess {
		at.Home = os.Getenv("VOUCHGATE_HOME")
	}
	at.writePolicy(t, c.Policy)
	client := d.open(t, at)
	client.declare(c.allTools)
	ledger, exchanges := at.Ledger, make([]*exchange, len(c.Steps))
	for i, s := range c.Steps {
		switch {
		case s.User != "":
			client.request(s.User)
		case s.Document != "":
			exchanges[i] = client.document(s.Document)
		case s.BreakLedger:
			client.finish()
			ledger = breakLedger(t, at.Ledger)
		default:
			s.RawArgs = at.fillIn(s.arguments())
			exchanges[i] = client.call(&s)
		}
	}
	client.finish()

	callOf := map[string]string{}
	for i, s := range c.Steps {
		e := exchanges[i]
		if e == nil {
			continue
		}
		for _, id := range e.ids {
			callOf[id] = s.ID
		}
		if e.withheldTool {
			unmade = append(unmade, s.ID)
		}
		got = append(got, e.lines(t, s.ID)...)
	}
	for _, r := range readLedger(t, ledger) {
		if d.ownRecord != nil && d.ownRecord(r) {
			continue
		}
		got = append(got, r.line(cmp.Or(callOf[r.CallID], r.CallID)))
	}
	return got, unmade
}

// breakLedger puts a folder in the log's place, and returns where the log has gone.
func breakLedger(t *testing.T, path string) string {
	t.Helper()
	moved := t.TempDir() + "/moved.jsonl"
	must(t, os.Rename(path, moved))
	must(t, os.Mkdir(path, 0o700))
	return moved
}

// notices finds Vouchgate's own words, which a protocol may put before, after or beside a result.
var notices = regexp.MustCompile(`(?m)^(Warning from|Withheld by) Vouchgate: .*$`)

func (e *exchange) lines(t *testing.T, call string) (lines transcript) {
	if e.refusal != "" {
		lines = append(lines, line{call, kindRefusal, e.refusal})
	}
	if !e.ran {
		return lines
	}
	// Where a model gets only one of text and data, a warning is followed by a copy of the data.
	text := strings.TrimSuffix(strings.Join(e.texts, "\n"), string(e.data))
	lines = append(lines, line{call, kindResult, describeResult(t, notices.ReplaceAllString(text, ""), e.data)})
	for _, notice := range slices.Compact(notices.FindAllString(text, -1)) {
		lines = append(lines, line{call, kindNotice, notice})
	}
	return lines
}

func describeResult(t *testing.T, text string, data json.RawMessage) string {
	described := fmt.Sprintf("%q", strings.TrimSpace(text))
	if data != nil {
		var value any
		must(t, json.Unmarshal(data, &value))
		described += " " + string(encode(value))
	}
	const longest = 300
	if len(described) > longest {
		return fmt.Sprintf("%s... (SHA-256 %x)", described[:longest/3], sha256.Sum256([]byte(described)))
	}
	return described
}

// record is the part of a ledger's line on which doors must agree.
type record struct {
	Type       string
	CallID     string `json:"call_id"`
	Tool       string `json:"tool_name"`
	Stage      decision.Stage
	Action     decision.Action
	Enforced   bool
	Detections []decision.Detection
	Answer     decision.Answer
	Result     *decision.Result
}

func readLedger(t *testing.T, path string) (records []record) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	if strings.Contains(string(text), credential()) {
		t.Error("the ledger holds a credential")
	}
	for entry := range strings.Lines(string(text)) {
		var r record
		must(t, json.Unmarshal([]byte(entry), &r))
		records = append(records, r)
	}
	return records
}

func (r record) line(call string) line {
	switch {
	case r.Type == "decision":
		var rules []string
		for _, d := range r.Detections {
			rules = append(rules, d.Rule)
		}
		return decisionLine(call, r.Tool, r.Stage, r.Action, r.Enforced, slices.Compact(rules)...)
	case r.Result != nil:
		return resultLine(call, r.Tool, r.Result.Trust, r.Result.Error)
	}
	return answerLine(call, r.Tool, r.Answer)
}

func decisionLine(call, tool string, stage decision.Stage, action decision.Action, enforced bool, rules ...string) line {
	text := fmt.Sprintf("%s %s tool=%s rules=%s", stage, action, tool, rules)
	if !enforced {
		text += " observed"
	}
	return line{call, kindDecision, text}
}

func resultLine(call, tool, trust string, failed bool) line {
	return line{call, kindOutcome, fmt.Sprintf("%s tool=%s error=%t", trust, tool, failed)}
}

func answerLine(call, tool string, answer decision.Answer) line {
	return line{call, kindOutcome, fmt.Sprintf("%s tool=%s", answer, tool)}
}
