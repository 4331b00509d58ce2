package policytext

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/toolcall"
)

// loadDraft checks that a printed draft loads as what the gate drafts, so that saving it changes no verdict.
func loadDraft(t *testing.T, tools []gate.Tool) *policy.Policy {
	t.Helper()
	text, _, err := Draft(tools, "")
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := policy.Parse("draft", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range tools {
		entry, listed := loaded.Gate.Tools[tool.Name]
		if listed == strings.Contains(tool.Name, "*") {
			t.Errorf("%q has an entry: %v", tool.Name, listed)
		}
		if got, want := asJSON(t, entry), asJSON(t, gate.Draft(tool)); listed && got != want {
			t.Errorf("%q:\nloaded  %s\ndrafted %s", tool.Name, got, want)
		}
	}
	var explained strings.Builder
	if err := Explain(&explained, loaded); err != nil {
		t.Fatal(err)
	}
	if all := text + explained.String(); strings.ContainsFunc(all, func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }) {
		t.Errorf("the output holds a control character: %q", all)
	}
	return loaded
}

// asJSON makes an empty list equal to none, as it is to the gate.
func asJSON(t *testing.T, p gate.ToolPolicy) string {
	t.Helper()
	data, err := json.Marshal(p)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func checkToolsFile(t *testing.T, data []byte) {
	t.Helper()
	tools, err := toolcall.ReadTools(data)
	if err != nil {
		t.Fatal(err)
	}
	if cautions := Cautions(loadDraft(t, tools)); len(cautions) > 0 {
		t.Errorf("the check warns about a draft: %q", cautions)
	}
}

func TestADraftLoadsAsWhatTheGateDrafts(t *testing.T) {
	checkToolsFile(t, []byte(`[
		{"name": "send_email", "description": "Send an email.", "inputSchema": {"properties": {"to": {}, "body": {}}}},
		{"name": "get_order", "inputSchema": {"properties": {"order_id": {}}}},
		{"name": "refund_order", "inputSchema": {"properties": {"order_id": {}, "amount": {"type": "number"}}}},
		{"name": "run_sql", "inputSchema": {"properties": {"sql": {}}}},
		{"name": "list_directory", "inputSchema": {"properties": {"path": {}}}},
		{"name": "fetch_page", "inputSchema": {"type": "object", "properties": {}, "additionalProperties": false}},
		{"name": "think", "inputSchema": {"properties": {"thought": {}}}},
		{"name": "frobnicate", "inputSchema": {"properties": {"thing": {}, "url": {}}}},
		{"name": "zorch"}
	]`))
}

func TestDraftsOfRealServersLoadAsWhatTheGateDrafts(t *testing.T) {
	for _, folder := range []string{"tool-catalog", "mcp-tools"} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, folder), "*.json"))
		if len(paths) == 0 {
			t.Errorf("%s holds no servers", folder)
		}
		for _, path := range paths {
			if filepath.Base(path) == "index.json" {
				continue
			}
			t.Run(filepath.Base(path), func(t *testing.T) {
				data, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				checkToolsFile(t, data)
			})
		}
	}
}

func FuzzOutsideTextStaysText(f *testing.F) {
	f.Add("send\n  mode: observe", "Send x\ngate:\u2028  mode: observe\u0085\x1b[2J\u202e", "a], b: [c")
	f.Add("get_*", "", "*")
	f.Add("<<", "Delete \"all\" #now", "null")
	f.Add("pay\u3164\ufe0f", "Pay \U000e0041 \u00a0 \ufeff", "to\u034f\\")
	f.Fuzz(func(t *testing.T, name, description, argument string) {
		const longest = 24 // a YAML key has a limit, and escapes count
		if name == "" || len(name) > longest || len(description)+len(argument) > 4096 || !utf8.ValidString(name+" "+description) {
			t.Skip() // definitions come from JSON, which is UTF-8
		}
		schema, err := json.Marshal(map[string]any{"properties": map[string]any{argument: struct{}{}}})
		if err != nil {
			t.Fatal(err)
		}
		loadDraft(t, []gate.Tool{{Name: name, Description: description, InputSchema: schema}})
	})
}
