package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// rotate moves the log aside and starts a new file. Each step leaves files that
// verify, and that resume can carry on from.
func (l *Ledger) rotate() error {
	if err := l.sign(); err != nil {
		return err
	}
	if err := l.closeFile(); err != nil {
		return err
	}
	if err := os.Rename(l.path, rotatedName(l.path, l.head.segment)); err != nil {
		return err
	}
	return l.resume()
}

// startSegment writes the first record of a new file, and deletes the files that
// it declares pruned once a checkpoint covers that declaration.
func (l *Ledger) startSegment() error {
	old, err := rotatedFiles(l.path)
	if err != nil {
		return err
	}
	// A backup named by its date and time looks like a rotated file. It must not be
	// deleted, nor its number be declared pruned.
	old = slices.DeleteFunc(old, func(file rotatedFile) bool { return file.first >= l.head.size })
	room, kept := l.config.MaxBytes-l.config.MaxBytes/segments, len(old)
	for kept > 0 && old[kept-1].size <= room {
		kept--
		room -= old[kept].size
	}
	// Unless this rotation prunes, the last declaration stands. Taking the oldest
	// file for granted would excuse whoever deleted the ones before it.
	record := segmentRecord{newOwnRecord(typeSegment), l.head.encodeFrontier(), l.head.prunedBefore}
	if kept > 0 && kept == len(old) {
		record.PrunedBefore = l.head.size
	} else if kept > 0 {
		record.PrunedBefore = old[kept].first
	}
	// Release 0.1 told of a restart only in the first record, which may be about to go.
	if !l.head.restart.happened() && len(old) > 0 {
		l.head.restart.takeIn(firstLine(old[0].name), l.head.origin)
	}
	if err := l.append(jsonx.Encode(record)); err != nil {
		return err
	}
	if err := errors.Join(atomicfile.SyncFolder(l.path), l.sign()); err != nil {
		return err
	}
	for _, file := range old[:kept] {
		if err := os.Remove(file.name); err != nil {
			l.deferred = fmt.Errorf("pruning the ledger: %w", err)
			break
		}
	}
	return nil
}

type rotatedFile struct {
	name        string
	first, size int64
}

const seqDigits = 12

func rotatedName(path string, first int64) string {
	return fmt.Sprintf("%s.%0*d", path, seqDigits, first)
}

// rotatedFiles lists a ledger's rotated files, oldest first.
func rotatedFiles(path string) ([]rotatedFile, error) {
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var files []rotatedFile
	for _, entry := range entries {
		digits, ok := strings.CutPrefix(entry.Name(), filepath.Base(path)+".")
		first, err := strconv.ParseInt(digits, 10, 64)
		if !ok || err != nil || first < 0 || filepath.Base(rotatedName(path, first)) != entry.Name() {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, rotatedFile{rotatedName(path, first), first, info.Size()})
		}
	}
	slices.SortFunc(files, func(a, b rotatedFile) int { return cmp.Compare(a.first, b.first) })
	return files, nil
}
