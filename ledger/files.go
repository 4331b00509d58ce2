package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// The files beside a log.
const (
	checkpointSuffix = ".checkpoint"
	lockSuffix       = ".lock"
	planSuffix       = ".restarting"
	// asideInfix and the time follow the log's name in that of a ledger that was set aside.
	asideInfix = ".aside-"
)

// memorySuffix names the folder, beside a key, that knows which ledgers it has signed.
const memorySuffix = ".ledgers"

// maxSmallFile bounds a checkpoint or a key.
const maxSmallFile = 64 << 10

func readSmallFile(path string) ([]byte, error) {
	data, err := readStart(path)
	if err == nil && len(data) > maxSmallFile {
		err = fmt.Errorf("%s is larger than %d KiB, so it is no checkpoint or key", path, maxSmallFile>>10)
	}
	return data, err
}

// readStart reads one byte more than a small file can have.
func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxSmallFile+1))
}

// readCheckpointFile returns nil if a log has no checkpoint.
func readCheckpointFile(log string) ([]byte, error) {
	signed, err := readStart(log + checkpointSuffix)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return signed, err
}

// firstLine returns the start of a file's first line, or nothing if that cannot be read.
func firstLine(path string) []byte {
	start, _ := readStart(path)
	line, _, _ := bytes.Cut(start, []byte("\n"))
	return line
}

// realPath follows links, also to a file that is gone, so that every writer takes the
// same lock.
func realPath(path string) (string, error) {
	const mostLinks = 40
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file: a ledger needs one, and room for its checkpoint beside it", path)
	}
	for range mostLinks {
		path = inRealFolder(path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target // Join would drop "link/.."
		}
		path = target
	}
	return filepath.Abs(path)
}

// inRealFolder follows the links in all of a path but its last name.
func inRealFolder(path string) string {
	folder, name := filepath.Split(path)
	if !filepath.IsAbs(path) {
		if working, err := os.Getwd(); err == nil && filepath.VolumeName(path) == "" {
			folder = working + string(filepath.Separator) + folder
		}
	}
	if target, err := filepath.EvalSymlinks(folder); err == nil {
		return filepath.Join(target, name)
	}
	return path
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
