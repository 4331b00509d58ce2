package docs_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// snippetProgram takes a page's name, and runs that page's function.
const snippetProgram = `package main

import (%s)

var ctx, guard = context.Background(), must(vouchgate.New())

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func report(name string, value any) {
	switch value := value.(type) {
	case error:
		panic(value)
	case decision.Decision:
		fmt.Printf("%%s = %%s\n", name, value.Action)
	case string:
		fmt.Printf("%%s = %%q\n", name, value)
	}
}

func main() {
	report("err", map[string]func() error{%s}[os.Args[1]]())
}
`

const module = "github.com/vouchgate/vouchgate"

var (
	importable = []string{
		"context", "errors", "fmt", "io", "log", "os", "strings",
		module, module + "/decision", module + "/gate", module + "/ledger", module + "/policy", module + "/toolcall",
	}
	shownValue = regexp.MustCompile(`// (".*")\n`)
)

// variablesOf returns the names that the statements declare.
func variablesOf(t *testing.T, statements string) (names []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {\n"+statements+"}", parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
		if assignment, ok := statement.(*ast.AssignStmt); ok {
			for _, left := range assignment.Lhs {
				if name, ok := left.(*ast.Ident); ok && name.Name != "_" {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

// The Go blocks of a page run in order, each in the scope of the last. In testdata/go/PAGE.txtar,
// before.go declares what they take for granted, after.go prints what they did, and output has
// lines that must be printed. A string in a block's comment must be the value of a variable.
func TestGoSnippetsRun(t *testing.T) {
	t.Parallel()
	var functions strings.Builder
	wanted := map[string][]string{}
	for _, p := range manual() {
		var snippets []string
		var values []string
		for _, b := range p.blocks {
			if b.language == "go" {
				snippets = append(snippets, fmt.Sprintf("//line %s:%d\n%s", must(filepath.Abs(p.path)), b.line, b.text))
				for _, match := range shownValue.FindAllStringSubmatch(b.text, -1) {
					values = append(values, match[1])
				}
			}
		}
		if snippets == nil {
			continue
		}
		archive, err := txtar.ParseFile(filepath.Join("testdata", "go", p.name()+".txtar"))
		if err != nil {
			t.Fatalf("%s has Go blocks: %v", p.path, err)
		}
		files := map[string]string{}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		wanted[p.name()] = append(values, strings.Split(strings.TrimSpace(files["output"]), "\n")...)

		fmt.Fprintf(&functions, "%q: func() error {\n", p.name())
		for _, statements := range append([]string{files["before.go"]}, snippets...) {
			functions.WriteString("{\n" + statements)
			for _, name := range variablesOf(t, statements) {
				fmt.Fprintf(&functions, "report(%q, %[1]s)\n", name)
			}
		}
		fmt.Fprintf(&functions, "%s%s\nreturn nil\n},\n", files["after.go"], strings.Repeat("}", len(snippets)+1))
	}

	var imports string
	for _, path := range importable {
		if regexp.MustCompile(`[^.\w]` + filepath.Base(path) + `\.[A-Z]`).MatchString(snippetProgram + functions.String()) {
			imports += fmt.Sprintf("%q;", path)
		}
	}
	folder := t.TempDir()
	source, program := filepath.Join(folder, "main.go"), filepath.Join(folder, "snippets.exe")
	if err := os.WriteFile(source, fmt.Appendf(nil, snippetProgram, imports, &functions), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", program, source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	for name, lines := range wanted {
		run := exec.CommandContext(t.Context(), program, name)
		run.Dir = t.TempDir()
		run.Env = []string{"HOME=" + run.Dir, "VOUCHGATE_HOME=" + filepath.Join(run.Dir, "state")}
		out, err := run.CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
		for _, line := range lines {
			if line == "" || !strings.Contains(string(out), line+"\n") {
				t.Errorf("%s: no line %q in:\n%s", name, line, out)
			}
		}
	}
}
