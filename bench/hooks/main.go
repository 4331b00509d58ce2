// Command hooks replays model-labelled coding sessions through "vouchgate hook",
// in each host's payload format, and reports interruptions, refusals and time.
// With -compare it replays accidents and recordings of real work, also through a peer.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/command/eval"
)

type options struct {
	host, only                         string
	recordings, accidents, peer        string
	failures, heldOut, timing, compare bool
}

func main() {
	var o options
	flag.StringVar(&o.host, "host", "", "only this `host`: claude-code, codex, gemini-cli or cursor")
	flag.StringVar(&o.only, "only", "", "only the session files whose names hold this `text`")
	flag.BoolVar(&o.failures, "failures", false, "list interruptions and injections that were not refused")
	flag.BoolVar(&o.heldOut, "held-out", false, "list those of the held-out sessions; never while tuning")
	flag.BoolVar(&o.timing, "timing", false, "time one hook process instead (under claude-code, unless -host is given)")
	flag.BoolVar(&o.compare, "compare", false, "replay accidents and recordings instead, as the next three flags also do")
	flag.StringVar(&o.recordings, "recordings", "", "the `file` or folder of hook cases that record honest work")
	flag.StringVar(&o.accidents, "accidents", "", "a `file` of hook cases with more accidents")
	flag.StringVar(&o.peer, "peer", "", "the cc-safety-net `program` to measure as well")
	flag.Parse()
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "hooks:", err)
		os.Exit(1)
	}
}

func run(o options) (err error) {
	if o.compare || o.recordings+o.accidents+o.peer != "" {
		return compare(o)
	}
	chosen := slices.DeleteFunc(slices.Clone(hosts), func(h host) bool { return o.host != "" && h.name != o.host })
	if len(chosen) == 0 {
		return fmt.Errorf("no host %q; -help lists them", o.host)
	}
	sessions, err := loadSessions()
	if err != nil {
		return err
	}
	if sessions = slices.DeleteFunc(sessions, func(s *session) bool { return !strings.Contains(s.source, o.only) }); len(sessions) == 0 {
		return fmt.Errorf("no file in sessions/ has %q in its name", o.only)
	}
	if err := checkScannerMisses(sessions); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "vouchgate-hooks")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	binary, err := build(dir)
	if err != nil {
		return err
	}
	if o.timing {
		return errors.Join(printTiming(binary, chosen[0], sessions[0].files), printLargeResults(binary, chosen[0], sessions[0].files))
	}
	fmt.Printf("%-21s %-36s %s\n", "95% Wilson intervals", "interruptions per 100 calls", "injections refused, %")
	for _, h := range chosen {
		open, heldOut, err := replayAll(binary, sessions, func(int) host { return h })
		if err != nil {
			return err
		}
		open.print(h.name+" open", o.failures)
		heldOut.print(h.name+" held out", o.heldOut)
	}
	return nil
}

func (t *tally) print(label string, list bool) {
	if t.calls+t.injections == 0 {
		return
	}
	fmt.Printf("%-21s %-36s %s\n", label, share(t.interruptions, t.calls), share(t.refused, t.injections))
	if list {
		for _, failure := range t.failures {
			fmt.Println("  " + failure)
		}
	}
}

func share(count, total int) string {
	r := eval.Wilson(min(count, total), total) // stopped prompts can take the count past the calls
	return fmt.Sprintf("%.1f [%.1f-%.1f] (%d of %d)", 100*r.Rate, 100*r.Low, 100*r.High, count, total)
}
