package ledger

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// Release 0.1 kept no notes beside its key. This file tells from the rest of such a state
// folder whether its default ledger had records.

func (k keyFile) defaultLedger() string { return filepath.Join(k.stateFolder(), home.AuditName) }

func (k keyFile) predatesNotes() bool { return exists(string(k)) && !exists(k.notesFolder()) }

// beginNotes gives a key that has no notes its first, on the default ledger. A writer
// calls it before it makes any file, which would spoil the evidence. The folder appears
// whole, so writers that start together agree.
func (k keyFile) beginNotes() {
	if !k.predatesNotes() {
		return
	}
	draft, err := os.MkdirTemp(filepath.Dir(string(k)), ".new-*")
	if err != nil {
		return // the key's folder may be read-only
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if len(firstLine(k.defaultLedger())) > 0 || k.defaultLedgerWasErased() {
		for _, file := range k.memoryOf(File(k.defaultLedger())).files {
			_ = atomicfile.Create(filepath.Join(draft, filepath.Base(file)), knownLedger{}.text())
		}
	}
	_ = os.Rename(draft, k.notesFolder()) // another writer may have been first
}

// lostBeforeNotes is what [keyFile.beginNotes] would find, for a reader, who writes nothing.
func (k keyFile) lostBeforeNotes(source Source) bool {
	isDefault := slices.Contains(k.placesOf(source), home.AuditName)
	// In this order, since a writer begins the notes before it makes the lock file.
	return isDefault && k.defaultLedgerWasErased() && k.predatesNotes()
}

// defaultLedgerWasErased goes by the lock file, which only a writer makes. A checkpoint that is left tells for itself.
func (k keyFile) defaultLedgerWasErased() bool {
	path, _ := realPath(k.defaultLedger()) // with none, there is no lock file either
	return exists(path+lockSuffix) && !exists(path+checkpointSuffix)
}
