package hook

import (
	"bytes"
	"slices"
)

// An outline is the part of a session that a process needs to add a result: what was
// declared, the calls that wait for one, and the latest notes. It holds no text that was
// read, so a result costs the same however many came before it.
const (
	// outlineCalls and outlineNotes are how many of each an outline keeps. The result
	// of an older call is recorded all the same, and approves nothing.
	outlineCalls, outlineNotes = 256, 64
	// outlineBacklog is how many bytes of entries lie behind an outline before it is saved again.
	outlineBacklog = 32 << 10
)

// The first two bytes of the gate's entries are its version and a kind. They are a stored format.
const (
	gateVersion               = 1
	requestKind, contextKind  = 1, 2
	firstCallKind, resultKind = 9, 12
)

func aboutCall(entry []byte) bool {
	return len(entry) > 1 && entry[0] == gateVersion && entry[1] >= firstCallKind && entry[1] <= resultKind
}

func holdsText(entry []byte) bool {
	return len(entry) > 1 && entry[0] == gateVersion && slices.Contains([]byte{requestKind, contextKind, resultKind}, entry[1])
}

// skipCalls keeps the calls and results from the gate, but for those of one id. A process
// that only adds to the session has no use for indexing them. Nothing may be decided or
// approved afterwards.
func (j *journal) skipCalls(except string) {
	id := []byte(except)
	j.wanted = func(entry []byte) bool { return !aboutCall(entry) || len(id) > 0 && bytes.Contains(entry, id) }
}

// loadOutline reads the outline and the entries after it, in place of the whole session.
func (j *journal) loadOutline() error {
	j.forget()
	j.log.RestoreOutline(func(outline []byte) bool {
		j.keepAll(outline)
		return true
	})
	backlog := 0
	err := j.read(func(entry []byte) {
		if backlog += len(entry); !holdsText(entry) {
			j.keep(slices.Clone(entry))
		}
	})
	if err == nil && backlog >= outlineBacklog {
		j.log.SaveOutline(j.outline())
	}
	return err
}

func (j *journal) outline() (outline []byte) {
	pending := j.pendingCalls()
	pending = pending[max(0, len(pending)-outlineCalls):]
	for _, entry := range j.entries {
		waits := func(call note) bool { return bytes.Contains(entry, []byte(call.ID)) }
		if !aboutCall(entry) || slices.ContainsFunc(pending, waits) {
			outline = appendEntry(outline, entry)
		}
	}
	for at, entry := range j.notes {
		waits := len(pending) > 0 && pending[0].at == at
		if waits {
			pending = pending[1:]
		}
		if waits || subjectOfNote(entry) == aboutConversation || at >= len(j.notes)-outlineNotes {
			outline = appendEntry(outline, entry)
		}
	}
	return outline
}
