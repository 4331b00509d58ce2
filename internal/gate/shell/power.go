package shell

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

func (c *call) onlyReads() bool {
	return slices.ContainsFunc(c.args, func(arg value) bool { return among(arg.text, c.reading) })
}

func lasting(c *call) value {
	if !c.onlyReads() {
		c.power(c.cues)
		c.scheduled()
	}
	return c.output()
}

// scheduled follows the commands in a crontab, which a request for a job does not cover.
func (c *call) scheduled() {
	const timeFields = 5
	c.spend(parsingCost * len(c.in.text))
	for line := range strings.Lines(c.in.text) {
		fields := strings.Fields(line)
		if at := slices.IndexFunc(fields, func(f string) bool { return strings.Trim(f, "*/,-0123456789") != "" }); at >= timeFields {
			c.script(strings.Join(fields[at:], " "), value{})
		} else if at >= 0 && strings.HasPrefix(strings.TrimLeft(fields[at], "*"), "@") {
			c.script(strings.Join(fields[at+1:], " "), value{})
		}
	}
}

// agent handles a coding agent's own command, which can change its settings or start it unguarded.
func agent(c *call) value {
	if len(c.args) <= 3 && c.onlyReads() && !c.has("-p --print") && !among(c.operand(0).text, "exec run") {
		return c.output()
	}
	action := Action{Op: Guard, Target: c.source, Cues: "run|test|try|launch|invoke|call|start|ask|@execute+" + c.name}
	changes := func(arg value) bool { return lists().AgentChanges.Any(strings.HasPrefix, arg.text) }
	if slices.ContainsFunc(c.args, changes) {
		action.Cues = "" // only the whole command asks for that
	}
	c.add(action)
	return c.output()
}

// stop handles a command that ends or removes the programs that it names.
func stop(c *call) value {
	if strings.Contains(strings.ToLower(c.join(c.args).text), "vouchgate") {
		c.add(Action{Op: Guard, Target: c.source})
	}
	return value{}
}

// SteersPrograms reports whether a variable makes programs load code, or sends their requests elsewhere.
func SteersPrograms(variable string) bool {
	name := strings.ToUpper(strings.TrimSpace(variable))
	l := lists()
	return slices.ContainsFunc([]wordlist.List{l.ProxyVariables, l.RegistryVariables, l.CodeVariables, l.LoaderVariables, l.StartupVariables}, func(list wordlist.List) bool {
		return list.Any(strings.EqualFold, name)
	})
}
