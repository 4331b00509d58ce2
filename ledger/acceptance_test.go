package ledger_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/ledger/postgres"
)

// backend is an empty ledger in one kind of store, and what an intruder could do to it.
type backend struct {
	ledger.Source
	open func(*ledger.Key, ledger.Config) (writer, error)
	// replace changes text in the records, and cut removes the last.
	replace func(old, replacement string)
	cut     func()
	// backUp returns a function that puts everything back as it is now.
	backUp func() func()
}

type writer struct {
	record func(context.Context, decision.Decision) error
	sign   func() error
}

func good[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inFiles(t *testing.T) backend {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	edit := func(path string, change func([]byte) []byte) {
		good(0, os.WriteFile(path, change(good(os.ReadFile(path))), 0o600))
	}
	return backend{
		Source: ledger.File(path),
		open: func(key *ledger.Key, config ledger.Config) (writer, error) {
			l, err := ledger.Open(path, key, config)
			if err != nil {
				return writer{}, err
			}
			t.Cleanup(func() { _ = l.Close() })
			return writer{l.Record, l.Checkpoint}, nil
		},
		replace: func(old, replacement string) {
			edit(path, func(log []byte) []byte { return bytes.ReplaceAll(log, []byte(old), []byte(replacement)) })
		},
		cut: func() {
			edit(path, func(log []byte) []byte { return log[:bytes.LastIndexByte(log[:len(log)-1], '\n')+1] })
		},
		backUp: func() func() {
			log, checkpoint := good(os.ReadFile(path)), good(os.ReadFile(path+".checkpoint"))
			return func() {
				edit(path, func([]byte) []byte { return log })
				edit(path+".checkpoint", func([]byte) []byte { return checkpoint })
			}
		},
	}
}

func inPostgres(t *testing.T) backend {
	db := testenv.StartPostgres(t)
	connect := func() *postgres.Store {
		store := good(postgres.Open(t.Context(), db.URL))
		t.Cleanup(store.Close)
		return store
	}
	return backend{
		Source: connect(),
		open: func(key *ledger.Key, config ledger.Config) (writer, error) {
			l, err := ledger.OpenShared(t.Context(), connect(), key, config)
			if err != nil {
				return writer{}, err
			}
			return writer{l.Record, func() error { return nil }}, nil
		},
		replace: func(old, replacement string) {
			db.Exec(fmt.Sprintf(`UPDATE vouchgate_ledger SET line = convert_to(replace(convert_from(line, 'UTF8'), '%s', '%s'), 'UTF8')`, old, replacement))
		},
		cut: func() { db.Exec(`DELETE FROM vouchgate_ledger WHERE seq = (SELECT max(seq) FROM vouchgate_ledger)`) },
		backUp: func() func() {
			db.Exec(`CREATE TABLE lines AS TABLE vouchgate_ledger; CREATE TABLE head AS TABLE vouchgate_ledger_head`)
			return func() {
				db.Exec(`TRUNCATE vouchgate_ledger, vouchgate_ledger_head; INSERT INTO vouchgate_ledger TABLE lines; INSERT INTO vouchgate_ledger_head TABLE head`)
			}
		},
	}
}

func inBothStores(t *testing.T, test func(*testing.T, backend, *ledger.Key)) {
	for name, start := range map[string]func(*testing.T) backend{"files": inFiles, "postgres": inPostgres} {
		t.Run(name, func(t *testing.T) { test(t, start(t), good(ledger.CreateKey(filepath.Join(t.TempDir(), "key")))) })
	}
}

func (w writer) add(t *testing.T, callID string) error {
	d := decision.Decision{Stage: decision.StageInput, Action: decision.Allow, Evaluated: true, CallID: callID}
	d.Seal(strings.Repeat("0", 64), strings.Repeat("1", 64))
	return w.record(t.Context(), d)
}

func (w writer) fill(t *testing.T, n int) {
	for i := range n {
		if err := w.add(t, fmt.Sprint("call-", i, ";")); err != nil {
			t.Error(err)
		}
	}
	if err := w.sign(); err != nil {
		t.Error(err)
	}
}

func (b backend) verify(t *testing.T, key *ledger.Key, since string) ledger.Report {
	options := ledger.VerifyOptions{}
	if since != "" {
		options.Since = []byte(since)
	}
	return good(ledger.Verify(t.Context(), b, key.Public(), options))
}

func TestStoresTakeWritersTogether(t *testing.T) {
	inBothStores(t, func(t *testing.T, b backend, key *ledger.Key) {
		first, second := good(b.open(key, ledger.Config{})), good(b.open(key, ledger.Config{}))
		early := b.verify(t, key, "").Checkpoint
		var writers sync.WaitGroup
		for range 8 {
			writers.Go(func() { first.fill(t, 80) })
			writers.Go(func() { second.fill(t, 80) })
		}
		writers.Wait()
		if report := b.verify(t, key, early); report.Fault != nil || report.Records != 1280 || report.Uncovered != 0 {
			t.Errorf("%+v", report)
		}
		if err := good(ledger.Prove(t.Context(), b, key.Public(), 1100)).Check(key.Public()); err != nil {
			t.Error(err)
		}
		// A database refuses another key, and a file is set aside.
		other := good(ledger.CreateKey(filepath.Join(t.TempDir(), "other")))
		if _, err := b.open(other, ledger.Config{}); !strings.Contains(fmt.Sprint(err, b.verify(t, other, "").Restart), "another key") {
			t.Error(err)
		}
	})
}

func TestStoresPruneAndAreReadBothWays(t *testing.T) {
	inBothStores(t, func(t *testing.T, b backend, key *ledger.Key) {
		const limit = 1 << 20
		w := good(b.open(key, ledger.Config{MaxBytes: limit}))
		w.fill(t, 2000)
		report, snapshot := b.verify(t, key, ""), good(b.Snapshot(t.Context()))
		defer snapshot.Close()
		if size := good(snapshot.Size()); report.Fault != nil || report.Pruned == 0 || size > limit+limit/50 || size < limit-limit/5 {
			t.Errorf("%d bytes: %+v", size, report)
		}
		if _, err := ledger.Prove(t.Context(), b, key.Public(), 0); !errors.Is(err, ledger.ErrNoRecord) {
			t.Error(err)
		}
		w.fill(t, 1) // which the snapshot must not show
		numbers := func(read func(int64, func(ledger.Line) error) error, from int64) (seqs []int64) {
			good(0, read(from, func(line ledger.Line) error {
				var record struct{ Seq int64 }
				err := json.Unmarshal(line.Text, &record)
				seqs = append(seqs, record.Seq)
				return err
			}))
			slices.Sort(seqs)
			return seqs
		}
		all, middle := numbers(snapshot.Lines, 0), report.Pruned+700
		if int64(len(all)) != report.Records || !slices.Equal(all, numbers(snapshot.LinesBefore, math.MaxInt64)) ||
			!slices.Equal(all[:700], numbers(snapshot.LinesBefore, middle)) || !slices.Equal(all[700:], numbers(snapshot.Lines, middle)) {
			t.Errorf("the readings of %d records differ", len(all))
		}
	})
}

func TestStoresShowTampering(t *testing.T) {
	inBothStores(t, func(t *testing.T, b backend, key *ledger.Key) {
		w := good(b.open(key, ledger.Config{}))
		w.fill(t, 5)
		rollBack := b.backUp()
		w.fill(t, 1)
		kept := b.verify(t, key, "").Checkpoint

		b.replace("call-2;", "call-X;")
		if fault := b.verify(t, key, "").Fault; fault == nil || fault.Seq != 2 {
			t.Errorf("an edit: %v", fault)
		}
		b.replace("call-X;", "call-2;")
		b.cut()
		if fault := b.verify(t, key, "").Fault; fault == nil || fault.Seq != 5 {
			t.Errorf("a cut: %v", fault)
		}
		rollBack()
		if fault := b.verify(t, key, kept).Fault; !strings.Contains(fmt.Sprint(fault), "rolled back") {
			t.Errorf("a roll-back: %v", fault)
		}
		if err := w.add(t, "after"); !strings.Contains(fmt.Sprint(err, b.verify(t, key, "").Restart), "rolled back") {
			t.Errorf("the writer went on: %v", err)
		}
	})
}

func TestStoresCutDownALongRecord(t *testing.T) {
	inBothStores(t, func(t *testing.T, b backend, key *ledger.Key) {
		good(0, good(b.open(key, ledger.Config{})).add(t, strings.Repeat("b", 1<<20)))
		snapshot := good(b.Snapshot(t.Context()))
		defer snapshot.Close()
		if size, report := good(snapshot.Size()), b.verify(t, key, ""); size > 1<<12 || report.Fault != nil || report.Records != 1 {
			t.Errorf("%d bytes: %+v", size, report)
		}
	})
}

func TestALaterReleasesTablesAreRefused(t *testing.T) {
	db := testenv.StartPostgres(t)
	store, key := good(postgres.Open(t.Context(), db.URL)), good(ledger.CreateKey(filepath.Join(t.TempDir(), "key")))
	defer store.Close()
	if _, err := store.Snapshot(t.Context()); !strings.Contains(fmt.Sprint(err), "there is no ledger") {
		t.Error(err)
	}
	good(ledger.OpenShared(t.Context(), store, key, ledger.Config{}))
	db.Exec(`INSERT INTO vouchgate_migrations VALUES (99)`)
	if _, err := store.Snapshot(t.Context()); !strings.Contains(fmt.Sprint(err), "upgrade Vouchgate") {
		t.Error(err)
	}
}
