package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/atomicfile"
	"github.com/vouchgate/vouchgate/internal/home"
)

// Release 0.1 kept no notes beside its key. This file tells from the rest of such a state
// folder whether its default ledger had records.

// doorFolders are made only by commands that write the default ledger unless they are
// given another.
var doorFolders = []string{"hooks", "pins", "sessions", "service-sessions"}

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

func (k keyFile) defaultLedgerWasErased() bool {
	path, _ := realPath(k.defaultLedger()) // with none, there is no lock file either
	if exists(path + checkpointSuffix) {
		return false // that tells for itself
	}
	// A door's folder alone proves nothing, since the door may have had another --audit.
	hasDoor := slices.ContainsFunc(doorFolders, func(name string) bool { return exists(filepath.Join(k.stateFolder(), name)) })
	return exists(path+lockSuffix) || hasDoor && lastChangeWasARemoval(k.stateFolder())
}

// lastChangeWasARemoval reports whether a folder changed after all that it holds was made.
func lastChangeWasARemoval(folder string) bool {
	info, err := os.Stat(folder)
	if err != nil {
		return false
	}
	entries, err := os.ReadDir(folder)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		// The folder also changes whenever another ledger in it is signed.
		return strings.HasSuffix(entry.Name(), checkpointSuffix) || !madeBefore(filepath.Join(folder, entry.Name()), info.ModTime())
	})
}

// madeBefore reports whether a file, or a folder or anything in it, is older than moment.
func madeBefore(path string, moment time.Time) bool {
	// A file may be stamped a little before the folder in which it is made.
	const clockTick = 10 * time.Millisecond
	if info, err := os.Lstat(path); err == nil && info.ModTime().Add(clockTick).Before(moment) {
		return true
	}
	entries, _ := os.ReadDir(path) // a file has none
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && info.ModTime().Before(moment)
	})
}
