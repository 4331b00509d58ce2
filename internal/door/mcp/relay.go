// Package mcp is the gateway between an MCP client and server. It translates
// their messages into the events of a session and decides nothing itself.
//
// A [Relay] takes a message and returns a [Verdict], and does no I/O. A
// transport, such as [ServeStdio], frames the messages and delivers the
// verdicts. Of the handshake the relay keeps only whether the client can put a
// question, so it serves every revision of the protocol.
package mcp

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
)

// Rules under which the relay refuses what it cannot put to the gate.
const (
	ruleUnreadable = "mcp.unreadable"
	ruleRequestID  = "mcp.request-id"
)

// Observer is told what a relay does, from several goroutines. Everything it
// is given may hold a peer's text.
type Observer interface {
	// Declared reports tools that are listed for the first time.
	Declared([]vouchgate.DeclaredTool)
	Decided(decision.Decision)
	// Dropped reports server output that was kept from the client.
	Dropped(why string)
}

// Verdict says what becomes of one message. Either part may be nil.
type Verdict struct {
	// Forward goes to the other side. Unless something was refused, it is the
	// message itself.
	Forward []byte
	// Reply goes back to the sender.
	Reply []byte
	// Held lists the requests that wait for a person, and are in neither part.
	Held []Held
}

// Held is a client's request that waits for an answer. The transport sends
// Question to the client, where it would send the request's response, and then
// calls Wait without holding up other messages.
type Held struct {
	Question []byte
	// Wait returns what becomes of the request. Notice, if there is one, goes to
	// the client first. Wait ends early, refusing, if ctx does. The verdict is
	// empty if the client cancelled, and may hold the request for another question.
	Wait func(ctx context.Context) (notice []byte, v Verdict)
}

// Relay guards one conversation between a client and a server. It is safe for
// concurrent use, and keeps parts of the messages that it is given.
type Relay struct {
	guard    *vouchgate.Guard
	session  *vouchgate.Session
	observer Observer
	pending  pending
	routes   routeState
	pins     pinning

	tickets    *tickets
	showsForms atomic.Bool // what the client said in initialize
	// approving keeps an identical request from using up an approval before the
	// request that it was given for.
	approving sync.RWMutex

	mu        sync.Mutex
	arguments map[string]spellings           // of each listed tool
	tasks     recent[string, vouchgate.Call] // the call that started each task
}

// NewRelay returns a relay that reports to a session of guard.
func NewRelay(guard *vouchgate.Guard, session *vouchgate.Session, observer Observer) *Relay {
	return &Relay{guard: guard, session: session, observer: observer, tickets: newTickets(), arguments: make(map[string]spellings)}
}

// FromClient judges a message or batch on its way to the server.
func (r *Relay) FromClient(ctx context.Context, raw []byte) Verdict {
	return eachMessage(ctx, raw, r.clientMessage)
}

// FromServer judges a message or batch on its way to the client. By the time
// it returns, the session knows the text in it.
func (r *Relay) FromServer(ctx context.Context, raw []byte) Verdict {
	if r.tickets.used.Load() {
		return eachMessage(ctx, raw, r.watchServer)
	}
	return eachMessage(ctx, raw, r.serverMessage)
}

// Close notes that the server has ended, and returns an error response for
// each request that it left unanswered. Open questions end unanswered.
func (r *Relay) Close() [][]byte {
	r.tickets.close()
	var responses [][]byte
	for _, open := range r.pending.close() {
		responses = append(responses, serverGone(open.id))
	}
	return responses
}

// eachMessage judges the messages of a batch one by one. An empty or broken
// batch is judged as one message, and so found unreadable.
func eachMessage(ctx context.Context, raw []byte, judge func(context.Context, []byte) Verdict) Verdict {
	if jsontext.Value(raw).Kind() != '[' {
		return judge(ctx, raw)
	}
	batch, _ := split(raw, '[', lenient...)
	if len(batch) == 0 {
		return judge(ctx, raw)
	}
	var forwards, replies [][]byte
	var held []Held
	untouched := true
	for _, element := range batch {
		v := judge(ctx, element.value)
		untouched = untouched && bytes.Equal(v.Forward, element.value)
		if v.Forward != nil {
			forwards = append(forwards, v.Forward)
		}
		if v.Reply != nil {
			replies = append(replies, v.Reply)
		}
		held = append(held, v.Held...)
	}
	if untouched {
		return Verdict{Forward: raw}
	}
	return Verdict{Forward: joinBatch(forwards), Reply: joinBatch(replies), Held: held}
}

func joinBatch(messages [][]byte) []byte {
	if len(messages) == 0 {
		return nil
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(messages, []byte(",")))
}

// refuse records a refusal and returns the error response that tells id of it.
func (r *Relay) refuse(ctx context.Context, stage decision.Stage, rule string, id jsontext.Value, code int, reason string) []byte {
	d := r.session.Refuse(vouchgate.WithScope(about(ctx, id), vouchgate.Scope{Stopped: true}), stage, rule, reason)
	r.observer.Decided(d)
	return protocolError(id, code, reason, d)
}

// about names a request, if its id could be read, in the records made under the context.
func about(ctx context.Context, id jsontext.Value) context.Context {
	if id.Kind() != '"' && id.Kind() != '0' {
		return ctx
	}
	return vouchgate.WithScope(ctx, vouchgate.Scope{CallID: callID(id)})
}
