package policy

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/scan/rulepack"
	"github.com/vouchgate/vouchgate/scan"
)

const (
	maxPacks     = 256
	maxPackBytes = 16 << 20 // of all packs together
)

// packEntry is a rule pack in a file of its own, or inline.
type packEntry struct {
	File string `json:"file"`
	scan.Pack
}

func readPacks(entries []packEntry, list *node, folder string) ([]scan.Pack, error) {
	var packs []scan.Pack
	size, names := 0, map[string]bool{}
	for i, entry := range entries {
		at := list.children[i].at
		entry.Name = cmp.Or(entry.Name, entry.File, fmt.Sprintf("pack %d", i+1))
		if err := entry.read(folder); err != nil {
			return nil, faultAt(at, "%w", err)
		}
		if names[entry.Name] {
			return nil, faultAt(at, "there is already a pack %s: remove one, or give it another name", quote(entry.Name))
		}
		if size += len(entry.Rules); i == maxPacks || size > maxPackBytes {
			return nil, faultAt(at, "a policy has at most %d packs, of %d MiB together: merge or shorten them", maxPacks, maxPackBytes>>20)
		}
		names[entry.Name] = true
		packs = append(packs, entry.Pack)
	}
	return packs, nil
}

func (e *packEntry) read(folder string) error {
	switch {
	case (e.File == "") == (e.Rules == ""):
		return errors.New(`a pack needs either "file", with a path, or "rules", with its text`)
	case e.File == "":
		return nil
	case folder == "":
		return errors.New(`this policy is not in a file, so it cannot name one: give the pack's text as "rules"`)
	}
	path := filepath.FromSlash(e.File)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	data, err := readUpTo(path, rulepack.MaxSize)
	if err != nil {
		return fmt.Errorf("cannot read the pack %q: %w; a relative path starts at the policy's folder", path, err)
	}
	if len(data) > rulepack.MaxSize {
		return fmt.Errorf("the pack %q is over %d MiB: split it", path, rulepack.MaxSize>>20)
	}
	e.Rules = plainText(data)
	return nil
}

// placePackError places the first fault in a pack, and returns nil for any other
// error. In an inline block, the pack's line is a line of the policy.
func placePackError(packs []scan.Pack, list *node, err error) error {
	fault, inPack := errors.AsType[*rulepack.Error](err)
	i := slices.IndexFunc(packs, func(pack scan.Pack) bool { return inPack && pack.Name == fault.Pack })
	if i < 0 {
		return nil
	}
	entry := list.children[i]
	switch rules := entry.child("rules"); {
	case rules != nil && fault.Line >= 1 && fault.Line <= len(rules.lines):
		return faultAt(rules.lines[fault.Line-1], "%w", fault.Cause)
	case rules != nil && !strings.Contains(strings.TrimSpace(rules.text), "\n"):
		return faultAt(rules.at, `%w; start inline rules with "rules: |", and name a path with "file"`, fault.Cause)
	}
	return faultAt(entry.at, "%w", fault)
}
