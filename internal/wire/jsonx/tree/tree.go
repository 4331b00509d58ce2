// Package tree reads JSON, YAML and lines of text into one shape, strictly:
// what two parsers could read differently is an error, and numbers keep their
// spelling.
package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply lists and objects may nest.
const MaxDepth = 64

// maxNodes bounds the values of one text. A node takes 64 bytes and "0," two, so a
// limit on the text alone would not bound memory.
const maxNodes = 1 << 21

// Kind is the type of a node.
type Kind uint8

// The kinds.
const (
	Literal Kind = iota // null, true or false
	String
	Number
	List
	Object
)

// Node is a value. Key is set on the children of an object.
type Node struct {
	Kind      Kind
	Key, Text string
	Children  []Node
}

var (
	errDepth       = fmt.Errorf("they nest more than %d levels deep", MaxDepth)
	errTooMany     = fmt.Errorf("they hold more than %d values", maxNodes)
	errRepeatedKey = errors.New("a key is repeated")
	errCaseVariant = errors.New("two keys differ only in case")
)

// reader reads one text. Its nodes share that text's memory where they can.
type reader struct {
	jsontext.Decoder
	input bytes.Buffer
	text  string
	open  []Node // the children of the lists and objects that are not closed yet
	nodes int
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// JSON parses one JSON value. Its errors quote nothing from the input.
func JSON(data []byte) (Node, error) {
	p, _ := readers.Get().(*reader)
	defer p.release()
	p.input, p.text = *bytes.NewBuffer(data), string(data)
	p.Reset(&p.input)
	node, err := p.value()
	if err == nil {
		if _, err = p.ReadToken(); errors.Is(err, io.EOF) {
			return node, nil
		}
	}
	switch {
	case errors.Is(err, errDepth), errors.Is(err, errTooMany):
		return Node{}, err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return Node{}, errRepeatedKey
	}
	return Node{}, fmt.Errorf("they are not valid JSON after byte %d", p.InputOffset())
}

func (p *reader) release() {
	clear(p.open)
	p.text, p.open, p.nodes = "", p.open[:0], 0
	readers.Put(p)
}

func (p *reader) value() (Node, error) {
	if p.nodes++; p.nodes > maxNodes {
		return Node{}, errTooMany
	}
	kind := Literal
	switch p.PeekKind() {
	case '[':
		return p.children(List, ']')
	case '{':
		return p.children(Object, '}')
	case '"':
		kind = String
	case '0':
		kind = Number
	}
	text, err := p.scalar()
	return Node{Kind: kind, Text: text}, err
}

func (p *reader) scalar() (string, error) {
	raw, err := p.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(p.InputOffset())
	text := p.text[end-len(raw) : end]
	if text[0] != '"' {
		return text, nil
	}
	if strings.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1], nil
	}
	plain, err := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
	return string(plain), err
}

func (p *reader) children(kind Kind, end jsontext.Kind) (Node, error) {
	if _, err := p.ReadToken(); err != nil {
		return Node{}, err
	}
	if p.StackDepth() > MaxDepth {
		return Node{}, errDepth
	}
	first := len(p.open)
	for p.PeekKind() != end {
		var key string
		var err error
		if kind == Object {
			if key, err = p.scalar(); err != nil {
				return Node{}, err
			}
		}
		child, err := p.value()
		if err != nil {
			return Node{}, err
		}
		child.Key = key
		p.open = append(p.open, child)
	}
	node := Node{Kind: kind, Children: make([]Node, len(p.open)-first)}
	copy(node.Children, p.open[first:])
	clear(p.open[first:])
	p.open = p.open[:first]
	_, err := p.ReadToken()
	return node, err
}

// Arguments parses the arguments of a tool call: an object, in which no two keys
// differ only in case. Nothing at all and null are the empty object.
func Arguments(data []byte) (Node, error) {
	if data = bytes.Trim(data, " \t\r\n"); len(data) == 0 || string(data) == "null" {
		return Node{Kind: Object}, nil
	}
	node, err := JSON(data)
	switch {
	case err != nil:
		return Node{}, err
	case node.Kind != Object:
		return Node{}, errors.New("they are not a JSON object")
	case node.hasCaseVariants():
		return Node{}, errCaseVariant
	}
	return node, nil
}

func (n *Node) hasCaseVariants() bool {
	cased := false
	for i := range n.Children {
		child := &n.Children[i]
		if len(child.Children) > 0 && child.hasCaseVariants() {
			return true
		}
		cased = cased || caseless(child.Key) != child.Key
	}
	if !cased { // the parser has refused keys that are the same
		return false
	}
	seen := map[string]bool{}
	for i := range n.Children {
		seen[caseless(n.Children[i].Key)] = true
	}
	return len(seen) < len(n.Children)
}

func caseless(key string) string {
	if key = strings.ToLower(key); strings.ContainsFunc(key, func(r rune) bool { return r > 0x7f }) {
		return strings.ToLower(strings.ToUpper(key)) // the long s matches s
	}
	return key
}

// Inner returns the list, object or string that a string holds as JSON.
func (n *Node) Inner() (Node, bool) {
	text := strings.TrimSpace(n.Text)
	if n.Kind != String || text == "" || strings.IndexByte(`{["`, text[0]) < 0 {
		return Node{}, false
	}
	inner, err := JSON([]byte(text))
	return inner, err == nil
}

// Child returns the member of an object that has the given key, or nil.
func (n *Node) Child(key string) *Node {
	if n == nil || n.Kind != Object {
		return nil
	}
	for i := range n.Children {
		if n.Children[i].Key == key {
			return &n.Children[i]
		}
	}
	return nil
}

// Strings calls visit with every key, string and number in the tree.
func (n *Node) Strings(visit func(text string, key bool)) {
	if n.Key != "" {
		visit(n.Key, true)
	}
	if n.Kind == String || n.Kind == Number {
		visit(n.Text, false)
	}
	for i := range n.Children {
		n.Children[i].Strings(visit)
	}
}

// AppendJSON appends the node as JSON. Invalid UTF-8 becomes U+FFFD.
func (n *Node) AppendJSON(b []byte) []byte {
	switch n.Kind {
	case String:
		b, _ = jsontext.AppendQuote(b, n.Text)
		return b
	case Literal, Number:
		return append(b, n.Text...)
	}
	brackets := "[]"
	if n.Kind == Object {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i := range n.Children {
		if i > 0 {
			b = append(b, ',')
		}
		if n.Kind == Object {
			b, _ = jsontext.AppendQuote(b, n.Children[i].Key)
			b = append(b, ':')
		}
		b = n.Children[i].AppendJSON(b)
	}
	return append(b, brackets[1])
}

// Lines reads text as an object with one member a line, whose keys may repeat.
// "[FILE] a" has the key "FILE", "size: 1" the key "size", and others "line".
func Lines(text string) (Node, error) {
	node := Node{Kind: Object}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, value, found := strings.Cut(line, ": ")
		if strings.HasPrefix(line, "[") {
			key, value, found = strings.Cut(line[1:], "] ")
		}
		if !found {
			key, value = "line", line
		}
		if line == "" {
			continue
		} else if len(node.Children) == maxNodes {
			return Node{}, errTooMany
		}
		node.Children = append(node.Children, Node{Kind: String, Key: key, Text: value})
	}
	return node, nil
}
