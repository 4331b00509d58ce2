package hosts

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door/hook"
)

var awkwardWords = []string{"/plain/path", "/a b/it's \"x\"", `$HOME ${A} $(id) ; & | * ~`, "`id` %PATH% !x", `C:\a\\b\`, "Zoë’s", "1.10", "a\nb", "@example.com", ""}

func hookFile(host, text string) *Config {
	return must(must(Find(host)).config("hooks.json", "").withData([]byte(text)))
}

func TestRemoveHooksUndoesAddHooks(t *testing.T) {
	texts := []string{
		"{}",
		`{"theme":"dark","hooks":{"Stop":[],"stop":[],"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"other hook --host codex"}]}]}}`,
		"// top\n{\n\t\"version\": 1, // why\n\t\"hooks\": {\n\t\t\"preToolUse\": [ // mine\n\t\t\t{\"command\": \"lint\"}, /* x */\n\t\t],\n\t\t\"BeforeTool\": [\n\t\t\t// none\n\t\t],\n\t},\n}\n",
		"{\n  \"hooks\": {},\n  \"last\": 1 // note\n}",
	}
	for _, host := range []string{"claude-code", "codex", "gemini-cli", "cursor", "copilot"} {
		for _, text := range texts {
			for _, enc := range []encoding.Encoding{encoding.Nop, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
				checkHookRoundTrip(t, hookFile(host, must(enc.NewEncoder().String(text))), enc != encoding.Nop)
			}
			checkHookRoundTrip(t, hookFile(host, strings.ReplaceAll(text, "\n", "\r\n")), true)
		}
	}
}

func checkHookRoundTrip(t *testing.T, original *Config, windows bool) {
	g := Gateway{Binary: `C:\it's here\vg.exe`, State: "/state", Windows: windows, Flags: [][]string{{"--mode", "vouch"}, {"--quiet"}}}
	added := must(original.AddHooks(g))
	var events []string
	for _, h := range added.Hooks() {
		if events = append(events, h.Event); h.ByHand || h.Narrowed || h.FailsOpen || h.Command != g.Binary || h.Args[len(h.Args)-1] != "vouch" {
			t.Errorf("%+v in\n%s", h, added.text)
		}
	}
	if slices.Sort(events); !slices.Equal(events, slices.Sorted(slices.Values(original.host.Hooks.Events()))) {
		t.Errorf("events %v in\n%s", events, added.text)
	}
	if crlf := strings.Count(added.text, "\r\n"); crlf > 0 && crlf != strings.Count(added.text, "\n") {
		t.Errorf("mixed line ends: %q", added.text)
	}
	if again := must(added.AddHooks(g)); !again.Equal(added) {
		t.Errorf("twice is not once:\n%s", again.text)
	}
	g.Binary = "/moved"
	moved := must(added.AddHooks(Gateway{Binary: g.Binary, State: g.State, Windows: windows}))
	if !moved.Equal(must(original.AddHooks(g))) {
		t.Errorf("after a move:\n%s", moved.text)
	}
	if restored := must(moved.RemoveHooks(original)); !restored.Equal(original) {
		t.Errorf("restored:\n%s\nwant:\n%s", restored.text, original.text)
	}
}

func TestTheUsersHooksStay(t *testing.T) {
	const own, byHand = `{"command": "lint"}`, `{"command": "vouchgate hook --mode strict"}`
	const narrowed = `{"command": "/v hook --host codex --home /s || exit 2"}`
	file := func(handlers string) string {
		return `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [` + handlers + `]}], "PostToolUse": [{"hooks": [` + byHand + `]}]}}`
	}
	added := must(hookFile("codex", file(narrowed+", "+own)).AddHooks(gateway))
	if hooks := added.Hooks(); len(hooks) != len(added.host.Hooks.Events()) || slices.ContainsFunc(hooks, func(h Hook) bool { return h.Narrowed }) {
		t.Errorf("want one full hook an event:\n%s", added.text)
	}
	if got := must(added.RemoveHooks(nil)).text; got != file(own) {
		t.Errorf("got  %s\nwant %s", got, file(own))
	}
}

func TestHooksOfAnotherShapeAreRefused(t *testing.T) {
	for text, want := range map[string]string{`{"hooks": []}`: `"hooks" must be`, `{"hooks": {"Stop": {}}}`: `"Stop" must be`} {
		if _, err := hookFile("codex", text).AddHooks(gateway); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestTheHookKnowsEveryInstalledEvent(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	for _, host := range All() {
		if host.Hooks == nil {
			continue
		}
		for _, event := range host.Hooks.Events() {
			// Without a session it fails at once, and the message says whether the name was the cause.
			config := hook.Config{Host: must(hook.ParseHost(host.Name)), Deadline: hook.Deadline, Observing: func() bool { return false }}
			config.Open = func(...string) (*vouchgate.Guard, error) { return nil, errors.New("no guard") }
			_, err := hook.Run(t.Context(), strings.NewReader(`{"hook_event_name": "`+event+`"}`), config)
			if err != nil && strings.Contains(err.Error(), "not an event") {
				t.Errorf("%s: %v", host.Name, err)
			}
		}
	}
}

func TestTheHookGivesUpBeforeItsHost(t *testing.T) {
	if hookTimeout < 2*hook.Deadline {
		t.Errorf("a time-out of %s leaves too little room for a deadline of %s", hookTimeout, hook.Deadline)
	}
}

func TestQuotedWordsComeBack(t *testing.T) {
	for _, powerShell := range []bool{false, true} {
		if line := must(Find("codex")).Hooks.commandLine("PreToolUse", awkwardWords, powerShell); !slices.Equal(splitCommand(line), awkwardWords) {
			t.Errorf("%s splits into %q", line, splitCommand(line))
		}
	}
	const want = `& 'C:\O''Neil’’s $x\vg.exe' hook '1.10'; if (-not $?) { exit 2 }`
	if got := must(Find("codex")).Hooks.commandLine("PreToolUse", []string{`C:\O'Neil’s $x\vg.exe`, "hook", "1.10"}, true); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	line := must(Find("codex")).Hooks.commandLine("PreToolUse", append([]string{"printf", "%s#"}, awkwardWords...), false)
	if got := string(must(exec.Command("sh", "-c", line).Output())); got != strings.Join(awkwardWords, "#")+"#" {
		t.Errorf("sh read %s as %q", line, got)
	}
}

func TestADamagedBackupIsNotRestored(t *testing.T) {
	const text = "[mcp_servers.a]\ncommand = 'a'\n"
	host, store, path := must(Find("codex")), Store{State: t.TempDir()}, filepath.Join(t.TempDir(), "config.toml")
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.WriteFile(path, []byte(text), 0o600))
	current := must(host.Read(path))
	check(store.Install(current, must(current.Wrap(gateway))))
	check(os.WriteFile(store.Backup(current), []byte("[mcp_servers.a]\n"), 0o600))
	if got := must(store.Without(must(host.Read(path)))).text; got != text {
		t.Errorf("restored %q", got)
	}
}
