package hosts

import (
	"os"
	"path"
	"slices"
	"strings"
)

// State says whether a server runs behind the gateway.
type State int

// The states.
const (
	Bare          State = iota
	Wrapped             // by Wrap
	WrappedByHand       // by the user, so it is never edited
)

// Server is one entry in a host's list of MCP servers.
type Server struct {
	Name  string
	Scope string // the project it is listed for, in a file that has several
	State State
	// Obstacle says why a bare server cannot be wrapped.
	Obstacle string
	Command  string
	Args     []string
	// Own counts the Args at the start that are the gateway's.
	Own int

	table string
	entry *node
	// listed is set if Command and Args are one list in the file.
	listed bool
}

// words returns the values that Command and Args were read from.
func (s Server) words() (command *node, args []*node) {
	command = s.entry.get("command")
	if s.listed {
		return command.items[0], command.items[1:]
	}
	return command, s.entry.get("args").items
}

// Servers returns the file's servers in order.
func (c *Config) Servers() (servers []Server) {
	var walk func(n *node, keys []string, table, scope string)
	walk = func(n *node, keys []string, table, scope string) {
		if len(keys) > 0 && keys[0] != "*" {
			walk(n.get(keys[0]), keys[1:], table, scope)
			return
		}
		for _, member := range n.entries() {
			if len(keys) > 0 {
				walk(member, keys[1:], table, member.key)
			} else if member.is(tableKind) && !c.onlyDisables(member) {
				server := c.host.describe(member)
				server.table, server.Scope = table, scope
				servers = append(servers, server)
			}
		}
	}
	for _, keys := range c.host.Tables {
		walk(c.root, keys, keys[0], "")
	}
	return servers
}

// onlyDisables reports whether an entry just switches off a server that another file describes.
func (c *Config) onlyDisables(entry *node) bool {
	return len(entry.entries()) == 1 && c.raw(entry.get("enabled")) == "false"
}

func (h Host) describe(entry *node) Server {
	s := Server{Name: entry.key, Command: entry.get("command").string(), Args: entry.get("args").strings(), entry: entry}
	if h.CommandList {
		s.Command, s.Args = "", nil
		if words := entry.get("command").strings(); len(words) > 0 {
			s.Command, s.Args, s.listed = words[0], words[1:], true
		}
	}
	switch args := entry.get("args"); {
	case h.CommandList && s.Command == "" && entry.get("command") != nil:
		s.Obstacle = `its "command" is not a list of strings`
	case s.Command == "":
		s.Obstacle = h.remoteObstacle(entry)
	case args != nil && !args.is(listKind):
		s.Obstacle = `its "args" is not a list of strings`
	case len(s.Args) > 0 && s.Args[0] == "mcp":
		s.recognise()
	case s.listed && len(s.Args) == 0 && isCommandLine(s.Command):
		s.Obstacle = `its "command" holds arguments in one string: list each by itself`
	case len(s.Args) == 0 && isCommandLine(s.Command):
		s.Obstacle = `its "command" holds arguments: move them to "args"`
	}
	return s
}

// markLength counts the arguments by which Wrap knows its own work:
// mcp --name NAME --session .../sessions/HOST.jsonl
const markLength = 5

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func isVouchgate(command string) bool {
	return strings.HasPrefix(path.Base(slashed(command)), "vouchgate")
}

func (s *Server) recognise() {
	own := len(s.Args)
	marked := own > markLength && s.Args[1] == "--name" && s.Args[3] == "--session" && slices.ContainsFunc(Names(), func(host string) bool {
		return strings.HasSuffix(slashed(s.Args[4]), "/sessions/"+host+".jsonl")
	})
	from := 0
	if marked {
		from = markLength
	}
	if i := slices.Index(s.Args[from:], "--"); i >= 0 {
		own = from + i + 1
	}
	switch {
	case marked && (own < len(s.Args) || slices.Contains(s.Args, urlFlag)):
		s.State, s.Own = Wrapped, own
	case marked || isVouchgate(s.Command):
		s.State, s.Own = WrappedByHand, own
	}
}

// isCommandLine tells "npx -y server", which some hosts split, from a path
// with a space in it.
func isCommandLine(command string) bool {
	first, _, spaced := strings.Cut(command, " ")
	if _, err := os.Stat(command); !spaced || err == nil {
		return false
	}
	info, err := os.Stat(first)
	return err == nil && !info.IsDir() || !strings.ContainsAny(first, `/\`) || strings.Contains(command, " -")
}

// Flag returns the values that the entry gives a flag of the gateway.
func (s Server) Flag(name string) []string { return flagValues(s.Args[:s.Own], name) }

func flagValues(args []string, name string) (values []string) {
	for i, arg := range args {
		if value, joined := strings.CutPrefix(arg, name+"="); joined {
			values = append(values, value)
		} else if arg == name && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}

// Key tells the servers of one file apart.
func (s Server) Key() [3]string { return [3]string{s.table, s.Scope, s.Name} }

// Label names the server in a message.
func (s Server) Label() string {
	if s.Scope != "" {
		return s.Name + " (project " + s.Scope + ")"
	}
	return s.Name
}
