package journal

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// A process that joins need not read every entry. A snapshot holds the gate's index and the
// memory. An outline holds the memory, what was declared to the gate, and the calls that wait
// for a result, but no text: adding a result costs the same however many came before it.

// outlineBacklog is how many bytes of entries lie behind an outline before it is saved again.
const outlineBacklog = 32 << 10

// cache is a store that keeps both.
type cache interface {
	RestoreAs(name string, restore func(shortcut []byte) bool)
	SaveAs(name string, shortcut []byte)
	WritePages(pages iter.Seq[[]byte]) (name string)
	ReadPage(name string, n int) []byte
	// Rewind makes the next Read start from the first entry.
	Rewind()
}

type shortcuts struct {
	cache    cache // nil if the store keeps none
	outlined bool
	// index is the gate's part of the snapshot, until the gate has been offered it.
	index []byte
	// backlog counts the bytes that were read after the shortcut.
	backlog int
}

// ReadWhole ends the outline. The gate must have it all to decide or approve a call.
func (j *Journal) ReadWhole() {
	if j.outlined && j.locked {
		j.outlined = false
		j.readFromStart()
	}
}

// Outlined reports whether the gate is given only the outline.
func (j *Journal) Outlined() bool { return j.outlined }

func (j *Journal) takeShortcut() {
	if j.cache == nil {
		return
	}
	j.cache.Rewind()
	if j.outlined {
		j.cache.RestoreAs(session.Outline, j.restoreFrom)
	} else {
		j.cache.RestoreAs(session.Whole, j.restoreFrom)
	}
	j.backlog = 0
}

// Both shortcuts are the gate's index, which an outline lacks, then what snapshot lists, and
// then the length of the index.
const lengthBytes = 8

func (j *Journal) snapshot(c *fields.Codec) {
	j.Memory.snapshot(c)
	fields.List(c, &j.unread, fields.Bytes)
}

func (j *Journal) appendTo(index []byte) []byte {
	return binary.BigEndian.AppendUint64(fields.Encode(index, j.snapshot), uint64(len(index)))
}

func (j *Journal) restoreFrom(shortcut []byte) (ok bool) {
	end := len(shortcut) - lengthBytes
	if end < 0 || binary.BigEndian.Uint64(shortcut[end:]) > uint64(end) {
		return false // a session without a journal has saved it
	}
	start, restored := binary.BigEndian.Uint64(shortcut[end:]), Journal{Memory: newMemory()}
	if !fields.Decode(shortcut[start:end], restored.snapshot) {
		return false
	}
	j.Memory, j.unread, j.index = restored.Memory, restored.unread, shortcut[:start:start]
	return true
}

// Restore implements [gate.SnapshotStore]. If the gate cannot use the snapshot, it reads
// every entry after all.
func (j *Journal) Restore(restore func(snapshot []byte) bool) {
	index := j.index
	j.index = nil
	if len(index) == 0 || restore(index) {
		return
	}
	j.Memory, j.unread = newMemory(), nil
	j.started = true // a page that was missed has left nothing behind
	j.cache.Rewind()
	restarts := j.restarts // the gate is at its start already
	j.read()
	j.restarts = restarts
}

// Save implements [gate.SnapshotStore].
func (j *Journal) Save(index []byte) {
	if j.cache != nil && !j.outlined {
		j.cache.SaveAs(session.Whole, j.appendTo(index))
	}
}

// SavePages stores the part of the gate's index that a snapshot leaves out.
func (j *Journal) SavePages(pages iter.Seq[[]byte]) (name string) {
	if j.cache == nil || j.outlined {
		return ""
	}
	return j.cache.WritePages(pages)
}

// Page returns one of those, or nil if it is damaged. The next [Journal.Enter] then starts afresh.
func (j *Journal) Page(name string, n int) []byte {
	page := j.cache.ReadPage(name, n)
	j.started = j.started && page != nil
	return page
}

func (j *Journal) finishOutline() {
	if !j.outlined {
		return
	}
	j.unread = slices.DeleteFunc(j.unread, j.isAboutClosedCall)
	if j.failure == nil && j.backlog >= outlineBacklog {
		j.cache.SaveAs(session.Outline, j.appendTo(nil))
	}
}

func (j *Journal) isAboutClosedCall(stored []byte) bool {
	if !entry.KindOf(stored).AboutCall() {
		return false
	}
	decoded, _ := entry.Decode(stored)
	call := j.ByID[decoded.Call.ID]
	return call == nil || call.State.closed()
}
