package tree

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// maxYAML bounds the text given to the YAML parser, which is slow and hungry.
const maxYAML = 1 << 20

var errYAML = errors.New("not one plain YAML document")

// YAML parses one document. An alias is not expanded. Comments and tags are
// errors, because the tree would lose text that a model reads.
func YAML(text string) (Node, error) {
	if len(text) > maxYAML {
		return Node{}, errYAML
	}
	tokens := lexer.Tokenize(text)
	if !plainAndShallow(tokens) || parsingWork(tokens) > workPerByte*len(text)+spareWork {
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
