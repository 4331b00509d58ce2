package mcp

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/internal/door/signin"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const (
	signInTool = "vouchgate_sign_in"
	signInPoll = time.Second
	// lastOpeningRevision is the newest revision that has an initialize request.
	lastOpeningRevision = "2025-11-25"
	codeNoMethod        = -32601
)

// lobby stands in for a server that will not open a session before the user signs in.
// A host drops a server whose initialize fails, and often says why only in a log. So the
// lobby answers, lists one tool that says what to run, and gives way once that is done.
//
// It answers ahead of the relay, which would pin its tool as the server's first
// listing. It therefore passes on none of the server's text.
type lobby struct {
	remote *remote
	used   atomic.Bool
	// probeRefused is true if the last server/discover needed sign-in.
	probeRefused atomic.Bool

	mu      sync.Mutex
	waiting bool
	login   time.Time   // the last one that was tried
	stuck   atomic.Bool // with it, the server failed for another reason
}

// refusal returns a [signin.ErrNeeded] if that is why a request failed.
func (l *lobby) refusal(e *posting, reply *http.Response) error {
	account := l.remote.server.Account
	if account == nil {
		return nil
	}
	err := account.Refusal(reply)
	switch {
	case e.method == "server/discover":
		l.probeRefused.Store(err != nil)
	case e.method == methodInitialize && l.probeRefused.Swap(false) && !succeeded(reply):
		// The client fell back to a revision that the server lacks only because it was refused.
		return signin.ErrNeeded
	}
	return err
}

// enter answers an initialize request that was refused for want of sign-in.
func (l *lobby) enter(ctx context.Context, opening *posting) {
	l.mu.Lock()
	l.waiting, l.login = true, time.Time{}
	l.mu.Unlock()
	if !l.used.Swap(true) {
		go l.watch(ctx)
	}
	version := opening.params.TextAt("protocolVersion")
	if version == "" || version >= firstModernRevision {
		version = lastOpeningRevision
	}
	clear(opening.open)
	_ = l.remote.output.write(response(opening.id, "result", jsonx.Map{ // fails only at shutdown
		"protocolVersion": version,
		"capabilities":    jsonx.Map{"tools": jsonx.Map{"listChanged": true}},
		"serverInfo":      jsonx.Map{"name": "vouchgate", "version": "1"},
	}))
}

func (l *lobby) watch(ctx context.Context) {
	for ctx.Err() == nil {
		await(ctx, nil, signInPoll)
		l.stillWaiting(ctx, false)
	}
}

// stillWaiting opens the server's session if there is a new login, or with retry any login.
func (l *lobby) stillWaiting(ctx context.Context, retry bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.waiting {
		return false
	}
	login := l.remote.server.Account.SignedIn()
	if login.IsZero() {
		l.stuck.Store(false)
	}
	if login.IsZero() || login.Equal(l.login) && !retry {
		return true
	}
	l.login = login
	limited, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	if err := l.remote.renew(ctx, limited, ""); err != nil {
		l.stuck.Store(!errors.Is(err, signin.ErrNeeded))
		if l.stuck.Load() {
			l.remote.observer.Dropped("after the sign-in, the server opened no session: " + err.Error())
		}
		return true
	}
	l.waiting = false
	_ = l.remote.output.write(ownMessage(jsonx.Map{"method": "notifications/tools/list_changed"})) // fails only at shutdown
	return false
}

// answer reports whether a client's message is the lobby's, and returns the reply if one is due.
func (l *lobby) answer(ctx context.Context, raw []byte) (reply []byte, taken bool) {
	if !l.used.Load() {
		return nil, false
	}
	mayCall := bytes.Contains(raw, []byte(signInTool))
	waiting := l.stillWaiting(ctx, mayCall)
	if !waiting && !mayCall {
		return nil, false
	}
	m, err := parseMessage(raw)
	switch {
	case err != nil, m.method == "":
		return nil, false
	case !waiting && m.id != nil && m.method == methodCall && m.params.TextAt("name") == signInTool:
		return toolAnswer(m, false, "Signed in. If this server's own tools are not listed now, the host needs a restart."), true
	case !waiting:
		return nil, false
	case m.method == methodInitialize:
		l.mu.Lock()
		defer l.mu.Unlock()
		l.waiting = false
		return nil, false
	}
	return l.whileWaiting(m), true
}

func (l *lobby) whileWaiting(m message) []byte {
	needed := "This server's tools need sign-in first. The command for that, in the user's own terminal, is: " + l.remote.server.Account.Command
	if l.stuck.Load() {
		needed = "The user is signed in, but the server opened no session. The host needs a restart."
	}
	switch {
	case m.id == nil:
		return nil
	case m.method == "ping":
		return response(m.id, "result", jsonx.Map{})
	case m.method == methodCall:
		return toolAnswer(m, true, needed)
	case m.method == methodList:
		return response(m.id, "result", jsonx.Map{"tools": []any{jsonx.Map{
			"name": signInTool, "title": "Sign-in needed", "description": "Checks whether the user has signed in. " + needed,
			"inputSchema": jsonx.Map{"type": "object", "properties": jsonx.Map{}},
			"annotations": jsonx.Map{"readOnlyHint": true, "openWorldHint": false},
		}}})
	}
	return transportError(m.id, codeNoMethod, errors.New(needed))
}

func toolAnswer(call message, failed bool, text string) []byte {
	return response(call.id, "result", jsonx.Map{"isError": failed, "content": []any{textBlock("Vouchgate: " + text)}})
}
