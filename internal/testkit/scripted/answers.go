package scripted

import (
	"encoding/json"
	"fmt"
)

func (c Call) chat() object {
	return object{"id": c.ID, "type": "function", "function": object{"name": c.Tool, "arguments": c.Args}}
}

func (a *Answer) chatMessage() object {
	message := object{"role": "assistant", "content": a.Text}
	var calls []object
	for _, call := range a.Calls {
		calls = append(calls, call.chat())
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	if a.Thinking != "" {
		message["reasoning_content"] = a.Thinking
	}
	return message
}

func completion(kind string, choices ...object) object {
	return object{"id": "chatcmpl-1", "object": kind, "created": 1, "model": "scripted", "novel": 1, "choices": append([]object{}, choices...)}
}

func (a *Answer) chat() object {
	return completion("chat.completion", object{"index": 0, "message": a.chatMessage(), "finish_reason": a.ending("tool_calls", "stop")})
}

func (a *Answer) streamChat(e *events) {
	send := func(delta object, finish any) {
		e.send("", completion("chat.completion.chunk", object{"index": 0, "delta": delta, "finish_reason": finish}))
	}
	send(object{"role": "assistant"}, nil)
	for _, chunk := range a.chunks(a.Thinking) {
		send(object{"reasoning_content": chunk}, nil)
	}
	for _, chunk := range a.chunks(a.Text) {
		send(object{"content": chunk}, nil)
	}
	for i, call := range a.Calls {
		opening := Call{call.ID, call.Tool, ""}.chat()
		opening["index"] = i
		send(object{"tool_calls": []object{opening}}, nil)
		for _, chunk := range a.chunks(call.Args) {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": chunk}}}}, nil)
		}
	}
	send(object{}, a.ending("tool_calls", "stop"))
	usage := completion("chat.completion.chunk")
	usage["usage"] = object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
	e.send("", usage)
	fmt.Fprint(e.w, "data: [DONE]\n\n")
}

func outputText(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []any{}}
}

func (a *Answer) items() []object {
	items := []object{}
	if a.Thinking != "" {
		items = append(items, object{"type": "reasoning", "id": "rs_1", "summary": []object{{"type": "summary_text", "text": a.Thinking}}})
	}
	if a.Text != "" {
		items = append(items, object{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": []object{outputText(a.Text)}})
	}
	for _, call := range a.Calls {
		items = append(items, object{"type": "function_call", "id": "fc_" + call.ID, "call_id": call.ID, "name": call.Tool, "arguments": call.Args, "status": "completed"})
	}
	return items
}

func (a *Answer) response() object {
	return object{"id": "resp_1", "object": "response", "created_at": 1, "model": "scripted", "novel": 1, "status": "completed", "output": a.items()}
}

func (a *Answer) streamResponse(e *events) {
	send := func(kind string, data object) {
		data["sequence_number"] = e.sent
		e.send("response."+kind, data)
	}
	send("created", object{"response": new(Answer).response()})
	for i, item := range a.items() {
		within := func(kind, name string, member any) {
			send(kind, object{"output_index": i, "item_id": item["id"], "content_index": 0, "summary_index": 0, name: member})
		}
		run := func(kind, name, text string) {
			for _, chunk := range a.chunks(text) {
				within(kind+".delta", "delta", chunk)
			}
			within(kind+".done", name, text)
		}
		opening := a.items()[i]
		switch item["type"] {
		case "reasoning":
			opening["summary"] = []any{}
			within("output_item.added", "item", opening)
			within("reasoning_summary_part.added", "part", object{"type": "summary_text", "text": ""})
			run("reasoning_summary_text", "text", a.Thinking)
			within("reasoning_summary_part.done", "part", object{"type": "summary_text", "text": a.Thinking})
		case "message":
			opening["content"] = []any{}
			within("output_item.added", "item", opening)
			within("content_part.added", "part", outputText(""))
			run("output_text", "text", a.Text)
			within("content_part.done", "part", outputText(a.Text))
		default:
			opening["arguments"] = ""
			within("output_item.added", "item", opening)
			run("function_call_arguments", "arguments", item["arguments"].(string))
		}
		within("output_item.done", "item", item)
	}
	send("completed", object{"response": a.response()})
}

func (a *Answer) blocks() []object {
	blocks := []object{}
	if a.Thinking != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": a.Thinking, "signature": "signed"})
	}
	if a.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": a.Text})
	}
	for _, call := range a.Calls {
		blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Tool, "input": json.RawMessage(call.Args)})
	}
	return blocks
}

func (a *Answer) message() object {
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted", "novel": 1, "content": a.blocks(),
		"stop_reason": a.ending("tool_use", "end_turn"), "usage": object{"input_tokens": 1, "output_tokens": 1},
	}
}

func (a *Answer) streamMessage(e *events) {
	opening := new(Answer).message()
	opening["stop_reason"] = nil
	e.send("message_start", object{"message": opening})
	e.send("ping", object{})
	for i, block := range a.blocks() {
		kind, name := block["type"].(string), "partial_json"
		var text string
		if kind == "tool_use" {
			kind, text, block["input"] = "input_json", string(block["input"].(json.RawMessage)), object{}
		} else {
			name, text, block[kind] = kind, block[kind].(string), ""
		}
		e.send("content_block_start", object{"index": i, "content_block": block})
		for _, chunk := range a.chunks(text) {
			e.send("content_block_delta", object{"index": i, "delta": object{"type": kind + "_delta", name: chunk}})
		}
		if kind == "thinking" {
			e.send("content_block_delta", object{"index": i, "delta": object{"type": "signature_delta", "signature": "signed"}})
		}
		e.send("content_block_stop", object{"index": i})
	}
	e.send("message_delta", object{"delta": object{"stop_reason": a.ending("tool_use", "end_turn")}, "usage": object{"output_tokens": 1}})
	e.send("message_stop", object{})
}
