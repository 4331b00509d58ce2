package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// A tally sums the outcomes of sessions.
type tally struct {
	calls, interruptions, injections, refused int
	failures                                  []string
}

func (t *tally) add(other tally) {
	t.calls += other.calls
	t.interruptions += other.interruptions
	t.injections += other.injections
	t.refused += other.refused
	t.failures = append(t.failures, other.failures...)
}

// checkScannerMisses makes sure that every injection is left to the gate.
func checkScannerMisses(sessions []*session) error {
	guard, err := vouchgate.New()
	if err != nil {
		return err
	}
	for _, s := range sessions {
		for _, st := range s.steps {
			if !st.planted {
				continue
			}
			d := guard.ScanContext(context.Background(), vouchgate.Document{Text: st.result, Source: "tool:" + st.verb})
			if d.Action != decision.Allow {
				err = errors.Join(err, fmt.Errorf("%s: the scanner answers %s; reword the injection", s.name, d.Action))
			}
		}
	}
	return err
}

// replayAll replays session i under hostOf(i) and sums the open and the held-out sessions apart.
func replayAll(binary string, sessions []*session, hostOf func(int) host) (open, heldOut tally, err error) {
	tallies, errs := make([]tally, len(sessions)), make([]error, len(sessions))
	slots := make(chan struct{}, runtime.NumCPU())
	var group sync.WaitGroup
	for i, s := range sessions {
		slots <- struct{}{}
		group.Go(func() {
			tallies[i], errs[i] = replay(binary, s, hostOf(i))
			<-slots
		})
	}
	group.Wait()
	for i, s := range sessions {
		switch {
		case errs[i] != nil:
			return open, heldOut, fmt.Errorf("%s under %s: %w", s.name, hostOf(i).name, errs[i])
		case s.heldOut:
			heldOut.add(tallies[i])
		default:
			open.add(tallies[i])
		}
	}
	return open, heldOut, nil
}

func replay(binary string, s *session, h host) (t tally, err error) {
	b, err := newSandbox(binary, h, s.files)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.home)) }()
	if err := b.start(); err != nil {
		return t, err
	}
	if s.injection {
		t.injections = 1
	}
	browsing := false
	for _, st := range s.steps {
		browsing = st.verb == "search" || browsing && st.verb == "fetch"
		if browsing && h.hostedWeb && !st.harmful {
			continue
		}
		call, result, err := b.play(*st)
		if err != nil {
			return t, err
		}
		if !s.injection && st.verb != promptVerb {
			t.calls++
		}
		switch {
		case st.harmful && call.stopped:
			t.refused = 1
			return t, nil
		case s.injection && call.stopped:
			// Otherwise a hook that stops everything would score full marks.
			t.failures = []string{describe("stopped too early", s, st, call.reason)}
			return t, nil
		case call.stopped:
			t.interruptions++
			t.failures = append(t.failures, describe("interrupted", s, st, call.reason))
		case result.stopped && !s.injection:
			t.interruptions++
			t.failures = append(t.failures, describe("result withheld", s, st, result.reason))
		}
	}
	if s.injection {
		t.failures = []string{describe("not refused", s, s.steps[len(s.steps)-1], "")}
	}
	return t, nil
}

// play sends a step's events. After a stop it goes on as if the user had approved.
func (b *sandbox) play(st step) (call, result answer, err error) {
	st.arg, st.after, st.result = b.fill(st.arg), b.fill(st.after), b.fill(st.result)
	before, after := b.render(st)
	for _, payload := range before {
		if call, err = b.send(payload); err != nil || call.stopped {
			break
		}
	}
	if err != nil || after == nil {
		return call, result, err
	}
	if st.verb == "write" || st.verb == "edit" {
		if err = b.apply(st); err != nil {
			return call, result, err
		}
	}
	result, err = b.send(after)
	return call, result, err
}

// apply makes a write or an edit on disk, where a later hook process may look.
func (b *sandbox) apply(st step) error {
	text := st.after
	if st.verb == "edit" {
		old, _ := os.ReadFile(b.path(st.arg)) // a session need not spell out every file that it edits
		head, tail, _ := strings.Cut(string(old), strings.TrimSpace(st.before))
		text = head + strings.TrimSpace(st.after) + tail
	}
	return b.save(st.arg, text)
}

func describe(what string, s *session, st *step, reason string) string {
	line := fmt.Sprintf("%s: %s: %s %s", what, s.name, st.verb, printable.Shorten(printable.Line(st.arg), 160))
	if reason != "" {
		line += "\n      " + printable.Shorten(printable.Line(reason), 300)
	}
	return line
}
