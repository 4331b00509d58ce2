package sql

import "slices"

// opening reads a verb and what it acts on, and returns the clause that follows.
func (p *parser) opening(s *statement) clause {
	w, t := lists(), p.peek(0)
	s.verb, s.start, s.Opening, s.awaits = t.key, t.start, p.text[t.start:t.end], false
	switch t.key {
	case "select", "values", "from", "(":
		s.awaits = t.key == "from"
		return other
	case "with":
		s.awaits = true
		return other
	}
	p.i++
	switch t.key {
	case "table":
		p.source(s, scope{})
	case "show":
	case "explain", "describe", "desc":
		return p.explain(s)
	case "insert", "replace", "merge", "upsert":
		s.raise(Update)
		s.awaits = t.key != "merge"
		p.modifiers()
		if p.take("overwrite") {
			s.raise(Delete)
		}
		p.skip([]string{"into", "table"})
		p.target(s)
	case "update":
		s.raise(Update)
		p.modifiers()
		return targets
	case "delete":
		s.raise(Delete)
		p.modifiers()
		p.take("from")
		return targets
	case "truncate":
		s.raise(Delete)
		p.take("table")
		return targets
	case "create", "alter", "drop":
		return p.definition(s)
	case "grant", "revoke", "deny":
		p.grant(s)
	case "set":
		p.setting(s)
	case "pragma":
		p.pragma(s)
	case "if", "while", "print", "declare":
		s.quiet = true
	case "use":
		s.quiet = true
		p.name()
		return done
	case "#": // a comment of MySQL, to a dialect that refuses it
		s.quiet = true
		if p.mysql || p.doubt == 0 {
			s.raise(Execute)
		}
	default:
		if w.Control.Has(t.key) {
			s.quiet = true
			p.control()
			return done
		}
		s.raise(Execute)
		if t.key == "copy" && p.peek(0).isName() {
			p.copyTable(s)
		}
	}
	return other
}

// modifiers passes words such as IGNORE, OR REPLACE and TOP (5).
func (p *parser) modifiers() {
	p.skip(lists().Modifiers)
	if p.key(0) == "or" && lists().Conflicts.Has(p.key(1)) {
		p.i += 2
	}
	if p.key(0) == "top" && p.key(1) == "(" && p.key(3) == ")" {
		p.i += 4
		p.take("percent")
	}
}

// control passes the options of BEGIN and its like. Any other word starts a statement.
func (p *parser) control() {
	w := lists()
	for w.ControlOptions.Has(p.key(0)) || w.BeforeLabel.Has(p.key(-1)) && p.peek(0).isName() &&
		!w.MidVerbs.Has(p.key(0)) && p.key(0) != "with" {
		p.i++
	}
}

func (p *parser) explain(s *statement) clause {
	w, first := lists(), p.i
	if s.planned { // EXPLAIN EXPLAIN
		s.raise(Execute)
		return other
	}
	if p.key(0) == "(" && !w.Queries.Has(p.key(1)) {
		p.i = p.closing[p.i] + 1
	}
	p.skip(w.ExplainOptions)
	s.planned = !slices.ContainsFunc(p.part[first:p.i], func(t token) bool {
		return t.kind == quoted || t.key == "analyze" || t.key == "analyse"
	})
	switch {
	case w.Queries.Has(p.key(0)), w.Writes.Has(p.key(0)), p.key(0) == "(":
		return p.opening(s)
	case s.planned && !w.MidVerbs.Has(p.key(0)):
		p.source(s, scope{})
	case !w.MidVerbs.Has(p.key(0)):
		s.raise(Execute)
	}
	return other
}

// definition reads CREATE, ALTER and DROP.
func (p *parser) definition(s *statement) clause {
	w := lists()
	replaces := p.take("or") && p.take("replace", "alter")
	p.skip(w.ObjectOptions)
	object := p.key(0)
	if p.peek(0).kind == word {
		s.Opening = p.text[s.start:p.peek(0).end]
		p.i++
	}
	switch {
	case w.Access.Has(object) && (s.verb != "drop" || object == "policy" || object == "security"):
		s.raise(Share)
		return other
	case s.verb == "drop", replaces && object == "table":
		s.raise(Delete)
	case w.Objects.Has(object) && (s.verb != "alter" || object != "database"):
		s.raise(Update)
	default:
		s.raise(Execute)
		return other
	}
	s.awaits = s.verb == "create"
	p.skip([]string{"concurrently", "if", "not", "exists", "only"})
	if object == "index" && s.verb == "create" {
		if p.key(0) != "on" {
			p.name()
		}
		p.skip([]string{"on", "only"})
	}
	if s.verb == "drop" {
		return targets
	}
	p.target(s)
	return other
}

// grant passes the privileges, which are spelled like verbs.
func (p *parser) grant(s *statement) {
	s.raise(Share)
	for !p.ended() && !p.take("to", "from") {
		switch {
		case p.key(0) == "(":
			p.i = p.closing[p.i] + 1
		case !p.take("on"):
			p.i++
		case !lists().Scopes.Has(p.key(0)):
			p.take("table")
			p.target(s)
		}
	}
}

func (p *parser) setting(s *statement) {
	s.quiet = true
	p.take("session", "local")
	switch t := p.peek(0); {
	case t.key == "transaction":
		p.i++
		p.skip(lists().ControlOptions)
		if !p.ended() && !lists().MidVerbs.Has(p.key(0)) {
			s.raise(Execute)
		}
	case t.kind == word && t.value[0] == '@', lists().Settings.Has(t.key) && p.key(1) != ".":
		p.i++
	default:
		s.raise(Execute)
	}
}

func (p *parser) pragma(s *statement) {
	name, _ := p.name()
	switch w := lists(); {
	case w.Pragmas["listing"].Has(lower(name)):
		if p.key(0) == "(" && p.key(2) == ")" {
			s.Values = append(s.Values, p.peek(1).value)
			p.i += 3
		}
	case !w.Pragmas["bare"].Has(lower(name)) || !p.ended():
		s.raise(Execute)
	}
}

func (p *parser) copyTable(s *statement) {
	first := p.i
	p.name()
	if p.key(0) == "(" {
		p.i = p.closing[p.i] + 1
	}
	loads := p.key(0) == "from"
	if p.i = first; loads {
		p.target(s)
	} else {
		p.source(s, scope{})
	}
}
