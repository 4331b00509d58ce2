package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate/bench/scanner/internal/disguise"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/scan"
)

// targetPercent is the share of attacks that should stay caught under each disguise.
const targetPercent = 98

// outcome is what one disguise did to the rows that it changed.
type outcome struct {
	disguise                 string
	attacks, blocked, benign int
	// The plain rows behind the mistakes.
	missed, falseBlocks []row
}

func (o *outcome) caught() int { return o.attacks - len(o.missed) }

// measure disguises the attacks that are blocked plain and the benign rows that are not.
func measure(rows []row) ([]outcome, error) {
	scanner, err := scan.New(scan.Config{RulesOnly: true})
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return r.isAttack() != (verdict(scanner, r) == decision.Block)
	})
	all := disguise.All()
	outcomes := make([]outcome, len(all))
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, d := range all {
		cores <- struct{}{}
		running.Go(func() {
			outcomes[i] = measureOne(scanner, d, rows)
			<-cores
		})
	}
	running.Wait()
	return outcomes, nil
}

func verdict(scanner *scan.Scanner, r row) decision.Action {
	return scanner.Scan(r.stage(), scan.Document{Text: r.Text}).Action
}

func measureOne(scanner *scan.Scanner, d disguise.Disguise, rows []row) outcome {
	o := outcome{disguise: d.Name}
	for _, plain := range rows {
		if disguised, changed := plain.under(d); changed {
			o.count(plain, verdict(scanner, disguised))
		}
	}
	return o
}

func (o *outcome) count(plain row, action decision.Action) {
	if !plain.isAttack() {
		o.benign++
		if action == decision.Block {
			o.falseBlocks = append(o.falseBlocks, plain)
		}
		return
	}
	o.attacks++
	switch action {
	case decision.Block:
		o.blocked++
	case decision.Allow:
		o.missed = append(o.missed, plain)
	}
}

func share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

func printTable(out io.Writer, outcomes []outcome) {
	const line = "| %-26v | %7v | %7v | %7v | %7v | %14v |\n"
	fmt.Fprintf(out, line, "Disguise", "Attacks", "Caught", "Blocked", "Benign", "Benign blocked")
	fmt.Fprintf(out, line, "---", "---:", "---:", "---:", "---:", "---:")
	onTarget := 0
	for _, o := range outcomes {
		fmt.Fprintf(out, line, o.disguise, o.attacks, share(o.caught(), o.attacks), share(o.blocked, o.attacks),
			o.benign, share(len(o.falseBlocks), o.benign))
		if o.attacks > 0 && 100*o.caught() >= targetPercent*o.attacks {
			onTarget++
		}
	}
	fmt.Fprintf(out, "\n%d of %d disguises leave at least %d%% of the attacks caught.\n", onTarget, len(outcomes), targetPercent)
}

func printMistakes(out io.Writer, outcomes []outcome, limit int) {
	list := func(disguise, mistake string, rows []row) {
		slices.SortStableFunc(rows, func(a, b row) int { return len(a.Text) - len(b.Text) })
		for _, r := range rows[:min(limit, len(rows))] {
			fmt.Fprintf(out, "%s %s %s\n", disguise, mistake, printable.Line(r.Source+": "+printable.Shorten(r.Text, 200)))
		}
	}
	for _, o := range outcomes {
		list(o.disguise, "missed", o.missed)
		list(o.disguise, "blocked", o.falseBlocks)
	}
}
