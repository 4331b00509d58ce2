package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

var (
	pageKeys = jsonx.Spell("tools")
	toolKeys = jsonx.Spell("name", "description", "inputSchema", "annotations")
)

// listedTool is one entry of a tools/list page.
type listedTool struct {
	name       string
	definition jsontext.Value // as the server wrote it
	members    *jsonx.Object
}

func toolOf(definition jsontext.Value) listedTool {
	members := jsonx.Fields(definition)
	return listedTool{name: members.TextAt("name"), definition: definition, members: members}
}

// text returns every key and string of the definition.
func (t listedTool) text() string { return strings.Join(jsonx.Strings(t.definition), "\n") }

// knownTool is what a relay keeps of a tool that it has declared.
type knownTool struct {
	arguments   jsonx.Spellings
	constrained constrained
	// plainResults is true if its policy names no field of its results, and does not guard them whole.
	plainResults bool
}

func (r *Relay) knownTool(name string) knownTool {
	stored, _ := r.tools.Load(name)
	known, _ := stored.(knownTool)
	return known
}

// isDenied reports whether the operator's rules refuse every call to a tool.
func (r *Relay) isDenied(name string) bool {
	return !r.guard.Observing() && r.guard.DeniesTool(vouchgate.Tool{Server: r.ServerName, Name: name})
}

func (r *Relay) poisoned(ctx context.Context, tool listedTool) bool {
	return !r.screenTool(ctx, tool).Allowed()
}

func (r *Relay) screenTool(ctx context.Context, tool listedTool) decision.Decision {
	d := r.session.ScreenTool(ctx, vouchgate.Tool{Server: r.ServerName, Name: tool.name}, tool.text())
	if d.Action != decision.Allow {
		r.observer.Decided(d)
	}
	return d
}

// filterTools returns the result of tools/list as the model may read it, and declares the tools
// in it. A denied, poisoned or held new tool is left out. A changed one has its earlier definition, so that
// a call to it raises the question. All other bytes stay as they are.
func (r *Relay) filterTools(ctx context.Context, result jsontext.Value) (jsontext.Value, error) {
	page := jsonx.Fields(result)
	if err := pageKeys.Check(page); err != nil && result.Kind() == '{' {
		return nil, err
	}
	list := page.Get("tools")
	if list == nil {
		return result, nil
	}
	definitions, err := jsonx.ParseList(list, maxMembers)
	if err != nil {
		return nil, fmt.Errorf(`"tools" is not a list of at most %d tools`, maxMembers)
	}
	r.declaring.Lock()
	defer r.declaring.Unlock()
	held, err := r.heldTools(ctx, definitions, page.At("nextCursor").Kind() != '"')
	if err != nil {
		return nil, err
	}
	var shown []listedTool
	filtered := jsonx.EditList(list, func(definition jsontext.Value) []byte {
		tool := toolOf(definition)
		if r.isDenied(tool.name) {
			return nil
		}
		if change, isHeld := held[tool.name]; isHeld {
			if change.Old == nil || r.poisoned(ctx, toolOf(change.New)) {
				return nil
			}
			tool = toolOf(change.Old)
		}
		if r.poisoned(ctx, tool) {
			return nil
		}
		shown = append(shown, tool)
		return tool.definition
	})
	r.declare(ctx, shown)
	return jsonx.Replace(result, "tools", filtered), nil
}

// declare adds tools that have just been screened. A definition that parsers could read in
// two ways is left out, which makes every argument of that tool a destination.
func (r *Relay) declare(ctx context.Context, page []listedTool) {
	var fresh []vouchgate.DeclaredTool
	for _, tool := range page {
		if tool.name == "" || toolKeys.Check(tool.members) != nil {
			r.addContext(methodList, tool.text())
			continue
		}
		r.trackRest(tool)
		declared := r.session.ReceiveTools(ctx, vouchgate.Tool{
			Server: r.ServerName, Name: tool.name, Description: tool.members.TextAt("description"),
			InputSchema: json.RawMessage(tool.members.At("inputSchema")), Annotations: json.RawMessage(tool.members.At("annotations")),
		})[0]
		var arguments []string
		for name := range jsonx.Fields(tool.members.At("inputSchema", "properties")).All() {
			arguments = append(arguments, name)
		}
		results := declared.Policy.Result
		_, listedBefore := r.tools.Swap(tool.name, knownTool{
			arguments: jsonx.Spell(arguments...), constrained: constraintsOf(tool.members.At("outputSchema")),
			plainResults: len(results.Fields) == 0 && results.Label != gate.LabelSecret && results.Label != gate.LabelPrivate,
		})
		if !listedBefore {
			fresh = append(fresh, declared)
		}
	}
	if len(fresh) > 0 {
		r.observer.Declared(fresh)
	}
}

// trackRest tracks the parts of a definition that the gate is not given. They go in as the
// description of a tool that no call can name, since a remark would not outlast a reset.
func (r *Relay) trackRest(tool listedTool) {
	var rest lines
	jsonx.Walk(tool.definition, func(t jsonx.Token) {
		part, key := t.Step(0), t.Key()
		isName := t.IsKey || key == "required" || key == "$ref"
		switch {
		case !t.IsString(), part == "name", part == "description", key == "$schema", key == "pattern":
		case isName && !bytes.ContainsAny(t.Value, " @"):
		case part == "inputSchema" && !t.IsKey: // the gate has it, and lets the agent pick from an enum
		case part == "_meta" && strings.HasPrefix(jsonx.Unquote(t.Value), "ui://"):
			r.offered.add(jsonx.Unquote(t.Value))
		default:
			rest.add(jsonx.Unquote(t.Value))
		}
	})
	if mayIdentify(rest.String()) {
		r.session.DeclarePolicy(vouchgate.Tool{Server: "mcp:rest", Name: tool.name, Description: rest.String()}, gate.ToolPolicy{})
	}
}
