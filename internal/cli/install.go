package cli

import (
	"errors"
	"fmt"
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
	except               []string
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
	cmd.Flags().StringArrayVar(&flags.except, "except", nil, "do not wrap the server `NAME` (repeatable)")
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
	gateway.Except = flags.except
	files, err := flags.files(std, host)
	if err != nil {
		return err
	}
	changes, err := planInstall(std, host, files, gateway)
	if err != nil {
		return err
	}
	if err := hosts.CheckExcepted(changes, flags.except); err != nil {
		return fmt.Errorf("--except: %w", err)
	}
	for _, change := range changes {
		previewChange(std, change)
		listUntouched(std, change, files)
	}
	store := hosts.Store{State: gateway.State}
	err = flags.apply(std, host, slices.Clone(changes), func(c hosts.Change) error {
		err := store.Install(c.Current, c.Edited)
		if err == nil && c.Current.Exists() {
			std.say("Wrote %s (backup: %s)", c.Current.Path, store.Backup(c.Current))
		} else if err == nil {
			std.say("Created %s", c.Current.Path)
		}
		return err
	})
	if err == nil && !flags.dryRun {
		adviseOnSignIn(std, changes)
	}
	if err == nil && len(files.hooks) > 0 {
		adviseOnHooks(std, host, files, gateway)
	}
	return err
}

// adviseOnHooks says what keeps installed hooks from doing what the user asked for.
func adviseOnHooks(std streams, host hosts.Host, files hostFiles, gateway hosts.Gateway) {
	paths := files.hooks
	machine, err := hosts.ThisMachine()
	if err == nil {
		paths = slices.Concat(host.UsualFiles(machine), paths)
	}
	configs, _ := host.ReadAll(paths) // doctor names the unreadable ones
	if off := host.HooksOff(machine, configs); off != "" {
		std.say("The hooks will not run until you change this: %s", off)
	}
	forUser := err == nil && slices.Equal(files.hooks, host.HookFiles.On(machine, false))
	if host.Hooks.Todo != "" && (!host.Hooks.TodoForProject || !forUser) {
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

// hostFiles are the files that a command is to edit. One file can be in both lists.
type hostFiles struct{ servers, hooks []string }

// files applies --config, --project and --only.
func (f *editFlags) files(std streams, host hosts.Host) (files hostFiles, err error) {
	if f.only == onlyHooks && host.Hooks == nil {
		return files, fmt.Errorf("hooks cannot be installed in %s: leave out --only", host.Title)
	}
	if f.config != "" {
		files.servers = []string{f.config}
		if f.only == onlyHooks || host.OneFile() {
			files.hooks = files.servers
		}
	} else {
		machine, err := hosts.ThisMachine()
		if err != nil {
			return files, fmt.Errorf("%w: name the file with --config", err)
		}
		files = hostFiles{host.ServerFiles.On(machine, f.project), host.HookFiles.On(machine, f.project)}
		if len(files.servers) == 0 {
			return files, fmt.Errorf("%s has no project files: leave out --project", host.Title)
		} else if f.only != onlyHooks {
			warnOfProject(std, host, files.servers, host.ServerFiles.On(machine, true))
		}
	}
	switch f.only {
	case onlyHooks:
		files.servers = nil
	case onlyServers:
		files.hooks = nil
	}
	return files, nil
}

func warnOfProject(std streams, host hosts.Host, edited, project []string) {
	own, _ := host.ReadAll(edited) // the command reports these errors
	others, _ := host.ReadAll(project)
	for _, other := range others {
		if len(other.Servers()) > 0 && !slices.ContainsFunc(own, other.SameFile) {
			std.warn("the project's %s is edited only with --project", other.Path)
		}
	}
}

func planInstall(std streams, host hosts.Host, files hostFiles, gateway hosts.Gateway) ([]hosts.Change, error) {
	changes, err := host.Plan(files.servers, func(c *hosts.Config) (*hosts.Config, error) { return c.Wrap(gateway) })
	if err != nil {
		return nil, err
	}
	hasServers := slices.ContainsFunc(changes, func(c hosts.Change) bool { return len(c.Current.Servers()) > 0 })
	switch {
	case len(files.hooks) == 0 && len(changes) == 0:
		return nil, fmt.Errorf("%s does not exist: add a server in %s, or name its file with --config", files.servers[0], host.Title)
	case len(files.hooks) == 0 && !hasServers:
		return nil, fmt.Errorf("%s lists no MCP server of %s: add one, or name another file with --config", changes[0].Current.Path, host.Title)
	case len(files.hooks) == 0:
		return changes, nil
	case len(files.servers) > 0 && !hasServers:
		std.say("%s has no MCP server to wrap.", host.Title)
	}
	config, err := host.ReadOrNew(files.hooks[len(files.hooks)-1])
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(changes, func(c hosts.Change) bool { return c.Current.SameFile(config) })
	if i < 0 {
		i, changes = len(changes), append(changes, hosts.Change{Current: config, Edited: config})
	}
	changes[i].Edited, err = changes[i].Edited.AddHooks(gateway)
	return changes, err
}
