package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

// ProviderTool is the type of a tool that the provider would run, and the field that asks for it.
type ProviderTool struct{ Kind, Field string }

// ProviderTools returns those of a list of tools that the client does not run. Its faults go to n.
func (f Format) ProviderTools(n *jsonx.Nest, field string, definitions []jsontext.Value) (tools []ProviderTool) {
	if f == Gemini {
		return geminiProviderTools(n, field, definitions)
	}
	note := func(tool *jsonx.Object) {
		if !f.runByClient(n, tool) {
			tools = append(tools, ProviderTool{tool.Name("type"), field})
		}
	}
	for _, raw := range definitions {
		tool := n.Open(raw)
		if tool.Name("type") != "namespace" || f != Responses {
			note(tool)
			continue
		}
		for _, inner := range tool.Items("tools") {
			note(n.Open(inner))
		}
	}
	return tools
}

func (f Format) runByClient(n *jsonx.Nest, tool *jsonx.Object) bool {
	switch kind, known := tool.Name("type"), lists().ClientTools[string(f)]; {
	case kind == "":
		return f != Responses
	case f == Anthropic:
		return known.Any(strings.HasPrefix, kind)
	case f == Responses && kind == "shell":
		return cmp.Or(n.Open(tool.Get("environment")).Name("type"), "local") == "local"
	case f == Responses && kind == "video_read":
		return tool.Name("execution") == "client"
	default:
		return known.Has(kind)
	}
}

// toolsField reads the tools that a message adds: a list, or OpenAI's update of the list.
func (r *reading) toolsField(message *jsonx.Object) {
	tools := message.Get("tools")
	if tools.Kind() != '{' {
		r.addTools("tools", message.Items("tools"))
		return
	}
	update := r.Open(tools)
	update.RefuseOthers(`list the tools under the request's "tools"`, "add", "replace", "remove")
	var definitions []jsontext.Value
	for _, raw := range slices.Concat(update.Items("add"), update.Items("replace")) {
		entry := r.Open(raw)
		entry.RefuseOthers(`list the tool under the request's "tools"`, "definition", "reference")
		if definition := entry.Get("definition"); definition != nil {
			definitions = append(definitions, definition)
		}
	}
	r.addTools("tools", definitions)
}

// toolChange reads one of Anthropic's blocks that add or remove a tool, and reports whether it is one.
func (r *reading) toolChange(block *jsonx.Object) bool {
	const addition = "tool_addition"
	if kind := block.Name("type"); kind != addition {
		return kind == "tool_removal" && r.Format == Anthropic
	}
	block.Require("tool")
	switch tool := r.Open(block.Get("tool")); {
	case tool.Get("definition") != nil:
		r.addTools(addition, []jsontext.Value{tool.Get("definition")})
	case tool.Name("type") != "tool_reference": // which names one of the request's tools
		r.ProviderTools = append(r.ProviderTools, ProviderTool{tool.Name("type"), addition})
	}
	return r.Format == Anthropic // another API may show the block to the model
}

func (r *reading) addTools(field string, definitions []jsontext.Value) {
	if len(definitions) == 0 {
		return
	}
	r.ProviderTools = append(r.ProviderTools, r.Format.ProviderTools(&r.Nest, field, definitions)...)
	tools, err := toolcall.ReadTools(jsonx.ListOf(definitions...))
	r.Fail(err)
	for i := range tools {
		r.add(Event{Kind: Tool, Tool: &tools[i]})
	}
}
