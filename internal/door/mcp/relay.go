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
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/state/pins"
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
// concurrent use, and keeps parts of the messages that it is given. Set its
// fields before the first message.
type Relay struct {
	// ServerName is how a policy names the server, as in "git/git_reset". It may be empty.
	ServerName string
	// Pins, unless it is nil, holds the tools that the server adds or changes.
	Pins       *pins.Server
	AskTimeout time.Duration

	guard      *vouchgate.Guard
	session    *vouchgate.Session
	observer   Observer
	pending    pending
	waiting    waitingList
	faults     *faultCounts
	showsForms atomic.Bool // what the client said in initialize
	// listed is true once a listing has been compared with the pins, and called once a call has gone to it
	// since, which may have asked for more.
	listed, called atomic.Bool

	// declaring is held while a definition is on its way to the session, so that no
	// call is decided by the one before.
	declaring sync.Mutex
	tools     sync.Map // of knownTool, by name
	tasks     *lru.Cache[string, *task]
	// offered holds the URIs and completions that the server put forward, and remarked
	// the remarks in results that have been tracked.
	offered, remarked textSet
}

// NewRelay returns a relay that reports to a session of guard.
func NewRelay(guard *vouchgate.Guard, session *vouchgate.Session, observer Observer) *Relay {
	return &Relay{
		AskTimeout: DefaultAskTimeout, guard: guard, session: session, observer: observer, faults: new(faultCounts),
		pending: pending{open: map[requestKey]*request{}, cancelled: lru.New[requestKey, *request](maxLingering)},
		waiting: waitingList{session: session, prefix: "vouchgate-" + rand.Text() + "-", byName: map[string]*waitingRequest{}},
		tasks:   lru.New[string, *task](maxLingering), offered: newTextSet(), remarked: newTextSet(),
	}
}

// FromClient judges a message or batch on its way to the server.
func (r *Relay) FromClient(ctx context.Context, raw []byte) Verdict {
	return eachMessage(ctx, raw, r.clientMessage)
}

// FromServer judges a message or batch on its way to the client. By the time
// it returns, the session knows the text in it.
func (r *Relay) FromServer(ctx context.Context, raw []byte) Verdict {
	return eachMessage(ctx, raw, r.serverMessage)
}

// Close notes that the server has ended, and returns an error response for
// each request that it left unanswered. Open questions end unanswered.
func (r *Relay) Close() [][]byte {
	r.waiting.close()
	var responses [][]byte
	for _, open := range r.pending.close() {
		responses = append(responses, transportError(open.id, codeInternal, errServerEnded))
	}
	return responses
}

// eachMessage judges the messages of a batch one by one.
func eachMessage(ctx context.Context, raw []byte, judge func(context.Context, []byte) Verdict) Verdict {
	batch, isBatch := messagesIn(raw)
	if !isBatch {
		return judge(ctx, raw)
	}
	var forwards, replies [][]byte
	var held []Held
	untouched := true
	for _, element := range batch {
		v := judge(ctx, element)
		untouched = untouched && bytes.Equal(v.Forward, element)
		forwards, replies, held = append(forwards, v.Forward), append(replies, v.Reply), append(held, v.Held...)
	}
	if untouched {
		return Verdict{Forward: raw}
	}
	return Verdict{Forward: joinBatch(forwards), Reply: joinBatch(replies), Held: held}
}

func joinBatch(messages [][]byte) []byte {
	messages = slices.DeleteFunc(messages, func(raw []byte) bool { return raw == nil })
	if len(messages) == 0 {
		return nil
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(messages, []byte(",")))
}
