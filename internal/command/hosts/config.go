package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const maxFileSize = 64 << 20

// Config is the content of one of a host's files. An edit returns a new one.
type Config struct {
	Path string

	host     Host
	target   string // Path, with links followed
	absent   bool   // there is no such file
	data     []byte
	encoding encoding.Encoding
	text     string
	root     *node
}

// Read parses one of the host's files.
func (h Host) Read(path string) (*Config, error) {
	target, err := filepath.Abs(path)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	if err != nil {
		return nil, err
	}
	data, err := textfile.ReadRegular(target, maxFileSize)
	if err != nil {
		return nil, err
	}
	return h.config(path, target).withData(data)
}

func (h Host) config(path, target string) *Config {
	h.TOML = h.TOML && filepath.Ext(path) != ".json"
	return &Config{Path: path, host: h, target: target}
}

// ReadOrNew is Read, but takes a missing file for an empty one.
func (h Host) ReadOrNew(path string) (*Config, error) {
	c, err := h.Read(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	full, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	existing := nearestExisting(full)
	folder, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return nil, fmt.Errorf("%s is a link that leads nowhere: mend or remove it", existing)
	}
	return h.config(path, filepath.Join(folder, full[len(existing):])).removed(), nil
}

// nearestExisting returns a full path, or the closest folder above it that exists.
func nearestExisting(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil {
			break
		}
	}
	return path
}

func (c *Config) removed() *Config {
	return &Config{Path: c.Path, host: c.host, target: c.target, absent: true, encoding: encoding.Nop}
}

// Exists is false for a file that is yet to be made, or is to be removed.
func (c *Config) Exists() bool { return !c.absent }

// raw returns a value as it is written, or "" for an absent one.
func (c *Config) raw(n *node) string {
	if n == nil {
		return ""
	}
	return c.text[n.start:n.end]
}

// SameFile reports whether both were read from one file, by whatever path.
func (c *Config) SameFile(other *Config) bool { return c.target == other.target }

// Equal reports whether both hold the same bytes.
func (c *Config) Equal(other *Config) bool {
	return c.absent == other.absent && bytes.Equal(c.data, other.data)
}

func (c *Config) withData(data []byte) (*Config, error) {
	next := *c
	next.data, next.encoding, next.absent = data, encodingOf(data), false
	text := textfile.UTF8(data)
	again, err := next.encoding.NewEncoder().Bytes(text)
	if err != nil || !bytes.Equal(again, data) || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is neither UTF-8 nor UTF-16 with a byte-order mark: save it as UTF-8", c.Path)
	}
	parse := parseJSON
	if c.host.TOML {
		parse = parseTOML
	}
	if next.text = string(text); c.isPlugin() {
		return &next, nil
	}
	if next.root, err = parse(next.text); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	return &next, nil
}

// encodingOf returns the encoding that a byte-order mark declares, so that an edit is saved in the same.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\ufeff")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// edit applies the changes that work makes, and parses the result again so
// that a broken file is never written.
func (c *Config) edit(work func(*editor)) (*Config, error) {
	e := &editor{text: c.text, toml: c.host.TOML}
	work(e)
	if len(e.splices) == 0 {
		return c, nil
	}
	data, err := c.encoding.NewEncoder().Bytes([]byte(e.result()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	next, err := c.withData(data)
	if errors.Is(err, errTooManyValues) {
		return nil, fmt.Errorf("with the changes, %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is laid out in a way that cannot be edited safely: change it by hand", c.Path)
	}
	return next, nil
}

// ReadAll reads those of the files that exist, each once.
func (h Host) ReadAll(paths []string) (configs []*Config, problems []error) {
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		config, err := h.Read(path)
		if err == nil && !slices.ContainsFunc(configs, config.SameFile) {
			configs = append(configs, config)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	return configs, problems
}

// Change is one of a host's files, before and after an edit.
type Change struct{ Current, Edited *Config }

// Plan edits every file in memory, so that a fault in one leaves all alone.
func (h Host) Plan(paths []string, edit func(*Config) (*Config, error)) (changes []Change, err error) {
	configs, problems := h.ReadAll(paths)
	if len(problems) > 0 {
		return nil, problems[0]
	}
	for _, config := range configs {
		edited, err := edit(config)
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{config, edited})
	}
	return changes, nil
}
