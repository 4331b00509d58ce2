package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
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

func toolOf(definition jsontext.Value) listedTool {
	members := fields(definition)
	return listedTool{name: members.text("name"), definition: definition, members: members}
}

// ambiguous reports whether parsers could disagree about the definition.
func (t listedTool) ambiguous() bool { return t.name == "" || toolKeys.check(t.members) != nil }

// poisoned scans every key and string of a definition.
func (r *Relay) poisoned(ctx context.Context, tool listedTool) bool {
	d := r.session.ScreenTool(ctx, vouchgate.Tool{Name: tool.name}, strings.Join(everything(tool.definition), "\n"))
	if d.Action != decision.Allow {
		r.observer.Decided(d)
	}
	return !d.Allowed()
}

// trackRest tracks the parts of a definition that the gate is not given.
func (r *Relay) trackRest(tool listedTool) {
	var rest lines
	walk(tool.definition, func(t token) {
		switch part, key := t.step(0), t.key(); {
		case t.value.Kind() != '"', part == "name", part == "description", key == "$schema", key == "pattern":
		case (t.isKey || key == "required" || key == "$ref") && !hasAny(t.value, " @"):
		case part == "inputSchema" && !t.isKey: // the gate has it, and lets the agent pick from an enum
		case part == "_meta" && strings.HasPrefix(unquote(t.value), "ui://"):
			r.routes.offered.add(unquote(t.value))
		default:
			rest.add(unquote(t.value))
		}
	})
	r.addAside(tool.name, rest.String())
	r.routes.outputs.Store(tool.name, constraintsOf(tool.members.get("outputSchema")))
}

// filterTools returns the result of tools/list without the tools that are not
// to be shown, and declares the others. All other bytes stay as they are.
func (r *Relay) filterTools(ctx context.Context, result jsontext.Value) (jsontext.Value, error) {
	r.pins.mu.Lock()
	defer r.pins.mu.Unlock()
	result, err := r.pinned(ctx, result)
	if err != nil {
		return nil, err
	}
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
		tool := toolOf(entry.value)
		if r.poisoned(ctx, tool) {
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
			r.addContext("tools/list", strings.Join(everything(tool.definition), "\n"))
			continue
		}
		r.trackRest(tool)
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
		if len(declared.Policy.Result.Fields) == 0 {
			r.routes.unlabelled.Store(declared.Name, true)
		} else {
			r.routes.unlabelled.Delete(declared.Name)
		}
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
