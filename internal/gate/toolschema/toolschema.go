// Package toolschema reads a tool's JSON Schema as the places that its arguments
// have. It validates nothing: alternatives are merged, so a place takes whatever
// any of them does.
package toolschema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// These bound the work that references can cause.
const (
	maxNodes     = 10_000
	maxPathBytes = 1024
	// searchesPerByte bounds the members and references that are looked through.
	searchesPerByte = 32
)

// Schema is what a definition says of a tool's arguments.
type Schema struct {
	Root Place
	// Cut is true if the schema passed a limit, and places are missing.
	Cut bool
	// choices holds, in lower case, the values of every enum and const. One set for
	// all places stays as small as the schema, however often a list is referred to.
	choices map[string]bool
}

// Place is an argument, or a member of one. A list and its items are one place.
type Place struct {
	Name, Format string
	// Default is the JSON of the string, number or boolean that the tool uses if it is given none, or "".
	Default string
	// Text is true if any value may stand here, and Number if any number may.
	Text, Number bool
	// Flag is true if true or false may, and Choice if one of some listed values.
	Flag, Choice bool
	// Bag is true for an object whose members the schema does not list.
	Bag bool
	// Object is true if the schema lists members, and Open if it invites others.
	Object, Open bool
	Members      []*Place
	byName       map[string]*Place
}

// Read gives a schema that does not parse no places.
func Read(data []byte) *Schema {
	root, err := tree.JSON(data)
	if err != nil {
		return &Schema{}
	}
	r := reader{
		Schema: &Schema{choices: map[string]bool{}}, root: &root, targets: map[string]*tree.Node{},
		budget: min(maxNodes, len(data)), searches: searchesPerByte * len(data),
	}
	r.noteChoices(&root)
	r.walk(&root, &r.Root, 0, nil)
	return r.Schema
}

// Member ignores case, and returns nil for a name that the schema lacks.
func (p *Place) Member(name string) *Place { return p.byName[strings.ToLower(name)] }

// Offers reports whether the schema provides for a string or number at a place.
// Models often quote a number or a boolean, and tools accept that.
func (s *Schema) Offers(p *Place, value string) bool {
	if p.Text {
		return true
	}
	if p.Number {
		if _, err := strconv.ParseFloat(value, 64); err == nil {
			return true
		}
	}
	value = strings.ToLower(value)
	return value == "" || value == "true" || value == "false" || value == "null" || s.choices[value]
}

// Step spells a name as one step of a policy's dotted path. A name that would not
// match itself there, or is too long to compare often, becomes "*", which matches any.
func Step(name string) string {
	if name == "" || name[0] == '*' || len(name) > maxPathBytes {
		return "*"
	}
	return name
}

type reader struct {
	*Schema
	root    *tree.Node
	targets map[string]*tree.Node // by reference
	// budget counts down the nodes that may be visited, and searches the steps within them.
	budget, searches int
}

func (r *reader) noteChoices(node *tree.Node) {
	for i := range node.Children {
		if child := &node.Children[i]; child.Key == "const" || child.Key == "enum" {
			child.Strings(func(value string, _ bool) { r.choices[strings.ToLower(value)] = true })
		} else {
			r.noteChoices(child)
		}
	}
}

// walk descends a schema. references holds those being followed, to stop at a
// cycle.
func (r *reader) walk(schema *tree.Node, at *Place, pathBytes int, references []string) {
	reference := text(schema.Child("$ref"))
	r.budget--
	r.searches -= len(schema.Children) + len(reference) + len(references)
	if r.Cut = r.Cut || r.budget < 0 || r.searches < 0 || pathBytes > maxPathBytes; r.Cut {
		return
	}
	at.noteDefault(schema.Child("default"))
	descended := false
	if reference != "" && !slices.Contains(references, reference) {
		if target := r.resolve(reference); target != nil {
			r.walk(target, at, pathBytes, append(references, reference))
			descended = true
		}
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "prefixItems"} {
		for _, option := range children(schema.Child(keyword)) {
			if r.Cut {
				return
			}
			r.walk(&option, at, pathBytes, references)
			descended = true
		}
	}
	if items := schema.Child("items"); items != nil {
		r.walk(items, at, pathBytes, references)
		descended = true
	}
	properties, extra := schema.Child("properties"), schema.Child("additionalProperties")
	at.Object = at.Object || properties != nil
	at.Open = at.Open || extra != nil && extra.Text != "false" || schema.Child("patternProperties") != nil
	if pathBytes > 0 {
		pathBytes += len(".")
	}
	for _, property := range children(properties) {
		if r.Cut {
			return
		}
		r.walk(&property, at.add(property.Key), pathBytes+len(property.Key), references)
		descended = true
	}
	if !descended {
		at.noteType(schema)
	}
}

func (p *Place) add(name string) *Place {
	member := p.Member(name)
	if member == nil {
		if p.byName == nil {
			p.byName = map[string]*Place{}
		}
		member = &Place{Name: name}
		p.byName[strings.ToLower(name)], p.Members = member, append(p.Members, member)
	}
	return member
}

func (p *Place) noteType(schema *tree.Node) {
	switch kind := text(schema.Child("type")); {
	case kind == "null":
	case kind == "boolean":
		p.Flag = true
	case schema.Child("enum") != nil || schema.Child("const") != nil:
		p.Choice = true
	case kind == "number" || kind == "integer" || kind == "float":
		p.Number = true
	case !p.Text:
		p.Text, p.Format, p.Bag = true, text(schema.Child("format")), kind == "object" || kind == "dict"
	}
}

func (r *reader) resolve(reference string) *tree.Node {
	node, known := r.targets[reference]
	if known {
		return node
	}
	node = r.root
	for step := range strings.SplitSeq(strings.TrimPrefix(reference, "#/"), "/") {
		r.searches -= len(children(node))
		node = node.Child(step)
	}
	r.targets[reference] = node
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
