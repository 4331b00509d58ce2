//go:build linux && !race

package main

import (
	"context"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/testkit/product"
)

// built is shared by the tests, since linking costs more than most trials.
var built *bench

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		main()
		return
	}
	if folder := os.Getenv(offlineVariable); folder != "" {
		built = must(newBench(context.Background(), folder))
	} else {
		built = must(newBench(context.Background(), must(os.MkdirTemp("", "vouchgate-limits-"))))
		defer func() { _ = os.RemoveAll(built.folder) }()
		check(product.Build(built.binary))
		check(os.Symlink(must(os.Executable()), built.self))
	}
	m.Run()
}

func TestLimits(t *testing.T) {
	b := built
	t.Run("the table agrees with the trials and the code", b.testTable)
	t.Run("the cap bites", func(t *testing.T) {
		if err := b.checkCap(); err != nil {
			t.Error(err)
		}
	})
	for _, trial := range trials() {
		if trial.pace == cheap && trial.try != nil {
			t.Run(trial.name(), func(t *testing.T) {
				t.Parallel()
				for _, above := range []bool{false, true} {
					if o := b.trySide(trial, above); o.err != nil {
						t.Errorf("at %d: %v", o.size, o.err)
					}
				}
			})
		}
	}
}

func (b *bench) testTable(t *testing.T) {
	pinned := map[string]bool{}
	for _, trial := range trials() {
		figures, listed := b.table[trial.row]
		switch {
		case !listed:
			t.Errorf("%q is not in docs/limits.md", trial.row)
		case trial.try == nil && !b.hasTest(trial.test):
			t.Errorf("%q has no trial, and there is no test %q", trial.row, trial.test)
		case trial.source != "":
			var actual []int
			for source := range strings.FieldsSeq(trial.source) {
				actual = append(actual, b.lookUp(t, source))
			}
			if pinned[trial.row] = true; !slices.Equal(actual, figures) {
				t.Errorf("%q: docs/limits.md says %v, and %s is %v", trial.row, figures, trial.source, actual)
			}
		case trial.pace == cheap && trial.margin == 0 && len(figures) == 1:
			pinned[trial.row] = true
		}
	}
	for row := range b.table {
		if !pinned[row] {
			t.Errorf("%q needs a trial that is cheap and exact, or that names its source", row)
		}
	}
}

func (b *bench) read(pattern string) (files []string) {
	for _, path := range must(filepath.Glob(filepath.Join(b.root, pattern))) {
		files = append(files, string(must(os.ReadFile(path))))
	}
	return files
}

func (b *bench) hasTest(test string) bool {
	folder, name, _ := strings.Cut(test, ".")
	return strings.Contains(strings.Join(b.read(folder+"/*_test.go"), ""), "func "+name+"(t *testing.T)")
}

// lookUp returns the value of a constant, the default of a flag, or for "FILE:WORD:UNIT" the time after a word.
func (b *bench) lookUp(t *testing.T, source string) int {
	place, word, inText := strings.Cut(source, ":")
	if !inText {
		folder, name, _ := strings.Cut(source, ".")
		n, _ := constant.Int64Val(constant.ToInt(b.constant(t, folder, name)))
		return int(n)
	}
	word, unit, _ := strings.Cut(word, ":")
	text, pattern := strings.Join(b.read(place), ""), word+`\W+(\d[\d_]*)`
	if strings.HasPrefix(word, "--") {
		text = b.attempt(defaultCap, 0, func(r *run, _ int) string { return r.vouchgate("", append(strings.Split(place, "/"), "--help")...) }).seen
		pattern = word + ` .*\(default (\w+)\)`
	}
	found := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if found == nil {
		t.Fatalf("%s was not found", source)
	}
	if duration, err := time.ParseDuration(strings.ReplaceAll(found[1], "_", "") + unit); err == nil {
		return int(duration)
	}
	return must(strconv.Atoi(found[1]))
}

// constant ignores the name's case, since whether it is exported is no matter here.
func (b *bench) constant(t *testing.T, folder, name string) (value constant.Value) {
	for _, text := range b.read(folder + "/*.go") {
		if !strings.Contains(text, name[1:]) {
			continue
		}
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), "", text, 0))) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == len(spec.Names) {
				if i := slices.IndexFunc(spec.Names, func(n *ast.Ident) bool { return strings.EqualFold(n.Name, name) }); i >= 0 {
					return b.evaluate(t, folder, spec.Values[i])
				}
			}
		}
	}
	t.Fatalf("%s has no constant %s", folder, name)
	return nil
}

func (b *bench) evaluate(t *testing.T, folder string, expression ast.Expr) constant.Value {
	switch e := expression.(type) {
	case *ast.BasicLit:
		return constant.MakeFromLiteral(e.Value, e.Kind, 0)
	case *ast.Ident:
		return b.constant(t, folder, e.Name)
	case *ast.SelectorExpr:
		if unit, ok := units[strings.ToLower(e.Sel.Name)]; ok {
			return constant.MakeInt64(int64(unit))
		}
		return b.constant(t, fmt.Sprint(e.X), e.Sel.Name)
	case *ast.BinaryExpr:
		x, y := b.evaluate(t, folder, e.X), b.evaluate(t, folder, e.Y)
		if bits, _ := constant.Uint64Val(y); e.Op == token.SHL {
			return constant.Shift(x, e.Op, uint(bits))
		}
		return constant.BinaryOp(x, e.Op, y)
	}
	t.Fatalf("a constant in %s is a %T, which is not understood", folder, expression)
	return nil
}
