package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/mcp"
	"github.com/vouchgate/vouchgate/internal/door/service"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/testkit/costtest"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/policy"
)

func TestCostOfTheLibrary(t *testing.T) { costtest.Check(t, throughLibrary, 16) }
func TestCostOfGate(t *testing.T)       { costtest.Check(t, throughGate, 8) }
func TestCostOfScan(t *testing.T)       { costtest.Check(t, throughScan, 8) }
func TestCostOfTheService(t *testing.T) { costtest.Check(t, throughService, 8) }
func TestCostOfTheGateway(t *testing.T) { costtest.Check(t, throughGateway, 8) }

// A hook leaves its ledger open for the process's end. Here the process goes on, and the ledger
// signs a second later, so the state folders must outlast each seed's own test.
func TestCostOfTheHook(t *testing.T) {
	homes, err := os.MkdirTemp("", "vouchgate-cost-")
	if err != nil {
		t.Fatal(err)
	}
	t.Run("shapes", func(t *testing.T) {
		costtest.Check(t, func(t *testing.T, c costtest.Conversation) int { return throughHook(t, c, homes) }, 8)
	})
	signed := time.After(2 * time.Second)
	t.Parallel() // other tests run meanwhile
	<-signed
	_ = os.RemoveAll(homes) // a ledger that is later still leaves a few bytes behind
}

type fields = map[string]any

// costRun is one conversation's state folder, and what was answered in it.
type costRun struct {
	t        *testing.T
	folder   string
	policy   string
	answered int
}

func newCostRun(t *testing.T, c costtest.Conversation) *costRun {
	t.Helper()
	r := &costRun{t: t, folder: scratchHome(t), policy: filepath.Join(t.TempDir(), "policy.yaml")}
	r.check(errors.Join(os.MkdirAll(r.folder, 0o700), os.WriteFile(r.policy, []byte(c.Policy), 0o600)))
	return r
}

func (r *costRun) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *costRun) Write(answer []byte) (int, error) {
	r.answered += len(answer)
	return len(answer), nil
}

func (r *costRun) encode(value any) []byte {
	encoded, err := json.Marshal(value)
	r.check(err)
	return encoded
}

func (r *costRun) ledgerPath() string { return filepath.Join(r.folder, "audit.jsonl") }

// written also makes sure that the door decided something, or its cost would prove nothing.
func (r *costRun) written() int {
	r.t.Helper()
	if sizeOf(r.ledgerPath()) == 0 {
		r.t.Fatal("nothing was recorded")
	}
	total := r.answered
	r.check(filepath.WalkDir(r.folder, func(path string, _ fs.DirEntry, err error) error {
		total += int(sizeOf(path))
		return err
	}))
	return total
}

// command runs one in this process, where its allocations can be counted.
func (r *costRun) command(input []byte, args ...string) {
	cmd := newRootCommand(streams{in: bytes.NewReader(input), out: r, err: r})
	cmd.SetArgs(append(args, "--policy", r.policy, "--audit", r.ledgerPath()))
	if err := cmd.ExecuteContext(r.t.Context()); err != nil && !errors.Is(err, exitStopped) {
		r.t.Log(err) // a door may refuse a shape outright
	}
}

func (r *costRun) openLedger() (*ledger.Ledger, *ledger.Key) {
	key, err := ledger.CreateKey(filepath.Join(r.folder, "key"))
	r.check(err)
	file, err := ledger.Open(r.ledgerPath(), key, ledger.Config{})
	r.check(err)
	r.t.Cleanup(func() { r.check(file.Close()) })
	return file, key
}

func (r *costRun) guard() *vouchgate.Guard {
	p, err := policy.Load(r.policy)
	r.check(err)
	file, _ := r.openLedger()
	guard, err := vouchgate.New(vouchgate.WithPolicy(p), vouchgate.WithAudit(file))
	r.check(err)
	return guard
}

func throughLibrary(t *testing.T, c costtest.Conversation) int {
	r := newCostRun(t, c)
	session := r.guard().NewSession()
	for _, tool := range c.Tools {
		session.DeclareTools(vouchgate.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema})
	}
	session.Request(c.Request)
	session.AddContext(vouchgate.Document{Text: c.Document, Source: c.Source})
	for _, step := range c.Calls {
		call := vouchgate.Call{ID: step.ID, Tool: step.Tool, Args: step.Args, Dir: c.Dir}
		origins, _ := session.Trace(call) // a refusal is an answer too
		d := session.Authorize(t.Context(), call)
		if !d.Allowed() {
			session.Approve(call)
		}
		session.Record(call, vouchgate.Result{Text: step.Text, Data: step.Data})
		r.answered += len(r.encode(origins)) + len(r.encode(d))
	}
	return r.written()
}

// eventsOf returns a conversation as "gate" and the service take it.
func eventsOf(c costtest.Conversation) []fields {
	events := []fields{
		{"type": "tools", "tools": append([]costtest.Tool{{Name: "other", InputSchema: json.RawMessage("{}")}}, c.Tools...)},
		{"type": "request", "text": c.Request},
		{"type": "context", "text": c.Document, "source": c.Source},
	}
	for _, call := range c.Calls {
		events = append(events,
			fields{"type": "trace", "id": call.ID, "tool": call.Tool, "args": call.Args},
			fields{"type": "call", "id": call.ID, "tool": call.Tool, "args": call.Args},
			fields{"type": "approve", "id": call.ID},
			fields{"type": "result", "id": call.ID, "text": call.Text, "data": call.Data})
	}
	return events
}

func throughGate(t *testing.T, c costtest.Conversation) int {
	r := newCostRun(t, c)
	var lines [][]byte
	for _, event := range eventsOf(c) {
		lines = append(lines, r.encode(event))
	}
	for i := range c.Others {
		lines = append(lines, r.encode(fields{"type": "call", "session": strconv.Itoa(i), "tool": c.Calls[0].Tool, "args": c.Calls[0].Args}))
	}
	lines = append(lines, slices.Repeat([][]byte{[]byte("unreadable")}, c.Others)...)
	r.command(bytes.Join(lines, []byte("\n")), "gate")
	return r.written()
}

func throughScan(t *testing.T, c costtest.Conversation) int {
	r, folder := newCostRun(t, c), t.TempDir()
	var lines [][]byte
	for i, text := range c.Texts() {
		r.check(os.WriteFile(filepath.Join(folder, strconv.Itoa(i)), []byte(text), 0o600))
		lines = append(lines, r.encode(fields{"text": text, "stage": "output"}))
	}
	r.command(nil, "scan", "--sarif", folder)
	r.command(bytes.Join(lines, []byte("\n")), "scan", "--jsonl")
	return r.written()
}

func throughService(t *testing.T, c costtest.Conversation) int {
	r := newCostRun(t, c)
	file, key := r.openLedger()
	sessions, err := session.InFolder(r.folder, session.Limits{PerCaller: 1, Idle: time.Hour})
	r.check(err)
	s, err := service.New(service.Config{
		Storage: &service.Storage{Sink: file, LedgerKey: key, Sessions: sessions},
		Callers: []service.Caller{{Name: "shop", Rights: service.Decide, Tokens: []string{"shop"}}},
		MaxBody: 32 << 20, Rate: 1e6, Log: slog.New(slog.NewJSONHandler(r, nil)),
		Load: func() (*policy.Policy, []vouchgate.Option, error) {
			p, err := policy.Load(r.policy)
			return p, nil, err
		},
	})
	r.check(err)
	post := func(path string, body any) http.Header {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost"+path, bytes.NewReader(r.encode(body)))
		request.Header.Set("Authorization", "Bearer shop")
		answer := httptest.NewRecorder()
		if s.ServeHTTP(answer, request); answer.Code > http.StatusCreated {
			t.Fatalf("%s: status %d: %s", path, answer.Code, answer.Body)
		}
		r.answered += answer.Body.Len()
		return answer.Header()
	}
	address := post("/v1/sessions", fields{}).Get("Location")
	for events := range slices.Chunk(eventsOf(c), 100) {
		post(address+"/events", fields{"events": events})
	}
	post("/v1/scan", fields{"text": c.Document, "stage": "context"})
	return r.written()
}

// silentObserver stands for a gateway's log under --quiet.
type silentObserver struct{ mcp.Observer }

func (silentObserver) Declared([]vouchgate.DeclaredTool) {}
func (silentObserver) Decided(decision.Decision)         {}
func (silentObserver) Dropped(string)                    {}

func mcpResult(call costtest.Call) fields {
	result := fields{"content": []fields{{"type": "text", "text": call.Text}}}
	if call.Data != nil {
		result["structuredContent"] = call.Data
	}
	return result
}

func throughGateway(t *testing.T, c costtest.Conversation) int {
	r := newCostRun(t, c)
	guard := r.guard()
	relay := mcp.NewRelay(guard, guard.NewSession(), silentObserver{})
	exchange := func(id, method string, params, result fields) {
		asked := relay.FromClient(t.Context(), r.encode(fields{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
		if r.answered += len(asked.Forward) + len(asked.Reply); asked.Forward != nil {
			answered := relay.FromServer(t.Context(), r.encode(fields{"jsonrpc": "2.0", "id": id, "result": result}))
			r.answered += len(answered.Forward) + len(answered.Reply)
		}
	}
	exchange("list", "tools/list", fields{}, fields{"tools": append([]costtest.Tool{}, c.Tools...)})
	exchange("read", "resources/read", fields{"uri": c.Source}, fields{"contents": []fields{{"uri": c.Source, "text": c.Document}}})
	for _, call := range c.Calls {
		exchange(call.ID, "tools/call", fields{"name": call.Tool, "arguments": call.Args}, mcpResult(call))
	}
	return r.written()
}

func throughHook(t *testing.T, c costtest.Conversation, homes string) int {
	r := newCostRun(t, c)
	folder, err := os.MkdirTemp(homes, "")
	r.check(err)
	r.folder = folder
	t.Setenv("VOUCHGATE_HOME", folder)
	send := func(name string, event fields) {
		event["hook_event_name"], event["session_id"], event["cwd"] = name, "s", c.Dir
		r.command(r.encode(event), "hook", "--host", "claude-code")
	}
	send("SessionStart", fields{"source": "startup"})
	send("UserPromptSubmit", fields{"prompt": c.Request})
	send("PostToolUse", fields{"tool_name": "WebFetch", "tool_input": fields{"url": c.Source}, "tool_response": c.Document})
	for _, call := range c.Calls {
		name := call.Tool
		if name != "Bash" {
			name = "mcp__server__" + name
		}
		send("PreToolUse", fields{"tool_name": name, "tool_use_id": call.ID, "tool_input": call.Args})
		send("PostToolUse", fields{"tool_name": name, "tool_use_id": call.ID, "tool_input": call.Args, "tool_response": mcpResult(call)})
	}
	send("Stop", fields{})
	return r.written()
}
