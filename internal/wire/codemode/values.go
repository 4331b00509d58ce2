package codemode

import (
	"bytes"
	"maps"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tdewolff/parse/v2/js"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// evaluate returns a string, an []any, a map[string]any or, for any other JSON, a jsontext.Value.
// It returns nil for what is only known when the script runs.
func (r *reader) evaluate(node js.IExpr) any {
	if !r.spend(1) {
		return nil
	}
	switch node := node.(type) {
	case *js.Var:
		return r.constants[resolved(node)]
	case *js.GroupExpr:
		return r.evaluate(node.X)
	case *js.LiteralExpr:
		r.spend(len(node.Data))
		return literal(node)
	case *js.UnaryExpr:
		if number, isKnown := r.evaluate(node.X).(jsontext.Value); isKnown && node.Op == js.NegToken && isNumber(node.X) {
			return append(jsontext.Value("-"), number...)
		}
	case *js.TemplateExpr:
		return r.template(node)
	case *js.BinaryExpr:
		if node.Op != js.AddToken {
			return nil
		} else if left, isText := r.evaluate(node.X).(string); isText {
			return r.join([]any{left, r.evaluate(node.Y)}, "")
		}
	case *js.ArrayExpr:
		return r.list(node)
	case *js.ObjectExpr:
		return r.object(node, nil)
	case *js.DotExpr, *js.IndexExpr:
		return r.member(node)
	case *js.CallExpr:
		return r.joinCall(node)
	}
	return nil
}

func literal(node *js.LiteralExpr) any {
	if node.TokenType == js.StringToken {
		if text, isPlain := unescape(node.Data[1 : len(node.Data)-1]); isPlain {
			return text
		}
	} else if spelled := jsontext.Value(bytes.ReplaceAll(node.Data, []byte("_"), nil)); spelled.IsValid() {
		return spelled
	}
	return nil
}

func (r *reader) template(node *js.TemplateExpr) any {
	isRaw := node.Tag != nil
	if isRaw && !isMember(node.Tag, "String", "raw") {
		return nil
	}
	var pieces []any
	add := func(spelled []byte) {
		spelled = bytes.ReplaceAll(bytes.ReplaceAll(spelled, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
		if isRaw {
			pieces = append(pieces, string(spelled))
		} else if text, isPlain := unescape(spelled); isPlain {
			pieces = append(pieces, text)
		} else {
			pieces = append(pieces, nil)
		}
	}
	for _, part := range node.List {
		add(part.Value[1 : len(part.Value)-len("${")])
		pieces = append(pieces, r.evaluate(part.Expr))
	}
	add(node.Tail[1 : len(node.Tail)-1])
	return r.join(pieces, "")
}

var wholeNumber = wordlist.Pattern(`^(0|-?[1-9]\d{0,14})$`)

// join takes strings, and the numbers that JavaScript writes as they were spelled.
func (r *reader) join(pieces []any, between string) any {
	texts := make([]string, len(pieces))
	for i, piece := range pieces {
		text, isText := piece.(string)
		if number, _ := piece.(jsontext.Value); wholeNumber().Match(number) {
			text, isText = string(number), true
		}
		if texts[i] = text; !isText || !r.spend(1+len(text)+len(between)) {
			return nil
		}
	}
	return strings.Join(texts, between)
}

func (r *reader) joinCall(call *js.CallExpr) any {
	of, method := memberOf(call.X)
	if method != "join" || len(call.Args.List) != 1 || call.Args.List[0].Rest {
		return nil
	}
	pieces, isList := r.evaluate(of).([]any)
	between, isText := r.evaluate(call.Args.List[0].Value).(string)
	if !isList || !isText {
		return nil
	}
	return r.join(pieces, between)
}

func (r *reader) list(node *js.ArrayExpr) any {
	list := []any{}
	for _, element := range node.List {
		value := r.evaluate(element.Value)
		if value == nil || element.Spread {
			return nil
		}
		list = append(list, value)
	}
	return list
}

// object leaves out the idle members that are not known.
func (r *reader) object(node *js.ObjectExpr, idle wordlist.List) any {
	object := map[string]any{}
	for _, property := range node.List {
		value := r.evaluate(property.Value)
		name, isPlain := keyName(property.Name)
		spread, isObject := value.(map[string]any)
		switch {
		case property.Spread && isObject && r.spend(len(spread)):
			maps.Copy(object, spread)
		case isPlain && value != nil:
			object[name] = value
		case isPlain && idle.Has(name):
			delete(object, name)
		default:
			return nil
		}
	}
	return object
}

func (r *reader) member(node js.IExpr) any {
	if of, name := memberOf(node); of != nil {
		object, _ := r.evaluate(of).(map[string]any)
		return object[name]
	}
	index, _ := node.(*js.IndexExpr) // a dot always has a name
	list, _ := r.evaluate(index.X).([]any)
	number, _ := r.evaluate(index.Y).(jsontext.Value)
	if i, err := strconv.Atoi(string(number)); err == nil && i >= 0 && i < len(list) {
		return list[i]
	}
	return nil
}

// keyName reads a key that is written as a name or a string.
func keyName(key *js.PropertyName) (name string, isPlain bool) {
	switch {
	case key == nil, key.Computed != nil, js.IsNumeric(key.Literal.TokenType):
		return "", false
	case key.Literal.TokenType == js.StringToken:
		return unescape(key.Literal.Data[1 : len(key.Literal.Data)-1])
	}
	return string(key.Literal.Data), !bytes.Contains(key.Literal.Data, []byte(`\`))
}

var (
	escape = wordlist.Pattern(`(?s)\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u\{[[:xdigit:]]+\}|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|\r\n|\d+|.)`)
	// A backslash at the end of a line stands for nothing.
	shortEscapes = map[string]string{"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\x00", "\n": "", "\r": "", "\r\n": "", "\u2028": "", "\u2029": ""}
)

// unescape reads what stands between a string's quotes.
func unescape(spelled []byte) (text string, isPlain bool) {
	isPlain = utf8.Valid(spelled)
	text = escape().ReplaceAllStringFunc(string(spelled), func(sequence string) string {
		rest := sequence[1:]
		if short, isShort := shortEscapes[rest]; isShort {
			return short
		} else if !strings.ContainsAny(rest[:1], "ux0123456789") {
			return rest
		}
		first, second, isPair := strings.Cut(strings.Trim(rest[1:], "{}"), `\u`)
		code, err := strconv.ParseInt(first, 16, 32)
		if low, _ := strconv.ParseInt(second, 16, 32); isPair {
			code = int64(utf16.DecodeRune(rune(code), rune(low)))
		}
		isPlain = isPlain && err == nil && rest[0] > '9' && utf8.ValidRune(rune(code))
		return string(rune(code))
	})
	return text, isPlain
}
