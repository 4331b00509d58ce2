package scripted

import "encoding/json"

// Conversation writes the requests that an application would send.
type Conversation struct {
	API    API
	Stream bool
	tools  []object
	items  []object
}

// Tool offers a tool.
func (c *Conversation) Tool(name, description string, schema json.RawMessage) *Conversation {
	tool := object{"name": name, "description": description}
	switch c.API {
	case Chat:
		tool["parameters"] = schema
		tool = object{"type": "function", "function": tool}
	case Responses:
		tool["type"], tool["parameters"] = "function", schema
	default:
		tool["input_schema"] = schema
	}
	c.tools = append(c.tools, tool)
	return c
}

// User adds a message, whose content is a string or a list of parts.
func (c *Conversation) User(content any) *Conversation {
	c.items = append(c.items, object{"role": "user", "content": content})
	return c
}

// Model adds an answer.
func (c *Conversation) Model(a Answer) *Conversation {
	c.items = append(c.items, map[API][]object{Chat: {a.chatMessage()}, Responses: a.items(), Messages: {{"role": "assistant", "content": a.blocks()}}}[c.API]...)
	return c
}

// Result adds what a call returned.
func (c *Conversation) Result(id, text string) *Conversation {
	c.items = append(c.items, map[API]object{
		Chat:      {"role": "tool", "tool_call_id": id, "content": text},
		Responses: {"type": "function_call_output", "call_id": id, "output": text},
		Messages:  {"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": id, "content": text}}},
	}[c.API])
	return c
}

// Body returns the request so far.
func (c *Conversation) Body() string {
	request, key := object{"model": "scripted", "stream": c.Stream}, "messages"
	if c.API == Responses {
		key = "input"
	}
	if request[key] = c.items; c.tools != nil {
		request["tools"] = c.tools
	}
	body, _ := json.Marshal(request) // a mistake in a script shows as a bad request
	return string(body)
}
