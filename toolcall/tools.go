package toolcall

import (
	"encoding/json"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// customSchema describes the arguments that [ReadCalls] gives a free-text tool.
const customSchema = `{"type":"object","properties":{"input":{"type":"string"}}}`

// ReadTools reads tool definitions: one, a list, a request to a model, or MCP's
// answer to tools/list with or without its JSON-RPC envelope. An OpenAI namespace
// becomes the Server of its tools. A provider's own tool that has no name, such as
// web_search, is named by its type.
func ReadTools(data []byte) ([]gate.Tool, error) {
	var r toolReader
	if err := readDocument(data, "tools", r.read); err != nil {
		return nil, err
	}
	return r.tools, nil
}

type toolReader struct {
	tools []gate.Tool
}

func (r *toolReader) read(o *jsonx.Object, depth int) {
	kind, first := o.Name("type"), len(r.tools)
	switch {
	case o.Get("error") != nil:
		o.Fail("it is an error, not a list of tools: ask the server again")
	case hasDeclarations(o):
		r.readDeclarations(o, depth)
	case kind == "namespace":
		namespace := requireName(o, "name")
		enterEach(o, "tools", depth, r.read)
		for i := first; i < len(r.tools); i++ {
			r.tools[i].Server = namespace
		}
	case o.Get("name") != nil && o.Get("tools") == nil:
		r.define(o, kind)
	case o.Get("result") != nil:
		enter(o, "result", depth, r.read)
	case o.Get("tools") != nil || o.Get("functions") != nil:
		enterEach(o, "tools", depth, r.read)
		enterEach(o, "functions", depth, r.read)
	case o.Get("function") != nil:
		enter(o, "function", depth, func(inner *jsonx.Object, _ int) { r.define(inner, "function") })
	case o.Get("custom") != nil:
		enter(o, "custom", depth, func(inner *jsonx.Object, _ int) { r.define(inner, "custom") })
	case kind != "" || o.Get("model") == nil: // else a request that offers no tools
		r.define(o, kind)
	}
}

func (r *toolReader) define(o *jsonx.Object, kind string) {
	tool := gate.Tool{Name: kind, Description: o.Text("description"), Annotations: strictObject(o, "annotations")}
	if kind == "" || kind == "function" || kind == "custom" || o.Name("name") != "" {
		tool.Name = requireName(o, "name")
	}
	for _, key := range []string{"input_schema", "inputSchema", "parameters", "parametersJsonSchema"} {
		if schema := strictObject(o, key); schema != nil {
			if tool.InputSchema != nil {
				o.Fail("it has two schemas: send one")
			}
			tool.InputSchema = schema
		}
	}
	if kind == "custom" && tool.InputSchema == nil {
		tool.InputSchema = json.RawMessage(customSchema)
	}
	r.tools = append(r.tools, tool)
}

// strictObject returns the object under a key, which may repeat no key at any depth.
func strictObject(o *jsonx.Object, key string) json.RawMessage {
	value := o.Nested(key)
	if value == nil {
		return nil
	}
	if err := jsonx.Parse(value).Err; err != nil {
		o.Fail("%s: %w", key, err)
	}
	return value
}
