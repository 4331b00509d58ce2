// Package doctor says what is guarded on this machine and what is not. It starts no server and writes nothing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/pins"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
)

// noSession is the value of --session that keeps a gateway to itself.
const noSession = "none"

// Doctor prints findings and counts those that need attention.
type Doctor struct {
	Out io.Writer
	// Config, unless it is empty, is the one file to check.
	Config string
	// LoadPolicy returns the policy of a gateway or hook that is given these flags.
	LoadPolicy func(path, mode string, profiles, allow []string) (*policy.Policy, error)
	// ToolsOf returns the policies of a server's tools by their names, if they are pinned, and its profiles.
	ToolsOf func(hosts.Server) (tools map[string]gate.ToolPolicy, profiles []string)
	// SignInOf says whether a gateway to a remote server has a token, and how to get one.
	SignInOf func(hosts.Server) SignIn
	// LockPatience is how long a hook waits for the ledger.
	LockPatience time.Duration

	problems int
	// hasDefaultGateway is true once a gateway in the default mode has been found.
	hasDefaultGateway bool
	// ledgers are those that gateways and hooks name with --audit.
	ledgers []string
}

func (d *Doctor) say(format string, args ...any) {
	fmt.Fprintln(d.Out, printable.Line(fmt.Sprintf(format, args...)))
}

func (d *Doctor) note(status, format string, args ...any) {
	d.say("  %-12s %s", status, fmt.Sprintf(format, args...))
}

func (d *Doctor) problem(status, format string, args ...any) {
	d.problems++
	d.note(status, format, args...)
}

// Run checks the hosts, the state folder and the ledgers.
func (d *Doctor) Run(ctx context.Context, chosen []hosts.Host) (problems int, err error) {
	machine, err := hosts.ThisMachine()
	if err != nil {
		return 0, err
	}
	state, err := home.Path()
	if err != nil {
		return 0, err
	}
	if _, err := os.Stat(d.Config); d.Config != "" && err != nil {
		return 0, fmt.Errorf("--config: %w", err)
	}
	found := false
	for _, host := range chosen {
		paths := []string{d.Config}
		if d.Config == "" {
			edited := hosts.Store{State: state}.Installed(host)
			if len(chosen) > 1 && len(edited) == 0 && host.SeemsUnused(machine) {
				continue
			}
			paths = slices.Concat(host.UsualFiles(machine), edited)
		}
		found = d.checkHost(host, machine, paths) || found
	}
	if !found {
		d.say("No host's configuration was found. For one in another place: vouchgate doctor HOST --config FILE")
		if len(chosen) == 1 && chosen[0].Hooks != nil && d.Config == "" {
			d.checkHooks(chosen[0], machine, nil)
		}
	}
	d.say("VOUCHGATE_HOME: %s", state)
	if d.checkState(state) {
		d.ledgers = append(d.ledgers, filepath.Join(state, home.AuditName))
	}
	slices.Sort(d.ledgers)
	for _, path := range slices.Compact(d.ledgers) {
		d.checkLedger(ctx, path)
	}
	fmt.Fprintln(d.Out)
	if d.hasDefaultGateway {
		d.say("A gateway does not see the user's request. Without it, the default mode misses an address")
		d.say("that is described rather than written; --mode vouch or the hooks close that.")
	}
	if d.problems > 0 {
		d.say("%s found.", printable.Count(d.problems, "problem"))
	}
	return d.problems, nil
}

// installAdvice gives the command that mends a file.
func installAdvice(host hosts.Host, m hosts.Machine, path, only string) string {
	editedWith := func(project bool) bool {
		hooks := host.HookFiles.On(m, project)
		return slices.Contains(append(host.ServerFiles.On(m, project), hooks[max(len(hooks)-1, 0):]...), path)
	}
	install := "vouchgate install " + host.Name + only
	switch {
	case editedWith(false):
	case editedWith(true):
		install += " --project"
	default:
		install += " --config " + hosts.ShellWord(path, m.OS == "windows")
	}
	return `run "` + install + `"`
}

func (d *Doctor) checkHost(host hosts.Host, machine hosts.Machine, paths []string) (found bool) {
	configs, problems := host.ReadAll(paths)
	if len(configs)+len(problems) == 0 {
		return false
	}
	d.say("%s", host.Title)
	for _, err := range problems {
		d.problem("unreadable", "%v", err)
	}
	var members []member
	here, _ := os.Getwd() // without one, no project's servers count
	for _, config := range configs {
		servers := config.Servers()
		if len(servers) > 0 || len(config.Hooks()) == 0 {
			d.say("  %s: %s", config.Path, printable.Count(len(servers), "server"))
		}
		for _, server := range servers {
			guarded := d.checkServer(host, server, installAdvice(host, machine, config.Path, ""))
			if server.State != hosts.Bare {
				d.checkSignIn(server)
			}
			if server.Scope == "" || filepath.Clean(server.Scope) == here {
				members = append(members, d.memberOf(server, guarded))
			}
		}
	}
	switch {
	case host.Hooks == nil:
		d.note("not guarded", "its built-in %s, which pass no gateway", host.BuiltIn)
	case d.Config != "" && (len(configs) == 0 || len(configs[0].Hooks()) == 0):
		d.note("not checked", "its built-in tools: this file has no hooks")
	default:
		d.checkHooks(host, machine, configs)
	}
	d.checkTogether(members)
	fmt.Fprintln(d.Out)
	return true
}

func (d *Doctor) checkServer(host hosts.Host, server hosts.Server, fix string) (guarded bool) {
	name := server.Label()
	switch server.State {
	case hosts.Bare:
		d.problem("not guarded", "%s: %s", name, cmp.Or(server.Obstacle, "it is not wrapped; "+fix))
		return false
	case hosts.WrappedByHand:
		fix = "correct its entry, which was wrapped by hand"
	}
	mode := d.checkCommand(name, server.Command, server.Flag, fix)
	d.hasDefaultGateway = d.hasDefaultGateway || mode == gate.ModeAuto
	switch {
	case mode == "":
		return false
	case server.LastFlag("--session") == noSession:
		d.note("guarded", "%s: mode %s, but with --session none, so it does not know what other servers returned", name, mode)
	case server.State == hosts.Wrapped && filepath.Base(server.Flag("--session")[0]) != filepath.Base(host.SessionFile("")):
		d.note("guarded", "%s: mode %s, but in another host's session, so it does not know what this host's other servers returned", name, mode)
	default:
		d.note("guarded", "%s: mode %s", name, mode)
	}
	return true
}

// checkCommand returns the mode of a gateway or hook, or reports why it guards nothing.
func (d *Doctor) checkCommand(name, binary string, flag func(string) []string, fix string) gate.Mode {
	if _, err := exec.LookPath(binary); err != nil {
		d.problem("broken", "%s: the binary %s is missing or cannot be run; %s", name, binary, fix)
		return ""
	}
	last := func(name string) string {
		values := flag(name)
		return strings.Join(values[max(len(values)-1, 0):], "")
	}
	// A relative path or another state folder would be judged from the wrong place.
	if path := last("--audit"); filepath.IsAbs(path) && usesThisHome(last("--home")) {
		d.ledgers = append(d.ledgers, path)
	}
	switch p, err := d.LoadPolicy(last("--policy"), last("--mode"), flag("--profile"), flag("--allow")); {
	case err != nil:
		d.problem("broken", "%s: %v", name, err)
	case p.Gate.Mode == gate.ModeObserve:
		d.problem("not guarded", "%s: mode observe records calls and stops none", name)
	default:
		return cmp.Or(p.Gate.Mode, gate.ModeAuto)
	}
	return ""
}

func usesThisHome(named string) bool {
	state, _ := home.Path() // run has found it
	return named == "" || filepath.Clean(named) == state
}

// checkState reports whether the state folder is there, and can be looked into.
func (d *Doctor) checkState(state string) (usable bool) {
	info, err := os.Stat(state)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		d.note("ok", "it does not exist yet, and is made at first use")
		return false
	case err != nil:
		d.problem("broken", "%v", err)
		return false
	case !info.IsDir():
		d.problem("broken", "it is not a folder; set VOUCHGATE_HOME to a folder of your own")
		return false
	case runtime.GOOS != "windows" && info.Mode()&0o077 != 0:
		d.problem("open", "other users have access to it; run \"chmod 700 %s\"", state)
	default:
		if _, err := home.Ensure(); err != nil { // it exists and is closed, so this only checks the owner
			d.problem("broken", "%v", err)
			return false
		}
		d.note("ok", "it is private to you")
	}
	d.checkPins(filepath.Join(state, "pins"))
	return true
}

func (d *Doctor) checkPins(folder string) {
	servers, err := pins.List(folder)
	if err != nil {
		d.problem("broken", "%v", err)
	}
	for _, server := range servers {
		if status, err := server.Status(); err != nil {
			d.problem("broken", "%v", err)
		} else if len(status.Held) > 0 {
			d.problem("held", `%s: %s added or changed; see "vouchgate pins show %s"`, status.Label, printable.Count(len(status.Held), "tool"), server.ID)
		}
	}
}
