package proxy

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

// ownFields checks the fields of something that the application wrote.
func (r *itemReader) ownFields(o *jsonx.Object, known names) {
	if refused := refuseUnknownFields(o, known, r.Fields); refused != nil {
		r.fail(refused)
	}
}

// echoedFields checks the fields of something that the model wrote. Clients send back whatever
// their server added to it, so text in a field that is not known is read as a document.
func (r *itemReader) echoedFields(o *jsonx.Object) {
	for key, member := range o.All() {
		if modelFields[key] || isOff(member) || slices.Contains(r.Fields, key) {
			continue
		}
		switch reaches := reachOf(key, member, 0); {
		case key == "audio":
			r.fail(hiddenHistory(`"audio" in a message`))
		case reaches == reachesAnything, returnedFields[key]:
			r.document(member, place{key})
		case reaches == reachesOut:
			r.fail(unknownField(key))
		}
	}
}

// toolsField reads the tools that a message adds: a list, or OpenAI's update of the list.
func (r *itemReader) toolsField(message *jsonx.Object) {
	tools := message.Get("tools")
	if tools.Kind() != '{' {
		r.addTools("tools", message.Items("tools"))
		return
	}
	update := r.open(tools)
	update.RefuseOthers(`list the tools under the request's "tools"`, "add", "replace", "remove")
	var definitions []value
	for _, raw := range slices.Concat(update.Items("add"), update.Items("replace")) {
		entry := r.open(raw)
		entry.RefuseOthers(`list the tool under the request's "tools"`, "definition", "reference")
		if definition := entry.Get("definition"); definition != nil {
			definitions = append(definitions, definition)
		}
	}
	r.addTools("tools", definitions)
}

// toolChange reads one of Anthropic's blocks that add or remove a tool, and reports whether it is one.
func (r *itemReader) toolChange(block *jsonx.Object) bool {
	const addition = "tool_addition"
	if kind := block.Name("type"); kind != addition {
		return kind == "tool_removal"
	}
	block.Require("tool")
	switch tool := r.open(block.Get("tool")); {
	case tool.Get("definition") != nil:
		r.addTools(addition, []value{tool.Get("definition")})
	case tool.Name("type") != "tool_reference": // which names one of the request's tools
		r.providerTools = append(r.providerTools, providerTool{tool.Name("type"), addition})
	}
	return true
}

func (r *itemReader) addTools(field string, definitions []value) {
	if len(definitions) == 0 {
		return
	}
	r.providerTools = append(r.providerTools, providerToolsIn(&r.parser, r.api, field, definitions)...)
	tools, err := toolcall.ReadTools(list(definitions...))
	r.fail(err)
	r.tools = append(r.tools, tools...)
}
