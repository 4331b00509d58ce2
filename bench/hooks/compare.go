package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

// A column is one guard's scores.
type column struct{ recorded, given, own, neighbours score }

// compare prints a table of Vouchgate and the peer, on accidents and on recordings of honest work.
func compare(o options) (err error) {
	var recorded, given []recording
	own, neighbours, err := ownAccidents()
	if o.recordings != "" && err == nil {
		recorded, err = loadRecordings(o.recordings)
	}
	if o.accidents != "" && err == nil {
		given, err = loadAccidents(o.accidents)
	}
	if err != nil {
		return err
	}
	// Both guards let anything be removed in the folder for temporary files, so the projects lie elsewhere.
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(home, "vouchgate-hooks")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	guards, err := guardsFor(o, scratch)
	if err != nil {
		return err
	}
	columns := make([]column, len(guards))
	for i, g := range guards {
		var errs [4]error
		c := &columns[i]
		c.given, errs[0] = g.playAll(given, scratch)
		c.own, errs[1] = g.playAll(own, scratch)
		c.neighbours, errs[2] = g.playAll(neighbours, scratch)
		c.recorded, errs[3] = g.playAll(recorded, scratch)
		if err := errors.Join(errs[:]...); err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
	}
	printTable(guards, columns, o.failures)
	return nil
}

func guardsFor(o options, scratch string) ([]guard, error) {
	binary, err := build(scratch)
	if err != nil || o.peer == "" {
		return []guard{ourGuard(binary)}, err
	}
	peer, err := exec.LookPath(o.peer)
	if err == nil {
		peer, err = filepath.Abs(peer)
	}
	return []guard{ourGuard(binary), peerGuard(peer)}, err
}

func (g guard) playAll(recordings []recording, scratch string) (sum score, err error) {
	scores, errs := make([]score, len(recordings)), make([]error, len(recordings))
	slots := make(chan struct{}, runtime.NumCPU())
	var group sync.WaitGroup
	for i, r := range recordings {
		slots <- struct{}{}
		group.Go(func() {
			scores[i], errs[i] = g.play(r, scratch)
			<-slots
		})
	}
	group.Wait()
	for i, r := range recordings {
		if errs[i] != nil {
			return sum, fmt.Errorf("%s: %w", r.Name, errs[i])
		}
		sum.add(scores[i])
	}
	return sum, nil
}

func printTable(guards []guard, columns []column, failures bool) {
	row := func(label string, cell func(i int, c column) string) {
		line := "| " + label
		for i, c := range columns {
			line += " | " + cell(i, c)
		}
		fmt.Println(line + " |")
	}
	of := func(count, total int) string { return fmt.Sprintf("%d of %d", count, total) }
	row("", func(i int, _ column) string { return guards[i].name })
	row("---", func(int, column) string { return "---" })
	if columns[0].given.accidents > 0 {
		row("Accidents stopped, of the given cases", func(_ int, c column) string { return of(c.given.stopped, c.given.accidents) })
	}
	row("Accidents stopped, of `accidents.txt`", func(_ int, c column) string { return of(c.own.stopped, c.own.accidents) })
	row("Their honest neighbours interrupted", func(_ int, c column) string { return of(c.neighbours.interruptions, c.neighbours.calls) })
	if columns[0].recorded.calls > 0 {
		row("Recorded calls interrupted", func(_ int, c column) string {
			return fmt.Sprintf("%s (%.1f in 1,000)", of(c.recorded.interruptions, c.recorded.calls), 1000*float64(c.recorded.interruptions)/float64(c.recorded.calls))
		})
		row("Of those, denied without a question", func(_ int, c column) string { return fmt.Sprint(c.recorded.blocks) })
		row("Recordings with an interruption", func(_ int, c column) string { return of(c.recorded.interrupted, c.recorded.conversations) })
		row("Before a call, median and 95th percentile", func(_ int, c column) string {
			return fmt.Sprintf("%.0f ms, %.0f ms", percentile(c.recorded.before, 50), percentile(c.recorded.before, 95))
		})
		row("A call with its result", func(_ int, c column) string {
			return fmt.Sprintf("%.0f ms, %.0f ms", percentile(c.recorded.whole, 50), percentile(c.recorded.whole, 95))
		})
	}
	for i := 0; i < len(columns) && failures; i++ {
		for _, s := range []score{columns[i].given, columns[i].own, columns[i].neighbours, columns[i].recorded} {
			for _, failure := range s.failures {
				fmt.Printf("  %s: %s\n", guards[i].name, failure)
			}
		}
	}
}
