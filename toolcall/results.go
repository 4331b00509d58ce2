package toolcall

import (
	"cmp"
	"encoding/json"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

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

// Reply returns what answers the call in the next request: a Chat message, a Responses
// input item, a block for Anthropic's next user message, or an MCP response. It holds the
// result's Text, or else its Data, and is marked as an error where the shape allows.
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
	}
	result := jsonx.Map{"content": []jsonx.Map{{"type": "text", "text": text}}, "isError": failed, "resultType": "complete"}
	if c.shape == mcpParams {
		return result
	}
	return jsonx.Map{"jsonrpc": "2.0", "id": json.RawMessage(c.rpcID), "result": result}
}
