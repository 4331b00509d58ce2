package ledger

import (
	"errors"
	"fmt"
	"io"
	"os"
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

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
