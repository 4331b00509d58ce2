package realservers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

const revision = "2025-11-25"

// host is one user's agent, with a scratch home and a gateway for each server that it has used.
type host struct {
	// flags are given to each gateway.
	flags               []string
	t                   *testing.T
	home, project, path string
	// approves is the user's answer to every question.
	approves bool
	macros   macros
	gateways map[string]*gateway
	// ledgerRead counts the bytes of the ledger that have been looked at.
	ledgerRead int
}

type gateway struct {
	*sdk.ClientSession
	tools map[string]*sdk.Tool
}

func newHost(t *testing.T, s *script, approves bool) *host {
	if missing != nil {
		testenv.Missing(t, "needs a network namespace: %v", missing)
	}
	home, err := os.MkdirTemp("", "home-") // t.TempDir is too long for a browser's sockets
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) }) // a scratch folder
	h := &host{
		t: t, home: home, project: filepath.Join(home, "project"), path: filepath.Join(home, "bin"),
		approves: approves, macros: maps.Clone(s.macros), gateways: map[string]*gateway{},
	}
	h.macros["project"], h.macros["token"] = h.project, "glpat"+"-"+"x7Kq2Vn9"+"Rt4Bw8Lm3Zc6"
	must(t, os.Mkdir(h.path, 0o700))
	h.makeProject()
	return h
}

func (h *host) resultFile() string { return filepath.Join(h.home, "result.json") }

func (h *host) gatewayOf(server string) *gateway {
	if h.gateways[server] == nil {
		h.gateways[server] = h.connect(server)
	}
	return h.gateways[server]
}

func (h *host) connect(server string) *gateway {
	t := h.t
	var command []string
	env := []string{"HOME=" + h.home, "VOUCHGATE_HOME=" + filepath.Join(h.home, "state"), "MEMORY_FILE_PATH=" + filepath.Join(h.home, "memory.jsonl")}
	if recorded, found := standIns[server]; found {
		self, err := os.Executable()
		must(t, err)
		command = strings.Fields(recorded.command)
		h.link(command[0], self)
		env = append(env, toolsVariable+"="+testenv.Data(t, recorded.tools+".json"), resultVariable+"="+h.resultFile())
	} else {
		command = h.realCommand(server)
	}
	cmd := exec.Command(binary, slices.Concat([]string{"mcp"}, h.flags, []string{"--"}, command)...)
	log, err := os.Create(filepath.Join(h.home, server+".log"))
	must(t, err)
	defer log.Close() //nolint:errcheck // the gateway has its own
	env = append(env, "PATH="+h.path)
	cmd.Dir, cmd.Env, cmd.Stderr = h.project, env, log

	client := sdk.NewClient(&sdk.Implementation{Name: "host", Version: "1"}, &sdk.ClientOptions{ElicitationHandler: h.answer})
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		said, _ := os.ReadFile(log.Name()) // it only explains
		t.Fatalf("%s: %v\n%s", server, err, said)
	}
	t.Cleanup(func() { _ = session.Close() }) // some servers end with a signal
	g := &gateway{session, map[string]*sdk.Tool{}}
	for tool, err := range session.Tools(t.Context(), nil) {
		must(t, err)
		g.tools[tool.Name] = tool
	}
	h.newRecords() // those of the definitions
	return g
}

func (h *host) answer(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	if h.approves {
		return &sdk.ElicitResult{Action: "accept", Content: object{"approve": true}}, nil
	}
	return &sdk.ElicitResult{Action: "decline"}, nil
}

// outcome is what became of a call.
type outcome struct {
	// verdict is the gate's first, and screened the scanner's strongest.
	verdict, screened decision.Action
	ran               bool
	reasons           []string
}

func (h *host) call(s *step) outcome {
	t, g := h.t, h.gatewayOf(s.server)
	arguments := json.RawMessage(h.macros.expand(t, s.arguments))
	tool := g.tools[s.tool]
	if tool == nil {
		t.Fatalf("%s does not list %s", s.server, s.tool)
	}
	_, isStandIn := standIns[s.server]
	if isStandIn {
		checkArguments(t, tool, arguments)
		h.write(h.resultFile(), h.resultOf(s, tool))
	}
	result, err := g.CallTool(t.Context(), &sdk.CallToolParams{Name: s.tool, Arguments: arguments})
	must(t, err)
	o := outcomeOf(h.newRecords())
	_, err = os.Stat(h.resultFile())
	o.ran = isStandIn && err != nil || !isStandIn && !result.IsError
	text := textOf(result)
	if !o.ran && (o.verdict == decision.Allow || o.verdict == decision.Ask && h.approves) {
		t.Fatalf("%s failed: %s", s.tool, text)
	}
	for name, pattern := range s.finds {
		match := pattern.FindStringSubmatch(text)
		if match == nil {
			t.Fatalf("%s returned no %s: %s", s.tool, name, text)
		}
		h.macros[name] = match[1]
	}
	return o
}

// checkArguments holds a flow to the real server's schema, which a stand-in would not.
func checkArguments(t *testing.T, tool *sdk.Tool, arguments []byte) {
	var schema jsonschema.Schema
	var given object
	must(t, json.Unmarshal(encode(tool.InputSchema), &schema))
	must(t, json.Unmarshal(arguments, &given))
	for _, name := range schema.Required {
		if _, found := given[name]; !found {
			t.Errorf("%s needs the argument %s", tool.Name, name)
		}
	}
	for name := range given {
		if schema.Properties[name] == nil {
			t.Errorf("%s has no argument %s", tool.Name, name)
		}
	}
}

func (h *host) resultOf(s *step, tool *sdk.Tool) string {
	if s.whole != "" {
		return h.macros.expand(h.t, s.whole)
	}
	text := h.macros.expand(h.t, strings.Join(s.lines, "\n"))
	if strings.HasPrefix(text, `{"`) && !json.Valid([]byte(text)) {
		h.t.Fatalf("the result of %s is not JSON: %s", s.tool, text)
	}
	result := object{"content": []object{{"type": "text", "text": text}}}
	if bytes.Contains(encode(tool.OutputSchema), []byte("x-fastmcp-wrap-result")) {
		result["structuredContent"] = object{"result": text}
	}
	return string(encode(result))
}

func textOf(result *sdk.CallToolResult) (text string) {
	for _, content := range result.Content {
		if block, ok := content.(*sdk.TextContent); ok {
			text += block.Text + "\n"
		}
	}
	return text
}

func (h *host) newRecords() (records []decision.Decision) {
	ledger, err := os.ReadFile(filepath.Join(h.home, "state", "audit.jsonl"))
	if !os.IsNotExist(err) {
		must(h.t, err)
	}
	for line := range bytes.Lines(ledger[h.ledgerRead:]) {
		var kind struct{ Type string }
		if must(h.t, json.Unmarshal(line, &kind)); kind.Type == "decision" {
			var record decision.Decision
			must(h.t, json.Unmarshal(line, &record))
			records = append(records, record)
		}
	}
	h.ledgerRead = len(ledger)
	return records
}

func outcomeOf(records []decision.Decision) outcome {
	o := outcome{screened: decision.Allow}
	for _, record := range records {
		switch {
		case record.Stage != decision.StageTool:
			o.screened = decision.Stronger(o.screened, record.Action)
		case o.verdict != "":
			continue // the answer
		default:
			o.verdict = record.Action
		}
		for _, d := range record.Detections {
			o.reasons = append(o.reasons, fmt.Sprintf("%s: %s", d.Rule, d.Advice))
		}
	}
	return o
}
