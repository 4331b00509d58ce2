package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func pluginFile(text string) *Config {
	return must(must(Find("opencode")).config("vouchgate.js", "").withData([]byte(text)))
}

func TestThePluginKeepsAwkwardWords(t *testing.T) {
	for _, word := range slices.Concat(awkwardWords, []string{pluginCommand + `["x"];`}) {
		added := must(pluginFile("").AddHooks(Gateway{Binary: word, State: word}))
		if h := added.Hooks()[0]; h.Command != word || !slices.Equal(h.Flag("--home"), []string{word}) || h.ByHand || h.Outdated {
			t.Errorf("%q came back as %+v", word, h)
		}
	}
}

func TestAnOlderPluginIsReplacedAndKeepsItsFlags(t *testing.T) {
	current := must(pluginFile("").AddHooks(gateway))
	_, body, _ := strings.Cut(current.text, "\n")
	older := pluginFile(strings.ReplaceAll(sealed(body+"// older\n"), "\n", "\r\n"))
	if h := older.Hooks()[0]; !h.Outdated || h.ByHand {
		t.Errorf("%+v", h)
	}
	if again := must(older.AddHooks(Gateway{Binary: gateway.Binary, State: gateway.State})); !again.Equal(current) {
		t.Errorf("got:\n%s", again.text)
	}
}

// The real OpenCode runs the plugin in internal/testkit/realhosts, with a hook that works or is missing.
func TestThePluginFailsClosed(t *testing.T) {
	node := testenv.Program(t, "node")
	const driver = `
import { Vouchgate } from "./plugin.mjs";
const client = { session: { get: async () => ({ data: {} }) }, tui: { showToast: async () => {} } };
const hooks = await Vouchgate({ client, directory: "." });
const call = { tool: "bash", sessionID: "s", callID: "c", args: {} };
for (const name of ["tool.execute.before", "tool.execute.after"]) {
  console.log(await hooks[name](call, { args: {}, output: "text" }).then(() => "passed", () => "stopped"));
}`
	for hook, want := range map[string]string{
		`process.exit(0)`:                      "passed",
		`process.exit(1)`:                      "stopped",
		`process.kill(process.pid, "SIGKILL")`: "stopped",
		`console.log("not JSON")`:              "stopped",
		`console.log("null")`:                  "stopped",
		`console.log('{"decision": "block"}')`: "stopped",
		`console.log('{"hookSpecificOutput": {"permissionDecision": "ask"}}')`: "stopped",
	} {
		cmd := exec.Command(node, "--input-type=module", "--eval", driver)
		cmd.Dir = t.TempDir()
		if err := os.WriteFile(filepath.Join(cmd.Dir, "plugin.mjs"), []byte(pluginText([]string{node, "--eval", hook})), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := cmd.Output(); err != nil || !slices.Equal(strings.Fields(string(got)), []string{want, want}) {
			t.Errorf("%s: got %q, %v; want the call and its result %s", hook, got, err, want)
		}
	}
}
