package tree

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// These bound what is given to the YAML parser, which is slow and hungry. It copies
// the path of keys for each value, and a mapping's members for each key.
const (
	maxYAML          = 1 << 20
	maxYAMLPathBytes = 512
	maxYAMLKeys      = 1000
)

var errYAML = errors.New("not one plain YAML document")

// YAML parses one document. An alias is not expanded. Comments and tags are
// errors, because the tree would lose text that a model reads.
func YAML(text string) (Node, error) {
	if len(text) > maxYAML {
		return Node{}, errYAML
	}
	tokens := lexer.Tokenize(text)
	if !plainAndShallow(tokens) || !hasModestKeys(tokens) {
		return Node{}, errYAML
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil || len(file.Docs) != 1 {
		return Node{}, errYAML
	}
	return fromYAML(file.Docs[0].Body, 0)
}

func plainAndShallow(tokens token.Tokens) bool {
	depth, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.CommentType, token.TagType:
			return false
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		case token.SequenceEntryType:
			dashes++
		default:
			dashes = 0
		}
		if depth+dashes > MaxDepth {
			return false
		}
	}
	return true
}

// openKey is a key whose value may go on.
type openKey struct {
	brackets, column int
	// pathBytes counts the keys above it too, and number those before it in its mapping.
	pathBytes, number int
}

func hasModestKeys(tokens token.Tokens) bool {
	open, brackets := []openKey{{column: -1}}, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
			open = slices.DeleteFunc(open, func(k openKey) bool { return k.brackets > brackets })
		case token.MappingKeyType: // "? key", which can be of any shape
			return false
		default:
		}
		if t.NextType() != token.MappingValueType && t.Type != token.SequenceEntryType {
			continue
		}
		next := openKey{brackets: brackets}
		if brackets == 0 {
			next.column = t.Position.Column
		}
		if open = enterKey(open, next, t); open[len(open)-1].pathBytes > maxYAMLPathBytes || open[len(open)-1].number > maxYAMLKeys {
			return false
		}
	}
	return true
}

// enterKey closes the keys that a key or a dash ends, and opens a key.
func enterKey(open []openKey, next openKey, t *token.Token) []openKey {
	open = slices.DeleteFunc(open, func(k openKey) bool { return k.brackets == next.brackets && k.column > next.column })
	if t.Type == token.SequenceEntryType {
		return open
	}
	if last := open[len(open)-1]; last.brackets == next.brackets && last.column == next.column {
		open, next.number = open[:len(open)-1], last.number
	}
	next.pathBytes, next.number = open[len(open)-1].pathBytes+len(t.Value)+len("."), next.number+1
	return append(open, next)
}

func fromYAML(node ast.Node, depth int) (Node, error) {
	if depth > MaxDepth {
		return Node{}, errDepth
	}
	switch n := node.(type) {
	case *ast.MappingNode:
		object := Node{Kind: Object}
		for _, member := range n.Values {
			child, err := fromYAML(member.Value, depth+1)
			if err != nil {
				return Node{}, err
			}
			child.Key = member.Key.GetToken().Value
			object.Children = append(object.Children, child)
		}
		return object, nil
	case *ast.SequenceNode:
		list := Node{Kind: List}
		for _, item := range n.Values {
			child, err := fromYAML(item, depth+1)
			if err != nil {
				return Node{}, err
			}
			list.Children = append(list.Children, child)
		}
		return list, nil
	case *ast.AnchorNode:
		return fromYAML(n.Value, depth+1)
	case *ast.AliasNode, *ast.NullNode:
		return Node{Text: "null"}, nil
	case *ast.BoolNode:
		return Node{Text: strings.ToLower(n.Token.Value)}, nil
	case *ast.LiteralNode:
		return Node{Kind: String, Text: n.Value.Value}, nil
	case ast.ScalarNode:
		return Node{Kind: String, Text: n.GetToken().Value}, nil
	}
	return Node{}, errYAML
}
