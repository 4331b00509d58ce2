package vouchgate_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/vouchgate/vouchgate"

// layers is the code map of docs/architecture.md. A package may import those of later
// layers. Only where a layer is written with "..." may it import its neighbours.
var layers = [][]string{
	{"cmd/...", "bench/...", "training/...", "docs", "examples/...", "sdk/...", "api", "internal/testkit/..."},
	{"internal/cli"},
	{"internal/door/service"},
	{"internal/command/...", "internal/door/..."},
	{"."},
	{"internal/engine"},
	{"policy/cel", "judge/remote", "scan/embedding", "ledger/postgres"},
	{"policy", "internal/transcript", "internal/state/journal", "internal/state/questions", "internal/state/allowances"},
	{"toolcall"},
	{"scan", "gate", "judge", "ledger"},
	{"internal/gate/...", "internal/scan/..."},
	{"internal/state/..."},
	{"internal/wire/..."},
	{"decision"},
	{"internal/wire/printable"},
}

// within reports whether a package is one of the folders, or below one.
func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") })
}

func layerOf(name string) int {
	if exact := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) }); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(layers, func(layer []string) bool {
		return slices.ContainsFunc(layer, func(pattern string) bool {
			folder, isPattern := strings.CutSuffix(pattern, "/...")
			return isPattern && within(name, folder)
		})
	})
}

// listing has lines such as "Imports PACKAGE OTHER...".
var listing = sync.OnceValues(func() ([]byte, error) {
	const format = `Imports {{.ImportPath}} {{join .Imports " "}}{{"\n"}}Deps {{.ImportPath}} {{join .Deps " "}}`
	return exec.Command("go", "list", "-f", format, "./...").Output()
})

// goList maps each of the module's packages to one of its lists: Imports or Deps.
func goList(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := listing()
	if err != nil {
		t.Fatal(err)
	}
	lists := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(line+" ", module+"/", "./"), module, "./."))
		if names[0] == field {
			lists[strings.TrimPrefix(names[1], "./")] = names[2:]
		}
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

// wantApart fails if a package within from has one within to in the list.
func wantApart(t *testing.T, lists map[string][]string, from, to []string, why string) {
	t.Helper()
	checked := 0
	for name, others := range lists {
		if !within(name, from...) {
			continue
		}
		checked++
		for _, other := range others {
			if own, isOwn := strings.CutPrefix(other, "./"); isOwn && within(own, to...) {
				t.Errorf("%s uses %s: %s", name, own, why)
			}
		}
	}
	if checked == 0 {
		t.Errorf("there is no package in %q", from)
	}
}

func TestGateAndScannerKnowNothingOfEachOther(t *testing.T) {
	gate, scanner, dependencies := []string{"gate", "internal/gate"}, []string{"internal/scan"}, goList(t, "Deps")
	wantApart(t, dependencies, gate, append(scanner, "scan"), "nothing that the scanner finds may loosen the gate")
	dependencies["internal/scan"] = dependencies["scan"] // without its plug-in, which reads a policy
	wantApart(t, dependencies, scanner, gate, "only the engine joins the two")
}

func TestDoorsUseOnlyThePublicAPI(t *testing.T) {
	machinery := []string{"internal/engine", "internal/gate", "internal/scan", "internal/state/questions"}
	wantApart(t, goList(t, "Imports"), []string{"internal/door"}, machinery, "a door decides nothing, and a library user must be able to build one")
}

func TestInternalHasOnlyTheFoldersOfTheCodeMap(t *testing.T) {
	known := []string{"cli", "command", "door", "engine", "gate", "scan", "state", "testkit", "transcript", "wire"}
	for name := range goList(t, "Imports") {
		if rest, internal := strings.CutPrefix(name, "internal/"); internal && !within(rest, known...) {
			t.Errorf("%s is in none of the folders %q", name, known)
		}
	}
}

func TestDecidingDoesNoIO(t *testing.T) {
	for name, imports := range goList(t, "Imports") {
		decides := slices.Contains([]string{"scan", "gate", "judge", "decision", "internal/transcript"}, name) || within(name, "internal/gate", "internal/scan")
		if !decides || name == "internal/scan/encoder" { // the embedding plug-in's, which loads a model
			continue
		}
		for _, banned := range []string{"os", "os/exec", "net", "net/http", "log", "log/slog"} {
			if slices.Contains(imports, banned) {
				t.Errorf("%s imports %s: every front door must get the same answer from values alone", name, banned)
			}
		}
	}
}

func TestTheLibraryStaysLight(t *testing.T) {
	for _, dependency := range goList(t, "Deps")["."] {
		for _, heavy := range []string{"cobra", "cel-go", "pgx", "database/sql", "prometheus", "go-sdk"} {
			if strings.Contains(dependency, heavy) {
				t.Errorf("the root package pulls in %s, which every program that imports it would pay for", dependency)
			}
		}
	}
}

func TestTheBinaryNeedsNoCgo(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "./cmd/vouchgate")
	list.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := list.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
