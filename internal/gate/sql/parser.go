package sql

import (
	"slices"
	"strings"
)

// maxDepth bounds nested parentheses.
const maxDepth = 200

// statement is a [Statement] while it is read.
type statement struct {
	Statement
	verb    string
	start   int
	aliases map[string]string
	quiet   bool // it has no effect of its own, like BEGIN
	planned bool // it follows an EXPLAIN that does not run it
	// awaits says that its main part is still to come, as after WITH and INSERT INTO t.
	awaits bool
	set    bool // it has its SET
}

func (s *statement) raise(e Effect) {
	if e.rank() > s.Effect.rank() {
		s.Effect = e
	}
}

// parser reads the tokens between two semicolons, once and from left to right.
type parser struct {
	*lexer
	part    []token
	closing []int // for each "(" of the part, the index of its ")"
	i       int
	ctes    map[string]int
	out     []*statement
}

func parse(l *lexer) []*statement {
	p := parser{lexer: l, ctes: map[string]int{}}
	for rest := l.tokens; len(rest) > 0; {
		size := slices.IndexFunc(rest, func(t token) bool { return t.key == ";" })
		if size < 0 {
			size = len(rest)
		}
		p.part, p.i, rest = rest[:size], 0, rest[min(size+1, len(rest)):]
		if !p.pair() {
			p.out = append(p.out, &statement{Statement: Statement{Effect: Execute, Opening: p.part[0].value}})
			continue
		}
		for p.i < len(p.part) {
			p.statement()
		}
	}
	return p.out
}

// pair matches the parentheses, and reports whether the part can be read.
func (p *parser) pair() bool {
	p.closing = make([]int, len(p.part))
	var open []int
	for i, t := range p.part {
		switch {
		case t.kind == unclear, len(open) > maxDepth, t.key == ")" && len(open) == 0:
			return false
		case t.key == "(":
			open = append(open, i)
		case t.key == ")":
			p.closing[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	return len(open) == 0
}

func (p *parser) peek(ahead int) token {
	if i := p.i + ahead; i >= 0 && i < len(p.part) {
		return p.part[i]
	}
	return token{}
}

func (p *parser) key(ahead int) string { return p.peek(ahead).key }

// take passes the next token if it is one of the keys.
func (p *parser) take(keys ...string) bool {
	found := slices.Contains(keys, p.key(0))
	if found {
		p.i++
	}
	return found
}

func (p *parser) skip(keys []string) {
	for slices.Contains(keys, p.key(0)) {
		p.i++
	}
}

func (p *parser) ended() bool { return p.i >= len(p.part) || p.key(0) == ")" }

// statement reads one statement, and always passes at least one token.
func (p *parser) statement() {
	s := &statement{Statement: Statement{Effect: Read}}
	first := p.i
	if c := p.opening(s); c != done {
		p.body(s, scope{clause: c, top: true})
	}
	p.i = max(p.i, first+1)
	p.finish(s)
}

func (p *parser) finish(s *statement) {
	if s.verb == "update" && !s.Limited {
		s.raise(Delete)
	}
	for i, name := range s.Changed {
		if table, found := s.aliases[lower(name)]; found && (s.verb == "update" || s.verb == "delete") {
			s.Changed[i] = table
		}
		if lists().CatalogPrefixes.Any(strings.HasPrefix, lower(s.Changed[i])) {
			s.raise(Execute)
		}
	}
	if s.planned && s.Effect.rank() <= Delete.rank() {
		s.Effect, s.Read, s.Changed = Read, append(s.Changed, s.Read...), nil
	}
	s.Changed, s.Read = distinct(s.Changed), distinct(s.Read)
	if !s.quiet || s.Effect != Read || len(s.Read) > 0 || s.verb != "if" && len(s.Values) > 0 {
		p.out = append(p.out, s)
	}
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// startsAnother reports whether the next word is the verb of a new statement, since T-SQL
// needs no semicolon before one.
func (p *parser) startsAnother(s *statement) bool {
	w, before, verb, after := lists(), p.key(-1), p.key(0), p.key(1)
	if p.peek(0).kind != word || !w.MidVerbs.Has(verb) || w.BeforeOperand.Has(before) || p.notTSQL && before != ")" {
		return false
	}
	switch verb {
	case "select":
		return s.verb == "update" || !s.awaits && !w.BeforeSelect.Has(before)
	case "set":
		return s.verb != "alter" && !w.BeforeSet.Has(before) && !s.awaits && (s.verb != "update" || s.set)
	case "update", "delete", "insert":
		return !p.isAction(s) && (verb != "insert" || after != "(")
	case "drop", "alter", "truncate":
		return after != "(" && (s.verb != "alter" || w.WholeObjects.Has(after))
	case "create":
		return s.verb != "show" || before != "show"
	case "exec", "execute", "shutdown", "reconfigure", "revert", "setuser":
		return true
	case "grant":
		return after != "option"
	case "merge":
		return after != "join" && after != "union" && after != "("
	case "use":
		return after != "index" && after != "key"
	case "enable", "disable":
		return s.verb != "alter" && after == "trigger"
	case "add":
		return after == "signature" || after == "counter" || after == "sensitivity"
	}
	// Elsewhere these are names, as in "CASE WHEN a THEN open END".
	return !w.AfterOperand.Has(after)
}

// isAction reports an INSERT, UPDATE or DELETE that is a clause of the statement.
func (p *parser) isAction(s *statement) bool {
	switch p.key(-1) {
	case "then":
		return s.verb == "merge"
	case "do":
		return p.key(1) == "set"
	case "key":
		return p.key(-2) == "duplicate" || p.key(-2) == "no"
	case "on":
		return (s.verb == "create" || s.verb == "alter") && lists().KeyActions.Has(p.key(1))
	}
	return false
}
