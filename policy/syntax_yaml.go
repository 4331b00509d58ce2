package policy

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// maxExpanded bounds the text that aliases stand for. Each value counts as
// nodeCost bytes more than its text.
const (
	maxExpanded = 16 << 20
	nodeCost    = 32
)

// maxKeys bounds one block mapping, which the parser reads in quadratic time.
const maxKeys = 5000

type yamlReader struct {
	lines    []string
	anchors  map[string]*node
	expanded int
}

func parseYAML(text string) (root *node, err error) {
	defer func() {
		if recover() != nil { // a fault in the parser must not take down a running service
			root, err = nil, faultAt(fileStart, "not valid YAML: check the brackets and the indentation")
		}
	}()
	r := yamlReader{lines: strings.Split(text, "\n"), anchors: map[string]*node{}}
	tokens := lexer.Tokenize(text)
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, cmp.Or(strayStar(tokens), r.syntaxError(err))
	}
	root = &node{}
	for _, doc := range file.Docs {
		if _, isDirective := doc.Body.(*ast.DirectiveNode); isDirective || doc.Body == nil {
			continue
		}
		if !root.isNull() {
			return nil, secondDocument(doc.Body.GetToken())
		}
		if root, err = r.value(doc.Body, 0); err != nil {
			return nil, err
		}
	}
	return root, nil
}

func tokenAt(t *token.Token) position {
	return position{Line: t.Position.Line, Column: t.Position.Column}
}

func secondDocument(t *token.Token) error {
	return faultAt(tokenAt(t), `a second document starts here, and a file holds one policy: remove the "---" and merge them`)
}

// checkTokens refuses what would cost the parser much time or memory, and a
// second document, which it may drop.
func checkTokens(tokens token.Tokens) error {
	brackets, ended := 0, false
	var indents []block
	for _, t := range tokens {
		opens := t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType
		switch t.Type {
		case token.CommentType:
			continue
		case token.DocumentHeaderType, token.DocumentEndType:
			ended = len(indents) > 0
			continue
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.TagType:
			return faultAt(tokenAt(t), `a policy has no YAML tags: put a value that starts with "!" in quotation marks`)
		}
		if ended {
			return secondDocument(t)
		}
		isKey := t.NextType() == token.MappingValueType
		if isKey && len(t.Value) > maxKeyBytes {
			return faultAt(tokenAt(t), "a key has at most %d bytes: shorten it", maxKeyBytes)
		}
		if brackets == 0 && (opens || isKey) {
			indents = enterBlock(indents, t.Position.Column)
		}
		if brackets == 0 && isKey {
			innermost := &indents[len(indents)-1]
			innermost.keys++
			if innermost.keys > maxKeys {
				return faultAt(tokenAt(t), "a YAML mapping has at most %d keys: write a larger policy in JSON", maxKeys)
			}
		}
		if brackets+len(indents) > maxDepth {
			return tooDeep(tokenAt(t))
		}
	}
	return nil
}

// strayStar finds a pattern that lacks its quotation marks. The parser takes it for an
// alias, and stumbles only later.
func strayStar(tokens token.Tokens) error {
	anchors := map[string]bool{}
	for _, t := range tokens {
		switch {
		case t.Type == token.AnchorType && t.Next != nil:
			anchors[t.Next.Value] = true
		case t.Type == token.AliasType && (t.Next == nil || !anchors[t.Next.Value]):
			return faultAt(tokenAt(t), `this reads as an alias, and has no anchor: put a key or value that starts with "*" in quotation marks`)
		}
	}
	return nil
}

// block is an indented list or mapping that is still open.
type block struct{ column, keys int }

// enterBlock takes the open blocks, outermost first, to those around a key or a dash in a column.
func enterBlock(open []block, column int) []block {
	open = slices.DeleteFunc(open, func(b block) bool { return b.column > column })
	if len(open) == 0 || open[len(open)-1].column < column {
		return append(open, block{column: column})
	}
	return open
}

func (r *yamlReader) line(number int) string {
	if number < 1 || number > len(r.lines) {
		return ""
	}
	return r.lines[number-1]
}

func (r *yamlReader) syntaxError(err error) error {
	failure, ok := errors.AsType[yaml.Error](err)
	if !ok || failure.GetToken() == nil {
		return faultAt(fileStart, "not valid YAML: %v", err)
	}
	at := tokenAt(failure.GetToken())
	fix := `check the indentation, the brackets, and that each key is followed by ": "`
	switch line := r.line(at.Line); {
	case strings.HasPrefix(line, "```"):
		fix = "remove the lines of the Markdown fence"
	case strings.Contains(line, "\u00a0"):
		fix = "replace the no-break spaces on this line with plain ones"
	case strings.Contains(line, "\t"):
		fix = "indent with spaces, not tabs"
	case strings.Contains(line, `\`):
		fix = "put a value that holds a backslash in single quotation marks"
	case strings.Contains(failure.GetMessage(), "reserved") || strings.Contains(failure.GetMessage(), "alias"):
		fix = `put a value that starts with "@" or "*" in quotation marks`
	}
	return faultAt(at, "not valid YAML: %s; %s", failure.GetMessage(), fix)
}

func (r *yamlReader) value(source ast.Node, depth int) (*node, error) {
	n := &node{at: tokenAt(source.GetToken())}
	if depth > maxDepth {
		return nil, tooDeep(n.at)
	}
	switch s := source.(type) {
	case *ast.MappingNode:
		return r.mapping(s, depth)
	case *ast.SequenceNode:
		n.kind = sequence
		for _, item := range s.Values {
			child, err := r.value(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.children = append(n.children, child)
		}
	case *ast.AnchorNode:
		anchored, err := r.value(s.Value, depth+1)
		r.anchors[s.Name.GetToken().Value] = anchored
		return anchored, err
	case *ast.AliasNode:
		name := s.Value.GetToken().Value
		if r.anchors[name] == nil {
			return nil, faultAt(n.at, `%s reads as an alias, and has no anchor: put a value that starts with "*" in quotation marks`, quote("*"+name))
		}
		return r.expand(r.anchors[name], n.at, depth)
	case *ast.LiteralNode:
		r.block(n, s)
	case *ast.NullNode:
	case ast.ScalarNode:
		t := s.GetToken()
		n.text, n.quoted = t.Value, t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
		if !n.quoted && strings.IndexAny(n.text, "“”‘’„") == 0 {
			return nil, faultAt(n.at, `%s is in typographic quotation marks: use straight ones`, n)
		}
	default:
		return nil, faultAt(n.at, `this form of YAML is not understood: write "key: value"`)
	}
	return n, nil
}

func (r *yamlReader) block(n *node, source *ast.LiteralNode) {
	n.text, n.quoted = source.Value.Value, true
	if !strings.HasPrefix(source.Start.Value, "|") {
		return
	}
	for range strings.Lines(n.text) {
		number := n.at.Line + len(n.lines) + 1
		line := r.line(number)
		n.lines = append(n.lines, position{Line: number, Column: 1 + len(line) - len(strings.TrimLeft(line, " \t"))})
	}
}

func (r *yamlReader) mapping(source *ast.MappingNode, depth int) (*node, error) {
	n := &node{kind: mapping, at: tokenAt(source.GetToken())}
	var merged *node
	for i, member := range source.Values {
		key, err := r.value(member.Key, depth+1)
		if err != nil {
			return nil, err
		}
		if i == 0 && !source.IsFlowStyle {
			n.at = key.at
		}
		if key.kind != scalar || key.isNull() {
			return nil, faultAt(key.at, "a key must be text, not %s: put it in quotation marks", key)
		}
		child, err := r.value(member.Value, depth+1)
		if err != nil {
			return nil, err
		}
		child.key, child.keyAt = key.text, key.at
		switch {
		case !member.Key.IsMergeKey():
			n.children = append(n.children, child)
		case merged != nil || child.kind != mapping:
			return nil, faultAt(key.at, `"<<" stands once in a mapping, and takes one alias of keys and values`)
		default:
			merged = child
		}
	}
	if merged != nil {
		n.inherit(merged)
	}
	return n, nil
}

// inherit adds the keys of base that n lacks.
func (n *node) inherit(base *node) {
	own := map[string]bool{}
	for _, c := range n.children {
		own[c.key] = true
	}
	for _, c := range base.children {
		if !own[c.key] {
			n.children = append(n.children, c)
		}
	}
}

// expand copies an anchored value for the alias at a position.
func (r *yamlReader) expand(anchored *node, alias position, depth int) (*node, error) {
	if r.expanded += nodeCost + len(anchored.key) + len(anchored.text); r.expanded > maxExpanded {
		return nil, faultAt(alias, "aliases expand to more than %d MiB: use fewer inside each other", maxExpanded>>20)
	}
	if depth > maxDepth {
		return nil, tooDeep(alias)
	}
	n := *anchored
	n.children = make([]*node, len(anchored.children))
	for i, c := range anchored.children {
		var err error
		if n.children[i], err = r.expand(c, alias, depth+1); err != nil {
			return nil, err
		}
	}
	return &n, nil
}
