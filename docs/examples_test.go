package docs_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vouchgate/vouchgate/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"vouchgate":    func() { os.Exit(cli.Main()) },
		"npx":          runInstalledServer,
		"notes-server": func() { serveTool("read_note") },
		"mail-server":  func() { serveTool("send_email") },
	})
}

// Each example of a page must be used by its script, testdata/PAGE.txtar. An example is one command
// of an sh block, or another block as a whole, and a script names it by a WORD that only it holds.
// Policies, Go and synopses need no script: they have tests of their own.
//
//	run WORD [STATUS]     runs the command in bash
//	start WORD            starts a command that listens on $PORT, until the next start
//	connect WORD|URL      lists the tools of the MCP server that a command, a configuration or a URL names
//	save WORD FILE        writes the block to a file
//	shown WORD            finds the block in the last output, spacing apart; <this> and ... match anything
//	exempt WORD REASON    says why the example does not run here
//	replace OLD NEW       edits the examples from here on
//	needs NAME...         skips without these programs, postgres ($DATABASE), a terminal ($TERMINAL) or the encoder
//
// $MODEL is a mock of a model's API, $MCP a mock of an MCP server, and $REPOSITORY the root of this one.
func TestExamples(t *testing.T) {
	t.Parallel()
	for _, p := range manual() {
		t.Run(p.name(), func(t *testing.T) {
			t.Parallel()
			s := &script{examples: examplesOf(t, p)}
			file := filepath.Join("testdata", p.name()+".txtar")
			t.Cleanup(func() {
				if t.Failed() || t.Skipped() {
					return
				}
				for _, e := range s.examples {
					if !e.used {
						t.Errorf("%s:%d is not tested: use it in %s, or exempt it there\n%s", p.path, e.line, file, e.text)
					}
				}
			})
			text, err := os.ReadFile(file)
			if err != nil {
				return
			}
			variables := provide(t, string(text))
			testscript.Run(t, testscript.Params{
				Files:               []string{file},
				RequireExplicitExec: true,
				Setup: func(env *testscript.Env) error {
					env.Vars = append(env.Vars, variables...)
					env.Setenv("HOME", env.WorkDir)
					env.Setenv("VOUCHGATE_HOME", filepath.Join(env.WorkDir, ".local", "state", "vouchgate"))
					return nil
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"run": s.run, "start": s.start, "connect": s.connect, "save": s.save, "shown": s.shown,
					"exempt": s.exempt, "replace": s.replace, "needs": func(*testscript.TestScript, bool, []string) {},
				},
			})
		})
	}
}

type example struct {
	block
	used bool
}

func examplesOf(t *testing.T, p page) (examples []*example) {
	for _, b := range p.blocks {
		if b.language != "sh" {
			examples = append(examples, &example{b, b.language == "yaml" || b.language == "go" || b.isSynopsis()})
			continue
		}
		file, err := syntax.NewParser().Parse(strings.NewReader(b.text), fmt.Sprintf("%s:%d", p.path, b.line))
		if err != nil {
			t.Fatal(err)
		}
		for _, statement := range file.Stmts {
			var text strings.Builder
			if err := syntax.NewPrinter().Print(&text, statement); err != nil {
				t.Fatal(err)
			}
			examples = append(examples, &example{block: block{"sh", text.String(), b.line + int(statement.Pos().Line()) - 1}})
		}
	}
	return examples
}

// script is the state of one page's script.
type script struct {
	examples     []*example
	replacements []string
	stopServer   func()
}

func arguments(ts *testscript.TestScript, negated bool, args []string, least, most int) {
	if negated || len(args) < least || len(args) > most {
		ts.Fatalf("takes %d to %d arguments, and no !", least, most)
	}
}

// take returns the example that is word, or else the only one that holds it.
func (s *script) take(ts *testscript.TestScript, word string) string {
	found := slices.DeleteFunc(slices.Clone(s.examples), func(e *example) bool { return e.text != word })
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(s.examples), func(e *example) bool { return !strings.Contains(e.text, word) })
	}
	if len(found) != 1 {
		ts.Fatalf("%d examples of the page hold %q", len(found), word)
	}
	found[0].used = true
	return strings.NewReplacer(s.replacements...).Replace(found[0].text)
}

var address = regexp.MustCompile(`(?:://(?:\w+@)?|--listen )([^/\s"]+)`)

// command is take for what will be run, and keeps that on loopback.
func (s *script) command(ts *testscript.TestScript, word string) string {
	text := s.take(ts, word)
	for _, match := range address.FindAllStringSubmatch(text, -1) {
		if !strings.HasPrefix(match[1], "127.0.0.1:") && match[1] != ts.Getenv("PORT") {
			ts.Fatalf("replace %s with a mock or a free port", match[1])
		}
	}
	return text
}

var export = regexp.MustCompile(`^export (\w+)=`)

func (s *script) run(ts *testscript.TestScript, negated bool, args []string) {
	arguments(ts, negated, args, 1, 2)
	text := s.command(ts, args[0])
	if name := export.FindStringSubmatch(text); name != nil {
		ts.Check(ts.Exec("bash", "-ec", text+"\nprintf %s \"$"+name[1]+`"`))
		ts.Setenv(name[1], ts.ReadFile("stdout"))
		return
	}
	err, status := ts.Exec("bash", "-e", "-o", "pipefail", "-c", text), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if want := cmp.Or(strings.Join(args[1:], ""), "0"); strconv.Itoa(status) != want {
		ts.Fatalf("%s\nends with status %d, not %s", text, status, want)
	}
}

func (s *script) save(ts *testscript.TestScript, negated bool, args []string) {
	arguments(ts, negated, args, 2, 2)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(s.take(ts, args[0])), 0o600))
}

var placeholder = regexp.MustCompile(`<[^<>]+>|(\\\.){3}`)

func (s *script) shown(ts *testscript.TestScript, negated bool, args []string) {
	arguments(ts, negated, args, 1, 1)
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	text := s.take(ts, args[0])
	pattern := placeholder.ReplaceAllString(regexp.QuoteMeta(squeeze(text)), ".+")
	if !regexp.MustCompile(pattern).MatchString(squeeze(ts.ReadFile("stdout") + ts.ReadFile("stderr"))) {
		ts.Fatalf("the output lacks what the page shows:\n%s", text)
	}
}

func (s *script) exempt(ts *testscript.TestScript, negated bool, args []string) {
	arguments(ts, negated, args, 2, 2)
	s.take(ts, args[0])
}

func (s *script) replace(ts *testscript.TestScript, negated bool, args []string) {
	arguments(ts, negated, args, 2, 2)
	s.replacements = slices.Concat(args, s.replacements)
}

func TestPoliciesPassTheCheck(t *testing.T) {
	t.Parallel()
	for _, p := range manual() {
		for _, b := range p.blocks {
			if b.language != "yaml" {
				continue
			}
			check := exec.CommandContext(t.Context(), "vouchgate", "policy", "check", "policy.yaml")
			check.Dir = t.TempDir()
			check.Env = []string{"HOME=" + check.Dir, "VOUCHGATE_HOME=" + check.Dir}
			var warnings strings.Builder
			check.Stderr = &warnings
			err := os.WriteFile(filepath.Join(check.Dir, "policy.yaml"), []byte(b.text), 0o600)
			if err := errors.Join(err, check.Run()); err != nil || warnings.Len() > 0 {
				t.Errorf("%s:%d: %v\n%s", p.path, b.line, err, &warnings)
			}
		}
	}
}
