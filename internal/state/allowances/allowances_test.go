package allowances

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/vouchgate/vouchgate/gate"
)

func allowing(project string, values ...string) Allowance {
	return Allowance{Allowance: gate.Allowance{Values: values}, Project: project}.Named()
}

func keep(t *testing.T, all ...Allowance) (path string) {
	t.Helper()
	err := Edit(func(f *File) error {
		for _, a := range all {
			if err := f.Add(a); err != nil {
				return err
			}
		}
		path = f.Path
		return f.Save()
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func valuesFor(r *Reader, project string) (values []string) {
	for _, a := range r.For(func() string { return project }) {
		values = append(values, a.Values...)
	}
	return values
}

func TestAnAllowanceHoldsInItsProjectAlone(t *testing.T) {
	root := t.TempDir()
	t.Setenv("VOUCHGATE_HOME", filepath.Join(root, "state"))
	app, r := filepath.Join(root, "app"), new(Reader)
	if got := valuesFor(r, app); got != nil {
		t.Errorf("with no file: %v", got)
	}
	keep(t, allowing("", "all"), allowing(app, "own"))
	for project, want := range map[string]string{app: "all own", filepath.Join(app, "web"): "all own", app + "2": "all", root: "all", "": "all"} {
		if got := valuesFor(r, project); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("in %q: %v, want %s", project, got, want)
		}
	}
}

func TestOnlyALineThatVouchgateWroteAllows(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	path, r := keep(t, allowing("", "a@example.com"), allowing("", "b@example.com")), new(Reader)
	written, _ := os.ReadFile(path)
	edited := "\ufeff" + strings.NewReplacer("b@example.com", "b@evil.example", "\n", "\r\n").Replace(string(written)) + `{"version":1,"values":["c"]}` + "\nrubbish"
	if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	keep(t, allowing("", "d"))
	if got := valuesFor(r, ""); !slices.Equal(got, []string{"a@example.com", "d"}) {
		t.Errorf("in force: %v", got)
	}
	if f, err := Load(); err != nil || !slices.Equal(f.Ignored, []int{2, 3, 4}) {
		t.Errorf("the lines that are ignored must stay: %+v, %v", f, err)
	}
}

func TestAllowancesHaveLimits(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	var all []Allowance
	for i := range maxAllowances {
		all = append(all, allowing("", fmt.Sprint("name", i)))
	}
	path := keep(t, all...)
	if err := Edit(func(f *File) error { return f.Add(allowing("", "more")) }); err == nil || len(valuesFor(new(Reader), "")) != maxAllowances {
		t.Errorf("one too many: %v", err)
	}
	if err := os.Truncate(path, maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(); err == nil || valuesFor(new(Reader), "") != nil {
		t.Errorf("a file that is too long: %v", err)
	}
	longest := strings.Repeat("a ", maxTextBytes/2)
	for i, values := range [][]string{slices.Repeat([]string{longest}, maxValues), slices.Repeat([]string{"a"}, maxValues+1), {longest + "a"}, {" "}, nil} {
		if a := allowing("", values...); (a.Validate() == nil) != (i == 0) {
			t.Errorf("list %d: %v", i, a.Validate())
		}
	}
}

func TestACredentialIsNeverKept(t *testing.T) {
	a := allowing("", "https://example.com/?token=gh"+"p_"+rand.Text()+"aB3xk9Qw2m")
	if err := a.Validate(); err == nil || strings.Contains(err.Error(), "aB3x") {
		t.Error(err)
	}
}

func FuzzAShellReadsACommandBackAsItWas(f *testing.F) {
	for _, word := range []string{"a@example.com", "a b", "$(id)", "`id`", "a;b", "it's", "a\nb", "~", "*", "!!", `a\`, "#a", "{a,b}", "’", "\x1b[2J", "\xff", ""} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		command := CommandOf(word)
		if command == "" || runtime.GOOS == "windows" {
			return
		}
		if read, err := shell.Fields(command, nil); err != nil || !slices.Equal(read, []string{"vouchgate", word}) || strings.ContainsAny(command, "\n\x1b`") {
			t.Errorf("%q is read as %q, %v", command, read, err)
		}
	})
}
