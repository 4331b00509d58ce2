package codemode

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

type varSet = map[*js.Var]bool

// facts are what a first reading learns of a script.
type facts struct {
	// Variables are assigned after their declaration, or stepped by ++ and --. One has escaped if its
	// list or object may be changed by another name. Counters start as a number.
	assigned, stepped, escaped, counters varSet
	// indexes are used as x[index], where the name "constructor" would do harm.
	indexes    []*js.Var
	isIndirect bool
	nodes      int
}

func (f *facts) indexesAreNumbers() bool {
	return !slices.ContainsFunc(f.indexes, func(v *js.Var) bool { return !f.counters[v] || f.assigned[v] })
}

// use is what happens to the value of an expression.
type use int

const (
	anyUse use = iota
	// onlyShown is a value that is printed or sent to a tool. Nothing keeps, calls or changes it.
	onlyShown
	// overwritten is the target of an assignment.
	overwritten
)

// surveyor gathers the facts of the nodes that have one use.
type surveyor struct {
	*facts
	use use
}

func (s surveyor) walk(u use, node js.INode) { js.Walk(surveyor{s.facts, u}, node) }

func (surveyor) Exit(js.INode) {}

func (s surveyor) Enter(node js.INode) js.IVisitor {
	if s.nodes++; s.isIndirect || s.nodes > maxNodes {
		return nil
	}
	if l, isLoop := loopOf(node); isLoop {
		s.loop(l)
		return nil
	}
	switch node := node.(type) {
	case *js.Var:
		s.variable(resolved(node))
	case *js.CallExpr:
		s.call(node)
	case *js.DotExpr, *js.IndexExpr:
		s.member(node)
	case *js.PropertyName:
		s.key(node, s.use == overwritten)
	case *js.BindingElement:
		s.binding(node.Binding)
		s.walk(anyUse, node.Default)
	case *js.TemplateExpr:
		if node.Tag != nil && !isMember(node.Tag, "String", "raw") {
			return surveyor{s.facts, anyUse}
		}
		return s
	case *js.Args, *js.Arg, *js.ObjectExpr, *js.Property, *js.ArrayExpr, *js.Element, *js.TemplatePart, *js.GroupExpr, *js.CondExpr:
		return s
	default:
		return s.other(node)
	}
	return nil
}

// other takes the nodes that change a variable, and those that are never read.
func (s surveyor) other(node js.INode) js.IVisitor {
	switch node := node.(type) {
	case *js.BinaryExpr:
		if !isAssignment(node.Op) {
			return s
		}
		s.walk(overwritten, node.X)
		s.walk(anyUse, node.Y)
		return nil
	case *js.UnaryExpr:
		if v := resolved(ungrouped(node.X)); v != nil && slices.Contains(steps, node.Op) {
			s.stepped[v] = true
		}
	case *js.ForOfStmt:
		s.walk(overwritten, node.Init)
	case *js.ForInStmt:
		s.walk(overwritten, node.Init)
	case *js.VarDecl:
		for _, declared := range node.List {
			if v := resolved(declared.Binding); v != nil && node.TokenType != js.VarToken && !node.InForInOf && isNumber(declared.Default) {
				s.counters[v] = true
			}
		}
	case *js.LiteralExpr:
		s.isIndirect = slices.Contains([]js.TokenType{js.ThisToken, js.SuperToken, js.ImportToken}, node.TokenType)
	case *js.ClassDecl, *js.WithStmt, *js.ImportStmt, *js.ExportStmt, *js.ImportMetaExpr, *js.NewTargetExpr:
		s.isIndirect = true
	}
	return surveyor{s.facts, anyUse}
}

var steps = []js.TokenType{js.PreIncrToken, js.PostIncrToken, js.PreDecrToken, js.PostDecrToken}

func isAssignment(op js.TokenType) bool {
	spelled := op.String()
	return strings.HasSuffix(spelled, "=") && !slices.Contains([]string{"==", "===", "!=", "!==", "<=", ">="}, spelled)
}

func isNumber(node js.INode) bool {
	literal, isLiteral := node.(*js.LiteralExpr)
	return isLiteral && js.IsNumeric(literal.TokenType)
}

func ungrouped(node js.IExpr) js.IExpr {
	for group, ok := node.(*js.GroupExpr); ok; group, ok = node.(*js.GroupExpr) {
		node = group.X
	}
	return node
}

func (s surveyor) variable(v *js.Var) {
	name := string(v.Data)
	isForbiddenGlobal := v.Decl == js.NoDecl && (s.use == overwritten || !lists().Globals.Has(name))
	s.isIndirect = s.isIndirect || isForbiddenGlobal || name == "tools" || strings.Contains(name, `\`)
	s.assigned[v] = s.assigned[v] || s.use == overwritten
	s.escaped[v] = s.escaped[v] || s.use != onlyShown
}

func (s surveyor) binding(binding js.IBinding) {
	switch binding := binding.(type) {
	case *js.Var:
		s.walk(onlyShown, binding)
	case *js.BindingArray:
		for i := range binding.List {
			s.walk(anyUse, &binding.List[i])
		}
		s.binding(binding.Rest)
	case *js.BindingObject:
		for i, item := range binding.List {
			if item.Key != nil {
				s.key(item.Key, true)
			}
			s.walk(anyUse, &binding.List[i].Value)
		}
	}
}

// key checks the key of an object, or of a pattern that reads a member by it.
func (s surveyor) key(key *js.PropertyName, reads bool) {
	name, isPlain := keyName(key)
	if isPlain && isForbidden(name) || !isPlain && reads {
		s.isIndirect = true
	}
	s.walk(anyUse, key.Computed)
}

func isForbidden(member string) bool {
	return lists().ForbiddenMembers.Has(member) || strings.HasPrefix(member, "__") || strings.Contains(member, `\`)
}

func (s surveyor) loop(l loop) {
	s.receiver(l.list)
	for i := range l.bindings {
		s.walk(anyUse, &l.bindings[i])
	}
	s.walk(anyUse, l.body)
}

// receiver takes a value of which a method is called that changes nothing.
func (s surveyor) receiver(node js.IExpr) {
	if resolved(node) != nil {
		s.walk(onlyShown, node)
	} else {
		s.walk(anyUse, node)
	}
}

func (s surveyor) call(call *js.CallExpr) {
	of, method := memberOf(call.X)
	args := call.Args.List
	hasNoReplacer := len(args) < 2 || isNull(args[1].Value)
	switch {
	case toolOf(call) != "", lists().Printers.Has(globalName(call.X)):
		s.walk(onlyShown, &call.Args)
		return
	case isMember(call.X, "JSON", "stringify") && hasNoReplacer && !slices.ContainsFunc(args, func(a js.Arg) bool { return a.Rest }):
		s.walk(onlyShown, &call.Args)
		return
	case method == "join":
		s.receiver(of)
	default:
		s.walk(anyUse, call.X)
	}
	s.walk(anyUse, &call.Args)
}

func (s surveyor) member(node js.INode) {
	of, name := memberOf(node)
	switch {
	case of == nil:
		index, _ := node.(*js.IndexExpr) // a dot always has a name
		s.computedMember(index)
		of = index.X
	case isForbidden(name), s.use == overwritten && lists().FixedMembers.Has(name):
		s.isIndirect = true
	case globalName(of) == "Object" && lists().ObjectMembers.Has(name):
		return
	case s.use != overwritten && lists().ResultMembers.Has(name):
		if index, isIndexed := of.(*js.IndexExpr); isIndexed {
			s.walk(anyUse, index.Y)
			of = index.X
		}
	}
	if s.use == onlyShown {
		s.walk(onlyShown, of)
	} else {
		s.walk(anyUse, of)
	}
}

// computedMember takes x[y], where y could be any name.
func (s surveyor) computedMember(index *js.IndexExpr) {
	switch v := resolved(index.Y); {
	case s.use == onlyShown, isNumber(index.Y):
	case v != nil:
		s.indexes = append(s.indexes, v)
	default:
		difference, isBinary := index.Y.(*js.BinaryExpr)
		s.isIndirect = s.isIndirect || !isBinary || difference.Op != js.SubToken
	}
	s.walk(anyUse, index.Y)
}

func isNull(node js.INode) bool {
	literal, isLiteral := node.(*js.LiteralExpr)
	return isLiteral && literal.TokenType == js.NullToken
}
