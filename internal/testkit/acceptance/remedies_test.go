package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// paste runs a command as its user would, in a terminal.
func (at places) paste(t *testing.T, command string) string {
	t.Helper()
	words, err := shell.Fields(command, nil)
	must(t, err)
	cmd := at.command(t, words[1:]...)
	cmd.Stdin = testenv.Terminal(t)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func (at places) remedies(t *testing.T) []decision.Remedy {
	t.Helper()
	out, err := at.command(t, "why", "--json", "--audit", at.Ledger).Output()
	must(t, err)
	var why struct{ Remedies []decision.Remedy }
	must(t, json.Unmarshal(out, &why))
	return why.Remedies
}

func TestEveryDoorHeedsEveryRemedy(t *testing.T) {
	tools := readYAML[[]tool](t, filepath.Join("testdata", "tools.yaml"))
	for _, d := range doors[1:] {
		for _, scope := range []decision.Scope{decision.ScopeOnce, decision.ScopeProject, decision.ScopeAlways} {
			t.Run(d.name+"/"+string(scope), func(t *testing.T) {
				t.Parallel()
				at, calls := newPlaces(t), 0
				at.writePolicy(t, nil)
				client := d.open(t, at)
				client.declare(tools)
				runs := func(s step) bool {
					calls++
					s.fillIn(fmt.Sprint("call-", calls))
					return client.call(&s).ran
				}
				mailTo := func(address string) step {
					return step{Call: "send_email", Args: object{"to": address, "body": "The figures."}, Want: "block"}
				}
				runs(step{Call: "read_ticket", Args: object{"number": 41}, Want: "allow", Returns: &result{Text: "Our bookkeepers are ledgers@magpie.example and books@magpie.example."}})
				if runs(mailTo("ledgers@magpie.example")) {
					t.Fatal("it was not refused")
				}
				remedies := at.remedies(t)
				i := slices.IndexFunc(remedies, func(r decision.Remedy) bool { return r.Scope == scope })
				if i < 0 {
					t.Fatalf("it has only %+v", remedies)
				}
				said := at.paste(t, remedies[i].Command)
				if !runs(mailTo("ledgers@magpie.example")) || runs(mailTo("books@magpie.example")) {
					t.Errorf("%s did not allow this address, and it alone", remedies[i].Command)
				}
				if _, undo, lasts := strings.Cut(said, "To undo it: "); lasts {
					if at.paste(t, undo); runs(mailTo("ledgers@magpie.example")) {
						t.Errorf("it runs after %s", undo)
					}
				}
				client.finish()
				records, err := os.ReadFile(at.Ledger)
				must(t, err)
				if approvals := strings.Count(string(records), `"answer":"approved"`); scope == decision.ScopeOnce && approvals != 1 {
					t.Errorf("the ledger has %d approvals", approvals)
				}
			})
		}
	}
}
