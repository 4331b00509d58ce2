package ledger_test

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/ledger"
)

// page returns the first letter of each record's state, newest first.
func page(t *testing.T, pager *ledger.Pager, before int64, limit int) (states string, found ledger.Integrity) {
	found = good(pager.Read(t.Context(), before, func(_ ledger.Line, state ledger.RecordState) bool {
		states += string(state[0])
		return len(states) < limit
	}))
	return states, found
}

func TestAPageSaysWhatVouchesForEachRecord(t *testing.T) {
	inBothStores(t, func(t *testing.T, b backend, key *ledger.Key) {
		good(b.open(key, ledger.Config{})).fill(t, 6)
		pager, restore := ledger.NewPager(b, key), b.backUp()
		for _, c := range []struct {
			name   string
			damage func()
			states string
			fault  string
		}{
			{"sound", func() {}, "vvvvvv", ""},
			{"edited", func() { b.replace("call-3;", "call-9;") }, "vvauuu", "record 3 was altered"},
			{"the oldest edited", func() { b.replace("call-0;", "call-9;") }, "vvvvva", "record 0 was altered"},
			{"renumbered", func() { b.replace(`{"seq":2,`, `{"seq":7,`) }, "vvvauu", "was altered"},
			{"cut", b.cut, "uuuuu", "record 5 is missing"},
		} {
			c.damage()
			states, found := page(t, pager, math.MaxInt64, 100)
			if states != c.states || (found.Fault == nil) != (c.fault == "") || found.Fault != nil && !strings.Contains(found.Fault.Error(), c.fault) {
				t.Errorf("%s: %s, %v", c.name, states, found.Fault)
			}
			restore()
		}
	})
}

// lineCounter counts the lines that are read backwards.
type lineCounter struct {
	source ledger.Source
	lines  int
}

type countedSnapshot struct {
	ledger.Snapshot
	lines *int
}

func (c *lineCounter) Snapshot(ctx context.Context) (ledger.Snapshot, error) {
	snapshot, err := c.source.Snapshot(ctx)
	return countedSnapshot{snapshot, &c.lines}, err
}

func (s countedSnapshot) LinesBefore(seq int64, visit func(ledger.Line) error) error {
	return s.Snapshot.LinesBefore(seq, func(line ledger.Line) error {
		*s.lines++
		return visit(line)
	})
}

func TestTheNextPageIsCheckedWithoutReadingTheLastAgain(t *testing.T) {
	inBothStores(t, func(t *testing.T, b backend, key *ledger.Key) {
		good(b.open(key, ledger.Config{})).fill(t, 30)
		counter := &lineCounter{source: b}
		pager := ledger.NewPager(counter, key)
		for before := int64(30); before > 0; before -= 3 {
			if states, found := page(t, pager, before, 3); states != "vvv" || found.Fault != nil {
				t.Errorf("before %d: %s, %v", before, states, found.Fault)
			}
		}
		if counter.lines != 30 {
			t.Errorf("%d lines were read", counter.lines)
		}
		b.replace("call-7;", "call-9;")
		if states, found := page(t, pager, 9, 3); states != "vau" || found.Fault == nil {
			t.Errorf("after an edit: %s, %v", states, found.Fault)
		}
	})
}

func TestPruningIsNoFaultOfAPage(t *testing.T) {
	inBothStores(t, func(t *testing.T, b backend, key *ledger.Key) {
		good(b.open(key, ledger.Config{MaxBytes: 64 << 10})).fill(t, 200)
		states, found := page(t, ledger.NewPager(b, key), math.MaxInt64, 1000)
		if len(states) >= 200 || states != strings.Repeat("v", int(found.Signed)) || found.Fault != nil {
			t.Errorf("%s, %+v", states, found)
		}
	})
}

func TestRecordsAfterTheCheckpointArePending(t *testing.T) {
	folder := t.TempDir()
	path, key := filepath.Join(folder, "audit.jsonl"), good(ledger.CreateKey(filepath.Join(folder, "key")))
	l := good(ledger.Open(path, key, ledger.Config{}))
	w := writer{l.Record, l.Checkpoint}
	w.fill(t, 2)
	earlier := good(os.ReadFile(path + ".checkpoint"))
	w.fill(t, 3)
	good(0, l.Close())
	good(0, os.WriteFile(path+".checkpoint", earlier, 0o600))
	pager := ledger.NewPager(ledger.File(path), key)
	if states, found := page(t, pager, math.MaxInt64, 100); states != "pppvv" || found.Fault != nil {
		t.Errorf("%s, %v", states, found.Fault)
	}

	lines := bytes.SplitAfter(good(os.ReadFile(path)), []byte("\n"))
	lines[2] = nil
	good(0, os.WriteFile(path, bytes.Join(lines, nil), 0o600))
	if _, found := page(t, pager, math.MaxInt64, 1); found.Fault == nil || found.Fault.Seq != 3 {
		t.Errorf("with one taken out: %v", found.Fault)
	}
}
