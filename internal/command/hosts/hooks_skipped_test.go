package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Codex CLI 0.177.4 gave this digest for this entry.
const (
	codexEntry  = `{"matcher":"*","hooks":[{"type":"command","command":"/opt/vouchgate hook --home '/a&<é>' || exit 2","timeout":30}]}`
	codexDigest = "sha256:e563b81dc802ea887edddb6547fa844f4e66aee1dfa6bd46247e0ebe829f47b7"
)

// skipOf writes files under a new home, and judges the only hook in the first of them.
func skipOf(t *testing.T, name string, files ...[2]string) Skip {
	t.Helper()
	m := Machine{Home: t.TempDir(), Getenv: func(string) string { return "" }}
	m.Project = filepath.Join(m.Home, "app")
	for _, file := range files {
		path := filepath.Join(m.Home, file[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(file[1], "$HOME", m.Home)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	host, _ := Find(name)
	c, err := host.Read(filepath.Join(m.Home, files[0][0]))
	if err != nil {
		t.Fatal(err)
	}
	return c.Skipped(m, []*Config{c})(c.Hooks()[0])
}

func wantSkip(t *testing.T, name string, got Skip, cause string) {
	t.Helper()
	if (got == Skip{}) != (cause == "") || !strings.Contains(got.Cause, cause) {
		t.Errorf("%s: got %+v, want %q", name, got, cause)
	}
}

func TestCodexRunsOnlyTrustedHooks(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the files hold Unix paths")
	}
	trust := func(folder string) string {
		return fmt.Sprintf("[hooks.state.\"$HOME/%s/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = %q\n", folder, codexDigest)
	}
	const project = "[projects.\"$HOME/app\"]\ntrust_level = \"trusted\"\n"
	for name, c := range map[string]struct{ folder, entries, config, cause string }{
		"trusted":            {".codex", codexEntry, trust(".codex"), ""},
		"new":                {".codex", codexEntry, "", "until you trust it"},
		"moved":              {".codex", `{"hooks":[]},` + codexEntry, trust(".codex"), "until you trust it"},
		"changed":            {".codex", strings.Replace(codexEntry, "30", "45", 1), trust(".codex"), "has changed"},
		"disabled":           {".codex", codexEntry, trust(".codex") + "enabled = false\n", "disabled"},
		"without a type":     {".codex", strings.Replace(codexEntry, `"type"`, `"kind"`, 1), trust(".codex"), "lacks"},
		"trusted project":    {"app/.codex", codexEntry, project + trust("app/.codex"), ""},
		"unknown project":    {"app/.codex", codexEntry, trust("app/.codex"), "of a folder"},
		"distrusted project": {"app/.codex", codexEntry, strings.Replace(project, `"trusted`, `"untrusted`, 1) + trust("app/.codex"), "of a folder"},
	} {
		hooks := [2]string{c.folder + "/hooks.json", `{"hooks":{"PreToolUse":[` + c.entries + `]}}`}
		wantSkip(t, name, skipOf(t, "codex", hooks, [2]string{".codex/config.toml", c.config}), c.cause)
	}
}

func TestGeminiSkipsHooks(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the files hold Unix paths")
	}
	for name, c := range map[string]struct{ settings, folders, cause string }{
		"no rule":         {``, `{}`, ""},
		"distrusted":      {``, `{"$HOME":"DO_NOT_TRUST"}`, "distrusts"},
		"a nearer rule":   {``, `{"$HOME":"DO_NOT_TRUST","$HOME/app":"TRUST_FOLDER"}`, ""},
		"no folder trust": {`"security":{"folderTrust":{"enabled":false}},`, `{"$HOME":"DO_NOT_TRUST"}`, ""},
		"disabled":        {`"hooksConfig":{"disabled":["vouchgate hook"]},`, `{}`, "hooksConfig.disabled"},
	} {
		settings := `{` + c.settings + `"hooks":{"BeforeTool":[{"hooks":[{"type":"command","command":"vouchgate hook"}]}]}}`
		got := skipOf(t, "gemini-cli", [2]string{".gemini/settings.json", settings}, [2]string{".gemini/trustedFolders.json", c.folders})
		wantSkip(t, name, got, c.cause)
	}
}
