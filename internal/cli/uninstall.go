package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/home"
	"github.com/vouchgate/vouchgate/internal/hosts"
)

func newUninstallCommand(std streams) *cobra.Command {
	var flags editFlags
	cmd := &cobra.Command{
		Use:   "uninstall HOST",
		Short: "Take back what install did",
		Long: `Restores HOST's configuration byte for byte. If the file was edited after
"vouchgate install", only the wrapping is removed and those edits stay.

HOST is one of ` + strings.Join(hosts.Names(), ", ") + ".",
		RunE: func(_ *cobra.Command, args []string) error { return runUninstall(std, args[0], flags) },
	}
	flags.register(cmd)
	return cmd
}

func runUninstall(std streams, name string, flags editFlags) error {
	host, err := hosts.Find(name)
	if err != nil {
		return err
	}
	var store hosts.Store
	if store.State, err = home.Path(); err != nil {
		return err
	}
	configs, err := flags.read(std, host)
	if err != nil {
		return err
	}
	changes, err := planChanges(configs, store.Without)
	if err != nil {
		return err
	}
	for _, change := range changes {
		change.preview(std)
	}
	return flags.apply(std, host, changes, func(c fileChange) error {
		err := store.Uninstall(c.current, c.edited)
		if err == nil {
			say(std, "Restored %s", c.current.Path)
		}
		return err
	})
}
