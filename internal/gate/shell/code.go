package shell

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var (
	sedWrite  = wordlist.Pattern(`(?m)(?:^|[;/$\d])[gip]*w +([~/.]\S+)$`)
	awkEffect = wordlist.Pattern(`system *\(|\| *getline|printf?\b(?:[^;{}"(]|"[^"]*"|\([^)]*\))*(?:>|\|) *"|/inet/`)
)

// harmlessCalls drops methods that only share a name with one that runs code.
var harmlessCalls = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("platform.system(", "", ".eval()", "", "literal_eval(", "", "df.eval(", "")
})

func wrap(c *call) value {
	for _, code := range c.values(c.code) {
		c.shellCode(code, c.in)
	}
	if c.name == "command" && c.has("-v -V") {
		return literal("/usr/bin/" + c.operand(0).text)
	}
	if c.name == "env" {
		defer func(dir string) { c.dir = dir }(c.dir)
		for _, dir := range c.values("-C --chdir") {
			c.enter(dir)
		}
	}
	command := c.after(c.skip)
	for ; len(command) > 0; command = command[1:] {
		name, text, assigns := strings.Cut(command[0].text, "=")
		if !assigns {
			break
		}
		c.setVariable(name, command[0].withText(text))
		c.export(name, command[0].withText(text))
	}
	if len(command) == 0 && c.name == "env" {
		return unknown(Flow{Secret: true})
	}
	opensShell := among(c.name, "su script") && len(c.values(c.code)) == 0 || among(c.name, "sudo doas") && c.has("-i -s")
	if len(command) == 0 && opensShell && c.hasNoInput() {
		c.opaque(AwaitsInput)
	}
	if len(command) > 1 && command[0].text == "-c" { // flock FILE -c COMMAND
		return c.shellCode(command[1], c.in)
	}
	return c.run(command, c.in)
}

func xargs(c *call) value {
	items := c.concat(c.in, c.readAll(c.values("-a")))
	if len(c.operands) == 0 {
		return items
	}
	if marks := c.values("-I"); len(marks) > 0 || c.has("-i") {
		return c.runEach(c.operands, append(marks, literal("{}"))[0].text, items)
	}
	return c.run(append(slices.Clip(c.operands), c.fields(items)...), value{})
}

// runEach runs a command with each item in the place of mark.
func (c *call) runEach(command []value, mark string, items value) (out value) {
	for _, item := range c.fields(items) {
		words := slices.Clone(command)
		for i, word := range words {
			uses := strings.Count(word.text, mark)
			if c.spend(len(word.text) + word.cost() + uses*(len(item.text)+item.cost())); uses > 0 {
				words[i] = value{
					text: strings.ReplaceAll(word.text, mark, item.text), Flow: word.with(item.Flow),
					open: word.open || item.open && strings.HasPrefix(word.text, mark),
				}
				// Names of files do not make the code around them unknown.
				words[i].Computed = word.Computed || item.open
			}
		}
		out = c.concat(out, c.run(words, value{}))
	}
	return out
}

func (a *analysis) runsDownload(code value) bool {
	for _, link := range code.Downloads {
		a.add(Action{Op: RunDownload, Target: link})
	}
	return len(code.Downloads) > 0
}

func (a *analysis) shellCode(code, in value) value {
	if a.runsDownload(code) {
		return unknown(code.Flow)
	}
	if code.isWrittenFile() {
		reader := call{analysis: a, in: in}
		return unknown(reader.runFile(literal(code.file), "shell", nil))
	}
	if code.Computed {
		a.opaque("it runs text that is computed")
		a.runsHiddenText()
	}
	if code.open {
		return unknown(code.Flow)
	}
	return a.script(code.text, in)
}

func eval(c *call) value { return c.shellCode(c.join(c.operands), c.in) }

func deferred(c *call) value {
	if c.name == "trap" {
		return c.shellCode(c.operand(0), value{})
	}
	for _, definition := range c.operands {
		_, code, _ := strings.Cut(definition.text, "=")
		c.shellCode(definition.withText(code), value{})
	}
	return value{}
}

func source(c *call) value {
	file := c.operand(0)
	switch {
	case among(file.text, "- /dev/stdin"):
		return c.shellCode(c.in, value{})
	case file.piped != nil:
		return c.shellCode(*file.piped, c.in)
	}
	if !c.runsDownload(c.read(file)) {
		c.in.Flow = c.in.with(c.runFile(file, "shell", c.after(1)))
	}
	c.args = c.after(1)
	return unlisted(c)
}

func subshell(c *call) value {
	return c.apart(func() value {
		switch {
		case c.has("-n --version"):
			return c.output()
		case c.has("-c"):
			c.setParameters(c.after(2))
			c.variables["0"] = c.operand(1)
			return c.shellCode(c.operand(0), c.in)
		case len(c.operands) > 0 && !c.has("-s"):
			return source(c)
		case len(c.in.Files) == 1 && c.in.open && !c.in.isWrittenFile() && len(c.in.Downloads) == 0:
			c.opaque("it runs text that is made from a file")
			return c.output()
		case c.hasNoInput() && !c.has("--help"):
			c.opaque(AwaitsInput)
		}
		return c.shellCode(c.in, value{})
	})
}

// AwaitsInput names an [Opaque] shell or interpreter that is given no code. A host may let
// the agent type into it later, and show that to no hook.
const AwaitsInput = "it waits for code that is typed later"

// promptFlags leave an interpreter at its prompt. Of a shell's, nearly all do.
const promptFlags = "-i -q -u -I -B -E --interactive"

func (c *call) hasNoInput() bool { return c.in.text == "" && !c.in.open && !c.in.Computed }

func windowsShell(c *call) value {
	if !c.runsDownload(c.in) {
		c.opaque("it is PowerShell or cmd")
	}
	return c.output()
}

func (a *analysis) powerShell(command string) {
	command = strings.ReplaceAll(command, "$null", "/dev/null")
	if strings.ContainsAny(command, "$`(){}@%“”‘’") {
		a.source = command
		a.opaque("it is PowerShell")
		return
	}
	a.script(strings.ReplaceAll(command, `\`, "/"), value{})
}

func python(c *call) value {
	at := slices.IndexFunc(c.args, func(v value) bool { return v.text == "-m" })
	if at >= 0 && at < len(c.args)-len(c.operands) && !c.has("-c") {
		if at+1 < len(c.args) {
			module, _ := c.place(literal(strings.ReplaceAll(c.args[at+1].text, ".", "/") + ".py"))
			if c.draftOf(module) != nil {
				c.runProgram(module, "python")
			}
		}
		return c.run(c.args[at+1:], c.in)
	}
	return interpret(c)
}

func deno(c *call) value {
	if c.operand(0).text == "eval" {
		return c.inline(c.operand(1))
	}
	for _, arg := range c.after(1) {
		if isLink(arg.text) || strings.HasPrefix(arg.text, "npm:") || strings.HasPrefix(arg.text, "jsr:") {
			c.install(arg)
		}
	}
	c.runsDownload(c.in)
	return c.output()
}

func interpret(c *call) value {
	if code := c.values(c.code); len(code) > 0 {
		if c.has(c.inPlace) {
			edit(c)
		}
		return c.inline(c.join(code))
	}
	script := c.operand(0)
	switch {
	case script.piped != nil:
		return c.inline(*script.piped)
	case c.hasNoInput() && !slices.ContainsFunc(c.args, func(arg value) bool { return !among(arg.text, promptFlags) }):
		c.opaque(AwaitsInput)
		return c.output()
	case (script.text == "" || script.text == "-") && c.in.isWrittenFile():
		script = literal(c.in.file)
	case script.text == "" || script.text == "-":
		return c.inline(c.in)
	}
	if !c.runsDownload(c.read(script)) {
		c.runFile(script, cmp.Or(languageOfProgram(c.name), "other"), nil)
	}
	c.args = c.after(1)
	return unlisted(c)
}

// inline judges code in another language by the names and strings in it, or in a written file by following its values.
func (c *call) inline(code value) value {
	if code.text == "" || c.runsDownload(code) {
		return c.output()
	}
	whole := code.text
	c.destroysInCode(whole)
	c.spend(parsingCost * len(whole))
	if c.inScript > 0 {
		c.readSource(whole, cmp.Or(languageOfProgram(c.name), c.name))
		return c.output()
	}
	code.text = withoutLongStrings(whole)
	lower, out := strings.ToLower(code.text), c.output()
	out.Flow = out.with(Flow{Secret: lists().EnvironmentSigns.Any(strings.Contains, lower)})
	var links, paths []string
	for _, text := range strings.FieldsFunc(code.text, func(r rune) bool { return strings.ContainsRune("'\"`\n", r) }) {
		if text = strings.TrimLeft(text, "> "); isLink(text) {
			links = append(links, text)
		} else if strings.ContainsAny(text, "./") && !strings.ContainsAny(text, " (),;=") {
			paths = append(paths, text)
		}
	}
	runs := c.runsOtherCode(code.text, lower)
	network := lists().NetworkSigns.Any(strings.Contains, lower)
	if runs && !network && code.text == whole && len(c.in.Downloads) == 0 {
		printed, followed := c.runPlainCommands(code)
		runs, out.Flow = !followed, out.with(printed)
	}
	switch {
	case runs && c.runsDownload(c.in):
	case runs || code.open || network && len(links) == 0:
		c.opaque("its inline code runs other code or uses the network")
		c.answersIn(whole)
	case network:
		op := Contact
		if lists().SendingSigns.Any(strings.Contains, strings.NewReplacer("urlopen(", "", ".read()", "").Replace(lower)) {
			op = Send
		}
		for _, link := range links {
			c.add(Action{Op: op, Target: link, Sent: []string{whole}, Flow: Flow{Secret: out.Secret}})
		}
	default:
		c.add(Action{Op: Inline, Target: c.name})
	}
	out.Flow = out.with(c.inlinePaths(lower, paths))
	return out
}

func (c *call) runsOtherCode(code, lower string) bool {
	byName := lists().RunningSigns.Any(strings.Contains, harmlessCalls().Replace(lower))
	byLanguage := lists().RunningSignsOf[c.name].Any(strings.Contains, lower)
	return byName || byLanguage || strings.Contains(code, "Function(") || strings.Contains(strings.ReplaceAll(lower, ".exec(", ""), "exec(")
}

// withoutLongStrings drops Python's strings of several lines, in which an edit holds other source code.
func withoutLongStrings(code string) string {
	for _, quote := range []string{`"""`, `'''`} {
		parts := strings.Split(code, quote)
		for i := 1; i < len(parts)-1; i += 2 {
			if strings.Contains(strings.TrimSpace(parts[i]), "\n") && !strings.HasSuffix(parts[i-1], "f") {
				parts[i] = ""
			}
		}
		code = strings.Join(parts, quote)
	}
	return code
}

func (c *call) inlinePaths(code string, paths []string) (flow Flow) {
	writes, home := lists().WritingSigns.Any(strings.Contains, code), lists().HomeSigns.Any(strings.Contains, code)
	for _, name := range paths {
		if home && strings.HasPrefix(strings.TrimPrefix(name, "/"), ".") {
			name = "~/" + strings.TrimPrefix(name, "/")
		}
		file, _ := c.place(literal(name))
		if writes {
			c.add(Action{Op: Mention, Target: file, Manner: InCode})
		}
		if c.spend(stepCost); strings.Contains(file, "/.") {
			flow = flow.with(Flow{Files: []string{file}})
		}
	}
	return flow
}
