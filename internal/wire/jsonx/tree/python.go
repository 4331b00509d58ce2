package tree

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

var errPython = errors.New("not the repr of one Python container or call")

// Python parses the repr of a dict, list, tuple, set or constructor call.
//
// A call with keyword arguments is an object, in which a positional argument has its
// position as key. A call with one positional argument is that argument, and any other a
// list. An enum member is its value. A repr such as <Foo object at 0x1> is an error,
// because nothing tells where its text ends.
func Python(text string) (Node, error) {
	p := python{rest: text}
	p.space()
	if size := p.nameSize(); size == len(p.rest) || p.rest[size] != '(' && (size > 0 || p.rest[0] != '[' && p.rest[0] != '{') {
		return Node{}, errPython
	}
	node, err := p.value()
	if err != nil {
		return Node{}, err
	}
	if p.space(); p.rest != "" {
		return Node{}, errPython
	}
	return node, nil
}

type python struct {
	rest         string
	depth, nodes int
}

func (p *python) space() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *python) take(prefix string) (found bool) {
	p.space()
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *python) cut(size int) (text string) {
	text, p.rest = p.rest[:size], p.rest[size:]
	return text
}

// nameSize measures a dotted name.
func (p *python) nameSize() int {
	for i, r := range p.rest {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r != '.' && !unicode.IsDigit(r)) {
			return i
		}
	}
	return len(p.rest)
}

func (p *python) value() (Node, error) {
	if p.nodes++; p.nodes > maxNodes {
		return Node{}, errTooMany
	}
	switch {
	case p.take("["):
		return p.items("]", false)
	case p.take("("):
		return p.items(")", false)
	case p.take("{"):
		return p.items("}", false)
	case p.take("<"):
		return p.enum()
	case p.take("..."): // a container that holds itself
		return Node{Kind: String, Text: "..."}, nil
	}
	name := p.cut(p.nameSize())
	switch {
	case strings.HasPrefix(p.rest, "'"), strings.HasPrefix(p.rest, `"`):
		return p.str(name)
	case name == "":
		return p.number()
	case strings.HasPrefix(p.rest, "("):
		p.cut(1)
		return p.items(")", true)
	case name == "None":
		return Node{Text: "null"}, nil
	case name == "True", name == "False":
		return Node{Text: strings.ToLower(name)}, nil
	case name == "inf", name == "nan", strings.Contains(name, "."): // as in tzinfo=datetime.timezone.utc
		return Node{Kind: String, Text: name}, nil
	}
	return Node{}, errPython
}

// items reads a container or the arguments of a call, after the opening bracket.
func (p *python) items(end string, call bool) (Node, error) {
	if p.depth++; p.depth > MaxDepth {
		return Node{}, errDepth
	}
	node, keys := Node{Kind: List, Children: []Node{}}, 0
	for !p.take(end) {
		child, keyed, err := p.item(end == "}", call)
		if err != nil {
			return Node{}, err
		}
		if keyed {
			keys++
		} else if keys > 0 {
			return Node{}, errPython
		}
		node.Children = append(node.Children, child)
		if !p.take(",") && !strings.HasPrefix(p.rest, end) {
			return Node{}, errPython
		}
	}
	p.depth--
	switch unkeyed := len(node.Children) - keys; {
	case call && keys == 0 && unkeyed == 1:
		return node.Children[0], nil
	case keys == 0 && (end != "}" || unkeyed > 0):
		return node, nil
	case !call && unkeyed > 0:
		return Node{}, errPython
	default:
		return keyedObject(node.Children, unkeyed)
	}
}

// keyedObject numbers the first children, which have no keys, and refuses a repeated key.
func keyedObject(children []Node, unkeyed int) (Node, error) {
	seen := make(map[string]bool, len(children))
	for i := range children {
		if i < unkeyed {
			children[i].Key = strconv.Itoa(i)
		}
		if seen[children[i].Key] {
			return Node{}, errRepeatedKey
		}
		seen[children[i].Key] = true
	}
	return Node{Kind: Object, Children: children}, nil
}

func (p *python) item(braces, call bool) (child Node, keyed bool, err error) {
	var key string
	if size := p.nameSize(); call && size > 0 && strings.HasPrefix(p.rest[size:], "=") {
		key = p.cut(size + 1)[:size]
	} else {
		start := p.rest
		if child, err = p.value(); err != nil {
			return Node{}, false, err
		}
		key = start[:len(start)-len(p.rest)]
		if !braces || !p.take(":") {
			return child, false, nil
		}
		if child.Kind == String || child.Kind == Number {
			key = child.Text
		}
	}
	child, err = p.value()
	child.Key = key
	return child, true, err
}

// enum reads the rest of <Status.OPEN: 'open'> or <Access.R|W: 6>, and of the <class 'int'>
// in a defaultdict.
func (p *python) enum() (Node, error) {
	if p.depth++; p.depth > MaxDepth {
		return Node{}, errDepth
	}
	name := p.cut(p.nameSize())
	for p.take("|") {
		p.cut(p.nameSize())
	}
	if name == "" || name != "class" && !p.take(":") {
		return Node{}, errPython
	}
	node, err := p.value()
	if p.depth--; err == nil && !p.take(">") {
		return Node{}, errPython
	}
	return node, err
}

// number takes what JSON does. An infinity becomes a string, since JSON has none.
func (p *python) number() (Node, error) {
	size := 0
	for size < len(p.rest) && (ascii.IsAlphanumeric(p.rest[size]) || strings.IndexByte("+-.", p.rest[size]) >= 0) {
		size++
	}
	switch text := p.cut(size); {
	case text == "-inf":
		return Node{Kind: String, Text: text}, nil
	case jsontext.Value(text).Kind() == '0' && jsontext.Value(text).IsValid():
		return Node{Kind: Number, Text: text}, nil
	}
	return Node{}, errPython
}

// str reads a string. It refuses what repr never writes: a line break or an unknown escape.
func (p *python) str(prefix string) (Node, error) {
	if prefix != "" && prefix != "b" && prefix != "u" {
		return Node{}, errPython
	}
	stops := p.cut(1) + "\\\n\r"
	var text []byte
	for {
		size := strings.IndexAny(p.rest, stops)
		if size < 0 || p.rest[size] < ' ' {
			return Node{}, errPython
		}
		plain := p.cut(size)
		if p.rest[0] == stops[0] {
			if p.cut(1); text != nil {
				plain = string(append(text, plain...))
			}
			// Bytes that are no text become U+FFFD, as they would on the way to JSON.
			return Node{Kind: String, Text: strings.ToValidUTF8(plain, "\uFFFD")}, nil
		}
		var known bool
		if text, known = p.escape(append(text, plain...), prefix == "b"); !known {
			return Node{}, errPython
		}
	}
}

func (p *python) escape(text []byte, bytes bool) ([]byte, bool) {
	if len(p.rest) < 2 {
		return nil, false
	}
	c := p.cut(2)[1]
	if i := strings.IndexByte(`\'"abfnrtv`, c); i >= 0 {
		return append(text, "\\'\"\a\b\f\n\r\t\v"[i]), true
	}
	digits, base := "", 16
	if i := strings.IndexByte("xuU", c); i >= 0 && len(p.rest) >= 2<<i && (i == 0 || !bytes) {
		digits = p.cut(2 << i)
	} else if c-'0' < 8 {
		for digits, base = string(rune(c)), 8; len(digits) < 3 && p.rest != "" && p.rest[0]-'0' < 8; {
			digits += p.cut(1)
		}
	}
	code, err := strconv.ParseUint(digits, base, 32)
	if bytes {
		return append(text, byte(code)), err == nil && code <= 0xff
	}
	return utf8.AppendRune(text, rune(code)), err == nil && code <= unicode.MaxRune
}
