package session

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate/internal/state/fileowner"
)

var (
	errShared  = errors.New("other users can write to it")
	errForeign = errors.New("it holds something other than a session")
)

// resolve gives every spelling of a path the same form. It leaves the last step
// alone, so that a link there is seen.
func resolve(path string) (string, error) {
	full, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(full)); err == nil {
		return filepath.Join(folder, filepath.Base(full)), nil
	}
	return full, nil
}

// inspect refuses all but a plain file that the user alone can write.
func inspect(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, errors.New("it is a symbolic link")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case othersCanWrite(info):
		return nil, errShared
	}
	return info, nil
}

var thisUser = os.Geteuid()

// othersCanWrite does not read access lists. What others write there fails its seal.
func othersCanWrite(info fs.FileInfo) bool {
	user, _, known := fileowner.Of(info)
	return known && (user != thisUser || info.Mode()&0o022 != 0)
}

func openExisting(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDWR|fileowner.NoFollow, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// checkIsSession keeps a mistyped path from costing the user a file. One that is
// missing or empty passes.
func checkIsSession(path string) error {
	_, err := inspect(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil || errors.Is(err, errShared) {
		err = cmp.Or(checkStart(path), err)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errShared):
		return fmt.Errorf(`%s cannot be a session file: %w; run "vouchgate session reset" on it, or name another`, path, err)
	}
	return fmt.Errorf("%s cannot be a session file: %w; name another", path, err)
}

func checkStart(path string) error {
	file, _, err := openExisting(path)
	if err != nil {
		return err
	}
	start, err := io.ReadAll(io.LimitReader(file, int64(len(headerStart))))
	if err == nil && !strings.HasPrefix(headerStart, string(start)) {
		err = errForeign
	}
	return cmp.Or(err, file.Close())
}

// replace writes a file that is the user's alone. Where it can, it makes a new one,
// since others may hold the old one open for writing.
func replace(path string, content []byte) error {
	flags := os.O_WRONLY | os.O_CREATE | fileowner.NoFollow
	if err := os.Remove(path); err == nil || errors.Is(err, fs.ErrNotExist) {
		flags |= os.O_EXCL
	} else if _, unfit := inspect(path); unfit != nil {
		return err
	}
	file, err := os.OpenFile(path, flags|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
