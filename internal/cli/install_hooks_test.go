package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestAnInstalledHookRuns(t *testing.T) {
	runHostScript(t, "install_hook.txtar", nil)
}

// scriptCopyBinary is "copybinary PATH". A link would lead back to the test's own copy.
func scriptCopyBinary(ts *testscript.TestScript, _ bool, args []string) {
	binary, err := exec.LookPath("vouchgate")
	ts.Check(err)
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	if os.Link(binary, path) != nil {
		ts.Check(os.WriteFile(path, []byte(ts.ReadFile(binary)), 0o700))
	}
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
