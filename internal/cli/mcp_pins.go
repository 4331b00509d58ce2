package cli

import (
	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/mcp"
	"github.com/vouchgate/vouchgate/internal/pins"
)

type pinFlags struct {
	name   string
	noPins bool
}

func (f *pinFlags) registerPins(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "name", "", "call the server `NAME` in \"vouchgate pins\"")
	cmd.Flags().BoolVar(&f.noPins, "no-pins", false, "do not hold tools that the server adds or changes")
}

// pin gives a relay the pins of the server that a command line or URL reaches.
func (f *pinFlags) pin(relay *mcp.Relay, target []string, observe bool) error {
	if f.noPins {
		return nil
	}
	folder, err := pinsFolder()
	if err != nil {
		return err
	}
	server, err := pins.Open(folder, f.name, target)
	if err == nil {
		relay.SetPins(server, observe)
	}
	return err
}
