package toolcall

import "encoding/json"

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
)

type object = map[string]any

// Refusal returns the result to send in place of running the call: a Chat message,
// a Responses input item, a block for Anthropic's next user message, or an MCP
// response. It is marked as an error where the shape allows. Take the reason from
// vouchgate.Refusal, which repeats nothing that an outsider wrote.
func (c Call) Refusal(reason string) json.RawMessage { return encode(c.answer(reason, true)) }

// Result returns the text of a call that ran, in the same shape as [Call.Refusal].
func (c Call) Result(text string) json.RawMessage { return encode(c.answer(text, false)) }

func (c Call) answer(text string, failed bool) object {
	switch c.shape {
	case chat:
		return object{"role": "tool", "tool_call_id": c.ID, "content": text}
	case chatFunction:
		return object{"role": "function", "name": c.Tool, "content": text}
	case responses:
		return object{"type": "function_call_output", "call_id": c.ID, "output": text}
	case responsesCustom:
		return object{"type": "custom_tool_call_output", "call_id": c.ID, "output": text}
	case anthropic:
		return object{"type": "tool_result", "tool_use_id": c.ID, "content": text, "is_error": failed}
	}
	result := object{"content": []object{{"type": "text", "text": text}}, "isError": failed, "resultType": "complete"}
	if c.shape == mcpParams {
		return result
	}
	return object{"jsonrpc": "2.0", "id": json.RawMessage(c.rpcID), "result": result}
}

func encode(o object) json.RawMessage {
	data, _ := json.Marshal(o) // strings, booleans and JSON that has parsed always encode
	return data
}
