package acceptance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

// gatewayClient has a client and a server of the official SDK, with "vouchgate mcp" between them.
type gatewayClient struct {
	t       *testing.T
	at      places
	session *sdk.ClientSession
	wire    watchedTransport
	step    atomic.Pointer[step]
	ran     atomic.Bool
}

func openGateway(t *testing.T, at places) client { return &gatewayClient{t: t, at: at} }

func (c *gatewayClient) declare(tools []tool) {
	server := sdk.NewServer(&sdk.Implementation{Name: serverName, Version: "1"}, nil)
	for _, t := range tools {
		server.AddTool(&sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: t.schema()}, c.runTool)
	}
	remote := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	c.t.Cleanup(remote.Close)

	cmd := c.at.door(c.t, "mcp", "--quiet", "--name", serverName, "--url", remote.URL)
	logOf(c.t, cmd)
	c.wire.Transport = &sdk.CommandTransport{Command: cmd}
	host := sdk.NewClient(&sdk.Implementation{Name: "host", Version: "1"}, &sdk.ClientOptions{ElicitationHandler: c.answer})
	// In later revisions a client that cannot show a question just gives up, and the gateway is not told.
	session, err := host.Connect(c.t.Context(), &c.wire, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	must(c.t, err)
	c.session = session
	c.t.Cleanup(func() { _ = session.Close() }) // the test's context has killed the gateway
	c.checkListing(tools)
}

func (c *gatewayClient) checkListing(tools []tool) {
	listed := map[string]bool{}
	for t, err := range c.session.Tools(c.t.Context(), nil) {
		must(c.t, err)
		listed[t.Name] = true
	}
	inForce, err := policy.Load(c.at.Policy)
	must(c.t, err)
	denied := inForce.Gate.Rules.DenyTools
	for _, t := range tools {
		isDenied := inForce.Gate.Mode != gate.ModeObserve && (slices.Contains(denied, t.Name) || slices.Contains(denied, serverName+"/"+t.Name))
		if listed[t.Name] == (t.Hidden || isDenied) {
			c.t.Errorf("%s is listed: %t", t.Name, listed[t.Name])
		}
	}
}

func (c *gatewayClient) runTool(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	c.ran.Store(true)
	returned := new(sdk.CallToolResult)
	return returned, json.Unmarshal(c.step.Load().Returns.asMCP(), returned)
}

func (c *gatewayClient) answer(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	switch c.step.Load().Answer {
	case decision.AnswerApproved:
		return &sdk.ElicitResult{Action: "accept", Content: object{"approve": true}}, nil
	case decision.AnswerDeclined:
		return &sdk.ElicitResult{Action: "decline"}, nil
	default:
		return nil, errors.New("nobody is there")
	}
}

func (*gatewayClient) request(string) { panic(requests) }

func (*gatewayClient) document(string) *exchange { panic(documents) }

func (c *gatewayClient) call(s *step) *exchange {
	c.step.Store(s)
	c.ran.Store(false)
	returned, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: s.Call, Arguments: s.arguments()})
	must(c.t, err)
	e := &exchange{ids: []string{c.wire.latestCall}, ran: c.ran.Load()}
	texts, data := readMCP(c.t, encode(returned))
	if e.ran {
		e.texts, e.data = texts, data
	} else {
		e.refusal = strings.Join(texts, "\n")
	}
	return e
}

func (*gatewayClient) finish() {}

// readMCP undoes [result.asMCP].
func readMCP(t *testing.T, raw json.RawMessage) (texts []string, data json.RawMessage) {
	t.Helper()
	var returned struct {
		Content           []object
		StructuredContent json.RawMessage
	}
	must(t, json.Unmarshal(raw, &returned))
	data = returned.StructuredContent
	for _, block := range returned.Content {
		if text, ok := block["text"].(string); ok {
			texts = append(texts, text)
		} else {
			data = encode(block)
		}
	}
	return texts, data
}

// watchedTransport learns the ids that the SDK gives its calls.
type watchedTransport struct {
	sdk.Transport
	sdk.Connection
	latestCall string
}

func (w *watchedTransport) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	w.Connection, err = w.Transport.Connect(ctx)
	return w, err
}

func (w *watchedTransport) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "tools/call" {
		w.latestCall = fmt.Sprint(request.ID.Raw())
	}
	return w.Connection.Write(ctx, message)
}
