package hosts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Gateway says how a host is to start the gateway and the hook.
type Gateway struct {
	Binary string // a full path
	State  string // Vouchgate's state folder
	// Flags holds each further flag with its value, if it has one.
	Flags [][]string
	// Except names servers that are not to be wrapped.
	Except []string
	// Windows is set where hosts run hooks in PowerShell.
	Windows bool
}

// SessionFile returns the file through which the host's gateways share a session.
func (h Host) SessionFile(state string) string {
	return filepath.Join(state, "sessions", h.Name+".jsonl")
}

// Wrap puts the gateway before every server that can have one. A server that
// has it gets the new binary and flags, and keeps the flags that g does not name.
func (c *Config) Wrap(g Gateway) (*Config, error) {
	return c.edit(func(e *editor) {
		for _, s := range c.Servers() {
			mark := []string{"mcp", "--name", s.Name, "--session", c.host.SessionFile(g.State)}
			switch {
			case s.State == Wrapped:
				rewrap(e, s, g, mark)
			case s.State != Bare || s.Obstacle != "" || slices.Contains(g.Except, s.Name):
			case s.Command != "":
				wrapLocal(e, s, g.Binary, withFlags(mark, g.Flags))
			default:
				c.host.wrapRemote(e, s, g, mark)
			}
		}
	})
}

// CheckExcepted refuses a name that [Gateway.Except] would not keep unwrapped.
func CheckExcepted(changes []Change, names []string) error {
	var servers []Server
	for _, change := range changes {
		servers = append(servers, change.Current.Servers()...)
	}
	for _, name := range names {
		if !slices.ContainsFunc(servers, func(s Server) bool { return s.Name == name }) {
			return fmt.Errorf("there is no server %q; check its spelling", name)
		}
		if slices.ContainsFunc(servers, func(s Server) bool { return s.Name == name && s.State == Wrapped }) {
			return fmt.Errorf("%q is wrapped already; run uninstall first", name)
		}
	}
	return nil
}

// withFlags puts flags in a fixed order, so that a second install changes nothing.
func withFlags(mark []string, flags [][]string) []string {
	flags = slices.Clone(flags)
	slices.SortStableFunc(flags, func(a, b []string) int { return strings.Compare(flagName(a), flagName(b)) })
	return append(mark, slices.Concat(flags...)...)
}

func flagName(flag []string) string {
	name, _, _ := strings.Cut(flag[0], "=")
	return name
}

func wrapLocal(e *editor, s Server, binary string, own []string) {
	command := s.entry.get("command")
	if s.listed {
		e.prepend(command, quoteAll(slices.Concat([]string{binary}, own, []string{"--"})))
		return
	}
	values := append(quoteAll(own), `"--"`, e.raw(command.span))
	e.replace(command.span, quote(binary))
	if args := s.entry.get("args"); args != nil {
		e.prepend(args, values)
	} else {
		e.addAfter(command, "args", "["+strings.Join(values, ", ")+"]")
	}
}

func rewrap(e *editor, s Server, g Gateway, mark []string) {
	old := s.Args[:s.Own]
	if s.Own < len(s.Args) {
		old = old[:s.Own-1] // the "--" stays
	}
	command, items := s.words()
	mark[2] = old[2] // the name keys the pins, which a renamed entry keeps
	if own := withFlags(mark, mergeFlags(old[markLength:], g.Flags)); !slices.Equal(own, old) {
		e.replace(span{items[0].start, items[len(old)-1].end}, strings.Join(quoteAll(own), ", "))
	}
	if s.Command != g.Binary {
		e.replace(command.span, quote(g.Binary))
	}
}

// mergeFlags returns the given flags, and those of the old arguments that they do not name.
func mergeFlags(old []string, given [][]string) [][]string {
	var flags [][]string
	for _, arg := range old {
		if strings.HasPrefix(arg, "--") || flags == nil {
			flags = append(flags, nil)
		}
		flags[len(flags)-1] = append(flags[len(flags)-1], arg)
	}
	flags = slices.DeleteFunc(flags, func(kept []string) bool {
		return slices.ContainsFunc(given, func(flag []string) bool { return flagName(flag) == flagName(kept) })
	})
	return append(flags, given...)
}

// Unwrap takes back what Wrap did, and keeps every other change. The file as
// it was before, which may be nil, settles what a wrapped entry cannot show.
func (c *Config) Unwrap(before *Config) (*Config, error) {
	originals := map[[3]string]*node{}
	if before != nil {
		for _, s := range before.Servers() {
			originals[s.Key()] = s.entry
		}
	}
	return c.edit(func(e *editor) {
		for _, s := range c.Servers() {
			switch {
			case s.State != Wrapped:
			case s.Own < len(s.Args):
				unwrapLocal(e, s, originals[s.Key()])
			default:
				c.host.unwrapRemote(e, s, originals[s.Key()])
			}
		}
	})
}

func unwrapLocal(e *editor, s Server, original *node) {
	if s.listed {
		e.dropFirst(s.entry.get("command"), 1+s.Own)
		return
	}
	args := s.entry.get("args")
	e.replace(s.entry.get("command").span, e.raw(args.items[s.Own].span))
	if len(s.Args) == s.Own+1 && original.get("args") == nil {
		e.remove(s.entry, args)
	} else {
		e.dropFirst(args, s.Own+1)
	}
}
