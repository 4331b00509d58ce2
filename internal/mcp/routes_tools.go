package mcp

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
)

var (
	pageKeys = spell("tools")
	toolKeys = spell("name", "description", "inputSchema", "annotations")
)

// listedTool is one entry of a tools/list page.
type listedTool struct {
	name       string
	definition jsontext.Value // as the server wrote it
	members    object
}

// ambiguous reports whether parsers could disagree about the definition.
func (t listedTool) ambiguous() bool { return t.name == "" || toolKeys.check(t.members) != nil }

// showsTool decides whether the client gets to see a tool.
func (r *Relay) showsTool(ctx context.Context, tool listedTool) bool {
	return true
}

// filterTools returns the result of tools/list without the tools that are not
// to be shown, and declares the others. All other bytes stay as they are.
func (r *Relay) filterTools(ctx context.Context, result jsontext.Value) (jsontext.Value, error) {
	members := fields(result)
	if err := pageKeys.check(members); err != nil {
		return nil, err
	}
	list := members.get("tools")
	if list == nil || list.Kind() == 'n' {
		return result, nil
	}
	page, err := split(list, '[', lenient...)
	if err != nil {
		return nil, errors.New(`"tools" is not a list of at most 65536 tools`)
	}
	var shown []listedTool
	filtered := page.without(list, func(entry member) bool {
		o := fields(entry.value)
		tool := listedTool{name: o.text("name"), definition: entry.value, members: o}
		if !r.showsTool(ctx, tool) {
			return true
		}
		shown = append(shown, tool)
		return false
	})
	r.declare(shown)
	return members.with(result, "tools", filtered), nil
}

// declare adds one page of tools. A definition that could be read in two ways
// is left out, which makes every argument of that tool a destination.
func (r *Relay) declare(page []listedTool) {
	var tools []vouchgate.Tool
	for _, tool := range page {
		if tool.ambiguous() {
			r.addContext("tools/list", everything(tool.definition))
			continue
		}
		tools = append(tools, vouchgate.Tool{
			Name:        tool.name,
			Description: tool.members.text("description"),
			InputSchema: json.RawMessage(tool.members.get("inputSchema")),
			Annotations: json.RawMessage(tool.members.get("annotations")),
		})
	}
	isNew := r.noteArguments(tools)
	var fresh []vouchgate.DeclaredTool
	for _, declared := range r.session.DeclareTools(tools...) {
		if isNew[declared.Name] {
			fresh = append(fresh, declared)
		}
	}
	if len(fresh) > 0 {
		r.observer.Declared(fresh)
	}
}

// noteArguments remembers how each tool spells its arguments, and returns the
// names of the tools that were not listed before.
func (r *Relay) noteArguments(tools []vouchgate.Tool) map[string]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	isNew := make(map[string]bool)
	for _, tool := range tools {
		var names []string
		for _, property := range fields(fields(tool.InputSchema).get("properties")) {
			names = append(names, property.name)
		}
		if r.arguments[tool.Name] == nil {
			isNew[tool.Name] = true
		}
		r.arguments[tool.Name] = spell(names...)
	}
	return isNew
}
