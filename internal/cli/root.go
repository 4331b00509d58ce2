// Package cli holds the commands of the vouchgate binary, one file each, with their help in help/.
// Results go to standard output and everything else to standard error.
package cli

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/state/home"
)

// exitStatus is an error that ends the program with that status and no
// further message. Any other error is printed and ends it with exitFailed.
type exitStatus int //nolint:errname // a status, which is often no fault

//nolint:errname // as above
const (
	exitPassed  exitStatus = 0 // allow or flag
	exitStopped exitStatus = 1 // ask or block
	exitFailed  exitStatus = 2 // could not run
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command that os.Args names and returns its exit status.
func Main() int {
	std := streams{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	var root *cobra.Command
	if len(os.Args) > 1 && os.Args[1] == "hook" { // it starts for every call, and needs none of the others
		root = group(newBareRoot(std), withHome(newHookCommand(std)))
	} else {
		root = newRootCommand(std)
	}
	err := root.Execute()
	if err == nil {
		return int(exitPassed)
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	std.warn("%s", strings.TrimPrefix(err.Error(), "vouchgate: ")) // the library names itself too
	return int(exitFailed)
}

func newBareRoot(std streams) *cobra.Command {
	root := &cobra.Command{
		Use:           "vouchgate",
		Short:         "A guard for LLM applications and agents",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(std.in)
	root.SetOut(std.out)
	root.SetErr(std.err)
	root.SetFlagErrorFunc(usageError)
	loadHelpOnDemand(root)
	return root
}

func newRootCommand(std streams) *cobra.Command {
	return group(newBareRoot(std),
		newDemoCommand(std),
		newScanCommand(std),
		newEvalCommand(std),
		newTrainCommand(std),
		withHome(newModelCommand(std)),
		withHome(newGateCommand(std)),
		withHome(newMCPCommand(std)),
		withHome(newLoginCommand(std)),
		withHome(newLogoutCommand(std)),
		withHome(newHookCommand(std)),
		withHome(newServeCommand(std)),
		withHome(newProxyCommand(std)),
		withHome(newSessionCommand(std)),
		withHome(newWhyCommand(std)),
		withHome(newApproveCommand(std)),
		withHome(newAllowCommand(std)),
		group(&cobra.Command{Use: "policy", Short: "Work with policy files"},
			newPolicySuggestCommand(std), newPolicyTestCommand(std),
			newPolicyCheckCommand(std), newPolicyDraftCommand(std), newPolicyExplainCommand(std)),
		withHome(newAuditCommand(std)),
		withHome(newPinsCommand(std)),
		withHome(newInstallCommand(std)),
		withHome(newUninstallCommand(std)),
		withHome(newDoctorCommand(std)),
	)
}

// group makes a command hold others. Alone it prints its help, unless it has something else to run.
func group(cmd *cobra.Command, members ...*cobra.Command) *cobra.Command {
	cmd.Args, cmd.SuggestionsMinimumDistance = refuseUnknownCommand, 2
	if cmd.RunE == nil {
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	cmd.AddCommand(members...)
	return cmd
}

// nonEmpty sets a flag, and refuses "": an unset shell variable must not mean the default.
func nonEmpty(flag *string, noun string) func(string) error {
	return func(value string) error {
		if value == "" {
			return fmt.Errorf("name a %s, or leave the flag out", noun)
		}
		*flag = value
		return nil
	}
}

func withHome(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().Func("home", "use `FOLDER` as VOUCHGATE_HOME", func(folder string) error {
		if folder == "" {
			return errors.New("name a folder, or leave the flag out")
		}
		return home.Use(folder)
	})
	return cmd
}

// usageError points the reader of err at the command's help.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see \"%s --help\"", err, cmd.CommandPath())
}

func refuseUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if args[0] == "version" {
		return errors.New(`unknown command "version"; did you mean --version?`)
	}
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], similar[0])
	}
	return usageError(cmd, fmt.Errorf("unknown command %q", args[0]))
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

//go:embed help
var helpFiles embed.FS

// loadHelpOnDemand gives a command the description and examples in its file, such as
// help/vouchgate-audit-show.txt, once its help is asked for.
func loadHelpOnDemand(root *cobra.Command) {
	show := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		name := "help/" + strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ".txt"
		if text, err := helpFiles.ReadFile(name); err == nil {
			cmd.Long, cmd.Example, _ = strings.Cut(strings.TrimSpace(string(text)), "\n\nExamples:\n")
		}
		show(cmd, args)
	})
}
