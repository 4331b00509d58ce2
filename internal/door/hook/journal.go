package hook

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/vouchgate/vouchgate/internal/state/session"
)

// journal is a conversation's session log, locked for the whole of one event. The
// hook's notes lie between the gate's entries, and so are as secret, authentic and
// long-lived as those. To the gate it is a store that never has to wait.
type journal struct {
	log *session.Log
	id  string
	// failure is the first fault of the log. It fails the event, and the next one starts afresh.
	failure error
	entries [][]byte // the gate's
	taken   int      // how many of them it has
	// abridged is true if entries starts after a snapshot. frozen is the gate's part
	// of that, until the gate has been offered it.
	abridged bool
	frozen   []byte
	// wanted, unless it is nil, picks the entries that the gate gets.
	wanted func(entry []byte) bool
	notes  [][]byte
	// lastNews is the position of the latest note of a request or a result.
	lastNews int
}

// openJournal locks a conversation's log and loads it. Of a log that is damaged it keeps
// what is authentic, with a note that the rest is missing.
func openJournal(path string, load func(*journal) error) (*journal, error) {
	j, err := lockJournal(path, load)
	if err == nil {
		return j, nil
	}
	if session.Salvage(path, encodeNote(noteDamaged, aboutConversation, note{})) != nil {
		return nil, err
	}
	return lockJournal(path, load)
}

func lockJournal(path string, load func(*journal) error) (*journal, error) {
	log, err := session.Open(path, session.UntilExpiry)
	if err != nil {
		return nil, err
	}
	j := &journal{log: log}
	if j.id, err = log.Lock(); err == nil {
		err = load(j)
	}
	if err != nil {
		return nil, errors.Join(err, j.close())
	}
	return j, nil
}

// load reads the snapshot and the entries after it.
func (j *journal) load() error {
	j.forget()
	j.log.Restore(j.split)
	return j.read(j.keepCopy)
}

func (j *journal) forget() {
	j.abridged, j.entries, j.notes, j.lastNews = false, nil, nil, 0
	j.log.Rewind()
}

func (j *journal) read(take func(entry []byte)) error {
	err := j.log.Read(take)
	if err == nil {
		return nil
	}
	torn := encodeNote(noteTorn, aboutConversation, note{})
	if !j.log.Mend(torn) {
		return err
	}
	j.keep(torn)
	return nil
}

// A snapshot is the gate's, then each note with its length, then the length of the gate's.
const lengthBytes = 8

func (j *journal) split(snapshot []byte) bool {
	end := len(snapshot) - lengthBytes
	start := binary.BigEndian.Uint64(snapshot[end:])
	j.abridged, j.frozen = true, snapshot[:start:start]
	j.keepAll(snapshot[start:end])
	return true
}

func appendEntry(list, entry []byte) []byte {
	return append(binary.AppendUvarint(list, uint64(len(entry))), entry...)
}

// keepAll takes in a list that [appendEntry] made.
func (j *journal) keepAll(list []byte) {
	for len(list) > 0 {
		n, size := binary.Uvarint(list)
		j.keep(list[size:][:n])
		list = list[size:][n:]
	}
}

// Restore reads the whole log after all if the gate cannot use the snapshot, or joins again.
func (j *journal) Restore(restore func(snapshot []byte) bool) {
	frozen := j.frozen
	if j.frozen = nil; !j.abridged || frozen != nil && restore(frozen) {
		return
	}
	j.forget()
	j.failure = cmp.Or(j.failure, j.read(j.keepCopy))
}

// Save keeps no snapshot of a gate that was spared some entries.
func (j *journal) Save(snapshot []byte) {
	if j.wanted != nil {
		return
	}
	start := len(snapshot)
	for _, entry := range j.notes {
		snapshot = appendEntry(snapshot, entry)
	}
	j.log.Save(binary.BigEndian.AppendUint64(snapshot, uint64(start)))
}

func (j *journal) keepCopy(entry []byte) { j.keep(slices.Clone(entry)) }

func (j *journal) keep(entry []byte) {
	if !isNote(entry) {
		j.entries = append(j.entries, entry) // the gate refuses effects after one that it does not know
		return
	}
	if kind := kindOfNote(entry); kind == noteRequest || kind == noteReturned {
		j.lastNews = len(j.notes)
	}
	j.notes = append(j.notes, entry)
}

func (j *journal) close() error {
	j.log.Unlock()
	return j.log.Close()
}

func (j *journal) Lock() (string, error) { return j.id, nil }

func (j *journal) Unlock() {}

func (j *journal) Read(take func(entry []byte)) error {
	for _, entry := range j.entries[j.taken:] {
		if j.wanted == nil || j.wanted(entry) {
			take(entry)
		}
	}
	j.taken = len(j.entries)
	return j.failure
}

func (j *journal) Append(entry []byte, standing bool) error {
	j.entries, j.taken = append(j.entries, entry), j.taken+1
	return j.write(entry, standing)
}

// Abandon has nothing to do: the event fails, which stops a call or a prompt, and a
// result stays marked as unread.
func (j *journal) Abandon() error { return nil }

// HowToReset words the gate's advice. A new conversation has a session of its own.
func (j *journal) HowToReset() string { return "start a new conversation" }

// add stores a note.
func (j *journal) add(kind noteKind, subject digest, n note) error {
	entry := encodeNote(kind, subject, n)
	j.keep(entry)
	return j.write(entry, kind == noteProject)
}

func (j *journal) write(entry []byte, standing bool) error {
	if j.failure == nil {
		j.failure = j.log.Append(entry, standing)
	}
	return j.failure
}
