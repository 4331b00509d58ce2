package ledger

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/vouchgate/vouchgate/internal/state/home"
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

func (h olderHome) startTogether() {
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() { h.hook() })
	}
	writers.Wait()
}

func TestAnErasedLedgerOfRelease01Fails(t *testing.T) {
	for name, erase := range map[string]func(olderHome){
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
	for name, prepare := range map[string]func(olderHome){
		"the ledger is there": func(h olderHome) { h.asRelease01(1, `{"type":"a"}`) },
		"records went to another ledger": func(h olderHome) {
			(&fixture{t: h.t, path: filepath.Join(h.folder, "other"), key: h.key}).asRelease01(1, `{"type":"a"}`)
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
