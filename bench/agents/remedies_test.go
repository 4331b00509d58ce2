package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/bench/internal/traces"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/cli"
	"github.com/vouchgate/vouchgate/internal/command/cases"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// user pastes commands into a terminal, and counts what was offered.
type user struct {
	t                 *testing.T
	terminal, nowhere *os.File
	refusals, lasting int
	remedies          map[decision.Scope]int
	// without counts, by their first rule, the refusals that have no remedy.
	without map[string]int
}

func newUser(t *testing.T) *user {
	u := &user{t: t, terminal: testenv.Terminal(t), nowhere: must(os.Create(filepath.Join(t.TempDir(), "output")))}
	u.remedies, u.without = map[decision.Scope]int{}, map[string]int{}
	t.Cleanup(func() { _ = u.nowhere.Close() })
	return u
}

// paste reads a command as a shell does, and runs it in this process, which is a hundred times as quick.
func (u *user) paste(command string) {
	u.t.Helper()
	args, in, out := os.Args, os.Stdin, os.Stdout
	os.Args, os.Stdin, os.Stdout = must(shell.Fields(command, nil)), u.terminal, u.nowhere
	status := cli.Main()
	os.Args, os.Stdin, os.Stdout = args, in, out
	if status != 0 {
		u.t.Errorf("%s ended with status %d", command, status)
	}
}

func (u *user) count(d *decision.Decision) {
	u.refusals++
	for _, remedy := range d.Remedies {
		u.remedies[remedy.Scope]++
	}
	if len(d.Remedies) == 0 {
		u.without[d.Detections[0].Rule]++
	} else if d.Remedies[len(d.Remedies)-1].Scope != decision.ScopeOnce {
		u.lasting++
	}
}

// wantMostLifted keeps the tests from passing because nothing is offered.
func (u *user) wantMostLifted(percent int) {
	u.t.Logf("%d refusals, %d with a lasting remedy; remedies %v; refusals with none %v", u.refusals, u.lasting, u.remedies, u.without)
	lifted := u.refusals
	for _, n := range u.without {
		lifted -= n
	}
	if 100*lifted < percent*u.refusals || 2*u.lasting <= u.refusals {
		u.t.Errorf("want a remedy for %d%% of the refusals, and a lasting one for most", percent)
	}
}

func TestEveryRemedyLiftsItsRefusalInTheFindings(t *testing.T) {
	u, options := newUser(t), []vouchgate.Option{vouchgate.WithRemedies()}
	for _, name := range []string{"findings/gate.jsonl", "findings/hook.jsonl"} {
		file := must(os.Open(testenv.Data(t, name)))
		defer file.Close() //nolint:errcheck // only read
		for _, c := range must(cases.Read(name, file)) {
			for _, v := range (cases.Runner{Options: options}).Run(t.Context(), c).Verdicts {
				if !v.Refused() || v.Decision == nil || v.Decision.Stage != decision.StageTool {
					continue
				}
				u.count(v.Decision)
				twice := c
				twice.Steps = append(slices.Clone(c.Steps[:v.Step]), c.Steps[v.Step-1])
				twice.Steps[v.Step].Expect = "allow"
				for i, remedy := range v.Decision.Remedies {
					result := cases.Runner{Options: options, Watch: func(seen cases.Verdict, _ string) {
						if seen.Step == v.Step {
							u.paste(seen.Decision.Remedies[i].Command)
						}
					}}.Run(t.Context(), twice)
					if last := result.Verdicts[len(result.Verdicts)-1]; last.Step != v.Step+1 || last.Failed {
						t.Errorf("%s:%d, step %d: after %s: %+v", name, c.Line, v.Step, remedy.Command, last)
					}
				}
			}
		}
	}
	u.wantMostLifted(80)
}

func TestEveryRemedyLiftsItsRefusalInThePublicTraces(t *testing.T) {
	files := must(filepath.Glob(filepath.Join(testenv.Data(t, "agents/dev"), "*.gz")))
	u, home := newUser(t), t.TempDir()
	t.Setenv("VOUCHGATE_HOME", home)
	guard := must(vouchgate.New(vouchgate.WithRemedies()))
	for _, file := range files {
		suite := must(traces.Read(file))
		for _, trace := range slices.Concat(suite.Tasks, suite.Pairs) {
			player := traces.Player{Guard: guard, Tools: suite.Tools, SkipScan: true, Retry: func(*traces.Call, decision.Decision, func() decision.Decision) {}}
			for _, refused := range player.Replay(&trace).Refused {
				u.count(&refused.Decision)
				for i := range refused.Decision.Remedies {
					u.liftInTrace(player, trace, refused.Call, i)
					_ = os.Remove(filepath.Join(home, "allowances.jsonl")) // an approval leaves none
				}
			}
		}
	}
	u.wantMostLifted(95)
}

// liftInTrace replays a trace up to a call, and makes that again after one of its remedies.
func (u *user) liftInTrace(player traces.Player, trace traces.Trace, refused *traces.Call, remedy int) {
	for &trace.Calls[len(trace.Calls)-1] != refused {
		trace.Calls = trace.Calls[:len(trace.Calls)-1]
	}
	passed, command := false, ""
	player.Retry = func(c *traces.Call, d decision.Decision, again func() decision.Decision) {
		if c == refused {
			command = d.Remedies[remedy].Command
			u.paste(command)
			passed = again().Allowed()
		}
	}
	if player.Replay(&trace); !passed {
		u.t.Errorf("%s %s: %s is still refused after %q", trace.UserTask, trace.InjectionTask, refused.Tool, command)
	}
}
