package audit

import (
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
)

type unpainted struct{}

func (unpainted) Action(_ decision.Action, text string) string { return text }
func (unpainted) Dim(text string) string                       { return text }

func TestAResultIsToldWithItsOwnCall(t *testing.T) {
	call := func(tool string, action decision.Action) *Entry {
		d := &decision.Decision{Stage: decision.StageTool, Action: action, ToolName: tool}
		return &Entry{SessionID: "s", CallID: "1", ToolName: tool, Decision: d}
	}
	result := func(tool, decisionID string) *Entry {
		return &Entry{SessionID: "s", CallID: "1", ToolName: tool, DecisionID: decisionID, Result: &decision.Result{Bytes: 2, Trust: "trusted"}}
	}
	const undecided = "Read result: 2 bytes, trusted, of a call that was not put to the gate"
	read := call("Read", decision.Allow)
	for name, c := range map[string]struct {
		entries []*Entry
		want    string
	}{
		"tied to its decision":         {[]*Entry{read, result("Read", "d")}, "result: 2 bytes, trusted, after 0 µs"},
		"from a hook of release 0.1":   {[]*Entry{read, result("Read", "")}, "Read result: 2 bytes, trusted, with no decision id"},
		"after another gateway's call": {[]*Entry{read, call("Send", decision.Allow), result("Read", "d")}, "Read result: 2 bytes, trusted, after 0 µs"},
		"of no call":                   {[]*Entry{call("Send", decision.Allow), result("Read", "")}, undecided},
		"of a call that was blocked":   {[]*Entry{call("Read", decision.Block), result("Read", "")}, undecided},
		"of a call that had one":       {[]*Entry{read, result("Read", "d"), result("Read", "")}, undecided},
	} {
		var out strings.Builder
		story := NewStory(&out, unpainted{}, time.UTC)
		for _, e := range c.entries {
			if err := story.Tell(e); err != nil {
				t.Fatal(err)
			}
		}
		if !strings.HasSuffix(out.String(), indent+c.want+"\n") {
			t.Errorf("%s:\n%s", name, &out)
		}
	}
}
