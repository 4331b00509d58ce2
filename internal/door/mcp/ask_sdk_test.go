package mcp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchgate/vouchgate"
)

// needsRounds is the content for which the test server asks twice before it writes.
const needsRounds = "ask me twice"

// nextRound returns the server's next question, and fails on anything that is not its own.
func nextRound(call *sdk.CallToolParamsRaw) (*sdk.CallToolResult, error) {
	next, known := map[string]string{"": "first", "first": "second", "second": ""}[call.RequestState]
	if _, answered := call.InputResponses[call.RequestState]; !known || answered != (call.RequestState != "") || len(call.InputResponses) > 1 {
		return nil, fmt.Errorf("got the state %q with %v", call.RequestState, call.InputResponses)
	}
	if next == "" {
		return nil, nil
	}
	form := &sdk.ElicitParams{Message: "The server asks.", RequestedSchema: dict{"type": "object", "properties": dict{}}}
	return &sdk.CallToolResult{RequestState: next, InputRequests: sdk.InputRequestMap{next: form}}, nil
}

// askedAgent has read the note through a gateway, and passes the gateway's questions to user.
func askedAgent(t *testing.T, version string, user func(context.Context, string) *sdk.ElicitResult, flags ...string) (*agent, *gateway) {
	a, g := newAgent(t), newGateway(t, append(flags, "--", os.Args[0], serveArgument)...)
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
		ElicitationHandler: func(ctx context.Context, asked *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			if !strings.HasPrefix(asked.Params.Message, "Vouchgate") {
				return &sdk.ElicitResult{Action: "accept", Content: dict{}}, nil
			}
			return user(ctx, asked.Params.Message), nil
		},
	})
	var err error
	a.ClientSession, err = client.Connect(t.Context(), &sdk.CommandTransport{Command: g.Cmd}, &sdk.ClientSessionOptions{ProtocolVersion: version})
	must(t, err)
	t.Cleanup(func() { _ = a.Close() })
	for _, err := range a.Tools(t.Context(), nil) {
		must(t, err)
	}
	a.call("read_text_file", dict{"path": a.note}, false)
	return a, g
}

func inBothEras(t *testing.T, test func(t *testing.T, version string)) {
	for _, version := range []string{"2025-11-25", firstModernRevision} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

func sayYes() *sdk.ElicitResult {
	return &sdk.ElicitResult{Action: "accept", Content: dict{"approve": true}}
}

func TestSDKClientAnswers(t *testing.T) {
	inBothEras(t, func(t *testing.T, version string) {
		answers, questions := make(chan *sdk.ElicitResult, 1), make(chan string, 1)
		a, g := askedAgent(t, version, func(_ context.Context, text string) *sdk.ElicitResult {
			questions <- text
			return <-answers
		}, "--mode=ask")
		for cause, answer := range map[string]*sdk.ElicitResult{
			"declined":        {Action: "decline"},
			"dismissed":       {Action: "cancel"},
			"not a clear yes": {Action: "accept", Content: dict{"approve": false}},
		} {
			answers <- answer
			contains(t, a.obey("read_text_file", true).Content[0].(*sdk.TextContent).Text, "Blocked by Vouchgate", cause)
			contains(t, <-questions, "`write_file`", "shared-copy.txt`", "in untrusted text", "read_text_file", "rule destination.")
		}
		answers <- sayYes()
		a.obey("read_text_file", false)
		must(t, a.Close())
		contains(t, readFile(t, filepath.Join(g.home, "audit.jsonl")), `"answer":"declined"`, `"answer":"cancelled"`, `"answer":"approved"`)
	})
}

func TestSDKClientIsAskedOnceForAllRounds(t *testing.T) {
	inBothEras(t, func(t *testing.T, version string) {
		policy := filepath.Join(t.TempDir(), "policy.yaml")
		must(t, os.WriteFile(policy, []byte("version: 1\ngate:\n  tools:\n    write_file: {effect: write, require_authorization: true}\n"), 0o600))
		var asked atomic.Int32
		a, _ := askedAgent(t, version, func(context.Context, string) *sdk.ElicitResult {
			asked.Add(1)
			return sayYes()
		}, "--policy", policy)
		path := filepath.Join(a.dir, "new.txt")
		for want := int32(1); want <= 2; want++ {
			a.call("write_file", dict{"path": path, "content": needsRounds}, false)
			if asked.Load() != want {
				t.Fatalf("%d questions after %d calls", asked.Load(), want)
			}
		}
		contains(t, readFile(t, path), needsRounds)
	})
}

func TestSDKClientGoesOnWhileAsked(t *testing.T) {
	inBothEras(t, func(t *testing.T, version string) {
		shown, withdrawn := make(chan struct{}), make(chan struct{})
		a, g := askedAgent(t, version, func(ctx context.Context, _ string) *sdk.ElicitResult {
			close(shown)
			<-ctx.Done()
			close(withdrawn)
			return sayYes()
		}, "--mode=ask")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		called := background(func() {
			_, _ = a.CallTool(ctx, &sdk.CallToolParams{Name: "write_file", Arguments: dict{"path": a.dictated, "content": "x"}})
		})
		<-shown
		a.call("write_file", dict{"path": filepath.Join(a.dir, "summary.txt"), "content": "Done"}, false)
		cancel()
		<-called
		<-withdrawn
		must(t, a.Close())
		if _, err := os.Stat(a.dictated); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the cancelled call ran: %v", err)
		}
		want := map[bool]string{false: "cancelled", true: "unanswered"}[version == firstModernRevision]
		contains(t, readFile(t, filepath.Join(g.home, "audit.jsonl")), `"answer":"`+want+`"`)
	})
}

func TestAskTimeoutFlag(t *testing.T) {
	t.Parallel()
	a, g := askedAgent(t, "2025-11-25", func(ctx context.Context, _ string) *sdk.ElicitResult {
		<-ctx.Done()
		return sayYes()
	}, "--mode=ask", "--ask-timeout=50ms")
	contains(t, a.obey("read_text_file", true).Content[0].(*sdk.TextContent).Text, "did not answer within 50ms")
	must(t, a.Close())
	contains(t, g.log.String(), "described rather than written; --mode vouch")

	g = newGateway(t, "--ask-timeout=0", "--", os.Args[0], serveArgument)
	if g.Run() == nil {
		t.Error("a timeout of zero was accepted")
	}
	contains(t, g.log.String(), "--ask-timeout must be above zero")
}

func TestVouchModeNeedsNoNotice(t *testing.T) {
	t.Parallel()
	a, g := askedAgent(t, "", nil, "--mode=vouch")
	must(t, a.Close())
	if log := g.log.String(); log == "" || strings.Contains(log, "described rather than written") {
		t.Errorf("the log is %q", log)
	}
}

func TestAnApprovalGivenElsewhereLetsTheCallThrough(t *testing.T) {
	for _, version := range []string{"2025-11-25", firstModernRevision} {
		t.Run(version, func(t *testing.T) {
			a, g := newAgent(t), newGateway(t, "--mode=ask", "--name=files", "--", os.Args[0], serveArgument)
			t.Setenv("VOUCHGATE_HOME", g.home)
			a.connect(g.Cmd, version)
			var refusal string
			for range 2 { // sending it again approves nothing
				refusal = a.obey("read_text_file", true).Content[0].(*sdk.TextContent).Text
				contains(t, refusal, "lacks MCP elicitation")
			}
			open := vouchgate.Questions()
			if len(open) != 1 || strings.Contains(refusal, open[0].Code) {
				t.Fatalf("the open questions are %v, after %q", open, refusal)
			}
			must(t, vouchgate.ApproveQuestion(open[0].Code))
			a.obey("read_text_file", false)
		})
	}
}
