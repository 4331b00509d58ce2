package hosts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var gateway = Gateway{Binary: `C:\Program Files\vouchgate.exe`, State: "/state", Flags: [][]string{{"--mode", "vouch"}}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(host, text string) (*Config, error) {
	return (&Config{Path: "file", host: must(Find(host))}).withData([]byte(text))
}

var layouts = []struct{ name, host, text string }{
	{"one line", "cursor", `{"mcpServers":{"a":{"command":"n\u0070x","args":["-y",8080,"--"]},"b":{"command":"b"},"c":{"args":[],"command":"c"}}}`},
	{"comments", "vscode", "// top [\n{\n\t\"servers\": {\n\t\t\"--\": {\n\t\t\t\"command\": \"a\", // why\n\t\t\t\"args\": [ // first\n\t\t\t\t\"mcp\", /* x */\n\t\t\t],\n\t\t},\n\t\t\"b\": {\n\t\t\t\"command\": \"b\" // last\n\t\t}\n\t},\n}\n// end"},
	{"projects", "claude-code", `{"projects": {"/a": {"mcpServers": {"s": {"command": "x", "args": []}}}, "/b": {"mcpServers": {"s": {"command": "y"}}}, "/c": null}}`},
	{"http", "claude-code", "{\"mcpServers\": {\"a\": {\n  \"type\": \"streamable-http\",\n  \"url\": \"https://example.com/mcp\",\n  \"headers\": {\n    // mine\n    \"Authorization\": \"Bearer ${T}\", \"X-Team\": \"t\"}}}}"},
	{"httpUrl", "gemini-cli", `{"mcpServers": {"a": {"httpUrl": "http://localhost:1/mcp", "timeout": 5}}}`},
	{"command list", "opencode", "{\"mcp\": {\"a\": {\"type\": \"local\", \"command\": [\"npx\", \"--\"]}, \"off\": {\"enabled\": false},\n\"b\": {\"command\": [ // why\n  \"b\",\n], \"environment\": {\"K\": \"v\"}}}}"},
	{"remote", "opencode", `{"mcp": {"a": {"type": "remote", "url": "https://example.com/mcp", "oauth": false, "headers": {"Authorization": "Bearer {env:T}"}}}}`},
	{"sign-in", "vscode", `{"servers": {"a": {"type": "http", "url": "https://example.com/mcp"}, "b": {"url": "https://example.com/mcp", "headers": {"X-Team": "t"}}}}`},
	{"sign-in switched on", "gemini-cli", `{"mcpServers": {"a": {"httpUrl": "https://example.com/mcp", "oauth": {"enabled": true}, "authProviderType": "dynamic_discovery"}}}`},
	{"sign-in in a list", "opencode", `{"mcp": {"a": {"type": "remote", "url": "https://example.com/mcp", "oauth": {}}}}`},
	{"sign-in in toml", "codex", "[mcp_servers.a]\nurl = \"https://example.com/mcp\"\n"},
	{"tables", "codex", "model = 'x'\n[[other]]\ncommand = 'no'\n[mcp_servers.a]\nargs = [\n  '-y', # why\n]\ncommand = 'C:\\a' # note\n[mcp_servers.\"b c\"]\n  command = \"b\" # note\n[mcp_servers.\"b c\".env]\nK = 'v'"},
	{"inline and dotted", "codex", "mcp_servers.a.command = 'a'\nmcp_servers.b = { command = 'b', env = { K = 'v' } }\nmcp_servers.c = { command = 'c', args = [] }\n"},
	{"toml http", "codex", "[mcp_servers.a]\nurl = \"https://example.com/mcp\"\nbearer_token_env_var = 'T'\n[mcp_servers.a.http_headers]\nX-Team = 't'\n[mcp_servers.b]\nhttp_headers.X-Key = 'k'\nhttp_headers.\"X-B\" = 'b'\nurl = \"https://example.com/mcp\"\n"},
}

func TestUnwrapUndoesWrapInEveryLayout(t *testing.T) {
	encodings := map[string]encoding.Encoding{
		"plain": encoding.Nop, "BOM": unicode.UTF8BOM, "UTF-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	}
	for _, layout := range layouts {
		for name, enc := range encodings {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				t.Run(layout.name+" "+name, func(t *testing.T) {
					original := must(parse(layout.host, must(enc.NewEncoder().String(strings.ReplaceAll(layout.text, "\n", lineEnd)))))
					checkRoundTrip(t, original, lineEnd)
				})
			}
		}
	}
}

func checkRoundTrip(t *testing.T, original *Config, lineEnd string) {
	wrapped := must(original.Wrap(gateway))
	if wrapped.Equal(original) || strings.Count(wrapped.text, "\n") != strings.Count(wrapped.text, lineEnd) {
		t.Fatalf("not wrapped, or with other line ends: %q", wrapped.text)
	}
	for i, s := range wrapped.Servers() {
		was := original.Servers()[i]
		if s.State != Wrapped || s.Command != gateway.Binary || was.Command != "" && !slices.Equal(s.Args[s.Own:], append([]string{was.Command}, was.Args...)) {
			t.Errorf("%s is not wrapped:\n%s", s.Name, wrapped.text)
		}
	}
	if again := must(wrapped.Wrap(gateway)); !again.Equal(wrapped) {
		t.Errorf("twice is not once:\n%s", again.text)
	}
	moved := gateway
	moved.Binary, moved.State = "/new/guard", "/new"
	rewrapped := must(wrapped.Wrap(Gateway{Binary: moved.Binary, State: moved.State}))
	if !rewrapped.Equal(must(original.Wrap(moved))) {
		t.Errorf("after a move:\n%s", rewrapped.text)
	}
	if restored := must(rewrapped.Unwrap(original)); !restored.Equal(original) {
		t.Errorf("restored:\n%s\nwant:\n%s", restored.text, original.text)
	}
}

func TestUnwrapAfterTheHostRewroteTheFile(t *testing.T) {
	const mark = `"mcp", "--name", "a", "--session", "/s/sessions/cursor.jsonl", `
	for entry, want := range map[string]string{
		`"args": [` + mark + `"--", "x"], "command": "v"`:                 `"command": "x"`,
		`"command": "v", /* c */ "args": [` + mark + `"--", "x"]`:         `"command": "x" /* c */ `,
		`"command": "v", "args": [` + mark + `"--", "x", /* c */ "new"]`:  `"command": "x", "args": [/* c */ "new"]`,
		`"args": [` + mark + `"--url", "http://h"], "command": "v"`:       `"url": "http://h"`,
		`"command": "vouchgate", "args": ["mcp", "--quiet", "--", "own"]`: `"command": "vouchgate", "args": ["mcp", "--quiet", "--", "own"]`,

		`"command": "v", "args": [` + mark + `"--url", "http://h", "--header-env", "K=V"], "env": {"V": "1", "MINE": "2"}`: `"url": "http://h", "headers": {"K": "1"}, "env": {"V": "1", "MINE": "2"}`,
	} {
		file := func(entry string) string { return `{"mcpServers": {"a": {` + entry + `}}}` }
		if got := must(must(parse("cursor", file(entry))).Unwrap(nil)).text; got != file(want) {
			t.Errorf("got  %s\nwant %s", got, file(want))
		}
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	const key = `, "headers": {"X-Api-Key": "k"}`
	for entry, reason := range map[string]string{
		`"url": "https://example.com/mcp", "auth": {"CLIENT_ID": "a"}`:   "OAuth",
		`"url": "https://example.com/mcp", "authProviderType": "google"`: "OAuth",
		`"url": "https://example.com/mcp", "oauth": {"clientId": "a"}`:   "OAuth",
		`"url": "https://example.com/sse"` + key:                         "SSE",
		`"url": "https://example.com/mcp?k=1"` + key:                     "secret",
		`"url": "https://example.com/abcdefghij0123456789/mcp"` + key:    "secret",
		`"url": "${BASE}/mcp"` + key:                                     "plain",
		`"url": "http://localhost/", "headers": {"Content-Type": "ab"}`:  "gateway sets",
		`"command": "npx -y server"`:                                     "holds arguments",
		`"command": "npx", "args": "-y server"`:                          "not a list",
		`"disabled": true`:                                               "neither",
	} {
		config := must(parse("cursor", `{"mcpServers": {"a": {`+entry+`}}}`))
		if got := config.Servers()[0].Obstacle; !strings.Contains(got, reason) || !must(config.Wrap(gateway)).Equal(config) {
			t.Errorf("%s: obstacle %q, want %q and no edit", entry, got, reason)
		}
	}
}

func TestWhatIsLeftAloneInOpenCode(t *testing.T) {
	for entry, reason := range map[string]string{
		`"type": "remote", "url": "http://localhost", "oauth": {"scope": "read"}`: "OAuth",
		`"type": "remote", "url": "http://localhost/sse"`:                         "SSE",
		`"type": "remote", "url": "http://localhost/{env:KEY}"`:                   "secret",
		`"type": "remote", "url": "http://localhost", "environment": {}`:          "carry over",
		`"type": "http", "url": "http://localhost"`:                               "transport",
		`"type": "local", "command": "npx"`:                                       "not a list",
		`"type": "local", "command": []`:                                          "not a list",
		`"type": "local", "command": ["npx -y server"]`:                           "one string",
	} {
		config := must(parse("opencode", `{"mcp": {"a": {`+entry+`}}}`))
		if got := config.Servers()[0].Obstacle; !strings.Contains(got, reason) || !must(config.Wrap(gateway)).Equal(config) {
			t.Errorf("%s: obstacle %q, want %q and no edit", entry, got, reason)
		}
	}
}

func TestBadFilesAreNamedButNotQuoted(t *testing.T) {
	for _, c := range [][3]string{
		{"cursor", "{\n\"k\": hunter2}", "not valid JSON at line 2"},
		{"codex", "\nk = hunter2", "not valid TOML at line 2"},
		{"cursor", "[]", "not a JSON object"},
		{"cursor", strings.Repeat("[", 1<<20), "nested deeper"},
		{"cursor", "\xff\xfe{\x00\x00\xd8", "save it as UTF-8"},
	} {
		if _, err := parse(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func TestFilesOnEachSystem(t *testing.T) {
	for _, c := range []struct{ host, os, variable, want string }{
		{"claude-desktop", "darwin", "", "/h/Library/Application Support/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", "APPDATA", "/v/Claude/claude_desktop_config.json"},
		{"claude-desktop", "linux", "", "/h/.config/Claude/claude_desktop_config.json"},
		{"vscode", "windows", "", "/h/AppData/Roaming/Code/User/mcp.json"},
		{"vscode", "linux", "XDG_CONFIG_HOME", "/v/Code/User/mcp.json"},
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR", "/v/.claude.json"},
		{"copilot", "linux", "COPILOT_HOME", "/v/mcp-config.json"},
		{"opencode", "darwin", "", "/h/.config/opencode/opencode.json"},
		{"opencode", "windows", "XDG_CONFIG_HOME", "/v/opencode/opencode.json"},
		{"codex", "darwin", "CODEX_HOME", "/v/config.toml"},
		{"gemini-cli", "linux", "GEMINI_CLI_HOME", "/v/.gemini/settings.json"},
	} {
		machine := Machine{OS: c.os, Home: "/h", Getenv: func(name string) string { return map[string]string{c.variable: "/v"}[name] }}
		if got := must(Find(c.host)).ServerFiles.On(machine, false)[0]; filepath.ToSlash(got) != c.want {
			t.Errorf("%s on %s: %s, want %s", c.host, c.os, got, c.want)
		}
	}
}

func TestTemporaryBinaries(t *testing.T) {
	for path, want := range map[string]bool{
		"/tmp/go-build123/b001/exe/vouchgate":                    true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/vouchgate": true,
		"/home/a/go-build/vouchgate":                             false,
	} {
		if isTemporary(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestAnEditDuringThePreviewIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mcp.json")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(layouts[0].text)
	current := must(must(Find("cursor")).Read(path))
	write("{}")
	err := Store{State: t.TempDir()}.Install(current, must(current.Wrap(gateway)))
	if now := string(must(os.ReadFile(path))); err == nil || now != "{}" {
		t.Errorf("error %v, file %s", err, now)
	}
}
