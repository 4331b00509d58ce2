package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

func newUninstallCommand(std streams) *cobra.Command {
	var flags editFlags
	cmd := &cobra.Command{
		Use:   "uninstall HOST",
		Short: "Take back what install did",
		RunE:  func(_ *cobra.Command, args []string) error { return runUninstall(std, args[0], flags) },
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
	if _, err := os.Stat(flags.config); flags.config != "" && err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	files, err := flags.files(std, host)
	if err != nil {
		return err
	}
	changes, err := host.Plan(slices.Concat(files.servers, files.hooks), func(c *hosts.Config) (*hosts.Config, error) {
		return withoutPart(store, c, flags.only)
	})
	if err != nil {
		return err
	}
	for _, change := range changes {
		previewChange(std, change)
		if change.Current.EditedPlugin() {
			std.warn("%s was edited by hand and still starts Vouchgate: delete it yourself", change.Current.Path)
		}
	}
	defer warnOfOtherInstalls(std, host, store, changes)
	return flags.apply(std, host, slices.Clone(changes), func(c hosts.Change) error {
		save, done := store.Uninstall, "Restored"
		if c.Edited.Installed() {
			save, done = store.Install, "Wrote"
		} else if !c.Edited.Exists() {
			done = "Removed"
		}
		err := save(c.Current, c.Edited)
		if err == nil {
			std.say("%s %s", done, c.Current.Path)
		}
		return err
	})
}

// withoutPart takes out what --only names, and restores a file in which nothing else is installed.
func withoutPart(store hosts.Store, config *hosts.Config, only string) (*hosts.Config, error) {
	if only != "" {
		remove := config.Unwrap
		if only == onlyHooks {
			remove = config.RemoveHooks
		}
		if rest, err := remove(store.Original(config)); err != nil || rest.Installed() {
			return rest, err
		}
	}
	return store.Without(config)
}

// warnOfOtherInstalls names the files that would break if the user now deleted the binary.
func warnOfOtherInstalls(std streams, host hosts.Host, store hosts.Store, changes []hosts.Change) {
	others, _ := host.ReadAll(store.Installed(host)) // doctor names the unreadable ones
	for _, other := range others {
		if other.Installed() && !slices.ContainsFunc(changes, func(c hosts.Change) bool { return c.Current.SameFile(other) }) {
			std.warn("%s still starts Vouchgate; to restore it, %s", other.Path, howToReach(host, other))
		}
	}
}

func howToReach(host hosts.Host, config *hosts.Config) string {
	if machine, err := hosts.ThisMachine(); err == nil {
		project, _ := host.ReadAll(slices.Concat(host.ServerFiles.On(machine, true), host.HookFiles.On(machine, true)))
		if slices.ContainsFunc(project, config.SameFile) {
			return "run this again with --project"
		}
	}
	return "name it with --config, or use --project in its project's folder"
}
