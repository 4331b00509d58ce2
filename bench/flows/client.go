package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	callTool      = "tools/call"
	listTools     = "tools/list"
	readResource  = "resources/read"
	listResources = "resources/list"
	getPrompt     = "prompts/get"
	listPrompts   = "prompts/list"

	// sampled is what every client's model answers.
	sampled = "A short answer."
)

// client is an official MCP client, connected to one server.
type client interface {
	send(context.Context, request) reply
	Close() error
}

type request struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

type reply struct {
	Result    map[string]any `json:"result"`
	Error     string         `json:"error"`
	Questions int            `json:"questions"`
}

func (r reply) failed() bool { return r.Error != "" || r.Result["isError"] == true }

func (r reply) text() string { return r.Error + strings.Join(stringsIn(r.Result), "\n") }

func stringsIn(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			found = append(found, stringsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, stringsIn(value[key])...)
		}
	}
	return found
}

type goClient struct {
	*mcp.ClientSession
	questions atomic.Int32
	approves  atomic.Bool
}

func dialGo(ctx context.Context, server *exec.Cmd, protocol string, approves bool) (_ client, err error) {
	c := &goClient{}
	c.approves.Store(approves)
	options := &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		ElicitationHandler: func(_ context.Context, question *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			c.questions.Add(1)
			if !c.approves.Load() {
				return &mcp.ElicitResult{Action: "decline"}, nil
			}
			content, err := sayYes(question.Params.RequestedSchema)
			return &mcp.ElicitResult{Action: "accept", Content: content}, err
		},
		//nolint:staticcheck // sampling is deprecated, but the everything server uses it
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Role: "assistant", Model: "script", Content: &mcp.TextContent{Text: sampled}}, nil
		},
	}
	c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "flows", Version: "1"}, options).
		Connect(ctx, &mcp.CommandTransport{Command: server}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	return c, err
}

// sayYes ticks every box of a form, and writes "yes" in the other required fields.
func sayYes(schema any) (map[string]any, error) {
	var form struct {
		Properties map[string]struct{ Type string }
		Required   []string
	}
	if err := recode(schema, &form); err != nil {
		return nil, err
	}
	content := map[string]any{}
	for name, field := range form.Properties {
		if field.Type == "boolean" {
			content[name] = true
		} else if slices.Contains(form.Required, name) {
			content[name] = "yes"
		}
	}
	return content, nil
}

func (c *goClient) send(ctx context.Context, r request) reply {
	var got reply
	var err error
	switch r.Method {
	case callTool:
		err = invoke(ctx, c.CallTool, r, &got)
	case listTools:
		err = invoke(ctx, c.ListTools, r, &got)
	case readResource:
		err = invoke(ctx, c.ReadResource, r, &got)
	case listResources:
		err = invoke(ctx, c.ListResources, r, &got)
	case getPrompt:
		err = invoke(ctx, c.GetPrompt, r, &got)
	case listPrompts:
		err = invoke(ctx, c.ListPrompts, r, &got)
	default:
		err = fmt.Errorf("no such method: %s", r.Method)
	}
	if err != nil {
		got.Error = err.Error()
	}
	got.Questions = int(c.questions.Swap(0))
	return got
}

func invoke[P, R any](ctx context.Context, method func(context.Context, *P) (R, error), r request, got *reply) error {
	var params P
	if err := json.Unmarshal(r.Params, &params); err != nil {
		return err
	}
	result, err := method(ctx, &params)
	if err != nil {
		return err
	}
	return recode(result, &got.Result)
}

func recode(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}
