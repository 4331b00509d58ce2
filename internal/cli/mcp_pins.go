package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/door/mcp"
	"github.com/vouchgate/vouchgate/internal/state/pins"
)

type pinFlags struct {
	name   string
	noPins bool
}

func (f *pinFlags) registerPins(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "name", "", "call the server `NAME` in the policy and in \"vouchgate pins\"")
	cmd.Flags().BoolVar(&f.noPins, "no-pins", false, "do not hold tools that the server adds or changes")
}

// pin gives a relay the pins of the server that a command line or URL reaches.
func (f *pinFlags) pin(relay *mcp.Relay, target []string) error {
	if f.noPins {
		return nil
	}
	folder, err := pinsFolder()
	if err != nil {
		return err
	}
	relay.Pins, err = pins.Open(folder, f.name, withFullPaths(target))
	return err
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
