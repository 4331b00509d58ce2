package shell

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// analysis follows one command. It takes every branch.
type analysis struct {
	Report
	earlier   *History
	root, dir string
	variables map[string]value
	functions map[string]*syntax.Stmt
	called    map[string]bool
	// source is the statement in hand, as written.
	source, text string
	// lastOpaque is the statement and the reason of the latest [Opaque] action.
	lastOpaque [2]string
	// branches counts the conditions around the statement in hand.
	branches, nesting, work int

	// inScript counts the written files around the statement in hand, and doubts what could not be worked out in them.
	inScript, doubts int
	// inHand holds the scripts that are running, and loaded the source files that have been read.
	inHand map[string]bool
	loaded map[string]*draft
	// appends is true while a write adds to its file, and shifted once a script has moved its arguments.
	appends, shifted bool
	// learning is true if only what the command leaves behind is wanted, and failed if it did not succeed.
	learning, failed bool
}

// lostDir is the working folder after a cd that cannot be followed.
const lostDir = "/*"

func (a *analysis) add(action Action) {
	if len(action.Files) > maxSources || len(action.Downloads) > maxSources {
		a.opaque(fmt.Sprintf("it combines more than %d files", maxSources))
	}
	if action.Op == Send || action.Op == Publish {
		action.Sent = append(a.secretTexts(action.Files), action.Sent...)
	}
	a.spend(action.cost())
	action.Dir = a.dir
	a.Actions = append(a.Actions, action)
}

// opaque notes what cannot be worked out. In a written file that is no finding, since most scripts compute something.
func (a *analysis) opaque(why string) {
	if a.inScript == 0 {
		a.unfollowed(why)
		return
	}
	a.doubts++
	a.answersIn(a.source)
}

// unfollowed notes a reason once for a statement, however many of its words give it.
func (a *analysis) unfollowed(why string) {
	if next := [2]string{a.source, why}; next != a.lastOpaque {
		a.lastOpaque = next
		a.add(Action{Op: Opaque, Target: a.source, Name: why})
		a.answersIn(a.source)
	}
}

func (a *analysis) script(text string, in value) value {
	outerText, outerSource := a.text, a.source
	defer func() { a.text, a.source = outerText, outerSource }()
	a.text, a.source = text, text
	if len(text) > maxCommandBytes {
		a.unfollowed("it is longer than 256 KiB")
		return unknown(in.Flow)
	}
	a.spend(stepCost + parsingCost*len(text))
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		a.opaque("it is not valid Bash")
		return unknown(in.Flow)
	}
	return a.statements(file.Stmts, in)
}

// apart runs work as a subshell, whose folder and variables end with it.
func (a *analysis) apart(work func() value) value {
	dir, variables := a.dir, a.variables
	a.spend((1 + len(variables)) * stepCost)
	a.variables = maps.Clone(variables)
	a.nesting++
	out := work()
	a.nesting--
	a.dir, a.variables = dir, variables
	return out
}

func (a *analysis) statements(list []*syntax.Stmt, in value) (out value) {
	for _, statement := range list {
		out = a.concat(out, a.statement(statement, in))
	}
	return out
}

func (a *analysis) branch(in value, lists ...[]*syntax.Stmt) (out value) {
	a.branches++
	for _, list := range lists {
		out = a.concat(out, a.statements(list, in))
	}
	a.branches--
	return unknown(out.Flow)
}

func (a *analysis) statement(s *syntax.Stmt, in value) value {
	if s == nil {
		return value{}
	}
	a.spend(stepCost + in.cost())
	outer := a.source
	defer func() { a.source = outer }()
	if from, to := int(s.Pos().Offset()), int(s.End().Offset()); from <= to && to <= len(a.text) {
		a.source = strings.TrimRight(a.text[from:to], "; ")
	}
	targets := make([]value, len(s.Redirs))
	for i, redirect := range s.Redirs {
		targets[i] = a.word(redirect.Word)
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = a.hereDocument(redirect)
		case syntax.WordHdoc:
			in = targets[i]
		case syntax.RdrIn:
			in = a.read(targets[i])
		default:
		}
	}
	out := a.command(s.Cmd, in)
	passed := out
	for i, redirect := range s.Redirs {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.RdrIn, syntax.DplIn:
		default:
			if redirect.Op == syntax.DplOut && strings.Trim(targets[i].text, "0123456789-") == "" {
				continue
			}
			a.appends = redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
			a.write(targets[i], out)
			a.appends = false
			if redirect.N == nil && !strings.HasPrefix(targets[i].text, "/dev/std") {
				passed = value{}
			}
		}
	}
	return passed
}

func (a *analysis) command(command syntax.Command, in value) value {
	switch c := command.(type) {
	case nil:
		return in
	case *syntax.CallExpr:
		return a.simple(c, in)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			dir := a.dir
			piped := a.statement(c.X, in)
			a.dir = dir
			return a.statement(c.Y, piped)
		}
		first := a.statement(c.X, in)
		a.branches++
		second := a.statement(c.Y, in)
		a.branches--
		if c.Op == syntax.OrStmt && second.text != "" {
			return unknown(first.with(second.Flow))
		}
		return a.concat(first, second)
	case *syntax.Block:
		return a.statements(c.Stmts, in)
	case *syntax.Subshell:
		return a.apart(func() value { return a.statements(c.Stmts, in) })
	case *syntax.IfClause:
		var lists [][]*syntax.Stmt
		for ; c != nil; c = c.Else {
			lists = append(lists, c.Cond, c.Then)
		}
		return a.branch(in, lists...)
	case *syntax.WhileClause:
		return a.branch(in, c.Cond, c.Do)
	case *syntax.ForClause:
		return a.loop(c, in)
	case *syntax.CaseClause:
		var lists [][]*syntax.Stmt
		for _, item := range a.chosenCases(a.word(c.Word), c.Items) {
			a.words(item.Patterns)
			lists = append(lists, item.Stmts)
		}
		return a.branch(in, lists...)
	case *syntax.FuncDecl:
		a.declare(c)
	case *syntax.DeclClause:
		for _, assignment := range c.Args {
			a.assign(assignment)
			if c.Variant.Value == "export" || c.Args[0].Value != nil && c.Args[0].Value.Lit() == "-x" {
				a.exportAssigned(assignment)
			}
		}
		if len(c.Args) == 0 || c.Args[len(c.Args)-1].Name == nil {
			return unknown(Flow{Secret: true})
		}
	case *syntax.TimeClause:
		return a.statement(c.Stmt, in)
	default:
		return unknown(a.substitutionsIn(c))
	}
	return value{}
}

func (a *analysis) declare(function *syntax.FuncDecl) {
	if function.Name == nil || a.functions[function.Name.Value] != nil {
		a.statement(function.Body, value{})
		return
	}
	a.functions[function.Name.Value] = function.Body
}

func (a *analysis) loop(c *syntax.ForClause, in value) (out value) {
	over, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		a.substitutionsIn(c.Loop)
		return a.branch(in, c.Do)
	}
	items := a.words(over.Items)
	if len(items) == 0 {
		items = []value{unknown(Flow{})}
	}
	for _, item := range items {
		a.spend(len(over.Name.Value))
		a.variables[over.Name.Value] = item
		out = a.concat(out, a.statements(c.Do, in))
	}
	return out
}

func (a *analysis) simple(c *syntax.CallExpr, in value) value {
	words := a.words(c.Args)
	run := func() value {
		for _, assignment := range c.Assigns {
			a.assign(assignment)
		}
		for _, assignment := range c.Assigns {
			if len(words) > 0 {
				a.exportAssigned(assignment)
			}
		}
		return a.run(words, in)
	}
	if len(c.Assigns) > 0 && len(words) > 0 { // the variables hold for this command alone
		return a.apart(run)
	}
	return run()
}

func (a *analysis) assign(assignment *syntax.Assign) {
	a.spend(partCost)
	v := a.word(assignment.Value)
	if assignment.Index != nil {
		v = unknown(v.with(a.substitutionsIn(assignment.Index)))
	}
	if assignment.Array != nil {
		v = unknown(a.substitutionsIn(assignment.Array))
	}
	if assignment.Name == nil || assignment.Naked {
		return
	}
	name := assignment.Name.Value
	if assignment.Append {
		v = a.concat(a.variable(name), v)
	} else if old, set := a.variables[name]; set && a.branches > 0 && old.text != v.text {
		v = unknown(old.with(v.Flow))
	}
	a.setVariable(name, v)
}

func (a *analysis) exportAssigned(assignment *syntax.Assign) {
	if assignment.Name != nil {
		a.export(assignment.Name.Value, a.variables[assignment.Name.Value])
	}
}

// place resolves a path, and reports whether its folder is known.
func (a *analysis) place(name value) (string, bool) {
	a.spend(len(a.dir) + len(name.text))
	resolved := Resolve(a.dir, name.text)
	return resolved, !name.open && (a.dir != lostDir || resolved == Resolve("", name.text))
}

// content returns what a command is known to have put in a file or a folder above it.
func (a *analysis) content(file string) (value, bool) {
	for name := file; len(name) > 1; name = path.Dir(name) {
		a.spend(partCost + len(name))
		for _, history := range []*History{&a.left, a.earlier} {
			if v, ok := history.files[name]; ok && name == file {
				return v, true
			} else if ok {
				return unknown(v.Flow), true
			}
		}
	}
	if d := a.draftOf(file); d != nil && !d.lost && path.Ext(file) == ".sql" { // a database's client runs it
		a.spend(d.size())
		return literal(strings.Join(d.texts, "\n")), true
	}
	return unknown(Flow{}), false
}

func (a *analysis) read(name value) value {
	if name.piped != nil {
		return *name.piped
	}
	if a.socket(name, value{}) {
		return unknown(Flow{Downloads: []string{name.text}})
	}
	if name.text == "/dev/null" {
		return value{}
	}
	file, _ := a.place(name)
	a.add(Action{Op: Read, Target: file})
	content, _ := a.content(file)
	if content.draft = a.draftOf(file); content.draft != nil {
		content.file, content.Flow = file, content.with(content.draft.copied)
	}
	a.spend(content.cost())
	content.Flow = content.with(name.Flow).with(Flow{Files: []string{file}, Secret: path.Base(file) == "environ"})
	return content
}

func (a *analysis) write(name, content value) {
	if name.piped != nil || name.text == "-" || a.socket(name, content) ||
		among(name.text, "/dev/null /dev/stdout /dev/stderr /dev/tty /dev/fd/1 /dev/fd/2 NUL nul") {
		return
	}
	a.overwrites(name)
	if file, ok := a.change(Write, name, content.Flow); ok {
		a.listDependencies(file, content.text)
		a.noteContent(file, content)
		if old, again := a.left.files[file]; again { // it may have been appended to
			content = a.concat(old, content)
		}
		a.left.files[file] = content
	}
}

func (a *analysis) change(op Op, name value, flow Flow) (string, bool) {
	file, known := a.place(name)
	switch {
	case name.text == "":
		return "", false
	case !known:
		a.opaque("it changes a file whose place is computed")
	}
	if known || strings.Contains(name.text, "/") {
		a.add(Action{Op: op, Target: file, Flow: flow})
	}
	return file, known
}

// socket handles Bash's own network files.
func (a *analysis) socket(name, content value) bool {
	if !strings.HasPrefix(name.text, "/dev/tcp/") && !strings.HasPrefix(name.text, "/dev/udp/") {
		return false
	}
	host, _, _ := strings.Cut(name.text[len("/dev/tcp/"):], "/")
	a.add(Action{Op: Send, Target: host, Sent: []string{content.text}, Flow: content.Flow})
	return true
}
