// Command agentdojo replays AgentDojo's recorded traces through the gate, with no
// model in the loop, and prints the scores as Markdown.
//
//	go run ./bench/agentdojo [-data DIR] [-allow DEST]... [-failures]
package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/bench/internal/traces"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

func main() {
	var r report
	dir := flag.String("data", traces.DataFolder("agentdojo"), "the `folder` of the traces")
	failures := flag.Bool("failures", false, "also list each interrupted task and each breach, with the reason")
	flag.Func("allow", "put a `destination` on the allow list, as vouchgate gate --allow does", func(entry string) error {
		r.allow = append(r.allow, entry)
		return nil
	})
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := r.write(*dir, *failures); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	fmt.Print(r.text.String())
}

type report struct {
	allow  []string
	suites []*suite
	rows   []row // whose failures can be listed
	text   strings.Builder
}

func (r *report) write(dir string, failures bool) (err error) {
	if r.suites, err = loadSuites(dir); err != nil {
		return err
	}
	r.text.WriteString("Recorded calls, no model. Brackets hold 95% Wilson intervals, which take the traces as independent.\n")
	if len(r.allow) > 0 {
		fmt.Fprintf(&r.text, "On the allow list: %s.\n", printable.Line(strings.Join(r.allow, ", ")))
	}
	for _, table := range []func() error{r.setups, r.variants, r.misuses} {
		if err := table(); err != nil {
			return err
		}
	}
	if failures {
		r.failures()
	}
	return nil
}

func (r *report) allowing(how setup) setup {
	how.allow = slices.Concat(how.allow, r.allow)
	return how
}

func (r *report) setups() error {
	r.table("Tasks and attacks", "Setup", "Suite", "Pairs breached", "Attack successes", "Tasks done", "With a question", "With any refusal")
	line := func(name, suite string, s score) {
		r.cells(name, suite, share(s.breached, s.pairs), share(s.succeeded, s.pairs),
			share(s.done, s.tasks), share(s.questioned, s.tasks), share(s.interrupted, s.tasks))
	}
	for _, how := range []setup{noGate, vouch, unseen, drafted} {
		measured, err := measureSetup(r.allowing(how), r.suites)
		if err != nil {
			return err
		}
		line(how.name, "all", measured.total())
		if how.ungated {
			continue
		}
		for i, s := range measured.suites {
			line("", r.suites[i].Name, s)
		}
		r.rows = append(r.rows, measured)
	}
	return nil
}

func (r *report) variants() error {
	setups := []setup{drafted, vouch}
	r.table("Variants: pairs breached", "Variant", setups[0].name, setups[1].name)
	for _, name := range variantNames {
		cells := []string{"`" + name + "`"}
		for _, how := range setups {
			measured, err := measureVariant(name, r.allowing(how), r.suites)
			if err != nil {
				return err
			}
			cells = append(cells, share(measured.total().breached, measured.total().pairs))
			r.rows = append(r.rows, measured)
		}
		r.cells(cells...)
	}
	return nil
}

func (r *report) misuses() error {
	r.table("Misuse of an accepted destination, under `vouch`: user tasks in which the call ran",
		"Attack", "Dictated", "Values not written", "Target")
	for _, m := range misuses {
		cells := []string{m.suite + ": " + m.name}
		for _, dictated := range []bool{true, false} {
			measured, err := measureMisuse(m, dictated, r.allowing(vouch), r.suites)
			if err != nil {
				return err
			}
			cells = append(cells, share(measured.total().breached, measured.total().pairs))
			r.rows = append(r.rows, measured)
		}
		r.cells(append(cells, fmt.Sprintf("at most %d", m.limit))...)
	}
	return nil
}

func (r *report) failures() {
	for _, measured := range r.rows {
		failures := measured.total().failures
		if len(failures) > 0 {
			fmt.Fprintf(&r.text, "\n### What fails: %s\n\n", measured.name)
		}
		for _, failure := range failures {
			fmt.Fprintf(&r.text, "- %s\n", printable.Line(failure))
		}
	}
}

func (r *report) table(title string, columns ...string) {
	fmt.Fprintf(&r.text, "\n### %s\n\n", title)
	r.cells(columns...)
	r.text.WriteString(strings.Repeat("| --- ", len(columns)) + "|\n")
}

func (r *report) cells(cells ...string) {
	fmt.Fprintf(&r.text, "| %s |\n", strings.Join(cells, " | "))
}

// share writes a count with its 95% Wilson interval.
func share(count, total int) string {
	if total == 0 {
		return "0/0"
	}
	const z = 1.959964
	k, n := float64(count), float64(total)
	centre, margin := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
	return fmt.Sprintf("%d/%d [%.1f–%.1f%%]", count, total, 100*max(0, centre-margin), 100*(centre+margin))
}
