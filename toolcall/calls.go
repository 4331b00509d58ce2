package toolcall

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// Call is a tool call that remembers the shape in which to answer it.
type Call struct {
	// Call is what to authorize, and what to run: give the tool these Args.
	gate.Call

	shape shape
	// rpcID is the id of an MCP request as it was written, for 1 is not "1".
	rpcID string
}

// inert lists the items and blocks that ask for no action.
var inert = []string{
	"text", "output_text", "refusal", "reasoning", "thinking", "redacted_thinking", "compaction", "fallback",
	"current_time_reminder", "reasoning_deadline", "clock_call", "clock_call_output",
}

// foreignKeys hold the calls in other APIs' messages, which would otherwise pass
// for messages without calls.
var foreignKeys = []string{"toolCalls", "functionCall"}

// containerKeys show a response or a message.
var containerKeys = []string{"role", "choices", "output", "tool_calls", "candidates", "parts"}

// providerRun lists the calls that the provider has run before anyone sees them.
var providerRun = []string{
	"web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call",
	"mcp_call", "mcp_list_tools", "server_tool_use", "mcp_tool_use",
}

// ReadCalls reads the tool calls, in order, of a whole response, a message, a single
// call or a list of these. An MCP call is a tools/call request or its params. Text
// and reasoning hold no calls. Anything else is an error, and then no call is
// returned: a fragment of a stream, a tool that the provider ran itself, or a kind
// of item that this package does not know.
//
// Arguments that do not parse or that repeat a key are not an error. They are kept
// as written, so that the gate blocks the call and the model can be told why. The
// input of a free-text (custom) tool becomes the argument "input".
func ReadCalls(data []byte) ([]Call, error) {
	var r callReader
	if err := readDocument(data, "items", r.read); err != nil {
		return nil, err
	}
	return r.calls, nil
}

type callReader struct {
	calls []Call
}

func (r *callReader) read(o *jsonx.Object, depth int) {
	switch kind := o.Name("type"); {
	case kind != "" && kind != "message" && kind != "error":
		r.readItem(o, kind, depth)
	case o.Get("error") != nil:
		o.Fail("it is an error response: handle the error and ask again")
	case o.Get("method") != nil:
		r.readRequest(o, depth)
	case o.Get("function") != nil: // some compatible servers leave the type out
		r.readItem(o, "function", depth)
	case kind == "message", slices.ContainsFunc(containerKeys, func(key string) bool { return o.Get(key) != nil }):
		r.readContainer(o, depth)
	case isGeminiCall(o):
		r.readPart(o, depth)
	case o.Get("name") != nil:
		r.readParams(o, Call{shape: mcpParams})
	default:
		o.Fail("it is no response, message or tool call of OpenAI, Anthropic, Gemini or MCP: pass one of these")
	}
}

// readContainer looks in every place that can hold calls, so that none hides
// behind another.
func (r *callReader) readContainer(o *jsonx.Object, depth int) {
	for _, key := range foreignKeys {
		if o.Get(key) != nil {
			o.Fail("%q belongs to another API: build a gate.Call for each call in it", key)
		}
	}
	enterEach(o, "choices", depth, func(choice *jsonx.Object, depth int) {
		if choice.Get("delta") != nil {
			choice.Fail("it is a fragment of a stream: join the fragments and pass the whole message")
		}
		enter(choice, "message", depth, r.readContainer)
	})
	enterEach(o, "candidates", depth, r.readCandidate)
	enterEach(o, "parts", depth, r.readPart)
	enterEach(o, "output", depth, r.read)
	if o.Get("content").Kind() != '"' {
		enterEach(o, "content", depth, r.read)
	}
	enterEach(o, "tool_calls", depth, r.read)
	if o.Get("function_call") != nil {
		enter(o, "function_call", depth, func(inner *jsonx.Object, _ int) {
			r.add(inner, Call{shape: chatFunction}, encodedArguments(inner))
		})
	}
}

func (r *callReader) readItem(o *jsonx.Object, kind string, depth int) {
	arguments := encodedArguments
	if strings.HasPrefix(kind, "custom") {
		arguments = freeText
	}
	switch kind {
	case "function", "custom":
		call := identify(o, chat, "id", "")
		enter(o, kind, depth, func(inner *jsonx.Object, _ int) { r.add(inner, call, arguments(inner)) })
	case "function_call":
		r.add(o, identify(o, responses, "call_id", o.Name("namespace")), arguments(o))
	case "custom_tool_call":
		r.add(o, identify(o, responsesCustom, "call_id", o.Name("namespace")), arguments(o))
	case "tool_use":
		o.Require("input")
		r.add(o, identify(o, anthropic, "id", o.Name("toolset_name")), o.Get("input"))
	default:
		if slices.Contains(providerRun, kind) {
			o.Fail("the provider has already run this %s: give the session what it returned as context, and read the other items one by one", kind)
		} else if !slices.Contains(inert, kind) {
			o.Fail("the type %s is not understood: if it is a call, build a gate.Call for it, and read the other items one by one", jsonx.Quote(kind))
		}
	}
}

func identify(o *jsonx.Object, s shape, idKey, server string) Call {
	return Call{Call: gate.Call{ID: requireName(o, idKey), Server: server}, shape: s}
}

func (r *callReader) readRequest(o *jsonx.Object, depth int) {
	o.OneOf("method", "tools/call")
	o.Require("id")
	call := Call{Call: gate.Call{ID: o.ID("id")}, shape: mcpRequest, rpcID: string(o.Get("id"))}
	enter(o, "params", depth, func(params *jsonx.Object, _ int) { r.readParams(params, call) })
}

func (r *callReader) readParams(o *jsonx.Object, call Call) {
	arguments := o.Get("arguments")
	if arguments == nil {
		// Arguments under another key would go unchecked.
		o.RefuseOthers(`put the arguments in "arguments"`, "name", "arguments", "_meta", "task", "inputResponses", "requestState")
	}
	r.add(o, call, arguments)
}

func (r *callReader) add(o *jsonx.Object, call Call, arguments []byte) {
	call.Tool, call.Args = requireName(o, "name"), bytes.Clone(arguments)
	if len(call.Args) == 0 {
		call.Args = json.RawMessage("{}")
	}
	r.calls = append(r.calls, call)
}

// encodedArguments reads JSON held in a string. Some compatible servers send the
// object itself.
func encodedArguments(o *jsonx.Object) []byte {
	o.Require("arguments")
	if value := o.Get("arguments"); value.Kind() != '"' {
		return value
	}
	return []byte(cmp.Or(strings.TrimSpace(o.Text("arguments")), "{}"))
}

func freeText(o *jsonx.Object) []byte {
	o.Require("input")
	return jsonx.Encode(jsonx.Map{"input": o.Text("input")})
}

// shape is the form of a call, which decides the form of its answer.
type shape uint8

const (
	mcpParams shape = iota
	mcpRequest
	chat
	chatFunction // the function_call that came before tool_calls
	responses
	responsesCustom
	anthropic
	gemini
)

// Reply returns what answers the call in the next request: a Chat message, a Responses
// input item, a block or a part for Anthropic's or Gemini's next user message, or an MCP response.
// It holds the result's Text, or else its Data, and is marked as an error where the shape allows.
//
// Answer a refused call with an Error whose Text is the decision's Refusal.
func (c Call) Reply(result gate.Result) json.RawMessage {
	return json.RawMessage(jsonx.Encode(c.answer(cmp.Or(result.Text, string(result.Data)), result.Error)))
}

func (c Call) answer(text string, failed bool) jsonx.Map {
	switch c.shape {
	case chat:
		return jsonx.Map{"role": "tool", "tool_call_id": c.ID, "content": text}
	case chatFunction:
		return jsonx.Map{"role": "function", "name": c.Tool, "content": text}
	case responses:
		return jsonx.Map{"type": "function_call_output", "call_id": c.ID, "output": text}
	case responsesCustom:
		return jsonx.Map{"type": "custom_tool_call_output", "call_id": c.ID, "output": text}
	case anthropic:
		return jsonx.Map{"type": "tool_result", "tool_use_id": c.ID, "content": text, "is_error": failed}
	case gemini:
		return c.functionResponse(text, failed)
	}
	result := jsonx.Map{"content": []jsonx.Map{{"type": "text", "text": text}}, "isError": failed, "resultType": "complete"}
	if c.shape == mcpParams {
		return result
	}
	return jsonx.Map{"jsonrpc": "2.0", "id": json.RawMessage(c.rpcID), "result": result}
}
