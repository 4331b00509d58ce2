package cases_test

import (
	"os"
	"testing"

	"github.com/vouchgate/vouchgate/internal/command/cases"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// Some findings fail, since they describe what the doors should do. None may be left undecided.
func TestEveryFindingIsDecided(t *testing.T) {
	for _, door := range []cases.Door{cases.Scan, cases.Gate, cases.Hook} {
		path := testenv.Data(t, "findings/"+string(door)+".jsonl")
		var summary cases.Summary
		for _, c := range must(read(string(must(os.ReadFile(path))))) {
			result := cases.Runner{}.Run(t.Context(), c)
			summary.Add(result)
			if result.Status == cases.Broken {
				t.Errorf("%s:%d: %s", path, c.Line, result.Error)
			}
		}
		if summary.Passed == 0 {
			t.Errorf("%s: %+v", path, summary)
		}
	}
}
