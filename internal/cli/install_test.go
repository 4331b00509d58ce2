package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func TestAnInstalledStdioEntryStarts(t *testing.T) {
	runHostScript(t, "install_stdio.txtar", nil, "SERVER="+testenv.Program(t, "mcp-server-filesystem"))
}

func TestAnInstalledHTTPEntryStarts(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "wiki"}, nil)
	addTool := func(name string) {
		sdk.AddTool(server, &sdk.Tool{Name: name}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "pong"}}}, nil, nil
		})
	}
	addTool("ping")
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	runHostScript(t, "install_http.txtar", func() { addTool("later") }, "URL="+site.URL, "WIKI_TOKEN=sesame")
}

func runHostScript(t *testing.T, name string, grow func(), variables ...string) {
	testscript.Run(t, testscript.Params{
		Files:               []string{filepath.Join("testdata", "servers", name)},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, variables...)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("VOUCHGATE_HOME", filepath.Join(env.WorkDir, "state"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits,
			"call":  scriptCallEntry,
			"fire":  scriptFireHook,
			"grow":  func(*testscript.TestScript, bool, []string) { grow() },
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
			},
		},
	})
}

// scriptCallEntry is "call FILE SERVER TOOL ARGUMENTS". It starts an entry as a
// host does, with hardly any environment, and calls one tool.
func scriptCallEntry(ts *testscript.TestScript, _ bool, args []string) {
	var file struct {
		Servers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
			Passed  []string `toml:"env_vars"`
		} `json:"mcpServers" toml:"mcp_servers"`
	}
	unmarshal := json.Unmarshal
	if filepath.Ext(args[0]) == ".toml" {
		unmarshal = toml.Unmarshal
	}
	ts.Check(unmarshal([]byte(ts.ReadFile(args[0])), &file))
	entry := file.Servers[args[1]]
	cmd := exec.Command(entry.Command, entry.Args...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range append(entry.Passed, "PATH", "HOME") {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	for name, value := range entry.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	ctx := context.Background()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "host"}, nil).Connect(ctx, &sdk.CommandTransport{Command: cmd}, nil)
	ts.Check(err)
	defer func() { ts.Check(session.Close()) }()
	_, err = session.ListTools(ctx, nil)
	ts.Check(err)
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: args[2], Arguments: json.RawMessage(args[3])})
	ts.Check(err)
	text, err := json.Marshal(result.Content)
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), string(text))
}
