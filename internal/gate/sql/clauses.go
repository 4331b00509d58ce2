package sql

import "strings"

// clause is what the names at one level of parentheses are.
type clause uint8

const (
	other   clause = iota
	sources        // tables that are read
	targets        // tables that are changed
	done           // the statement has ended
)

// scope is the state of one level of parentheses.
type scope struct {
	clause     clause
	top        bool // the level of the statement itself
	query      bool // FROM names tables here, unlike in EXTRACT(year FROM day)
	where      bool
	list       bool // the level is a list of values
	wantsTable bool
}

// body reads to the end of the statement, or of its parentheses.
func (p *parser) body(s *statement, at scope) {
	at.query, at.wantsTable = at.query || at.top, at.clause != other
	var ctes []string
	declare := func(name string) { ctes, p.ctes[name] = append(ctes, name), p.ctes[name]+1 }
	for first, recursive, with := p.i, false, false; !p.ended(); {
		t := p.peek(0)
		switch {
		case at.top && s.verb == "with" && s.awaits && lists().Writes.Has(t.key) && !p.isCTE():
			at.clause = p.opening(s)
			at.wantsTable, with = at.clause != other, false
		case at.top && (p.i > first || t.start != s.start) && p.startsAnother(s):
			p.forget(ctes)
			return
		case t.key == "with":
			p.i++
			with, recursive = true, p.take("recursive")
			at.wantsTable = false
		case with && p.isCTE():
			if recursive {
				declare(lower(t.value))
			}
			p.cte(s, at)
			declare(lower(t.value))
		case t.key == "(":
			p.group(s, at)
			at.wantsTable = false
		case at.wantsTable && p.take("only", "lateral"):
		case at.wantsTable && p.table(s, at):
			at.wantsTable = false
		default:
			with, at.wantsTable = with && t.key != "select", false
			p.token(s, &at)
		}
	}
	p.forget(ctes)
}

func (p *parser) forget(ctes []string) {
	for _, name := range ctes {
		p.ctes[name]--
	}
}

// isCTE reports "name (columns) AS (".
func (p *parser) isCTE() bool {
	ahead := 1
	if p.key(1) == "(" {
		ahead = p.closing[p.i+1] - p.i + 1
	}
	before, next := p.key(-1), p.key(ahead+1)
	return p.peek(0).isName() && (before == "with" || before == "recursive" || before == ",") &&
		p.key(ahead) == "as" && (next == "(" || next == "materialized" || next == "not")
}

func (p *parser) cte(s *statement, at scope) {
	if p.i++; p.key(0) == "(" {
		p.i = p.closing[p.i] + 1
	}
	p.skip([]string{"as", "not", "materialized"})
	if p.key(0) == "(" {
		p.group(s, scope{where: at.where})
	}
}

// group reads parentheses. A write inside them is a statement of its own.
func (p *parser) group(s *statement, outer scope) {
	w, end := lists(), p.closing[p.i]
	inner := scope{where: outer.where, list: p.key(-1) == "in" || p.key(-1) == "values" || outer.list && p.key(-1) == ","}
	p.i++
	inner.query = w.Queries.Has(p.key(0))
	if outer.wantsTable && !inner.query {
		inner.clause, inner.query = outer.clause, true
	}
	if p.isWrite() {
		for p.i < end {
			p.statement()
		}
	} else {
		p.body(s, inner)
	}
	p.i = end + 1
}

// isWrite tells the verbs from the functions and columns of the same names.
func (p *parser) isWrite() bool {
	return p.key(0) != "replace" && lists().Writes.Has(p.key(0)) && p.peek(1).isName()
}

// token reads one token that is no table.
func (p *parser) token(s *statement, at *scope) {
	t := p.peek(0)
	switch {
	case !at.top && p.key(-1) == ")" && p.isWrite(): // (WITH a AS (...) DELETE ...)
		p.statement()
		return
	case t.kind == str, t.kind == number, t.kind == quoted && p.isString(*at):
		p.literal(s, *at)
	case t.isName() && !p.isHarmless(s, *at):
		s.raise(Execute)
	}
	p.i++
	if t.key != "" {
		p.keyword(s, at, t.key)
	}
}

// isString reports double quotes where MySQL and SQLite users mean a string.
func (p *parser) isString(at scope) bool {
	before := p.key(-1)
	return p.text[p.peek(0).start] == '"' && p.key(1) != "." && p.key(1) != "(" &&
		(lists().Comparisons.Has(before) || at.list && (before == "(" || before == ","))
}

func (p *parser) literal(s *statement, at scope) {
	t := p.peek(0)
	if sign := p.peek(-1); t.kind == number && sign.key == "-" && sign.end == t.start && lists().BeforeOperand.Has(p.key(-2)) {
		t.value = "-" + t.value
	}
	if at.where {
		s.Keys = append(s.Keys, t.value)
	} else {
		s.Values = append(s.Values, t.value)
	}
}

// keyword follows the clauses, after a key has been passed.
func (p *parser) keyword(s *statement, at *scope, key string) {
	w := lists()
	if at.top && (s.verb == "alter" || s.verb == "create") {
		p.definitionClause(s, key)
	}
	switch key {
	case ",":
		if at.wantsTable = at.clause != other; at.top && s.verb == "set" {
			s.raise(Execute) // a second setting
		}
	case "from":
		if at.query && (p.key(-2) != "distinct" || p.key(-3) == "select") && s.Effect != Share {
			at.clause, at.wantsTable = sources, true
		}
	case "join", "apply", "straight_join":
		at.wantsTable = at.clause != other
	case "using":
		if at.top && (s.verb == "merge" || s.verb == "delete" && (p.key(0) != "(" || w.Queries.Has(p.key(1)))) {
			at.clause, at.wantsTable = sources, true
		}
	case "table":
		if w.BeforeSelect.Has(p.key(-2)) || p.key(-2) == "(" || s.awaits {
			at.clause, at.wantsTable = sources, true
		}
	case "where":
		at.clause, at.where = other, true
		s.Limited = s.Limited || at.top && !p.isAlwaysTrue()
	case "or":
		s.Limited = s.Limited && (!at.top || !at.where || !p.isAlwaysTrue())
	case "into":
		p.into(s)
	case "delete":
		if s.verb == "merge" {
			s.raise(Delete)
		}
	case "then":
		if s.verb == "if" && at.top { // a block of a stored program
			s.raise(Execute)
		}
	case "next":
		if p.key(0) == "value" && p.key(1) == "for" {
			s.raise(Execute)
		}
	default:
		if !w.Clauses.Has(key) || (key == "order" || key == "group") && p.key(0) != "by" {
			return
		}
		at.clause, at.query = other, at.query || key == "select"
		if at.top {
			at.where, at.list = false, key == "values"
			s.set = s.set || key == "set"
			s.awaits = s.awaits && key != "select" && key != "values" && key != "set"
		}
	}
}

// isAlwaysTrue reports the usual ways to write a WHERE that limits nothing.
func (p *parser) isAlwaysTrue() bool {
	first, size := p.peek(0), 1
	if p.key(1) == "=" && p.peek(2).kind == first.kind && p.peek(2).value == first.value {
		size = 3
	} else if first.key != "true" && (first.kind != number || first.value == "0") {
		return false
	}
	next := p.peek(size)
	return next.kind == none || next.key == ")" || next.key == "or" || next.key == "returning"
}

func (p *parser) into(s *statement) {
	switch t := p.peek(0); {
	case t.key == "outfile", t.key == "dumpfile", t.kind == str:
		s.raise(Execute)
	case !strings.HasPrefix(t.key, "@"):
		s.raise(Update)
		p.skip([]string{"temp", "temporary", "unlogged", "table"})
		p.target(s)
	}
}

// definitionClause weighs a word of a CREATE or an ALTER.
func (p *parser) definitionClause(s *statement, key string) {
	switch next := p.key(0); {
	case key == "drop", key == "truncate":
		s.raise(Delete)
	case key == "owner" && next == "to", key == "authorization", key == "disable" && next == "row", key == "no" && next == "force":
		s.raise(Share)
	case key == "disable" && (next == "trigger" || next == "rule"),
		lists().Outside.Has(key) && (next == "=" || p.peek(0).kind == str):
		s.raise(Execute)
	case key == "like" && s.verb == "create" && s.awaits:
		p.source(s, scope{})
	}
}
