package scripted

import (
	"encoding/json"
	"strings"
)

// Conversation writes the requests that an application would send.
type Conversation struct {
	API    API
	Stream bool
	tools  []object
	items  []object
	// toolOf has the tool of each call, by its id.
	toolOf map[string]string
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
	case Gemini:
		tool["parametersJsonSchema"] = schema
		tool = object{"functionDeclarations": []object{tool}}
	default:
		tool["input_schema"] = schema
	}
	c.tools = append(c.tools, tool)
	return c
}

// User adds a message, whose content is a string or a list of parts.
func (c *Conversation) User(content any) *Conversation {
	message := object{"role": "user", "content": content}
	if text, isText := content.(string); isText && c.API == Gemini {
		message = object{"role": "user", "parts": []object{{"text": text}}}
	} else if c.API == Gemini {
		message = object{"role": "user", "parts": content}
	}
	c.items = append(c.items, message)
	return c
}

// Model adds an answer.
func (c *Conversation) Model(a Answer) *Conversation {
	c.items = append(c.items, map[API][]object{
		Chat: {a.chatMessage()}, Responses: a.items(), Messages: {{"role": "assistant", "content": a.blocks()}}, Gemini: {{"role": "model", "parts": a.parts()}},
	}[c.API]...)
	if c.toolOf == nil {
		c.toolOf = map[string]string{}
	}
	for _, call := range a.Calls {
		c.toolOf[call.ID] = call.Tool
	}
	return c
}

// Result adds what a call returned.
func (c *Conversation) Result(id, text string) *Conversation {
	c.items = append(c.items, map[API]object{
		Chat:      {"role": "tool", "tool_call_id": id, "content": text},
		Responses: {"type": "function_call_output", "call_id": id, "output": text},
		Messages:  {"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": id, "content": text}}},
		Gemini:    {"role": "user", "parts": []object{{"functionResponse": object{"id": id, "name": c.toolOf[id], "response": object{"output": text}}}}},
	}[c.API])
	return c
}

// Target returns the path and query of the request.
func (c *Conversation) Target() string {
	if c.API == Gemini && c.Stream {
		return strings.Replace(string(Gemini), ":generateContent", ":streamGenerateContent?alt=sse", 1)
	}
	return string(c.API)
}

// Body returns the request so far.
func (c *Conversation) Body() string {
	request, key := object{"model": "scripted", "stream": c.Stream}, "messages"
	switch c.API {
	case Responses:
		key = "input"
	case Gemini:
		request, key = object{}, "contents"
	default:
	}
	if request[key] = c.items; c.tools != nil {
		request["tools"] = c.tools
	}
	body, _ := json.Marshal(request) // a mistake in a script shows as a bad request
	return string(body)
}
