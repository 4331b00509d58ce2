package policy

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/tree"
)

// These bound the work that references in a schema can cause.
const (
	maxSchemaNodes  = 10_000
	maxArgumentPath = 1024
)

// argument is a place in a tool's arguments where free text or a number can stand.
type argument struct {
	path         string
	name, parent words
	format       string
	numeric      bool
}

// inputs is what a schema says of a tool's arguments.
type inputs struct {
	arguments []argument
	// complete is false if the schema names no arguments or passes a limit.
	complete bool
	// open is true if it invites arguments that it does not name.
	open bool
}

func readSchema(schema []byte) inputs {
	root, err := tree.JSON(schema)
	if err != nil {
		return inputs{}
	}
	w := schemaWalker{root: &root, seen: map[string]bool{}}
	w.walk(&root, argument{}, nil)
	extra := root.Child("additionalProperties")
	open := extra != nil && extra.Text != "false" || root.Child("patternProperties") != nil
	described := len(w.arguments) > 0 || root.Child("properties") != nil && !open
	return inputs{arguments: w.arguments, complete: described && w.nodes <= maxSchemaNodes, open: open}
}

type schemaWalker struct {
	root      *tree.Node
	arguments []argument
	seen      map[string]bool
	nodes     int
}

// walk descends a schema. references holds those being followed, to stop at a
// cycle.
func (w *schemaWalker) walk(schema *tree.Node, at argument, references []string) {
	if len(at.path) > maxArgumentPath {
		w.nodes = maxSchemaNodes
	}
	if w.nodes++; w.nodes > maxSchemaNodes {
		return
	}
	descended := false
	if reference := text(schema.Child("$ref")); reference != "" && !slices.Contains(references, reference) {
		if target := w.resolve(reference); target != nil {
			w.walk(target, at, append(references, reference))
			descended = true
		}
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "prefixItems"} {
		for _, option := range children(schema.Child(keyword)) {
			w.walk(&option, at, references)
			descended = true
		}
	}
	if items := schema.Child("items"); items != nil {
		w.walk(items, at, references)
		descended = true
	}
	for _, property := range children(schema.Child("properties")) {
		path := strings.TrimPrefix(at.path+"."+property.Key, ".")
		w.walk(&property, argument{path: path, name: splitWords(property.Key), parent: at.name}, references)
		descended = true
	}
	if !descended {
		w.leaf(schema, at)
	}
}

func (w *schemaWalker) leaf(schema *tree.Node, at argument) {
	kind := text(schema.Child("type"))
	fixed := kind == "boolean" || kind == "null" || schema.Child("enum") != nil || schema.Child("const") != nil
	if fixed || at.path == "" || w.seen[at.path] {
		return
	}
	w.seen[at.path] = true
	at.format, at.numeric = text(schema.Child("format")), kind == "number" || kind == "integer"
	w.arguments = append(w.arguments, at)
}

func (w *schemaWalker) resolve(reference string) *tree.Node {
	node := w.root
	for step := range strings.SplitSeq(strings.TrimPrefix(reference, "#/"), "/") {
		node = node.Child(step)
	}
	return node
}

func text(node *tree.Node) string {
	if node == nil {
		return ""
	}
	return node.Text
}

func children(node *tree.Node) []tree.Node {
	if node == nil {
		return nil
	}
	return node.Children
}
