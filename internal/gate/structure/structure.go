// Package structure finds the data in a tool's result: JSON or a Python repr, bare or inside
// what hosts and servers wrap around it. It never opens a field that holds free text.
package structure

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// opening matches what may stand before the data: a code fence, a tag, or one short line that ends in a colon.
var opening = wordlist.Pattern("^(?:[^\n{\\[]{0,120}:[ \t\r]*\n\\s*)?(?:```[a-z]*\\s+|<[\\w-]+[^<>\n]{0,200}>\\s*)?")

var closing = wordlist.Pattern("^\\s*(?:```|</[\\w-]+>)?$")

// Parse returns the list or object that a text is, and the text around it.
func Parse(text string) (data tree.Node, around string, ok bool) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if strings.HasPrefix(text, `"`) { // some servers encode their sentence once more
		if quoted, err := tree.JSON([]byte(text)); err == nil {
			text = strings.TrimSpace(quoted.Text)
		}
	}
	if inner, outer, isFenced := fenced(text); isFenced {
		data, err := tree.JSON([]byte(inner))
		return data, outer, err == nil
	}
	end := strings.LastIndexAny(text, "]})") + 1
	if end == 0 || end < len(text) && !closing().MatchString(text[end:]) {
		return data, "", false
	}
	start := 0
	if text[0] != '{' && text[0] != '[' {
		const longest = 400
		start = min(end, len(opening().FindString(text[:min(len(text), longest)])))
	}
	data, err := tree.JSON([]byte(text[start:end]))
	if err != nil {
		data, err = tree.Python(text[start:end])
	}
	return data, text[:start] + text[end:], err == nil
}

// maxWrappers is how many wrappers are opened, one inside the other.
const maxWrappers = 4

// Unwrap visits what a host's wrappers hold: the blocks of an MCP result, and a lone "result" or "output".
// It visits any other node as it is.
func Unwrap(node *tree.Node, visit func(*tree.Node)) { unwrap(node, maxWrappers, visit) }

func unwrap(node *tree.Node, depth int, visit func(*tree.Node)) {
	switch {
	case depth == 0:
		visit(node)
	case node.Kind == tree.String:
		data, around, ok := Parse(node.Text)
		if !ok {
			visit(node)
			return
		}
		unwrap(&data, depth-1, visit)
		if around != "" {
			visit(&tree.Node{Kind: tree.Object, Children: []tree.Node{{Kind: tree.String, Key: "text", Text: around}}})
		}
	case isBlocks(node):
		for i := range node.Children {
			unwrap(node.Children[i].Child("text"), depth-1, visit)
		}
	case node.Kind == tree.Object && onlyWraps(node):
		for i := range node.Children {
			unwrap(&node.Children[i], depth-1, visit)
		}
	default:
		visit(node)
	}
}

// isBlocks holds for a list of {"type":"text","text":...}.
func isBlocks(node *tree.Node) bool {
	for i := range node.Children {
		block := &node.Children[i]
		if kind := block.Child("type"); kind == nil || kind.Text != "text" || block.Child("text") == nil || countFilled(block) > 2 {
			return false
		}
	}
	return node.Kind == tree.List && len(node.Children) > 0
}

// countFilled leaves out members such as "annotations": null.
func countFilled(object *tree.Node) (filled int) {
	for i := range object.Children {
		if object.Children[i].Kind != tree.Literal {
			filled++
		}
	}
	return filled
}

func onlyWraps(object *tree.Node) bool {
	for i := range object.Children {
		switch member := &object.Children[i]; {
		case member.Kind == tree.Literal && (member.Key == "isError" || member.Key == "success"):
		case member.Key == "result", member.Key == "output", member.Key == "structuredContent":
		case member.Key == "content" && isBlocks(member):
		default:
			return false
		}
	}
	return true
}

// ListIn returns the plain values of a list that a field holds as text, as in "['a', 'b']".
func ListIn(node *tree.Node) ([]tree.Node, bool) {
	if node.Kind != tree.String || !strings.HasPrefix(node.Text, "[") || !strings.HasSuffix(node.Text, "]") {
		return nil, false
	}
	list, _, ok := Parse(node.Text)
	for i := range list.Children {
		item := &list.Children[i]
		ok = ok && item.Kind == tree.String && !strings.HasPrefix(item.Text, "[")
	}
	return list.Children, ok
}
