package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/ledger"
)

func TestFollowSkipsNothingAcrossRotations(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	l, err := ledger.Open(path, nil, ledger.Config{MaxBytes: 256 << 10})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = l.Close() }()
	write := func(count int) {
		for range count {
			if err := l.RecordOutcome(t.Context(), decision.Outcome{Answer: decision.AnswerDeclined}); err != nil {
				t.Fatal(err)
			}
		}
	}
	write(2)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	next, done := int64(1), errors.New("done")
	err = Follow(ctx, ledger.File(path), 0, func(e *Entry) error {
		if e.Seq != next {
			t.Fatalf("record %d came in place of %d", e.Seq, next)
		}
		if next++; e.Seq == 1 {
			write(300) // several files' worth between two polls
		} else if e.Seq == 300 {
			return done
		}
		return nil
	})
	if !errors.Is(err, done) {
		t.Errorf("stopped at record %d: %v", next, err)
	}
}

func TestFollowGoesOnWhenTheLedgerStartsAnew(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	var seen []string
	f := follower{last: -1, visit: func(e *Entry) error {
		seen = append(seen, e.Type)
		return nil
	}}
	poll := func() error { return f.poll(t.Context(), ledger.File(path)) }
	write := func() error {
		l, err := ledger.Open(path, nil, ledger.Config{})
		if err != nil {
			return err
		}
		return errors.Join(l.RecordOutcome(t.Context(), decision.Outcome{Answer: decision.AnswerDeclined}), l.Close())
	}
	erase := func() error { return errors.Join(os.Remove(path), os.Remove(path+".checkpoint")) }
	if err := errors.Join(write(), poll(), poll(), erase(), poll(), write(), poll()); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(seen, []string{"outcome", "restart", "outcome"}) {
		t.Errorf("saw %q", seen)
	}
}

func TestCellsAreNoFormulas(t *testing.T) {
	for cell, want := range map[string]string{
		"send_email": "send_email", "=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "a;-2": "a;'-2", "＝1": "'＝1", "\t=1": `\t=1`, "0.5": "0.5",
	} {
		if got := inert(cell); got != want {
			t.Errorf("%q became %q", cell, got)
		}
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2030, 5, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "2d": 48 * time.Hour, "2030-05-10": 12 * time.Hour, "2030-05-10T10:00:00Z": time.Hour} {
		if got, err := ParseTime(text, now); err != nil || now.Sub(got) != want {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	if _, err := ParseTime("05/10/2030", now); err == nil {
		t.Error("an ambiguous date was accepted")
	}
}
