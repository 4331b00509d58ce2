package encoder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vouchgate/vouchgate/internal/state/home"
)

// The one encoder that heads are trained for, and where it is published.
const (
	Name       = "paraphrase-multilingual-MiniLM-L12-v2"
	Repository = "sentence-transformers/" + Name
	Revision   = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)

// File is one of the encoder's files.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

var (
	tokenizerFile = File{"tokenizer.json", 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"}
	weightsFile   = File{"model.safetensors", 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"}
)

// Files lists what a model folder must hold.
func Files() []File { return []File{tokenizerFile, weightsFile} }

// DefaultFolder is where "vouchgate model" puts the files.
func DefaultFolder() (string, error) {
	folder, err := home.Path()
	return filepath.Join(folder, "models", Name), err
}

// Copy copies the file's content, and fails unless that is what was published.
func (f File) Copy(to io.Writer, from io.Reader) error {
	digest := sha256.New()
	n, err := io.Copy(io.MultiWriter(to, digest), io.LimitReader(from, f.Size+1))
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", f.Name, err)
	case n < f.Size:
		return fmt.Errorf("%s has only %d of its %d bytes", f.Name, n, f.Size)
	case hex.EncodeToString(digest.Sum(nil)) != f.SHA256:
		return fmt.Errorf("%s does not match its checksum", f.Name)
	}
	return nil
}

// Open opens the file in a folder and checks it. Whatever reads it afterwards may
// take its layout for granted.
func (f File) Open(folder string) (*os.File, error) {
	file, err := os.Open(filepath.Join(folder, f.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not in %s", f.Name, folder)
	} else if err != nil {
		return nil, err
	}
	if err := f.Copy(io.Discard, file); err != nil {
		_ = file.Close() // only read
		return nil, fmt.Errorf("in %s, %w", folder, err)
	}
	return file, nil
}

// Install copies the file into a folder, where it appears whole and checked or not at all.
func (f File) Install(ctx context.Context, folder string, from io.Reader) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(folder, "."+f.Name+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }() // gone already after the rename
	if err := errors.Join(f.Copy(partial, from), partial.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), filepath.Join(folder, f.Name))
}
