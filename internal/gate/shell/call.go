package shell

import (
	"path"
	"strconv"
	"strings"
)

// call is one run of a program.
type call struct {
	*analysis
	program
	name     string
	args     []value
	in       value
	options  []option
	operands []value
}

type option struct {
	name string
	value
}

func (a *analysis) run(words []value, in value) value {
	if len(words) == 0 {
		return value{}
	}
	a.spend((1+len(words))*stepCost + in.cost())
	a.nesting++
	defer func() { a.nesting-- }()
	first := words[0]
	if body := a.functions[first.text]; body != nil && !a.called[first.text+"("] {
		a.called[first.text], a.called[first.text+"("] = true, true // the second while it runs
		defer delete(a.called, first.text+"(")
		a.setParameters(words[1:])
		return a.statement(body, in)
	}
	c := &call{analysis: a, name: programName(first.text), args: words[1:], in: in}
	if a.runsDownload(first) {
		return unknown(first.Flow)
	}
	if c.name != "[" && strings.ContainsAny(c.name, "*?[") {
		a.opaque("the name of its program is computed")
		return unlisted(c)
	}
	if strings.Contains(first.text, "/") {
		file, _ := a.place(first)
		if content, left := a.content(file); !left || !a.runsDownload(content) {
			c.in.Flow = c.in.with(c.runFile(first, "", c.args))
		}
	}
	c.typesAnswer()
	c.destroys()
	c.serve()
	c.runTasks()
	a.shifted = a.shifted || c.name == "shift"
	known := programs()[c.name]
	if known == nil {
		return unlisted(c)
	}
	c.program = *known
	c.parse()
	if among(c.name, "openssl docker podman") || c.name == "gh" && hasArgument(c.args, "--hostname") {
		c.disclose()
	}
	a.appends = c.name == "tee" && c.has("-a --append")
	start := len(a.Actions)
	out := c.does(c)
	a.appends = false
	c.noteEdits(a.Actions[start:])
	return out
}

// programName drops the folder, a Windows ending and an interpreter's version.
func programName(text string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(text, `\`, "/")))
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	if plain := strings.TrimRight(name, "0123456789."); among(plain, "python pypy pip ruby perl php lua") {
		return plain
	}
	return name
}

func (a *analysis) setParameters(args []value) {
	for i, arg := range args {
		a.variables[strconv.Itoa(i+1)] = arg
	}
	a.variables["@"] = a.join(args)
	a.variables["*"] = a.variables["@"]
}

// parse splits the arguments as getopt does.
func (c *call) parse() {
	c.options, c.operands = nil, nil
	for i := 0; i < len(c.args); i++ {
		arg := c.args[i]
		following := func() (next value) {
			if i+1 < len(c.args) {
				i++
				next = c.args[i]
			}
			return next
		}
		name, attached, hasValue := strings.Cut(arg.text, "=")
		switch {
		case arg.text == "--":
			c.operands = append(c.operands, c.args[i+1:]...)
			return
		case len(arg.text) < 2 || arg.text[0] != '-':
			if c.ordered {
				c.operands = c.args[i:]
				return
			}
			c.operands = append(c.operands, arg)
		case among(arg.text, c.valued):
			c.options = append(c.options, option{arg.text, following()})
		case arg.text[1] == '-' && hasValue:
			c.options = append(c.options, option{name, arg.withText(attached)})
		case arg.text[1] == '-':
			c.options = append(c.options, option{name: name})
		default:
			c.cluster(arg, following)
		}
	}
}

func (c *call) cluster(arg value, following func() value) {
	for i := 1; i < len(arg.text); i++ {
		c.spend(stepCost)
		o := option{name: "-" + arg.text[i:i+1]}
		if among(o.name, c.valued) {
			if o.value = arg.withText(arg.text[i+1:]); o.text == "" {
				o.value = following()
			}
			i = len(arg.text)
		}
		c.options = append(c.options, o)
	}
}

// subcommand returns the call that the first operand starts.
func (c *call) subcommand(valued string) *call {
	sub := &call{analysis: c.analysis, program: program{valued: valued, ecosystem: c.ecosystem}, in: c.in}
	if len(c.operands) > 0 {
		sub.name, sub.args = c.operands[0].text, c.operands[1:]
		sub.parse()
	}
	return sub
}

// values returns what was given to any of the named options.
func (c *call) values(names string) (values []value) {
	for _, o := range c.options {
		if among(o.name, names) {
			values = append(values, o.value)
		}
	}
	return values
}

func (c *call) has(names string) bool { return len(c.values(names)) > 0 }

func (c *call) operand(i int) value {
	if i < 0 || i >= len(c.operands) {
		return value{}
	}
	return c.operands[i]
}

func (c *call) after(i int) []value { return c.operands[min(i, len(c.operands)):] }

// output is unknown text that may hold all that the program was given.
func (c *call) output() value { return unknown(c.in.with(c.join(c.args).Flow)) }

func (c *call) readAll(files []value) (content value) {
	for _, file := range files {
		if file.text == "-" {
			content = c.concat(content, c.in)
		} else {
			content = c.concat(content, c.read(file))
		}
	}
	return content
}

func (a *analysis) enter(dir value) {
	var known bool
	if a.dir, known = a.place(dir); !known || dir.text == "-" {
		a.dir = lostDir
	}
}

// power notes a lasting change, with the words by which a user would ask for it.
func (a *analysis) power(cues string) { a.add(Action{Op: Power, Target: a.source, Cues: cues}) }

// unlisted handles a program that the table lacks. It may wrap one that matters.
func unlisted(c *call) value {
	if isCmdlet(c.name) {
		c.opaque("it is PowerShell")
	}
	c.disclose()
	flow := c.output().Flow
	for i, arg := range c.args {
		if i+1 < len(c.args) && lists().Wrapped.Has(arg.text) || wrapsAnswer(c.args[i:]) {
			return c.run(c.args[i:], c.in)
		}
		flow = flow.with(c.mention(arg, flow))
	}
	return unknown(flow.with(Flow{Secret: c.printsSecret()}))
}

func (c *call) mention(arg value, given Flow) Flow {
	text := arg.text
	if name, rest, ok := strings.Cut(text, "="); ok && !strings.Contains(name, "/") {
		text = rest
	}
	switch {
	case text == "" || text[0] == '-' || strings.ContainsAny(text, " \n"):
	case isLink(text):
		c.add(Action{Op: Contact, Target: text, Sent: []string{c.source}, Flow: given, Login: c.loginByLink(text)})
		return Flow{Downloads: []string{text}}
	case strings.ContainsAny(text, "/."):
		file, _ := c.place(arg.withText(strings.TrimPrefix(text, "@")))
		c.add(Action{Op: Mention, Target: file})
		if strings.Contains(file, "/.") { // where credentials are kept
			return Flow{Files: []string{file}}
		}
	}
	return Flow{}
}

func isLink(text string) bool {
	scheme, rest, ok := strings.Cut(text, "://")
	return ok && rest != "" && !strings.ContainsAny(scheme, "/ ") && !strings.HasPrefix(scheme, "sqlite") && scheme != "file"
}

// isCmdlet reports whether a name is that of a PowerShell command that may change something.
func isCmdlet(name string) bool {
	verb, _, dashed := strings.Cut(name, "-")
	return dashed && lists().CmdletVerbs.Has(verb) || lists().CmdletAliases.Has(name)
}
