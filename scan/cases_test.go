package scan

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func TestCasesGetTheirExpectedAction(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "cases/scan.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	if len(data) == 0 {
		t.Fatal("the file holds no cases")
	}
	scanner, err := New(Config{})
	if err != nil {
		t.Fatal(err)
	}
	accepted := map[string][]decision.Action{
		"allow":     {decision.Allow},
		"block":     {decision.Block},
		"not-allow": {decision.Flag, decision.Block},
		"not-block": {decision.Allow, decision.Flag},
	}
	for line := range bytes.Lines(data) {
		var c struct {
			Name, Text, Expect, Why string
			Stage                   decision.Stage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			result := scanner.Scan(c.Stage, Document{Text: c.Text})
			if !result.Evaluated || !slices.Contains(accepted[c.Expect], result.Action) {
				t.Errorf("%s, want %s (%s): %+v", result.Action, c.Expect, c.Why, result.Detections)
			}
		})
	}
}
