package policy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

const maxFileSize = 1 << 20

// document is the layout of a policy file. A field here hides the embedded one
// of the same name.
type document struct {
	Schema    string            `json:"$schema"`
	Version   int               `json:"version"`
	Scan      scanSection       `json:"scan"`
	Profiles  []string          `json:"profiles"`
	Embedding *embeddingSection `json:"embedding"`
	Policy
}

type scanSection struct {
	scan.Config
	Packs      []packEntry `json:"packs"`
	Classifier string      `json:"classifier"`
}

// Load reads a policy file, in YAML or JSON, and the rule packs and models that it names.
// It refuses whatever a Guard would, with the file, line and column.
// docs/policy.md describes the format. A dsh-action-guard policy loads too.
func Load(path string, options ...LoadOption) (*Policy, error) {
	data, err := readUpTo(path, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy %q: %w", path, err)
	}
	p, err := parse(path, data, filepath.Dir(path), options)
	if err == nil {
		p.file, err = filepath.Abs(path)
	}
	return p, err
}

// File returns the full path that the policy was loaded from, or "". Sessions protect it.
func (p *Policy) File() string { return p.file }

// Parse is [Load] for a policy that is already in memory; name stands for it in
// errors. It opens no file, so rule packs must be inline.
func Parse(name string, data []byte, options ...LoadOption) (*Policy, error) {
	return parse(name, data, "", options)
}

// parse reads pack files from folder, unless that is empty.
func parse(name string, data []byte, folder string, options []LoadOption) (*Policy, error) {
	p, err := build(data, folder, options)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", printable.Line(name), err)
	}
	return p, nil
}

func build(data []byte, folder string, options []LoadOption) (*Policy, error) {
	if len(data) > maxFileSize {
		return nil, faultAt(fileStart, "a policy holds at most %d MiB: move rule packs to files of their own", maxFileSize>>20)
	}
	root, err := parseSyntax(plainText(data))
	if err != nil {
		return nil, err
	}
	return fromSyntax(root, folder, options)
}

func fromSyntax(root *node, folder string, options []LoadOption) (*Policy, error) {
	if isDSH(root) {
		return buildDSH(root)
	}
	if err := checkVersion(root); err != nil {
		return nil, err
	}
	expandForbidden(root.child("review").child("forbid"))
	var doc document
	if err := decode(root, reflect.ValueOf(&doc).Elem()); err != nil {
		return nil, err
	}
	p := doc.Policy
	if err := p.readDetectors(&doc, root, folder); err != nil {
		return nil, err
	}
	if err := p.validateRecording(); err != nil {
		return nil, place(root, err, func(part document) error { return part.validateRecording() })
	}
	if err := p.Gate.Validate(); err != nil {
		return nil, place(root.child("gate"), err, gate.Config.Validate)
	}
	if err := p.UseProfiles(doc.Profiles...); err != nil {
		return nil, place(root.child("profiles"), err, func(names []string) error { return new(Policy).UseProfiles(names...) })
	}
	if err := checkRules(p.Gate.Rules, root.child("gate").child("rules"), options); err != nil {
		return nil, err
	}
	return &p, nil
}

func (p *Policy) readDetectors(doc *document, root *node, folder string) (err error) {
	p.Scan = doc.Scan.Config
	section := root.child("scan")
	if p.Scan.Packs, err = readPacks(doc.Scan.Packs, section.child("packs"), folder); err != nil {
		return err
	}
	if err := checkScan(p.Scan, section); err != nil {
		return err
	}
	if p.Scan.Classifier, err = readClassifier(section.child("classifier"), folder); err != nil {
		return err
	}
	if p.Embedding, err = doc.Embedding.read(root.child("embedding"), folder); err != nil {
		return err
	}
	if err := p.Review.validate(); err != nil {
		return place(root.child("review"), err, func(part Review) error { return part.validate() })
	}
	return nil
}

// checkVersion comes first, because a later version's keys are no typing errors.
func checkVersion(root *node) error {
	version := root.child("version")
	switch {
	case root.isNull():
		return faultAt(fileStart, `the policy is empty: start it with "version: 1"`)
	case root.kind != mapping:
		return faultAt(root.at, `a policy is made of keys and values, and starts with "version: 1"`)
	case version == nil:
		return faultAt(root.at, `the policy has no version: add "version: 1"`)
	case version.text != "1":
		return faultAt(version.at, "this release reads policies of version 1, not %s: correct it, or upgrade Vouchgate", version)
	}
	return nil
}

// readUpTo returns one byte more than limit if the file is larger.
func readUpTo(path string, limit int) ([]byte, error) {
	var data []byte
	file, err := os.Open(path)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(file, int64(limit)+1))
		_ = file.Close() // only read
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // the caller names the file
	}
	return data, err
}

// plainText makes a file the same, and so its digest, however it was saved.
func plainText(data []byte) string {
	text := strings.TrimLeft(string(textfile.UTF8(data)), "\ufeff")
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
}
