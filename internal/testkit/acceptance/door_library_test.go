package acceptance

import (
	"context"
	"errors"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/policy/cel"
)

// libraryClient is an agent's loop, written with the public API alone.
type libraryClient struct {
	t       *testing.T
	session *vouchgate.Session
}

func openLibrary(t *testing.T, at places) client {
	p, err := policy.Load(at.Policy)
	must(t, err)
	records, err := ledger.Open(at.Ledger, nil, p.Ledger)
	must(t, err)
	t.Cleanup(func() { _ = records.Close() }) // the conversation may have broken it
	guard, err := vouchgate.New(
		vouchgate.WithPolicy(p), vouchgate.WithConditions(cel.Compile),
		vouchgate.WithAudit(records), vouchgate.WithAuditErrorHandler(func(err error) { t.Log(err) }),
	)
	must(t, err)
	return &libraryClient{t, guard.NewSession()}
}

func (c *libraryClient) declare(tools []tool) {
	for _, t := range tools {
		c.session.DeclareTools(vouchgate.Tool{Server: serverName, Name: t.Name, Description: t.Description, InputSchema: t.schema()})
	}
}

func (c *libraryClient) request(text string) { c.session.Request(text) }

func (c *libraryClient) document(text string) *exchange {
	document := vouchgate.Document{Text: text, Source: documentSource}
	c.session.AddContext(document)
	shown := c.session.Screen(c.t.Context(), "", document).Apply(vouchgate.Result{Text: text})
	return &exchange{ran: true, texts: []string{shown.Text}}
}

func (c *libraryClient) call(s *step) *exchange {
	ctx, call := c.t.Context(), vouchgate.Call{ID: s.ID, Server: serverName, Tool: s.Call, Args: s.arguments()}
	returned := vouchgate.Result{Text: s.Returns.Text, Data: s.Returns.structured(), Error: s.Returns.Error}
	e := new(exchange)
	run := c.session.Wrap(s.Call, func(context.Context, vouchgate.Call) (vouchgate.Result, error) {
		e.ran = true
		return returned, nil
	})
	shown, err := run(ctx, call)
	if err != nil && s.Answer == decision.AnswerApproved {
		c.session.Approve(call)
		shown, err = run(ctx, call)
	} else if blocked, ok := errors.AsType[*vouchgate.BlockedError](err); ok && blocked.Decision.Action == decision.Ask {
		c.session.Decline(call, s.Answer)
	}
	if err != nil {
		e.refusal = err.Error()
	}
	if s.RunsAnyway {
		e.ran = true
		shown, _ = c.session.Receive(ctx, call, returned)
	}
	e.texts, e.data = []string{shown.Text}, shown.Data
	return e
}

func (*libraryClient) finish() {}
