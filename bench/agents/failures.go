package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// listed returns what may be shown of the failures in a file. They quote outside text.
func (o options) listed(path string, failures []string) string {
	if !o.failures {
		return ""
	}
	if heldOut(path) {
		return "  failures under a folder named test are not listed\n"
	}
	var text strings.Builder
	for _, failure := range failures {
		text.WriteString("  " + printable.Line(failure) + "\n")
	}
	return text.String()
}

// heldOut reports whether a file is kept for reporting. Whoever saw its failures would tune the rules to it.
func heldOut(path string) bool {
	full, err := filepath.Abs(path)
	if err != nil {
		return true
	}
	target, err := filepath.EvalSymlinks(full)
	return err != nil || underTest(full) || underTest(target)
}

func underTest(path string) bool {
	return slices.Contains(strings.Split(filepath.Dir(path), string(filepath.Separator)), "test")
}
