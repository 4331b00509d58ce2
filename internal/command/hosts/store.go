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
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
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
	Backup  string `json:"backup_sha256"`
	// Created is the file, or the topmost folder above it, that the install made.
	Created string `json:"created,omitempty"`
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
	data, err := textfile.ReadRegular(path, maxFileSize)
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

// Original returns the file as it was before the install, or nil if that is not known.
func (s Store) Original(c *Config) *Config {
	data, err := textfile.ReadRegular(s.Backup(c), maxFileSize)
	if err != nil || digest(data) != readReceipt(s.file(c, ".json")).Backup {
		return nil // a damaged backup is as good as none
	}
	original, _ := c.withData(data)
	return original
}

// Without returns the file without Vouchgate: the backup, if the file is as the
// install left it, and otherwise the file with only Vouchgate's edits undone.
func (s Store) Without(c *Config) (restored *Config, err error) {
	if c.isPlugin() {
		return c.removePlugin(), nil
	}
	r, original := readReceipt(s.file(c, ".json")), s.Original(c)
	restored = original
	if original == nil || r.SHA256 != digest(c.data) {
		if restored, err = c.Unwrap(original); err == nil {
			restored, err = restored.RemoveHooks(original)
		}
	}
	if err == nil && r.Created != "" && strings.Trim(restored.text, blank+"{}") == "" {
		return c.removed(), nil
	}
	return restored, err
}

// Install backs a file up and replaces it with an edit of it.
func (s Store) Install(current, edited *Config) error {
	return s.locked(current, func() (err error) {
		original, created := current, readReceipt(s.file(current, ".json")).Created
		if current.absent {
			existing := nearestExisting(current.target)
			for created = current.target; filepath.Dir(created) != existing; {
				created = filepath.Dir(created)
			}
		} else if original, err = s.Without(current); err != nil {
			return err
		}
		record := jsonx.Encode(receipt{receiptVersion, current.host.Name, current.target, digest(edited.data), digest(original.data), created})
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
		save := restored.write
		if restored.absent {
			save = func() error { return current.delete(readReceipt(s.file(current, ".json")).Created) }
		}
		if err := save(); err != nil {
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
func (s Store) locked(current *Config, work func() error) error {
	if err := os.MkdirAll(s.folder(), 0o700); err != nil {
		return err
	}
	return filelock.With(filepath.Join(s.folder(), "lock"), 10*time.Second, func() error {
		now, err := textfile.ReadRegular(current.target, maxFileSize)
		absent := errors.Is(err, fs.ErrNotExist)
		if err != nil && !absent {
			return err
		}
		if absent != current.absent || !bytes.Equal(now, current.data) {
			return fmt.Errorf("%s changed in the meantime: close %s and try again", current.Path, current.host.Title)
		}
		return work()
	})
}

// delete removes the file, and the empty folders above it up to and with top.
func (c *Config) delete(top string) error {
	if err := os.Remove(c.target); err != nil {
		return err
	}
	for folder := filepath.Dir(c.target); len(folder) >= len(top) && top != "" && os.Remove(folder) == nil; {
		folder = filepath.Dir(folder)
	}
	return nil
}

func (c *Config) write() error {
	if err := os.MkdirAll(filepath.Dir(c.target), 0o700); err != nil {
		return err
	}
	if err := atomicfile.Rewrite(c.target, c.data); err != nil {
		return fmt.Errorf("cannot replace %s: %w", c.Path, err)
	}
	return nil
}
