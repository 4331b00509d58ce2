// Package atomicfile replaces a file so that a crash leaves the old one or the new.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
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
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return err
	}
	return SyncFolder(path)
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
