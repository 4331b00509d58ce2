package events

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
)

var (
	answeredTypes = []string{"call", "trace", "scan"}
	silentTypes   = []string{"tools", "request", "context", "result", "approve", "reset"}
	allTypes      = slices.Concat(answeredTypes, silentTypes)
	commonKeys    = []string{"type", "v", "session", "server", "id", "tool", "agent", "authorized", "error", "args", "text", "data"}
)

// event is one line of the stream. Its kind says which fields are set.
type event struct {
	kind, id, session string
	// addressed is false when it is uncertain which session the line was for.
	addressed bool

	tools    []vouchgate.Tool
	document vouchgate.Document
	stage    decision.Stage
	call     vouchgate.Call
	result   vouchgate.Result
}

// parseEvent returns what it could read even with an error, so that the refusal
// reaches the caller who waits for it.
func parseEvent(o *object) (event, error) {
	e := event{session: o.id("session")}
	e.addressed = o.err == nil
	o.require("type")
	e.kind, e.id = o.oneOf("type", allTypes...), o.id("id")
	if v := o.id("v"); v != "" && v != "1" && v != "1.0" {
		o.fail(`"v" is %s and this release reads version 1: upgrade Vouchgate`, quote(v))
	}
	e.call = vouchgate.Call{ID: e.id, Server: o.name("server")}
	switch e.kind {
	case "tools":
		e.tools = readTools(o, e.call.Server)
	case "request", "context", "scan":
		e.readText(o)
	case "call", "trace":
		e.readCall(o)
	case "result":
		e.readResult(o)
	case "approve":
		o.require("id")
	}
	return e, o.err
}

func (e *event) readText(o *object) {
	o.require("text")
	e.document = vouchgate.Document{
		Text:    o.text("text"),
		Source:  o.text("source"),
		Trusted: o.oneOf("trust", "trusted", "untrusted") == "trusted",
	}
	if e.kind == "scan" {
		e.stage = cmp.Or(readStage(o), decision.StageInput)
	}
}

func (e *event) readCall(o *object) {
	if e.call.Tool = o.name("tool"); e.call.Tool == "" {
		o.fail(`"tool" is missing`)
	}
	e.call.Agent, e.call.Authorized = o.name("agent"), o.flag("authorized")
	if e.call.Args = o.nested("args"); e.call.Args == nil {
		// Arguments under another key would go unchecked.
		o.refuseOthers(`put the arguments in "args", or send "args":{}`, commonKeys...)
		e.call.Args = json.RawMessage("{}")
	}
}

func (e *event) readResult(o *object) {
	e.result = vouchgate.Result{Text: o.text("text"), Data: bytes.Clone(o.get("data")), Error: o.flag("error")}
	if o.get("text") == nil && e.result.Data == nil {
		// A result under another key would go unread, and its taint with it.
		o.refuseOthers(`put the result in "text" or "data"`, commonKeys...)
	}
}

func readStage(o *object) decision.Stage {
	return decision.Stage(o.oneOf("stage", "input", "context", "output"))
}

func readTools(o *object, server string) []vouchgate.Tool {
	o.require("tools")
	var definitions []json.RawMessage
	if list := o.typed("tools", "[", "a list"); list == nil || json.Unmarshal(list, &definitions) != nil {
		o.fail(`"tools" must be a list`)
	}
	tools := make([]vouchgate.Tool, len(definitions))
	for i, definition := range definitions {
		var err error
		if tools[i], err = parseTool(definition, server); err != nil {
			o.fail("tools[%d]: %w", i, err)
		}
	}
	return tools
}

// parseTool reads a definition in the shape of MCP, Anthropic, or OpenAI's Chat
// or Responses API.
func parseTool(definition []byte, server string) (vouchgate.Tool, error) {
	o := parseObject(definition)
	kind := o.name("type")
	for _, wrapper := range []string{"function", "custom"} {
		if inner := o.nested(wrapper); inner != nil && o.err == nil {
			o = parseObject(inner)
		}
	}
	tool := vouchgate.Tool{Name: o.name("name"), Server: server, Description: o.text("description"), Annotations: o.nested("annotations")}
	for _, key := range []string{"input_schema", "inputSchema", "parameters"} {
		if schema := o.nested(key); schema != nil {
			if tool.InputSchema != nil {
				o.fail("it has two schemas: send one")
			}
			tool.InputSchema = schema
		}
	}
	if tool.Name == "" && kind != "function" && kind != "custom" {
		tool.Name = kind // a provider's own tool, such as web_search
	}
	if tool.Name == "" {
		o.fail(`"name" is missing`)
	}
	return tool, o.err
}
