package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/home"
	"github.com/vouchgate/vouchgate/internal/hosts"
	"github.com/vouchgate/vouchgate/internal/printable"
)

// editFlags say which of a host's files to edit, and whether to ask first.
type editFlags struct {
	config               string
	project, dryRun, yes bool
}

func (f *editFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.config, "config", "", "edit `FILE` instead of the user's configuration")
	cmd.Flags().BoolVar(&f.project, "project", false, "edit the project's files in this folder instead of the user's")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the changes and write nothing")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "write without asking")
	cmd.MarkFlagsMutuallyExclusive("config", "project")
	cmd.ValidArgs = hosts.Names()
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageError(cmd, errors.New("name one host: "+strings.Join(hosts.Names(), ", ")))
		} else if cmd.Flags().Changed("config") && f.config == "" { // an unset shell variable must not mean the user's files
			return usageError(cmd, errors.New("--config: name a file, or leave the flag out"))
		}
		return nil
	}
}

func newInstallCommand(std streams) *cobra.Command {
	var flags editFlags
	var passed mcpFlags
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Put the gateway before a host's MCP servers",
		Long: `Rewrites each MCP server in HOST's configuration to start through "vouchgate mcp",
all in one session. It shows the changes, asks, and keeps a backup. Run it again
after adding a server or moving this binary.

HOST is one of ` + strings.Join(hosts.Names(), ", ") + ".",
		Example: "  vouchgate install claude-desktop\n  vouchgate install cursor --project --mode vouch",
		RunE:    func(_ *cobra.Command, args []string) error { return runInstall(std, args[0], flags, &passed) },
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
	configs, err := flags.read(std, host)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(configs, func(c *hosts.Config) bool { return len(c.Servers()) > 0 }) {
		return fmt.Errorf("%s lists no MCP server of %s: add one, or name another file with --config", configs[0].Path, host.Title)
	}
	changes, err := planChanges(configs, func(c *hosts.Config) (*hosts.Config, error) { return c.Wrap(gateway) })
	if err != nil {
		return err
	}
	for _, change := range changes {
		change.preview(std)
		for _, server := range change.edited.Servers() {
			switch server.State {
			case hosts.WrappedByHand:
				say(std, "%s is left as it is: it was wrapped by hand", serverLabel(server))
			case hosts.Bare:
				say(std, "%s is left unguarded: %s", serverLabel(server), server.Obstacle)
			}
		}
	}
	store := hosts.Store{State: gateway.State}
	return flags.apply(std, host, changes, func(c fileChange) error {
		err := store.Install(c.current, c.edited)
		if err == nil {
			say(std, "Wrote %s (backup: %s)", c.current.Path, store.Backup(c.current))
		}
		return err
	})
}

// say prints one line of results, whatever its arguments hold.
func say(std streams, format string, args ...any) {
	fmt.Fprintln(std.out, printable.Line(fmt.Sprintf(format, args...)))
}

// read returns the files to edit, at least one.
func (f *editFlags) read(std streams, host hosts.Host) ([]*hosts.Config, error) {
	paths := []string{f.config}
	if f.config == "" {
		machine, err := hosts.ThisMachine()
		if err != nil {
			return nil, fmt.Errorf("%w: name the file with --config", err)
		}
		paths = host.Files(machine, f.project)
		own, _ := readConfigs(host, paths) // errors are reported below
		others, _ := readConfigs(host, host.Files(machine, true))
		for _, other := range others {
			if len(other.Servers()) > 0 && !slices.ContainsFunc(own, other.SameFile) {
				std.warn("the project's %s is edited only with --project", other.Path)
			}
		}
	}
	configs, problems := readConfigs(host, paths)
	switch {
	case len(problems) > 0:
		return nil, problems[0]
	case len(paths) == 0:
		return nil, fmt.Errorf("%s has no project files: leave out --project", host.Title)
	case len(configs) == 0:
		return nil, fmt.Errorf("%s does not exist: add a server in %s, or name its file with --config", paths[0], host.Title)
	}
	return configs, nil
}

// readConfigs reads those of the files that exist, each once.
func readConfigs(host hosts.Host, paths []string) (configs []*hosts.Config, problems []error) {
	for _, path := range paths {
		config, err := host.Read(path)
		if err == nil && !slices.ContainsFunc(configs, config.SameFile) {
			configs = append(configs, config)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	return configs, problems
}

// apply saves the changes, once the user has agreed.
func (f *editFlags) apply(std streams, host hosts.Host, changes []fileChange, save func(fileChange) error) error {
	changes = slices.DeleteFunc(changes, func(c fileChange) bool { return c.current.Equal(c.edited) })
	switch {
	case len(changes) == 0:
		say(std, "Nothing to change.")
		return nil
	case f.dryRun:
		say(std, "Dry run: nothing was written.")
		return nil
	case !f.yes && !confirm(std, "Change "+count(len(changes), "file")+"?"):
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
	say(std, `Restart %s to use the change. "vouchgate doctor" says what is guarded.`, host.Title)
	return nil
}

// confirm takes no answer for a no.
func confirm(std streams, question string) bool {
	fmt.Fprint(std.err, question, " [y/N] ")
	answer, _ := bufio.NewReader(std.in).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
