package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

const (
	restTarget = 40 // MB
	settle     = 500 * time.Millisecond
)

var (
	residentLine = regexp.MustCompile(`VmRSS:\s+(\d+) kB\s+RssAnon:\s+(\d+) kB`)
	// The Go runtime writes these: the first under GODEBUG=gctrace=1, the second on SIGQUIT.
	liveHeapLine = regexp.MustCompile(`\d+->\d+->(\d+) MB`)
	creatorLine  = regexp.MustCompile(`(?m)^created by (runtime\.)?`)
)

// footprint is what a gateway holds after some calls.
type footprint struct {
	resident, own, serverResident float64 // MB
	liveHeap                      string  // MiB, at the last collection
	goroutines                    int     // besides the main one
}

func (b *bench) memory(ctx context.Context) error {
	mixed := func(n int) arguments {
		if n%2 == 0 {
			return smallRead(n / 2)
		}
		return smallSend(n / 2)
	}
	// Nothing is new to the session here, so growth is the price of a call as such.
	same := func(n int) arguments { return mixed(n % 2) }
	fmt.Fprintln(b.out, "\n| After | Resident, MB | Without the program's file | Live heap, MiB | Goroutines | The server alone, MB | Target |")
	fmt.Fprintln(b.out, "| --- | --- | --- | --- | --- | --- | --- |")
	type stage struct {
		name  string
		calls int
		args  func(int) arguments
	}
	stages := []stage{{"calls, at rest", warmUp, mixed}}
	if b.soak > 0 {
		stages = append(stages, stage{"calls, the same two", b.soak / 10, same}, stage{"calls, the same two", b.soak, same},
			stage{"calls, all different", b.soak, mixed})
	}
	var rest footprint
	for i, stage := range stages {
		got, err := b.weigh(ctx, stage.calls, stage.args)
		if err != nil {
			return fmt.Errorf("%d %s: %w", stage.calls, stage.name, err)
		}
		note := fmt.Sprintf("%d MB: %s", restTarget, verdict(got.resident, restTarget))
		if i == 0 {
			rest = got
		} else {
			note = fmt.Sprintf("%+.1f MB, %+d goroutines", got.resident-rest.resident, got.goroutines-rest.goroutines)
		}
		fmt.Fprintf(b.out, "| %d %s | %.1f | %.1f | %s | %d | %.1f | %s |\n",
			stage.calls, stage.name, got.resident, got.own, got.liveHeap, got.goroutines, got.serverResident, note)
	}
	return nil
}

// weigh starts a gateway of its own, since counting the goroutines ends it.
func (b *bench) weigh(ctx context.Context, calls int, args func(int) arguments) (got footprint, err error) {
	direct, guarded, err := b.pair(ctx, b.binary, "GODEBUG=gctrace=1")
	if err != nil {
		return got, err
	}
	defer direct.close()
	defer guarded.close()
	for n := range calls {
		if _, _, err := callBoth(direct, guarded, args(n)); err != nil {
			return got, err
		}
	}
	time.Sleep(settle)
	if got.resident, got.own, err = guarded.resident(); err != nil {
		return got, err
	}
	if got.serverResident, _, err = direct.resident(); err != nil {
		return got, err
	}
	if err := guarded.command.Process.Signal(syscall.SIGQUIT); err != nil {
		return got, err
	}
	_ = guarded.command.Wait() // it fails, as asked
	log := guarded.log()
	got.liveHeap = "not collected yet"
	if collections := liveHeapLine.FindAllSubmatch(log, -1); collections != nil {
		got.liveHeap = string(collections[len(collections)-1][1])
	}
	for _, creator := range creatorLine.FindAllSubmatch(log, -1) {
		if creator[1] == nil { // the runtime's own workers come and go
			got.goroutines++
		}
	}
	if got.goroutines == 0 {
		return got, errors.New("the gateway printed no goroutines on SIGQUIT")
	}
	return got, guarded.checkLedger()
}

// resident returns megabytes: in all, and those that no other process shares.
func (p *peer) resident() (all, own float64, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	if err != nil {
		return 0, 0, err
	}
	match := residentLine.FindSubmatch(status)
	if match == nil {
		return 0, 0, errors.New("the process has ended")
	}
	all, allErr := strconv.ParseFloat(string(match[1]), 64)
	own, ownErr := strconv.ParseFloat(string(match[2]), 64)
	return all * 1024 / 1e6, own * 1024 / 1e6, errors.Join(allErr, ownErr)
}
