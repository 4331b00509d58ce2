package sql

import "strings"

// name reads a name with its schema, and returns the last part.
func (p *parser) name() (name string, qualified bool) {
	if t := p.peek(0); !t.isName() && t.kind != str || lists().Reserved.Has(t.key) {
		return "", false
	}
	name = p.peek(0).value
	for p.i++; p.take("."); qualified = true {
		if t := p.peek(0); t.isName() || t.kind == str {
			name = t.value
			p.i++
		}
	}
	return name, qualified
}

// target reads a table that the statement changes.
func (p *parser) target(s *statement) string {
	name, qualified := p.name()
	if name == "" {
		return ""
	}
	if len(s.Changed) == 0 {
		s.Opening = p.text[s.start:p.peek(-1).end]
		if !qualified && p.ctes[lower(name)] > 0 { // T-SQL writes through a CTE
			s.Changed = append(s.Changed, s.Read...)
		}
	}
	if p.key(0) == "(" && lists().Remote.Has(lower(name)) {
		s.raise(Execute)
	}
	s.Changed = append(s.Changed, name)
	return name
}

// source reads a table that the statement reads, unless a call stands there.
func (p *parser) source(s *statement, at scope) string {
	first := p.i
	name, qualified := p.name()
	if name == "" || at.clause == sources && p.key(0) == "(" && p.key(1) != "nolock" {
		p.i = first
		return ""
	}
	// DuckDB reads a file or a URL that stands for a table.
	if strings.ContainsAny(name, `/\`) || lists().Files.Any(strings.HasSuffix, lower(name)) ||
		p.peek(-1).kind == str && strings.Contains(name, ".") {
		s.raise(Execute)
	}
	if qualified || p.ctes[lower(name)] == 0 {
		s.Read = append(s.Read, name)
	}
	return name
}

// table reads a table and its alias, and reports whether one was there.
func (p *parser) table(s *statement, at scope) bool {
	read := func() string { return p.source(s, at) }
	if at.clause == targets {
		read = func() string { return p.target(s) }
	}
	first := p.i
	name := read()
	alias := p.peek(0)
	if alias.key == "as" {
		alias = p.peek(1)
	}
	if name != "" && at.top && at.clause == sources && alias.isName() {
		if s.aliases == nil {
			s.aliases = map[string]string{}
		}
		s.aliases[lower(alias.value)] = name
	}
	return p.i > first
}

// isHarmless reports whether the next name calls nothing, or a function that is known to
// only compute. A function of the user's may do anything.
func (p *parser) isHarmless(s *statement, at scope) bool {
	w, t, before := lists(), p.peek(0), p.peek(-1)
	if p.key(1) != "(" {
		// PostgreSQL reads x.f as f(x).
		return before.key != "." || !w.FieldCalls.Any(strings.HasPrefix, lower(t.value))
	}
	if before.key == "." {
		if !w.BuiltinSchemas.Has(lower(p.peek(-2).value)) {
			return p.key(-3) == "references"
		}
	} else if w.Reserved.Has(t.key) || w.BeforeParenthesis.Has(t.key) || p.isDeclaration(s, at) {
		return true
	}
	name := lower(t.value)
	return functions()[name] || w.FunctionPrefixes.Any(strings.HasPrefix, name)
}

// isDeclaration reports a type with a size, or an alias or a key with its columns.
func (p *parser) isDeclaration(s *statement, at scope) bool {
	before := p.peek(-1)
	switch {
	case before.key == "as", before.key == ":" && p.key(-2) == ":":
		return true
	case s.verb == "create" || s.verb == "alter":
		if lists().BeforeColumns.Has(before.key) {
			return true
		}
	}
	return at.clause == sources && before.key == ")" && p.peek(2).isName() && (p.key(3) == "," || p.key(3) == ")") ||
		at.clause == sources && p.key(2) == "nolock" && p.key(3) == ")"
}
