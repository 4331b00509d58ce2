package cli

import (
	"encoding/json"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestAnInstalledHookRuns(t *testing.T) {
	runHostScript(t, "install_hook.txtar", nil)
}

// scriptFireHook is "fire STATUS FILE EVENT". It gives the event's command to sh, as a host does.
func scriptFireHook(ts *testscript.TestScript, _ bool, args []string) {
	type handler struct {
		Command string
		Hooks   []handler
	}
	var file struct{ Hooks map[string][]handler }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[1])), &file))
	entry := file.Hooks[args[2]][0]
	if entry.Hooks != nil {
		entry = entry.Hooks[0]
	}
	scriptExits(ts, false, []string{args[0], "sh", "-c", entry.Command})
}
