package ledger

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
)

// memory knows which ledger has records at a place. A ledger whose files are all erased
// leaves no trace of its own, so this is kept beside the key: a file for each place.
type memory struct {
	files []string
	// known is what the files hold, and what this process has seen.
	known []knownLedger
	// size is the most records that this process has seen in the ledger named origin.
	origin string
	size   int64
}

// knownLedger is zero for a ledger of which nothing is known but that it had records.
type knownLedger struct {
	origin string
	since  time.Time
}

func (k knownLedger) text() []byte {
	return fmt.Appendf(nil, "%s %s\n", k.origin, k.since.Format(time.RFC3339Nano))
}

// keyFile is the absolute path of a key. The notes beside it outlast the key.
type keyFile string

func (k keyFile) notesFolder() string { return string(k) + memorySuffix }

func (k *Key) file() keyFile { return keyFile(k.path) }

// memoryOf returns the memory of a ledger's place, which is yet to be loaded.
func (k keyFile) memoryOf(source Source) *memory {
	m := new(memory)
	if k == "" {
		return m
	}
	for _, place := range k.placesOf(source) {
		m.files = append(m.files, filepath.Join(k.notesFolder(), fmt.Sprintf("%.16x", sha256.Sum256([]byte(place)))))
	}
	return m
}

// recall returns what is remembered of a ledger's place.
func (k keyFile) recall(source Source) *memory {
	m := k.memoryOf(source)
	if m.load(); !m.knowsALedger() && k.lostBeforeNotes(source) {
		m.known = []knownLedger{{}}
	}
	return m
}

// placesOf names a file both as it was given and where its links lead, since a link can
// be removed or turned elsewhere too.
func (k keyFile) placesOf(source Source) []string {
	switch source := source.(type) {
	case File:
		named, _ := filepath.Abs(string(source)) // a failure shows when it is opened
		target, _ := realPath(named)
		// A state folder may be moved or mounted elsewhere, with its key and its ledger.
		state := k.stateFolder()
		places := []string{relativeIfInside(state, target), relativeIfInside(state, inRealFolder(named))}
		return slices.Compact(places)
	case interface{ Address() string }:
		return []string{source.Address()}
	}
	return nil
}

// stateFolder holds the key's folder. For the default key, that is VOUCHGATE_HOME.
func (k keyFile) stateFolder() string { return filepath.Dir(filepath.Dir(string(k))) }

func relativeIfInside(folder, path string) string {
	if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// load reads the files again, and keeps what this process has seen.
func (m *memory) load() {
	m.known = slices.DeleteFunc(m.known, func(k knownLedger) bool { return k.origin != m.origin })
	for _, file := range m.files {
		if known, ok := readKnown(file); ok && !slices.Contains(m.known, known) {
			m.known = append(m.known, known)
		}
	}
}

func readKnown(file string) (known knownLedger, ok bool) {
	text, err := readSmallFile(file)
	if err != nil {
		return known, false
	}
	origin, since, _ := strings.Cut(strings.TrimRight(string(text), "\r\n"), " ")
	known.origin = origin
	known.since, err = time.Parse(time.RFC3339Nano, since)
	return known, err == nil
}

func (m *memory) knowsALedger() bool { return len(m.known) > 0 }

// removed describes the loss of all records. old is the checkpoint, if that is left.
func (m *memory) removed(old head, signed []byte) *loss {
	lost := &loss{Cause: RestartRemoved, ReplacedLedger: old.origin, ReplacedRecords: old.size, ReplacedCheckpoint: string(signed)}
	if old.origin == "" && m.knowsALedger() {
		lost.ReplacedLedger = m.known[len(m.known)-1].origin
	}
	if lost.ReplacedLedger == m.origin {
		lost.ReplacedRecords = max(lost.ReplacedRecords, m.size)
	}
	return lost
}

// swapped describes the loss of a known ledger if h stands in its place and does not say
// so. A restart from before that ledger was known cannot have been about it.
func (m *memory) swapped(h *head) *loss {
	for _, known := range m.known {
		if known.origin != h.origin && h.restart.Time.Before(known.since) {
			return &loss{Cause: RestartSwapped, ReplacedLedger: known.origin}
		}
	}
	return nil
}

// checkNothingLost refuses a ledger that lacks records which this process has seen.
// Its files alone cannot show that, and going on would sign the loss.
func (m *memory) checkNothingLost(h *head) error {
	if h.origin == m.origin && h.size < m.size {
		return damaged("it had %d records and now has %d, so it was cut or rolled back", m.size, h.size)
	}
	return nil
}

// note remembers a ledger that has signed records.
func (m *memory) note(h *head) {
	if m.size = h.size; h.origin == m.origin {
		return
	}
	now := knownLedger{h.origin, time.Now().UTC()}
	for _, file := range m.files {
		// A key may be in a folder that cannot be written, as a mounted secret is.
		if known, _ := readKnown(file); known.origin != h.origin && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
			_ = atomicfile.Replace(file, now.text())
		}
	}
	m.origin, m.known = h.origin, []knownLedger{now}
}

// restore writes this process's note again wherever that is gone.
func (m *memory) restore() {
	own := slices.IndexFunc(m.known, func(k knownLedger) bool { return k.origin == m.origin })
	for _, file := range m.files {
		if own >= 0 && !exists(file) {
			_ = os.Mkdir(filepath.Dir(file), 0o700) // it may be there, or read-only
			_ = atomicfile.Create(file, m.known[own].text())
		}
	}
}
