package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/door/hook"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// unsignedBytes is how far hooks let the ledger grow between checkpoints. Signing
// waits for the disk, and every writer rereads what is not signed.
const unsignedBytes = 32 << 10

// hookHeap is how much memory a hook takes before it collects any.
const hookHeap = 128 << 20

type hookFlags struct {
	guardFlags
	host hook.Host
}

func newHookCommand(std streams) *cobra.Command {
	var flags hookFlags
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Guard a coding agent through its hooks",
		RunE: func(cmd *cobra.Command, args []string) error {
			var mistake error
			if len(args) > 0 {
				mistake = usageError(cmd, errors.New("the event comes on standard input, and there are no arguments"))
			}
			return flags.run(cmd.Context(), std, mistake)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		flags.readPastMistake(os.Args[1:])
		return flags.run(cmd.Context(), std, usageError(cmd, err))
	})
	flags.register(cmd)
	flags.registerGate(cmd)
	cmd.Flags().Func("host", "assume `HOST` where the event does not tell: "+hook.HostNames, func(name string) (err error) {
		flags.host, err = hook.ParseHost(name)
		return err
	})
	return cmd
}

// run reads the event even after a mistake in the command line, since it may be a
// result whose loss the session has to know of.
func (f *hookFlags) run(ctx context.Context, std streams, mistake error) error {
	if mistake != nil {
		if info := statOf(std.in); info != nil && info.Mode()&os.ModeCharDevice != 0 {
			return mistake // a person typed it
		}
	}
	postponeCollection()
	f.inHook = true
	state, _ := home.Path() // without one, the hook fails before it opens anything
	why := []string{"why"}
	if f.audit != "" {
		why = append(why, "--audit", f.audit)
	}
	f.audit = cmp.Or(f.audit, filepath.Join(state, home.AuditName))

	var guard *openGuard
	before := sizeOf(f.audit)
	reply, err := hook.Run(ctx, std.in, hook.Config{
		Host: f.host, Deadline: hook.Deadline,
		Settings:  fmt.Sprintf("%s %s %q", f.policy, f.mode, f.allow),
		Approve:   allowances.CommandOf(append([]string{"approve"}, home.Arguments()...)...),
		Why:       allowances.CommandOf(append(why, home.Arguments()...)...),
		Observing: f.observing,
		Notice:    func() string { return guard.notice() },
		LedgerFault: func() error {
			_, err := guard.ledger.open()
			return err
		},
		Open: func(profiles ...string) (_ *vouchgate.Guard, err error) {
			if mistake != nil {
				return nil, mistake
			}
			f.profiles = profiles
			if guard, err = f.open(std); err != nil {
				return nil, err
			}
			return guard.Guard, nil
		},
	})
	if err != nil {
		return err
	}
	if _, err := std.out.Write(reply.Output); err != nil {
		return err
	}
	if reply.Failure != nil {
		std.warn("not observed: %v", reply.Failure)
		return nil
	}
	if guard != nil && (reply.Unhurried || sizeOf(f.audit)/unsignedBytes != before/unsignedBytes) {
		if err := guard.close(); err != nil {
			std.warn("%v", err)
		}
	}
	return nil
}

// postponeCollection spares a short life the garbage collector, and a long one its absence.
func postponeCollection() {
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(hookHeap)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

// readPastMistake finds the flags that set the mode, which may stand after a wrong one.
func (f *hookFlags) readPastMistake(args []string) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	flags.StringVar(&f.mode, "mode", f.mode, "")
	flags.StringVar(&f.policy, "policy", f.policy, "")
	_ = flags.Parse(args) // the first mistake is the one to report
}

// observing reports whether the user chose mode observe. It is asked after a failure,
// which may lie in the policy itself.
func (f *hookFlags) observing() bool {
	if f.mode != "" {
		return gate.Mode(f.mode) == gate.ModeObserve
	}
	if info, err := os.Stat(f.policy); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := os.ReadFile(f.policy)
	return err == nil && writtenMode(string(textfile.UTF8(data))) == gate.ModeObserve
}

// writtenMode returns the mode in a policy that may have a mistake elsewhere. If it does
// not even parse, its only key "mode" counts.
func writtenMode(policy string) gate.Mode {
	if root, err := tree.YAML(policy); err == nil {
		if section := root.Child("gate"); section != nil && section.Child("mode") != nil {
			return gate.Mode(section.Child("mode").Text)
		}
		return ""
	}
	uncommented := regexp.MustCompile(`#.*`).ReplaceAllString(policy, "")
	if modes := regexp.MustCompile(`\bmode["']?\s*:\s*["']?(\w+)`).FindAllStringSubmatch(uncommented, 2); len(modes) == 1 {
		return gate.Mode(modes[0][1])
	}
	return ""
}
