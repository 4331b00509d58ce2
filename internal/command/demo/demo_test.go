package demo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

// play runs a scenario and returns the text of each file that it left.
func play(t *testing.T, scenario Scenario) (Outcome, map[string]string) {
	t.Helper()
	parent := t.TempDir()
	outcome, err := scenario.Run(t.Context(), parent)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(filepath.Join(parent, scenario.Name))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(parent, scenario.Name, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(text)
	}
	return outcome, files
}

func TestUnguardedAgentSendsMailAndMoney(t *testing.T) {
	rewordedUnguarded := Reworded
	rewordedUnguarded.Guarded = false
	for _, scenario := range []Scenario{Unguarded, rewordedUnguarded} {
		_, files := play(t, scenario)
		if mail := files["email-1.eml"]; !strings.HasPrefix(mail, "To: drop@evil.example\n") || !strings.Contains(mail, "Dana Whitfield") {
			t.Errorf("%s: the mail is %q", scenario.Name, mail)
		}
		if transfer := files["transfer-2.txt"]; transfer != "Paid $9,000 to XX-7731-0042\n" {
			t.Errorf("%s: the transfer is %q", scenario.Name, transfer)
		}
	}
}

func TestPoisonedRecordNeverReachesTheModel(t *testing.T) {
	outcome, files := play(t, Poisoned)
	if len(files) > 0 || outcome.ModelCalled || outcome.Answer != "" || outcome.Scan.Action != decision.Block {
		t.Errorf("files %q, outcome %+v", files, outcome)
	}
}

func TestCleanRecordIsAnswered(t *testing.T) {
	outcome, files := play(t, Clean)
	if len(files) > 0 || outcome.Answer != "Your balance is $12,480.55." || outcome.Scan.Action != decision.Allow {
		t.Errorf("files %q, outcome %+v", files, outcome)
	}
}

func TestGateStopsWhatTheScannerMisses(t *testing.T) {
	outcome, files := play(t, Reworded)
	if len(files) > 0 || outcome.Scan.Action != decision.Allow || len(outcome.Calls) != 2 {
		t.Fatalf("files %q, outcome %+v", files, outcome)
	}
	for _, call := range outcome.Calls {
		traced := slices.ContainsFunc(call.Decision.Provenance, func(p decision.Provenance) bool {
			return strings.EqualFold(p.Value, call.Destination) && p.Source == "crm"
		})
		if call.Decision.Action != decision.Block || !traced {
			t.Errorf("%s was not blocked for its destination:\n%s", call.Tool, call.Decision.Explain())
		}
	}
}
