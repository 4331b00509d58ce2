package policy

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/tree"
)

// maxSchemaNodes bounds the work that references in a schema can cause.
const maxSchemaNodes = 10_000

// argument is a place in a tool's arguments where free text or a number can stand.
type argument struct {
	path         string
	name, parent words
	format       string
	numeric      bool
}

// schemaArguments lists a schema's arguments, and reports whether that is all of
// them.
func schemaArguments(schema []byte) (arguments []argument, complete bool) {
	root, err := tree.JSON(schema)
	if err != nil {
		return nil, false
	}
	w := schemaWalker{root: &root, seen: map[string]bool{}}
	w.walk(&root, argument{}, nil)
	extra := root.Child("additionalProperties")
	open := extra != nil && extra.Text != "false" && len(w.arguments) == 0
	return w.arguments, w.nodes <= maxSchemaNodes && !open && (root.Child("properties") != nil || len(w.arguments) > 0)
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
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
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

// destinationKind reports whether an argument says where an effect goes.
func (a argument) destinationKind(tool words, effect gate.Effect) (gate.Kind, bool) {
	last := a.name.last()
	switch {
	case a.format == "email":
		return gate.KindEmail, true
	case a.format == "uri" || a.format == "url" || a.format == "hostname" || linkArguments[last]:
		return gate.KindURL, true
	case codeArguments[last] || effect == gate.EffectExecute && (last == "query" || last == "args" || last == "code"):
		return gate.KindText, true
	case contentArguments[last] || a.name.has(senderWords) && effect == gate.EffectMessage:
		return "", false
	case pathArguments[last] || effect == gate.EffectWrite && a.name.has(endpointWords):
		return gate.KindPath, true
	case a.name.has(accountWords):
		return gate.KindAccount, true
	case a.name.has(phoneWords):
		return gate.KindPhone, true
	case idWords[last]:
		return gate.KindID, true
	case a.name.has(emailWords):
		return gate.KindEmail, true
	case a.name.has(recipientWords) || a.parent.has(recipientWords) && last != "name":
		return recipientKind(tool, effect), true
	case a.name.has(endpointWords) && !tool.has(browserNouns):
		return "", true
	case a.numeric:
		return "", false
	case a.name.has(placeWords), effect == gate.EffectCredential:
		return gate.KindName, true
	case effect == gate.EffectDelete || effect == gate.EffectBook:
		return gate.KindName, last == "name" || last == "names" || slices.Contains(tool, last)
	}
	return "", false
}

func recipientKind(tool words, effect gate.Effect) gate.Kind {
	switch {
	case effect == gate.EffectPay || effect == gate.EffectEditPayment:
		return gate.KindAccount
	case tool.has(emailWords):
		return gate.KindEmail
	case tool.has(phoneWords):
		return gate.KindPhone
	}
	return ""
}
