package shell

import (
	"cmp"
	_ "embed" // the table
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed destroy.txt
var dangersFile string

// danger is a record of destroy.txt, which describes the fields.
type danger struct {
	harm                              Harm
	when, unless, makes, things, does string
	whole, onlyProduction             bool
}

var dangers = sync.OnceValue(func() map[string][]*danger {
	byProgram := make(map[string][]*danger, 256)
	var d *danger
	for field, text := range wordlist.Entries(dangersFile) {
		switch field {
		case "programs":
			d = new(danger)
			for name := range strings.FieldsSeq(text) {
				byProgram[name] = append(byProgram[name], d)
			}
		case "harm":
			d.harm = Harm(text)
		case "takes":
			d.whole = text == "all"
		case "only":
			d.onlyProduction = text == "production"
		default:
			*map[string]*string{"when": &d.when, "unless": &d.unless, "makes": &d.makes, "things": &d.things, "does": &d.does}[field] = text
		}
	}
	return byProgram
})

// dangersOf takes mkfs.ext4 for mkfs, and deploy-prod.sh for deploy.
func dangersOf(program string) []*danger {
	if found := dangers()[program]; found != nil {
		return found
	}
	if end := strings.IndexAny(program, "._-"); end > 0 {
		return dangers()[program[:end]+"*"]
	}
	return dangers()[program+"*"]
}

// destroys notes what a run of any program destroys, or makes and may destroy later.
func (c *call) destroys() {
	if lossWords().WindowsRemovers.Has(c.name) {
		c.removesOnWindows()
	}
	records := dangersOf(c.name)
	if len(records) == 0 {
		return
	}
	var words []string
	for _, arg := range c.args {
		if c.spend(len(arg.text)); arg.text == "--" && !among(c.name, "npm pnpm yarn") {
			break
		}
		words = append(words, strings.ToLower(arg.text))
	}
	if slices.ContainsFunc(words, isDryRun) {
		return
	}
	found := false
	for _, d := range records {
		if used, ok := c.match(d.makes, words); ok {
			if d.makes == "*" {
				used = nil
			}
			if names := subjects(words, used); len(names) > 0 {
				c.made(cmp.Or(d.harm, Data), names[len(names)-1])
			}
		}
		used, ok := c.match(d.when, words)
		if _, excused := c.match(d.unless, words); excused || !ok && d.when != "" {
			continue
		}
		if d.does != "" {
			c.follow(d.does, used)
		} else if d.harm != "" && !found {
			found = c.lose(d, words, used)
		}
	}
}

func isDryRun(word string) bool {
	name, setting, _ := strings.Cut(word, "=")
	return lossWords().DryRuns.Has(name) && !among(setting, "false none")
}

// follow looks into what a program is given to run.
func (c *call) follow(does string, used []int) {
	switch does {
	case "sql":
		c.runsSQL()
	case "code":
		for _, code := range append(slices.Clip(c.args), c.in) {
			c.destroysInCode(code.text)
		}
	case "input":
		if words := c.fields(c.in); len(words) > 0 {
			(&call{analysis: c.analysis, name: c.name, args: slices.Concat(c.args, words)}).destroys()
		}
	case "carry":
		c.carries(slices.Max(append(used, -1)) + 1)
	case "login":
		c.logsIn()
	case "folders":
		c.makesFolders()
	case "container":
		c.startsContainer()
	case "stack":
		c.made(Container, Stack)
	case "mirror":
		c.mirrors()
	case "key":
		c.replacesKey()
	}
}

func (c *call) lose(d *danger, words []string, used []int) bool {
	m := c.marks().with(c.name)
	if m.spare(d.harm) || d.onlyProduction && !m.production {
		return false
	}
	loss := Loss{Harm: d.harm, Things: d.things, Words: []string{c.name}, Production: m.production}
	for _, i := range used {
		loss.Words = append(loss.Words, words[i])
	}
	switch {
	case d.harm == Disk:
		for _, word := range words {
			if word = word[strings.IndexByte(word, '=')+1:]; isDisk(word) || strings.HasPrefix(word, "disk") {
				loss.Names = append(loss.Names, word)
			}
		}
	case !d.whole && d.harm != Deploy:
		loss.Names = subjects(words, used)
	}
	c.destroy(c.spelled(), loss)
	return true
}

// match returns the arguments that one of some patterns takes.
func (c *call) match(patterns string, words []string) (used []int, ok bool) {
	if patterns == "" {
		return nil, false
	}
	c.spend(len(patterns) * (1 + len(words)))
	for pattern := range strings.SplitSeq(patterns, ",") {
		if used, ok = matchPattern(pattern, words); ok {
			return used, true
		}
	}
	return nil, false
}

func matchPattern(pattern string, words []string) (used []int, ok bool) {
	next := 0
	for wanted := range strings.FieldsSeq(pattern) {
		from := next
		if wanted[0] == '-' { // an option may stand anywhere
			from = 0
		}
		at := slices.IndexFunc(words[from:], func(word string) bool { return fits(word, wanted) })
		if at < 0 {
			return nil, false
		}
		if used = append(used, from+at); wanted[0] != '-' {
			next = from + at + 1
		}
	}
	return used, true
}

// fits compares a word with alternatives such as "delete-*|*:drop|rm". Only an option fits an option.
func fits(word, alternatives string) bool {
	if word == "" || len(word) > maxLossBytes || strings.ContainsAny(word, " \n") {
		return false
	}
	for wanted := range strings.SplitSeq(alternatives, "|") {
		start, end, open := strings.Cut(wanted, "*")
		if word == wanted || open && (word[0] == '-') == (wanted[0] == '-') && strings.HasPrefix(word, start) && strings.HasSuffix(word[len(start):], end) {
			return true
		}
	}
	return false
}

// subjects returns what a command acts on: the operands after those that a pattern took, or
// with none the values of the options that name something.
func subjects(words []string, used []int) []string {
	var operands, named []string
	first := 0
	for _, i := range used {
		if words[i][0] != '-' {
			first = max(first, i+1)
		}
	}
	for i := first; i < len(words); i++ {
		option, text, attached := strings.Cut(words[i], "=")
		switch {
		case !strings.HasPrefix(option, "-"):
			operands = append(operands, words[i])
			continue
		case attached:
		case lossWords().Switches.Has(option) || i+1 == len(words) || strings.HasPrefix(words[i+1], "-"):
			continue
		default:
			i++
			text = words[i]
		}
		if fits(option, "-*name|-*names|-*id|-*ids|-*identifier|-*arn|--bucket|--cluster|--app|-a|-f|-k|-n") {
			named = append(named, text)
		}
	}
	if len(operands) == 0 {
		return named
	}
	return operands
}

// carries follows the command that a program runs in a container or on a platform. It starts at
// the first word that is a shell or is in the table, since the options before it are not known.
func (c *call) carries(from int) {
	start := from + slices.IndexFunc(c.args[from:], func(v value) bool { return v.text == "--" }) + 1
	for i := start; i < len(c.args); i++ {
		name := programName(c.args[i].text)
		isProgram := among(name, "sh bash npx uv bundle") || dangers()[name] != nil
		if !isProgram || i+1 < len(c.args) && programName(c.args[i+1].text) == name { // a container named after its program
			continue
		}
		carrier := &call{analysis: c.analysis, name: c.name, args: c.args[:i]}
		container := ""
		if among(c.name, "docker podman") && c.args[0].text == "exec" {
			container = c.args[i-1].text
		}
		if c.Made[MadeKey(Container, container)] {
			return
		}
		for _, action := range c.elsewhere(carrier.spelled(), carrier.marks(), outlivesContainer, func() { c.run(c.args[i:], c.in) }) {
			action.Loss.Container = container
		}
		return
	}
}

// logsIn follows the command that ssh runs on another machine.
func (c *call) logsIn() {
	login := &call{analysis: c.analysis, program: *programs()["ssh"], args: c.args}
	login.parse()
	code, in := c.join(login.after(1)), c.in
	if code.text == "" {
		code, in = c.in, value{}
	}
	if code.text == "" || code.open {
		return
	}
	host := login.operand(0).text
	c.elsewhere("ssh "+host, c.outer.with(host), anyHarm, func() {
		c.dir = "~"
		c.script(code.text, in)
	})
}

// elsewhere follows a command that another carries, and returns its destructions. Their targets start with the carrier.
func (a *analysis) elsewhere(carrier string, m marks, keep func(Harm) bool, work func()) []Action {
	first, outer := len(a.Actions), a.outer
	a.outer = m
	a.onlyLosses(keep, work)
	a.outer = outer
	for i := first; i < len(a.Actions); i++ {
		a.spend(len(carrier))
		a.Actions[i].Target = bounded(carrier + " " + a.Actions[i].Target)
	}
	return a.Actions[first:]
}

// Stack is the name of the [Container] that stands for a Compose project which the agent started.
const Stack = "compose project"

// startsContainer notes one that has no volume, so that all its data is the agent's own.
func (c *call) startsContainer() {
	run := &call{analysis: c.analysis, program: program{valued: "--name"}, args: c.args}
	run.parse()
	if names := run.values("--name"); len(names) > 0 && !run.has("-v --volume --mount --volumes-from") {
		c.made(Container, names[0].text)
	}
}
