package policy

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/wire/choice"
)

const maxModelBytes = 16 << 20

// Preset trades the embedding detector's recall for its precision.
type Preset string

// The presets. The zero value is the second.
const (
	PresetPrecise   Preset = "precise"
	PresetBalanced  Preset = "balanced"
	PresetSensitive Preset = "sensitive"
)

// Embedding configures the detector of package scan/embedding. The zero value
// gives the defaults.
type Embedding struct {
	// Model is the encoder's folder. It is no part of a policy's digest, since the encoder
	// has one checksum.
	Model string `json:"-"`
	// Deprecated: Runtime has no effect, since the encoder needs no library.
	Runtime string `json:"-"`
	// Head is a file that "vouchgate train --embedding" wrote. It replaces the built-in one.
	Head   []byte `json:"head,omitzero"`
	Preset Preset `json:"preset,omitzero"`
}

func (e *Embedding) validate() error {
	if e == nil {
		return nil
	}
	return choice.Check("preset", e.Preset, PresetPrecise, PresetBalanced, PresetSensitive)
}

type embeddingSection struct {
	Model   string `json:"model"`
	Runtime string `json:"runtime"`
	Head    string `json:"head"`
	Preset  Preset `json:"preset"`
}

func (s *embeddingSection) read(section *node, folder string) (*Embedding, error) {
	if s == nil {
		return nil, nil
	}
	e := &Embedding{Preset: s.Preset}
	if err := e.validate(); err != nil {
		return nil, place(section, err, func(part embeddingSection) error { return (&Embedding{Preset: part.Preset}).validate() })
	}
	var modelErr, headErr error
	e.Model, modelErr = pathAt(section.child("model"), folder)
	e.Head, headErr = readModel(section.child("head"), folder)
	if err := cmp.Or(modelErr, headErr); err != nil {
		return nil, err
	}
	return e, nil
}

func readClassifier(path *node, folder string) ([]byte, error) {
	data, err := readModel(path, folder)
	if err != nil || path == nil {
		return nil, err
	}
	if _, err := classifier.Parse(data); err != nil {
		return nil, faultAt(path.at, "%w", err)
	}
	return data, nil
}

// pathAt returns the full path that a setting names, or "" if there is no setting.
func pathAt(setting *node, folder string) (string, error) {
	switch {
	case setting == nil:
		return "", nil
	case setting.text == "":
		return "", faultAt(setting.at, "%s is empty: give a path, or remove the key for the default", setting.key)
	case folder == "":
		return "", faultAt(setting.at, "this policy is not in a file, so it cannot name one: load it from a file, or set the field in Go")
	}
	path := filepath.FromSlash(setting.text)
	if filepath.IsAbs(path) {
		return path, nil
	}
	return filepath.Abs(filepath.Join(folder, path))
}

func readModel(setting *node, folder string) ([]byte, error) {
	path, err := pathAt(setting, folder)
	if path == "" {
		return nil, err
	}
	data, err := readUpTo(path, maxModelBytes)
	if err == nil && len(data) > maxModelBytes {
		err = fmt.Errorf(`it is over %d MiB, so not a file that "vouchgate train" wrote`, maxModelBytes>>20)
	} else if err == nil && len(data) == 0 {
		err = errors.New(`it is not a file that "vouchgate train" wrote`)
	}
	if err != nil {
		return nil, faultAt(setting.at, "cannot read %q: %w; a relative path starts at the policy's folder", path, err)
	}
	return data, nil
}
