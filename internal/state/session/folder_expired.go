package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A session that expires leaves an empty file of its name, which is its mark.

func (f *folderStore) marksOf(caller string) string {
	return filepath.Join(f.filesOf(caller), "expired")
}

func (f *folderStore) markOf(id ID) string { return filepath.Join(f.marksOf(id.Caller), id.Name) }

// markExpired comes before the file of an expired session is deleted or replaced.
func (f *folderStore) markExpired(id ID) error {
	if !f.limits.MarksExpired {
		return nil
	}
	if _, err := os.Stat(f.path(id)); err != nil {
		return unlessMissing(err)
	}
	return cmp.Or(os.MkdirAll(f.marksOf(id.Caller), 0o700), os.WriteFile(f.markOf(id), nil, 0o600))
}

func (f *folderStore) AfterExpiry(_ context.Context, id ID, work func() error) error {
	if _, err := os.Stat(f.markOf(id)); err != nil {
		return unlessMissing(err)
	}
	if err := work(); err != nil {
		return err
	}
	return f.unmark(id)
}

func (f *folderStore) unmark(id ID) error { return unlessMissing(os.Remove(f.markOf(id))) }

func (f *folderStore) sweepMarks(caller string) error {
	marks, err := os.ReadDir(f.marksOf(caller))
	err = unlessMissing(err)
	for _, mark := range marks {
		if info, gone := mark.Info(); gone == nil && time.Since(info.ModTime()) > f.limits.MarkLifetime() {
			err = errors.Join(err, f.unmark(ID{caller, mark.Name()}))
		}
	}
	return err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
