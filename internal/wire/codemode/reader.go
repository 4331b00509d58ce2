package codemode

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tdewolff/parse/v2/js"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// reader follows a script's constants and loops, and gathers its calls.
type reader struct {
	*facts
	idle      wordlist.List
	constants map[*js.Var]any
	calls     []Call
	// room is what is left for steps and bytes.
	room int
	err  error
}

func (r *reader) spend(cost int) bool {
	r.room -= cost
	return r.room >= 0
}

func (*reader) Exit(js.INode) {}

func (r *reader) Enter(node js.INode) js.IVisitor {
	if r.err != nil || !r.spend(1) {
		return nil
	}
	if l, isLoop := loopOf(node); isLoop && r.unroll(l) {
		return nil
	}
	switch node := node.(type) {
	case *js.VarDecl:
		for _, declared := range node.List {
			if v := resolved(declared.Binding); v != nil && node.TokenType != js.VarToken {
				r.define(v, r.evaluate(declared.Default))
			}
		}
	case *js.CallExpr:
		if name := toolOf(node); name != "" {
			r.call(name, node.Args.List)
		}
	}
	return r
}

// define makes a constant of a variable, unless it or its contents may change. It reports whether they may.
func (r *reader) define(v *js.Var, value any) (mayChange bool) {
	_, isList := value.([]any)
	_, isObject := value.(map[string]any)
	mayChange = (isList || isObject) && r.escaped[v]
	delete(r.constants, v)
	if value != nil && !mayChange && !r.assigned[v] && !r.stepped[v] {
		r.constants[v] = value
	}
	return mayChange
}

// unroll reads a loop's body once for each element, and reports false if those are not known.
func (r *reader) unroll(l loop) bool {
	elements, _ := r.evaluate(l.list).([]any)
	for i, element := range elements {
		given := []any{element, jsontext.Value(strconv.Itoa(i))}
		for j, binding := range l.bindings {
			r.bind(binding, given[j])
		}
		js.Walk(r, l.body)
	}
	return len(elements) > 0
}

// bind gives a loop's variables their values. Through one that escapes, the list itself could be changed.
func (r *reader) bind(target js.BindingElement, value any) {
	isKnown := target.Default == nil && value != nil
	switch pattern := target.Binding.(type) {
	case nil:
		return
	case *js.Var:
		isKnown = !r.define(resolved(pattern), value) && isKnown
	case *js.BindingArray:
		list, _ := value.([]any)
		isKnown = isKnown && pattern.Rest == nil && len(pattern.List) <= len(list)
		for i := 0; isKnown && i < len(pattern.List); i++ {
			r.bind(pattern.List[i], list[i])
		}
	case *js.BindingObject:
		object, _ := value.(map[string]any)
		isKnown = isKnown && pattern.Rest == nil
		for _, item := range pattern.List {
			name, _ := keyName(item.Key) // the survey has refused any other key
			r.bind(item.Value, object[name])
		}
	}
	if !isKnown {
		r.err = errComputed
	}
}

func (r *reader) call(name string, args []js.Arg) {
	call := Call{Name: name}
	if len(args) > 0 {
		var argument any
		if object, isObject := args[0].Value.(*js.ObjectExpr); isObject {
			argument = r.object(object, r.idle)
		} else {
			argument = r.evaluate(args[0].Value)
		}
		if argument == nil || len(args) > 1 || args[0].Rest {
			r.err = errComputed
			return
		}
		if !r.spendOn(argument) {
			return
		}
		encoded, err := json.Marshal(argument, json.Deterministic(true))
		call.Argument, r.err = encoded, cmp.Or(r.err, err)
	}
	const callCost = 64
	r.spend(callCost)
	r.calls = append(r.calls, call)
}

// spendOn pays for writing a value, in which one constant may stand many times.
func (r *reader) spendOn(value any) bool {
	switch value := value.(type) {
	case string:
		r.spend(len(value))
	case jsontext.Value:
		r.spend(len(value))
	case []any:
		for _, element := range value {
			if !r.spendOn(element) {
				break
			}
		}
	case map[string]any:
		for key, member := range value {
			if !r.spend(len(key)) || !r.spendOn(member) {
				break
			}
		}
	}
	return r.spend(1)
}
