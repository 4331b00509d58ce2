package ledger

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/home"
)

// olderHome is a state folder whose key release 0.1 made, and its default ledger.
type olderHome struct {
	*fixture
	folder string
}

func newOlderHome(t *testing.T) olderHome {
	folder := t.TempDir()
	key := must(CreateKey(filepath.Join(folder, "keys", "ledger.key")))
	h := olderHome{&fixture{t: t, path: filepath.Join(folder, home.AuditName), key: key}, folder}
	h.check(os.Remove(key.file().notesFolder()))
	return h
}

func (h olderHome) converse(name string) {
	h.check(os.MkdirAll(filepath.Join(h.folder, "hooks"), 0o700))
	h.check(os.WriteFile(filepath.Join(h.folder, "hooks", name), nil, 0o600))
}

// passAnHour dates all that is there an hour back.
func (h olderHome) passAnHour() {
	h.check(filepath.Walk(h.folder, func(path string, info os.FileInfo, err error) error {
		return errors.Join(err, os.Chtimes(path, time.Time{}, info.ModTime().Add(-time.Hour)))
	}))
}

func (h olderHome) startTogether() {
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() { h.hook() })
	}
	writers.Wait()
}

func TestAnErasedLedgerOfRelease01Fails(t *testing.T) {
	for name, erase := range map[string]func(olderHome){
		"beside a door's state": func(h olderHome) {
			h.converse("old")
			h.passAnHour()
			h.removeAll()
			h.converse("new") // a door may write before it opens the ledger
		},
		"with its lock left": func(h olderHome) {
			h.removeAll()
			h.replace(lockSuffix, nil)
		},
		"after another ledger was written": func(h olderHome) {
			(&fixture{t: h.t, path: filepath.Join(h.t.TempDir(), "other"), key: h.key}).write(1)
			h.sound()
			h.removeAll()
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newOlderHome(t)
			h.asRelease01(1, `{"type":"a"}`)
			h.sound()
			erase(h)
			hadNotes := exists(h.key.file().notesFolder())
			if h.verify(VerifyOptions{Key: h.key}).Fault == nil || exists(h.key.file().notesFolder()) != hadNotes {
				t.Error("a reader passed it, or wrote a note")
			}
			h.startTogether()
			h.awaitsOperator(RestartRemoved)
			h.acknowledge()
		})
	}
}

func TestAnOlderKeyIsNoSignOfALoss(t *testing.T) {
	removeAFile := func(h olderHome) {
		h.passAnHour()
		h.replace("", nil)
		h.removeAll()
	}
	for name, prepare := range map[string]func(olderHome){
		"the ledger is there":     func(h olderHome) { h.converse("old"); h.asRelease01(1, `{"type":"a"}`) },
		"scans went elsewhere":    func(h olderHome) { h.passAnHour(); h.converse("new") },
		"and a file was removed":  removeAFile,
		"the hook went elsewhere": func(h olderHome) { h.converse("old"); h.passAnHour(); h.converse("new") },
		"to a ledger in the same folder": func(h olderHome) {
			h.converse("old")
			(&fixture{t: h.t, path: filepath.Join(h.folder, "other"), key: h.key}).asRelease01(1, `{"type":"a"}`)
			removeAFile(h)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newOlderHome(t)
			prepare(h)
			if fault := Missing(File(h.path), h.key.path); fault != nil {
				t.Error(fault)
			}
			if h.startTogether(); h.sound().Restart != nil {
				t.Error("there was a restart")
			}
		})
	}
}
