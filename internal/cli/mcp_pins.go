package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/vouchgate/vouchgate/internal/state/pins"
)

// openPins returns those of the server, which its address or else its command names, or nil if they are off.
func (f *mcpFlags) openPins(target []string) (*pins.Server, error) {
	if f.noPins {
		return nil, nil
	} else if f.http.url != "" {
		target = []string{f.http.url}
	}
	folder, err := pinsFolder()
	if err != nil {
		return nil, err
	}
	return pins.Open(folder, f.name, withFullPaths(target))
}

var scriptSuffix = regexp.MustCompile(`\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$`)

// withFullPaths tells apart the servers of two projects that both start theirs
// with, say, "node build/index.js".
func withFullPaths(command []string) []string {
	command = slices.Clone(command)
	for i, word := range command {
		isProgram := i == 0 && filepath.Base(word) != word
		if filepath.IsAbs(word) || !isProgram && !scriptSuffix.MatchString(word) {
			continue
		}
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			if full, err := filepath.Abs(word); err == nil {
				command[i] = full
			}
		}
	}
	return command
}
