package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// The values of --only.
const (
	onlyHooks   = "hooks"
	onlyServers = "servers"
)

// editFlags say which of a host's files to edit, and whether to ask first.
type editFlags struct {
	config, only         string
	project, dryRun, yes bool
}

func (f *editFlags) register(cmd *cobra.Command) {
	cmd.Flags().Func("config", "edit `FILE` instead of the user's configuration", nonEmpty(&f.config, "file"))
	cmd.Flags().BoolVar(&f.project, "project", false, "edit the project's files in this folder instead of the user's")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the changes and write nothing")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "write without asking")
	cmd.Flags().Func("only", "edit only this `PART`: hooks or servers (default: both)", func(part string) error {
		f.only = part
		if part != onlyHooks && part != onlyServers {
			return errors.New("choose hooks or servers")
		}
		return nil
	})
	cmd.MarkFlagsMutuallyExclusive("config", "project")
	cmd.ValidArgsFunction = completeHost
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageError(cmd, errors.New("name one host: "+strings.Join(hosts.Names(), ", ")))
		}
		return nil
	}
}

func completeHost(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	isOther := func(name string) bool { return len(args) > 0 || !strings.HasPrefix(name, typed) }
	return slices.DeleteFunc(hosts.Names(), isOther), cobra.ShellCompDirectiveNoFileComp
}

func newInstallCommand(std streams) *cobra.Command {
	var flags editFlags
	var passed mcpFlags
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Guard a host's MCP servers and built-in tools",
		RunE:  func(_ *cobra.Command, args []string) error { return runInstall(std, args[0], flags, &passed) },
	}
	flags.register(cmd)
	passed.registerPassed(cmd)
	return cmd
}

func runInstall(std streams, name string, flags editFlags, passed *mcpFlags) error {
	host, err := hosts.Find(name)
	if err != nil {
		return err
	}
	gateway, err := passed.gateway()
	if err != nil {
		return err
	}
	files, err := flags.files(std, host)
	if err != nil {
		return err
	}
	changes, err := planInstall(std, host, files, gateway)
	if err != nil {
		return err
	}
	for _, change := range changes {
		previewChange(std, change)
		listUntouched(std, change, files)
	}
	store := hosts.Store{State: gateway.State}
	err = flags.apply(std, host, changes, func(c hosts.Change) error {
		err := store.Install(c.Current, c.Edited)
		if err == nil && c.Current.Exists() {
			std.say("Wrote %s (backup: %s)", c.Current.Path, store.Backup(c.Current))
		} else if err == nil {
			std.say("Created %s", c.Current.Path)
		}
		return err
	})
	if err == nil && len(files.hooks) > 0 {
		adviseOnHooks(std, host, files, gateway)
	}
	return err
}

// adviseOnHooks says what keeps installed hooks from doing what the user asked for.
func adviseOnHooks(std streams, host hosts.Host, files hostFiles, gateway hosts.Gateway) {
	paths := files.hooks
	if machine, err := hosts.ThisMachine(); err == nil {
		paths = slices.Concat(host.UsualFiles(machine), paths)
	}
	configs, _ := host.ReadAll(paths) // doctor names the unreadable ones
	if off := host.HooksOff(configs); off != "" {
		std.say("The hooks will not run until you change this: %s", off)
	}
	if host.Hooks.Todo != "" {
		std.say("%s", host.Hooks.Todo)
	}
	if names := gateway.NotForHooks(); len(names) > 0 {
		std.say("The hooks do not take %s.", strings.Join(names, ", "))
	}
}

// apply saves the changes, once the user has agreed.
func (f *editFlags) apply(std streams, host hosts.Host, changes []hosts.Change, save func(hosts.Change) error) error {
	changes = slices.DeleteFunc(changes, func(c hosts.Change) bool { return c.Current.Equal(c.Edited) })
	switch {
	case len(changes) == 0:
		std.say("Nothing to change.")
		return nil
	case f.dryRun:
		std.say("Dry run: nothing was written.")
		return nil
	case !f.yes && !std.confirm("Change "+count(len(changes), "file")+"?"):
		std.warn("nothing was written; answer y, or pass --yes")
		return exitStopped
	}
	if _, err := home.Ensure(); err != nil {
		return err
	}
	for _, change := range changes {
		if err := save(change); err != nil {
			return err
		}
	}
	std.say(`Restart %s to use the change. "vouchgate doctor" says what is guarded.`, host.Title)
	return nil
}
