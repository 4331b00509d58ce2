package audit

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/ledger"
)

func TestExportsSayWhoAskedAndWhatBecameOfAQuestion(t *testing.T) {
	entries := []*Entry{
		{CallID: "1", Decision: &decision.Decision{Action: decision.Ask, Caller: "billing"}},
		{CallID: "2", Decision: &decision.Decision{Action: decision.Ask}},
		{CallID: "1", Answer: decision.AnswerUnanswered},
	}
	for format, wantedByLine := range map[string][]string{
		"ocsf": {`"status":"Failure","status_code":"ask","status_detail":"unanswered"`, `"status":"Approval required"`},
		"csv":  {",caller", ",billing", ",ask,", ",unanswered,"},
	} {
		var out strings.Builder
		export, err := NewExporter(format, &out)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			if err := export.Write(e); err != nil {
				t.Fatal(err)
			}
		}
		if err := export.End(ledger.Report{}); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")
		if len(lines) != len(wantedByLine) {
			t.Fatalf("%s: %q", format, lines)
		}
		for i, want := range wantedByLine {
			if !strings.Contains(lines[i], want) {
				t.Errorf("%s lacks %s", lines[i], want)
			}
		}
	}
}
