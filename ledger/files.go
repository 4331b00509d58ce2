package ledger

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// The files beside a log.
const (
	checkpointSuffix = ".checkpoint"
	lockSuffix       = ".lock"
)

// maxSmallFile bounds a checkpoint or a key.
const maxSmallFile = 64 << 10

func readSmallFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxSmallFile+1))
	if err == nil && len(data) > maxSmallFile {
		err = fmt.Errorf("%s is larger than %d KiB, so it is no checkpoint or key", path, maxSmallFile>>10)
	}
	return data, err
}

// replaceFile replaces a file in one durable step. The caller holds the lock.
func replaceFile(path string, data []byte) error {
	temporary := path + ".tmp"
	_ = os.Remove(temporary) // left by a crash, or a link that someone planted
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = fill(file, data); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return err
	}
	return syncFolder(path)
}

// createFile makes a file in one durable step, unless it is there: of several
// processes that try at once, one wins and none sees half a file.
func createFile(path string, data []byte) error {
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
	return syncFolder(path)
}

func fill(file *os.File, data []byte) error {
	_, err := file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

func syncFile(path string) error { return openAndSync(path, os.O_WRONLY) }

// syncFolder makes the name of the file at path durable.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // a folder cannot be synced there
	}
	return openAndSync(filepath.Dir(path), os.O_RDONLY)
}

func openAndSync(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
