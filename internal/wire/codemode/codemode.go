// Package codemode finds the tool calls in a script of Codex's code mode, without running it.
//
// A script is JavaScript whose only way out is the global "tools". It is readable if each use of that is a call
// whose argument follows from the script's own text. A call counts whether or not its branch is taken.
package codemode

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

const (
	maxBytes = 1 << 20
	// maxNodes bounds the recursion into a long chain of operators too.
	maxNodes = 1 << 16
	// Loops and constants may make a script of n bytes stand for mostGrowth*n+growthSlack bytes and steps.
	mostGrowth, growthSlack = 16, 64 << 10
)

//go:embed names.txt
var namesFile string

var lists = wordlist.Lazy[struct {
	Globals, Printers, ObjectMembers, ForbiddenMembers, FixedMembers, ResultMembers wordlist.List
}](namesFile)

// Call is a call of tools.Name. Argument is JSON, or nil if there is none.
type Call struct {
	Name     string
	Argument jsontext.Value
}

var (
	errComputed = errors.New("it computes a call's argument as it runs")
	errIndirect = errors.New(`it could reach "tools" in other ways than by calling tools.NAME`)
	errSyntax   = errors.New("it is not JavaScript that can be read in one way only")
	errTooLarge = fmt.Errorf("it is over %d MiB or %d nodes, or stands for over %d times its size", maxBytes>>20, maxNodes, mostGrowth)
)

// Calls returns the calls that a script may make, or says why they cannot be known. An argument's member
// whose key is idle may be computed, and is then left out.
func Calls(script string, idle wordlist.List) ([]Call, error) {
	if len(script) > maxBytes {
		return nil, errTooLarge
	}
	tree, found, err := survey(script)
	if err != nil {
		return nil, err
	}
	// The parser takes these for comments, and a module does not.
	if spaced := strings.NewReplacer("<!--", "<! --", "-->", "-- >").Replace(script); spaced != script {
		if _, other, err := survey(spaced); err != nil || other.nodes != found.nodes {
			return nil, errSyntax
		}
	}
	r := reader{facts: found, idle: idle, constants: map[*js.Var]any{}, room: mostGrowth*len(script) + growthSlack}
	js.Walk(&r, tree)
	if r.room < 0 {
		return nil, errTooLarge
	} else if r.err != nil {
		return nil, r.err
	}
	return r.calls, nil
}

func survey(script string) (*js.AST, *facts, error) {
	tree, err := js.Parse(parse.NewInputString(script), js.Options{})
	if err != nil {
		return nil, nil, errSyntax
	}
	found := &facts{assigned: varSet{}, stepped: varSet{}, escaped: varSet{}, counters: varSet{}}
	js.Walk(surveyor{facts: found}, tree)
	if found.nodes > maxNodes {
		return nil, nil, errTooLarge
	} else if found.isIndirect || !found.indexesAreNumbers() {
		return nil, nil, errIndirect
	}
	return tree, found, nil
}

// resolved returns the one Var that stands for all uses of a variable, or nil for any other node.
func resolved(node js.INode) *js.Var {
	v, _ := node.(*js.Var)
	for v != nil && v.Link != nil {
		v = v.Link
	}
	return v
}

// globalName returns "" for anything but a variable that the script has not declared.
func globalName(node js.INode) string {
	if v := resolved(node); v != nil && v.Decl == js.NoDecl {
		return string(v.Data)
	}
	return ""
}

// memberOf reads x.name and x["name"]. It returns nil for any other node.
func memberOf(node js.INode) (of js.IExpr, name string) {
	switch member := node.(type) {
	case *js.DotExpr:
		return member.X, member.Y.String()
	case *js.IndexExpr:
		if key, isLiteral := member.Y.(*js.LiteralExpr); isLiteral && key.TokenType == js.StringToken {
			if name, isPlain := unescape(key.Data[1 : len(key.Data)-1]); isPlain {
				return member.X, name
			}
		}
	}
	return nil, ""
}

func isMember(node js.INode, global, name string) bool {
	of, member := memberOf(node)
	return member == name && globalName(of) == global
}

// toolOf returns the name of the tool that a call calls, or "".
func toolOf(call *js.CallExpr) string {
	if of, name := memberOf(call.X); resolved(of) != nil && string(resolved(of).Data) == "tools" {
		return name
	}
	return ""
}

// loop is a body that runs for each element of a list.
type loop struct {
	list js.IExpr
	// bindings take the element, and then its index.
	bindings []js.BindingElement
	body     *js.BlockStmt
}

// loopOf reads for (const x of list), and list.map or list.forEach with an arrow function.
func loopOf(node js.INode) (l loop, isLoop bool) {
	switch node := node.(type) {
	case *js.ForOfStmt:
		if declared, ok := node.Init.(*js.VarDecl); ok && declared.TokenType != js.VarToken && len(declared.List) == 1 {
			return loop{node.Value, declared.List, node.Body}, true
		}
	case *js.CallExpr:
		list, method := memberOf(node.X)
		if method != "map" && method != "forEach" || len(node.Args.List) != 1 {
			return l, false
		}
		// A third parameter would be the list itself.
		if arrow, ok := node.Args.List[0].Value.(*js.ArrowFunc); ok && len(arrow.Params.List) <= 2 && arrow.Params.Rest == nil {
			return loop{list, arrow.Params.List, &arrow.Body}, true
		}
	}
	return l, false
}
