package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/cases"
	"github.com/vouchgate/vouchgate/internal/state/deepcopy"
	"github.com/vouchgate/vouchgate/policy"
)

type policyTestCommand struct {
	guardFlags
	std           streams
	json, verbose bool
}

func newPolicyTestCommand(std streams) *cobra.Command {
	t := policyTestCommand{std: std}
	cmd := &cobra.Command{
		Use:   "test [flags] FILE...",
		Short: "Run your own cases against a policy",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name the files of cases to run"))
			}
			return t.run(cmd.Context(), paths)
		},
	}
	t.registerPolicy(cmd)
	t.registerGate(cmd)
	cmd.Flags().BoolVar(&t.json, "json", false, "write one JSON object, with every case and its decisions")
	cmd.Flags().BoolVarP(&t.verbose, "verbose", "v", false, "name the cases that pass too")
	return cmd
}

func (t *policyTestCommand) run(ctx context.Context, paths []string) error {
	runner, err := t.newRunner()
	if err != nil {
		return err
	}
	report := struct {
		V int `json:"v"`
		cases.Summary
		Cases []cases.Result `json:"cases"`
	}{V: 1}
	for _, path := range paths {
		for _, c := range t.read(path) {
			result := runner.Run(ctx, c)
			report.Add(result)
			if t.json {
				report.Cases = append(report.Cases, result)
			} else {
				t.show(result)
			}
		}
	}
	if !t.json {
		t.std.say("%d passed, %d failed, %s", report.Passed, report.Failed, count(report.Broken, "error"))
	} else if err := t.std.writeJSON(report); err != nil {
		return err
	}
	switch {
	case report.Broken > 0:
		return exitFailed
	case report.Failed > 0:
		return exitStopped
	}
	return nil
}

// newRunner refuses a bad policy or flag once, and not in each case.
func (t *policyTestCommand) newRunner() (runner cases.Runner, err error) {
	runner = cases.Runner{Policy: new(policy.Policy), Flags: t.changes(), Plugins: t.plugins}
	if t.policy != "" {
		if runner.Policy, err = readPolicy(t.policy); err != nil {
			return runner, err
		}
	}
	effective := deepcopy.Of(runner.Policy)
	if err := runner.Flags.Apply(effective); err != nil {
		return runner, err
	}
	if effective.Gate.Mode == gate.ModeObserve {
		t.std.warn("mode observe stops nothing, so the cases run in mode auto, which decides alike")
	}
	_, err = t.plugins(effective)
	return runner, err
}

// read returns one broken case for a file that cannot be read, so that every report counts it.
func (t *policyTestCommand) read(path string) (all []cases.Case) {
	in, err := t.std.openInput(path)
	if err == nil {
		defer func() { _ = in.Close() }() // only read
		all, err = cases.Read(displayName(path), in)
	}
	if err != nil {
		return []cases.Case{{File: displayName(path), Fault: readError(path, err)}}
	}
	return all
}

func (t *policyTestCommand) show(r cases.Result) {
	// A refusal that nobody expected may have changed what the later steps are about.
	notable := slices.DeleteFunc(slices.Clone(r.Verdicts), func(v cases.Verdict) bool {
		unexpected := v.Expect == "" && v.Refused()
		return !v.Failed && !unexpected
	})
	if r.Status == cases.Passed && len(notable) == 0 && !t.verbose {
		return
	}
	if r.Line == 0 {
		t.std.say("ERROR %s", r.Error)
		return
	}
	word := map[cases.Status]string{cases.Passed: "PASS", cases.Failed: "FAIL", cases.Broken: "ERROR"}[r.Status]
	title := slices.DeleteFunc([]string{fmt.Sprintf("%s:%d", r.File, r.Line), r.Kind, r.Name}, func(part string) bool { return part == "" })
	t.std.say("%s %s", word, strings.Join(title, ": "))
	for _, v := range notable {
		if v.Failed {
			t.std.say("  step %d (%s): want %s, got %s", v.Step, v.Label, v.Expect, v.Got)
		} else {
			t.std.say(`  step %d (%s): note: it has no "expect", and got %s`, v.Step, v.Label, v.Got)
		}
		for _, reason := range reasonsFor(v.Decision) {
			t.std.say("  %s", reason)
		}
	}
	if r.Error != "" {
		t.std.say("  %s", r.Error)
	}
}

// reasonsFor returns the indented lines that say what fired, and where each value came from.
func reasonsFor(d *decision.Decision) (lines []string) {
	if d == nil {
		return nil
	}
	if len(d.Detections) == 0 {
		lines = append(lines, "  no rule objected")
	}
	explained := decision.Decision{Detections: d.Detections, Provenance: d.Provenance}.Explain()
	return append(lines, strings.Split(explained, "\n")[1:]...)
}
