package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
)

// minSideBySide is the size from which a message is scanned while it is indexed.
const minSideBySide = 16 << 10

// maxRereadArguments bounds the arguments that are read again for each piece of news
// of a task. Longer ones are read once, for its result.
const maxRereadArguments = 1 << 10

// arrival is a server's message on its way to the client.
type arrival struct {
	message
	raw []byte
	// open is the request that it answers. For any other message it holds only
	// that message's method.
	open *request
	// call is the call whose result it is, if there is one.
	call vouchgate.Call
	*reading
}

// receive scans and tracks all the text in a message.
func (r *Relay) receive(ctx context.Context, m message, raw []byte, open *request) Verdict {
	a := &arrival{message: m, raw: raw, open: open, call: open.call, reading: read(raw, routeOf(open.method), open.uri)}
	if a.route.answersCall && open.method != methodCall {
		a.call = r.taskCall(cmp.Or(open.taskID, a.taskID))
	}
	var indexing sync.WaitGroup
	if len(raw) < minSideBySide {
		r.track(a)
	} else {
		indexing.Go(func() { r.track(a) })
	}
	screening, scanned := r.screen(ctx, a)
	indexing.Wait()
	if !scanned {
		return Verdict{Forward: raw}
	}
	if screening.Decision.Action != decision.Allow && a.asides.String() != "" {
		r.addContext(open.method, r.routes.withoutEchoes(a.asides.String()))
	}
	if !screening.Withhold {
		r.noteOffers(a.reading)
	}
	return r.apply(a, screening)
}

func (r *Relay) screen(ctx context.Context, a *arrival) (screening vouchgate.Screening, scanned bool) {
	document := vouchgate.Document{Text: a.all.String(), Source: "mcp:" + a.open.method}
	if a.route.answersCall {
		document.Source = "tool:" + a.call.Tool
	}
	if document.Text == "" {
		return screening, false
	}
	id := a.call.ID
	if a.open.method == methodRead || a.open.method == methodPrompt {
		id = callID(a.id)
	}
	canWarn := func(d decision.Decision) bool { return a.warn("", d) != nil }
	screening = r.session.Screen(ctx, id, document, vouchgate.Delivery{HasRoom: canWarn})
	if d := screening.Decision; d.CallID != "" || d.Action != decision.Allow {
		r.observer.Decided(d)
	}
	return screening, true
}

func (r *Relay) track(a *arrival) {
	text, asides := a.prose.String(), a.asides.String()
	switch method := a.open.method; {
	case a.route.answersCall:
		r.trackResult(a)
	case a.call.Tool != "":
		r.session.Record(a.call, vouchgate.Result{Text: text, Error: a.failure != nil})
	case a.method != "":
		r.addContext(method, r.routes.withoutEchoes(text))
	default:
		r.addContext(method, text)
	}
	// Some servers describe themselves again in every result.
	if asides != "" && (!a.route.answersCall || !r.routes.described.has(asides)) {
		r.addAside(a.open.method, r.routes.withoutEchoes(asides))
		r.routes.described.add(asides)
	}
}

// addAside tracks text as the description of a tool that no call can name.
func (r *Relay) addAside(source, text string) {
	if mayIdentify(text) {
		r.session.DeclarePolicy(vouchgate.Tool{Server: "mcp:aside", Name: source, Description: text}, gate.ToolPolicy{})
	}
}

// mayIdentify spares the session most reports of progress.
func mayIdentify(text string) bool { return strings.ContainsAny(text, `@./\:_-0123456789`) }

// trackResult records the answer to a call, or news of its task. An answer that
// only hands over a task leaves the call waiting for that task's result.
func (r *Relay) trackResult(a *arrival) {
	result := vouchgate.Result{Text: a.prose.String(), Data: json.RawMessage(a.data), Error: a.failed}
	if _, plain := r.routes.unlabelled.Load(a.call.Tool); plain && a.onlyWraps() {
		result.Data = nil
	}
	if a.taskID != "" && a.open.method == methodCall {
		r.mu.Lock()
		r.tasks.put(a.taskID, a.call)
		r.mu.Unlock()
	}
	final := a.open.method == methodCall && a.taskID == "" || a.open.method == "tasks/result"
	if !final && result.Text == "" && result.Data == nil {
		return
	}
	call := a.call
	if len(call.Args) > maxRereadArguments && (!final || r.fetchedBefore(a)) {
		call.Args, result.Text = nil, r.routes.withoutEchoes(result.Text)
	}
	r.session.Record(call, result)
}

// fetchedBefore notes that a task's result has come, and reports whether it had already.
func (r *Relay) fetchedBefore(a *arrival) bool {
	if a.open.method == methodCall {
		return false
	}
	fetched := r.routes.fetched.has(a.open.taskID)
	r.routes.fetched.add(a.open.taskID)
	return fetched
}

// taskCall returns the call that started a task. The session takes the result
// of a call that it does not know for prose.
func (r *Relay) taskCall(taskID string) vouchgate.Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := r.tasks.values[taskID]
	call.Tool = cmp.Or(call.Tool, "task")
	return call
}

func (r *Relay) addContext(source, text string) {
	if strings.TrimSpace(text) != "" {
		r.session.AddContext(vouchgate.Document{Text: text, Source: "mcp:" + source})
	}
}
