package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// registerPassed adds the gateway's flags that install passes on to every server.
func (f *mcpFlags) registerPassed(cmd *cobra.Command) {
	f.register(cmd)
	f.registerGate(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.trusted, "trust", nil, "allow the destinations that this `TEXT` names (repeatable)")
	flags.StringArrayVar(&f.profiles, "profile", nil, "use the built-in profile `NAME` for every server (repeatable)")
	flags.StringArrayVar(&f.workspaces, "workspace", nil, "let the agent write in `FOLDER`: a full path, or . (repeatable)")
	flags.DurationVar(&f.askTimeout, "ask-timeout", 0, "block a call whose question has had no answer for `DURATION`")
	flags.BoolVar(&f.noPins, "no-pins", false, "do not hold tools that a server adds or changes")
	flags.BoolVar(&f.quiet, "quiet", false, "keep the gateways' tables and decisions out of the host's log")
}

// checkPassed finds now the mistakes that would keep every server from starting.
func (f *mcpFlags) checkPassed() error {
	if f.askTimeout < 0 {
		return errors.New("--ask-timeout must be above zero, such as 90s or 5m")
	}
	if _, err := f.loadPolicy(); err != nil || len(f.workspaces) == 0 {
		return err
	}
	guard, err := vouchgate.New()
	if err == nil {
		err = f.addWorkspaces(guard.NewSession())
	}
	return err
}

// gateway says how a host is to start this binary with these flags.
func (f *mcpFlags) gateway() (g hosts.Gateway, err error) {
	if err := f.checkPassed(); err != nil {
		return g, err
	}
	if g.Binary, err = hosts.Binary(); err != nil {
		return g, err
	}
	if g.State, err = home.Path(); err != nil {
		return g, err
	}
	g.Windows = runtime.GOOS == "windows"
	values := map[string][]string{
		"--mode": {f.mode}, "--allow": f.allow, "--trust": f.trusted, "--profile": f.profiles, "--workspace": f.workspaces,
	}
	for name, path := range map[string]string{"--policy": f.policy, "--audit": f.audit} {
		if path != "" {
			if path, err = filepath.Abs(path); err != nil { // a host starts servers in a folder of its choice
				return g, err
			}
			values[name] = []string{path}
		}
	}
	if f.askTimeout > 0 {
		values["--ask-timeout"] = []string{f.askTimeout.String()}
	}
	if os.Getenv("VOUCHGATE_HOME")+os.Getenv("XDG_STATE_HOME") != "" {
		values["--home"] = []string{g.State}
	}
	for name, list := range values {
		for _, value := range slices.DeleteFunc(list, func(v string) bool { return v == "" }) {
			if strings.HasPrefix(value, "--") {
				return g, fmt.Errorf("%s needs a value, and %q looks like a flag", name, value)
			}
			g.Flags = append(g.Flags, []string{name, value})
		}
	}
	for name, on := range map[string]bool{"--no-pins": f.noPins, "--quiet": f.quiet, "--rules-only": f.rulesOnly} {
		if on {
			g.Flags = append(g.Flags, []string{name})
		}
	}
	return g, nil
}
