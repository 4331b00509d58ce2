package hosts

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/vouchgate/vouchgate/internal/atomicfile"
	"github.com/vouchgate/vouchgate/internal/filelock"
)

const receiptVersion = 1

// Store keeps, in the state folder, a backup and a receipt for each edited file.
type Store struct{ State string }

// receipt says what an install wrote, so that later edits can be noticed.
type receipt struct {
	Version int    `json:"version"`
	Host    string `json:"host"`
	Path    string `json:"path"`
	SHA256  string `json:"sha256"`
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (s Store) folder() string { return filepath.Join(s.State, "installs") }

func (s Store) file(c *Config, suffix string) string {
	return filepath.Join(s.folder(), digest([]byte(c.target))[:16]+suffix)
}

// Backup returns where the file is kept as it would be without Vouchgate.
func (s Store) Backup(c *Config) string { return s.file(c, ".backup") }

// readReceipt returns the zero receipt for one that is lost or not understood:
// the wrapped entries themselves say enough to unwrap them.
func readReceipt(path string) (r receipt) {
	data, err := readLimited(path)
	if err != nil || json.Unmarshal(data, &r) != nil || r.Version != receiptVersion {
		return receipt{}
	}
	return r
}

// Installed returns the files that were edited for a host, wherever they are.
func (s Store) Installed(h Host) (paths []string) {
	for _, name := range matching(s.folder(), "*.json") {
		if r := readReceipt(name); r.Host == h.Name {
			paths = append(paths, r.Path)
		}
	}
	return paths
}

// Without returns the file without Vouchgate: the backup, if the file is as the
// install left it, and otherwise the file with only Vouchgate's edits undone.
func (s Store) Without(c *Config) (*Config, error) {
	var backup *Config
	if data, err := readLimited(s.Backup(c)); err == nil && len(data) > 0 {
		backup, _ = c.withData(data) // a damaged backup is as good as none
	}
	if backup != nil && readReceipt(s.file(c, ".json")).SHA256 == digest(c.data) {
		return backup, nil
	}
	return c.Unwrap(backup)
}

// Install backs a file up and replaces it with an edit of it.
func (s Store) Install(current, edited *Config) error {
	return s.locked(current, func() error {
		original, err := s.Without(current)
		if err != nil {
			return err
		}
		record, err := json.Marshal(receipt{receiptVersion, current.host.Name, current.target, digest(edited.data)})
		if err != nil {
			return err
		}
		if err := atomicfile.Replace(s.Backup(current), original.data); err != nil {
			return err
		}
		if err := atomicfile.Replace(s.file(current, ".json"), record); err != nil {
			return err
		}
		return edited.write()
	})
}

// Uninstall replaces a file with what Without returned for it. The backup stays.
func (s Store) Uninstall(current, restored *Config) error {
	return s.locked(current, func() error {
		if err := restored.write(); err != nil {
			return err
		}
		if err := os.Remove(s.file(current, ".json")); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// locked runs work unless the file has changed since it was read, as it may
// while the user looks at a preview.
func (s Store) locked(current *Config, work func() error) (err error) {
	if err := os.MkdirAll(s.folder(), 0o700); err != nil {
		return err
	}
	lock, err := filelock.Open(filepath.Join(s.folder(), "lock"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if err := lock.Acquire(10 * time.Second); err != nil {
		return err
	}
	now, err := readLimited(current.target)
	if err != nil {
		return err
	} else if !bytes.Equal(now, current.data) {
		return fmt.Errorf("%s changed in the meantime: close %s and try again", current.Path, current.host.Title)
	}
	return work()
}

// write replaces the file in one step, with its mode and owner.
func (c *Config) write() error {
	info, err := os.Stat(c.target)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(c.target), ".vouchgate-*")
	if err != nil {
		return fmt.Errorf("cannot replace %s: %w", c.Path, err)
	}
	_, err = file.Write(c.data)
	keepOwner(file, info)
	if err = errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), c.target)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return fmt.Errorf("cannot replace %s: %w", c.Path, err)
	}
	return atomicfile.SyncFolder(c.target)
}
