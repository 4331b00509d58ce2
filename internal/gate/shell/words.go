package shell

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// value is a word, or what a command prints. A "*" stands for each computed part.
type value struct {
	text string
	// open is true if even the start is computed, so that a path could be anywhere.
	open bool
	// piped is the content of a process substitution.
	piped *value
	// draft is what the agent wrote into the file of which this is the content.
	file  string
	draft *draft
	// grown is where a text that was joined from many is built, so that more can be added in place.
	grown *strings.Builder
	Flow
}

func literal(text string) value { return value{text: text} }

func unknown(flow Flow) value {
	flow.Computed = true
	return value{text: "*", open: true, Flow: flow}
}

// isWrittenFile reports whether v is the content of a file that the agent wrote from its start.
func (v value) isWrittenFile() bool { return v.draft != nil && v.draft.whole && len(v.Downloads) == 0 }

// withText is a part of v.
func (v value) withText(text string) value {
	return value{text: text, open: v.Computed && strings.HasPrefix(text, "*") && (v.open || text != v.text), Flow: v.Flow}
}

func (a *analysis) concat(first, second value) value {
	a.spend(partCost + len(second.text) + second.cost())
	if first.text == "" {
		second.Flow = first.with(second.Flow)
		return second
	}
	joined := value{open: first.open, grown: first.grown, Flow: first.with(second.Flow)}
	if joined.grown == nil || joined.grown.String() != first.text {
		a.spend(len(first.text))
		joined.grown = new(strings.Builder)
		joined.grown.Grow(len(first.text) + len(second.text))
		joined.grown.WriteString(first.text)
	}
	joined.grown.WriteString(second.text)
	joined.text = joined.grown.String()
	return joined
}

func (a *analysis) join(values []value) (joined value) {
	texts := make([]string, len(values))
	for i, v := range values {
		a.spend(stepCost + len(v.text) + v.cost())
		texts[i], joined.Flow = v.text, joined.with(v.Flow)
	}
	joined.text, joined.open = strings.Join(texts, " "), len(values) > 0 && values[0].open
	return joined
}

// words expands arguments: braces multiply, and unquoted expansions split.
func (a *analysis) words(list []*syntax.Word) (values []value) {
	for _, word := range list {
		v := a.word(word)
		splits, braces, quoted := false, false, false
		for _, part := range word.Parts {
			switch p := part.(type) {
			case *syntax.ParamExp, *syntax.CmdSubst:
				splits = true
			case *syntax.Lit:
				braces = braces || strings.Contains(p.Value, "{")
			case *syntax.DblQuoted:
				quoted = true
				if len(p.Parts) == 1 {
					all, ok := p.Parts[0].(*syntax.ParamExp)
					splits = splits || ok && all.Param != nil && all.Param.Value == "@"
				}
			}
		}
		switch {
		case splits && (!quoted || len(word.Parts) == 1):
			values = append(values, a.fields(v)...)
		case braces:
			values = append(values, a.alternatives(v)...)
		default:
			values = append(values, v)
		}
	}
	return values
}

func (a *analysis) fields(v value) (values []value) {
	a.spend(len(v.text))
	for field := range strings.FieldsSeq(v.text) {
		a.spend(stepCost + v.cost())
		values = append(values, v.withText(field))
	}
	return values
}

func (a *analysis) alternatives(v value) (values []value) {
	for pending := []string{v.text}; len(pending) > 0; pending = pending[1:] {
		a.spend(stepCost + len(v.text) + v.cost())
		text := pending[0]
		end := strings.IndexByte(text, '}')
		start := strings.LastIndexByte(text[:max(0, end)], '{')
		if start < 0 || !strings.Contains(text[start:end], ",") && !strings.Contains(text[start:end], "..") {
			values = append(values, v.withText(text))
			continue
		}
		choices := strings.Split(text[start+1:end], ",")
		if len(choices) == 1 {
			choices[0] = "*" // a range
		}
		if len(pending)-1+len(choices) > maxAlternatives {
			a.opaque(fmt.Sprintf("its braces expand to more than %d words", maxAlternatives))
			break
		}
		for _, choice := range choices {
			a.spend(len(text))
			pending = append(pending, text[:start]+choice+text[end+1:])
		}
	}
	return values
}

func (a *analysis) word(word *syntax.Word) value {
	if word == nil {
		return value{}
	}
	return a.parts(word.Parts, "")
}

func (a *analysis) hereDocument(redirect *syntax.Redirect) value {
	if redirect.Hdoc == nil {
		return value{}
	}
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return literal(redirect.Hdoc.Lit())
	}
	return a.parts(redirect.Hdoc.Parts, "$`\\")
}

// parts joins the parts of a word. A backslash escapes the given characters, or any.
func (a *analysis) parts(parts []syntax.WordPart, escapable string) (v value) {
	for _, part := range parts {
		var next value
		switch p := part.(type) {
		case *syntax.Lit:
			next = literal(unescape(p.Value, escapable))
		case *syntax.SglQuoted:
			if next = literal(p.Value); p.Dollar {
				next = decodeEscapes(next)
			}
		case *syntax.DblQuoted:
			next = a.parts(p.Parts, "$`\\\"")
		case *syntax.ParamExp:
			next = a.parameter(p)
		case *syntax.CmdSubst:
			next = a.apart(func() value { return a.statements(p.Stmts, value{}) })
			next.text = strings.TrimRight(next.text, "\n")
		case *syntax.ProcSubst:
			var in value
			if p.Op == syntax.CmdOut {
				in = unknown(Flow{})
			}
			out := a.apart(func() value { return a.statements(p.Stmts, in) })
			next = value{text: "/dev/fd/63", piped: &out, Flow: out.Flow}
		case *syntax.ArithmExp:
			next = value{text: "0", Flow: a.substitutionsIn(p)}
		default:
			next = unknown(a.substitutionsIn(p))
		}
		v = a.concat(v, next)
	}
	return v
}

func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// decodeEscapes reads C's escapes. A number that Go reads differently makes the text computed.
func decodeEscapes(v value) value {
	var plain strings.Builder
	for rest := v.text; rest != ""; {
		c, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			if len(rest) > 1 && strings.IndexByte("01234567xuU", rest[1]) >= 0 {
				v.Computed = true
			}
			c, tail = rune(rest[0]), rest[1:]
		}
		plain.WriteRune(c)
		rest = tail
	}
	v.text = plain.String()
	return v
}

func (a *analysis) parameter(p *syntax.ParamExp) value {
	if p.Param == nil {
		return unknown(a.substitutionsIn(p))
	}
	v := a.variable(p.Param.Value)
	switch {
	case p.Param.Value == "BASH_SOURCE" && !v.Computed:
		return v
	case p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil:
		return unknown(v.with(a.substitutionsIn(p)))
	case p.Exp == nil:
		return v
	}
	operand := a.word(p.Exp.Word)
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if _, set := a.variables[p.Param.Value]; v.text == "" || v.open && !set {
			operand.Flow = operand.with(Flow{Secret: v.Secret, key: v.key})
			return operand
		}
		return v
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return v
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		if !strings.ContainsAny(operand.text, "*?[") {
			return v.withText(strings.TrimSuffix(v.text, operand.text))
		}
		if dot := strings.LastIndexByte(v.text, '.'); operand.text == ".*" && dot > 0 {
			return v.withText(v.text[:dot])
		}
	default:
	}
	return unknown(v.with(operand.Flow))
}

func (a *analysis) variable(name string) value {
	a.spend(len(name))
	if v, set := a.variables[name]; set {
		return v
	}
	switch name {
	case "IFS":
		return literal(" ")
	case "PWD":
		return literal(a.dir)
	case "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR":
		return literal(a.root)
	}
	if usual := lists().UsualValue[name]; usual != nil {
		return literal(usual[0])
	}
	if IsSecretName(name) {
		return unknown(Flow{Secret: true, key: name})
	}
	return unknown(Flow{})
}

// IsSecretName reports whether a variable or setting is named like a credential.
func IsSecretName(name string) bool {
	name = strings.ToLower(name)
	return lists().SecretEndings.Any(strings.HasSuffix, name) && name != "pwd" && name != "oldpwd"
}

// setVariable also notes the variables that redirect a program or make it run another.
func (a *analysis) setVariable(name string, v value) {
	a.spend(len(name))
	a.variables[name] = v
	switch upper := strings.ToUpper(name); {
	case v.text == "":
	case lists().ProxyVariables.Has(upper):
		a.add(Action{Op: Send, Target: v.text, Flow: v.Flow})
	case lists().RegistryVariables.Has(upper):
		a.registry(v)
	case lists().CodeVariables.Has(name):
		a.apart(func() value { return a.shellCode(v, value{}) })
	case lists().LoaderVariables.Has(name):
		a.opaque("it changes what other programs run")
	}
}

// substitutionsIn follows the commands inside a construct whose own value is not worked out.
func (a *analysis) substitutionsIn(node syntax.Node) (flow Flow) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch n := inner.(type) {
		case *syntax.Word:
			if inner != node {
				flow = flow.with(a.word(n).Flow)
				return false
			}
		case *syntax.Stmt:
			flow = flow.with(a.statement(n, value{}).Flow)
			return false
		}
		return true
	})
	return flow
}

func textsOfValues(values []value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.text
	}
	return texts
}
