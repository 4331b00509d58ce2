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
	errRepeatedKey = errors.New("a key is repeated")
	errCaseVariant = errors.New("two keys differ only in case")
)

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// JSON parses one JSON value. Its errors quote nothing from the input.
func JSON(data []byte) (Node, error) {
	decoder, _ := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(data))
	node, err := decode(decoder)
	if err == nil {
		if _, err = decoder.ReadToken(); errors.Is(err, io.EOF) {
			return node, nil
		}
	}
	switch {
	case errors.Is(err, errDepth):
		return Node{}, errDepth
	case errors.Is(err, jsontext.ErrDuplicateName):
		return Node{}, errRepeatedKey
	}
	return Node{}, fmt.Errorf("they are not valid JSON after byte %d", decoder.InputOffset())
}

func decode(decoder *jsontext.Decoder) (Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return Node{}, err
	}
	switch token.Kind() {
	case '"':
		return Node{Kind: String, Text: token.String()}, nil
	case '0':
		return Node{Kind: Number, Text: token.String()}, nil
	case '[':
		return decodeChildren(decoder, List, ']')
	case '{':
		return decodeChildren(decoder, Object, '}')
	}
	return Node{Text: token.String()}, nil
}

func decodeChildren(decoder *jsontext.Decoder, kind Kind, end jsontext.Kind) (Node, error) {
	if decoder.StackDepth() > MaxDepth {
		return Node{}, errDepth
	}
	node := Node{Kind: kind, Children: make([]Node, 0, 4)}
	for decoder.PeekKind() != end {
		var key string
		if kind == Object {
			token, err := decoder.ReadToken()
			if err != nil {
				return Node{}, err
			}
			key = token.String()
		}
		child, err := decode(decoder)
		if err != nil {
			return Node{}, err
		}
		child.Key = key
		node.Children = append(node.Children, child)
	}
	_, err := decoder.ReadToken()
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
	seen := map[string]bool{}
	for i := range n.Children {
		child := &n.Children[i]
		if len(child.Children) > 0 && child.hasCaseVariants() {
			return true
		}
		if n.Kind == Object {
			key := strings.ToLower(child.Key)
			if strings.ContainsFunc(key, func(r rune) bool { return r > 0x7f }) {
				key = strings.ToLower(strings.ToUpper(key)) // the long s matches s
			}
			if seen[key] {
				return true
			}
			seen[key] = true
		}
	}
	return false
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
func Lines(text string) Node {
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
		if line != "" {
			node.Children = append(node.Children, Node{Kind: String, Key: key, Text: value})
		}
	}
	return node
}
