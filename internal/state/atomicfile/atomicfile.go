// Package atomicfile writes a file so that a crash leaves it whole or as it was.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/vouchgate/vouchgate/internal/state/fileowner"
)

// Replace replaces a file in one durable step, with one that only its owner can
// read. The caller keeps other writers out.
func Replace(path string, data []byte) error {
	temporary := path + ".tmp"
	_ = os.Remove(temporary) // left by a crash, or a link that someone planted
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return putInPlace(file, path, fill(file, data))
}

// Rewrite is [Replace] for a file of the user's, which keeps its mode and owner. It
// touches no other file in that folder.
func Rewrite(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".vouchgate-*")
	if err != nil {
		return err
	}
	if old, statErr := os.Stat(path); statErr == nil {
		user, group, _ := fileowner.Of(old)
		_ = file.Chown(user, group) // only root may give a file away, and nobody on Windows
		err = file.Chmod(old.Mode())
	}
	return putInPlace(file, path, errors.Join(err, fill(file, data)))
}

// putInPlace renames a temporary file, or removes it if writing it gave an error.
func putInPlace(temporary *os.File, path string, err error) error {
	if err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name())
		return err
	}
	return SyncFolder(path)
}

// Create makes a file in one durable step, unless it is there: of several
// processes that try at once, one wins and none sees half a file.
func Create(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := fill(file, data); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return SyncFolder(path)
}

func fill(file *os.File, data []byte) error {
	_, err := file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

// SyncFolder makes the name of the file at path durable.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // a folder cannot be synced there
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
