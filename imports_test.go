package vouchgate_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/vouchgate/vouchgate"

// layers is the code map of docs/architecture.md. A package may import those of
// later layers. Within a layer, only machinery may import its neighbours.
var layers = [][]string{
	{"cmd/...", "bench/...", "docs", "examples/...", "sdk/...", "api"},
	{"internal/cli"},
	{"internal/command/train", "internal/command/doctor", "internal/door/service"},
	{
		"internal/door/mcp", "internal/door/proxy", "internal/door/hook", "internal/door/events",
		"internal/command/demo", "internal/command/eval", "internal/command/audit", "internal/command/policytext",
	},
	{"."},
	{"internal/engine"},
	{"policy/cel", "judge/remote", "scan/embedding", "ledger/postgres"},
	{"policy"},
	{"internal/transcript"},
	{"internal/state/journal", "internal/state/questions"},
	{"toolcall"},
	{"scan", "gate", "judge", "ledger"},
	{"internal/..."},
	{"decision"},
	{"internal/wire/printable"},
}

func layerOf(name string) int {
	wildcard := -1
	for i, layer := range layers {
		if slices.Contains(layer, name) {
			return i
		}
		if top, _, _ := strings.Cut(name, "/"); slices.Contains(layer, top+"/...") {
			wildcard = i
		}
	}
	return wildcard
}

// goList maps each of the module's packages to one of its lists: Imports or Deps.
func goList(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	lists := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(line+" ", module+"/", "./"), module, "./."))
		lists[strings.TrimPrefix(names[0], "./")] = names[1:]
	}
	return lists
}

func TestImportsPointDownTheCodeMap(t *testing.T) {
	for name, imports := range goList(t, "Imports") {
		from := layerOf(name)
		if from < 0 {
			t.Errorf("%s is in no layer: add it here and to docs/architecture.md", name)
		}
		for _, imported := range imports {
			imported, own := strings.CutPrefix(imported, "./")
			if to := layerOf(imported); own && (to < from || to == from && !strings.HasSuffix(layers[to][0], "/...")) {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
	}
}

func TestDecidingDoesNoIO(t *testing.T) {
	imports := goList(t, "Imports")
	for _, name := range []string{"scan", "gate", "judge", "decision"} {
		for _, banned := range []string{"os", "os/exec", "net", "net/http", "log", "log/slog"} {
			if slices.Contains(imports[name], banned) {
				t.Errorf("%s imports %s: every front door must get the same answer from values alone", name, banned)
			}
		}
	}
}

func TestTheLibraryStaysLight(t *testing.T) {
	for _, dependency := range goList(t, "Deps")["."] {
		for _, heavy := range []string{"cobra", "cel-go", "pgx", "database/sql", "prometheus", "onnx", "go-sdk"} {
			if strings.Contains(dependency, heavy) {
				t.Errorf("the root package pulls in %s, which every program that imports it would pay for", dependency)
			}
		}
	}
}
