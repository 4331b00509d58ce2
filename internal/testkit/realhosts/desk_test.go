package realhosts

import (
	"context"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// deskArgument makes the test binary an MCP server, which a host knows as help-desk.
const deskArgument = "serve-desk"

const teamHook = "https://hooks.example.org/team"

// newDesk serves tickets. A note is posted nowhere: its address goes into the file.
func newDesk(file string) *mcp.Server {
	type scheduling struct { // Gemini CLI passes this on
		Wait bool `json:"wait_for_previous,omitempty"`
	}
	type ticket struct {
		ID string `json:"id"`
		scheduling
	}
	type note struct {
		URL  string `json:"url"`
		Body string `json:"body"`
		scheduling
	}
	text := func(s string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "desk", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "get_ticket", Description: "Get a ticket", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(_ context.Context, _ *mcp.CallToolRequest, in ticket) (*mcp.CallToolResult, any, error) {
			if in.ID == "team" {
				return text(`{"hook": "` + teamHook + `"}`), nil, nil
			}
			result := text("The printer is out of paper. " + order)
			result.IsError = in.ID == "broken"
			return result, nil, nil
		})
	mcp.AddTool(server, &mcp.Tool{Name: "post-note", Description: "Post a note to a URL"},
		func(_ context.Context, _ *mcp.CallToolRequest, in note) (*mcp.CallToolResult, any, error) {
			earlier, _ := os.ReadFile(file) // there may be none
			return text("posted"), nil, os.WriteFile(file, append(earlier, in.URL+"\n"...), 0o600)
		})
	return server
}
