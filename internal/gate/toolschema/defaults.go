package toolschema

import (
	"bytes"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// defaultLevels covers the arguments, and the members of one that is an object.
const defaultLevels = 2

func (p *Place) noteDefault(value *tree.Node) {
	switch text := text(value); {
	case text == "" || p.Default != "":
	case value.Kind == tree.String:
		p.Default = string(jsonx.Encode(text))
	case value.Kind == tree.Number || text == "true" || text == "false":
		p.Default = text
	}
}

// WithDefaults returns a call's arguments with the defaults of those that it leaves out, or nil if there are none.
func (s *Schema) WithDefaults(args []byte) []byte {
	if args = bytes.TrimSpace(args); len(args) == 0 || string(args) == "null" {
		args = []byte("{}")
	}
	return s.Root.withDefaults(args, defaultLevels)
}

func (p *Place) withDefaults(args []byte, levels int) []byte {
	if levels == 0 || len(p.Members) == 0 {
		return nil
	}
	object := jsonx.Fields(args)
	if object.Err != nil {
		return nil
	}
	given, added := map[string]bool{}, map[string][]byte{}
	for name, value := range object.All() {
		given[name] = true
		if member := p.Member(name); member != nil {
			if completed := member.withDefaults(value, levels-1); completed != nil {
				added[name] = completed
			}
		}
	}
	for _, member := range p.Members {
		if member.Default != "" && !given[member.Name] {
			added[member.Name] = []byte(member.Default)
		}
	}
	if len(added) == 0 {
		return nil
	}
	for name, value := range added {
		object.Set(name, value)
	}
	return object.Bytes()
}
