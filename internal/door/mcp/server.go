package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

func (r *Relay) serverMessage(ctx context.Context, raw []byte) Verdict {
	m, err := parseMessage(raw, jsonx.Lenient...)
	if err == nil && r.waiting.isNamedIn(&m) {
		err = errors.New("it names a question of the gateway's")
	}
	if err != nil {
		return r.unreadableFromServer(ctx, outlineOf(raw), err)
	}
	if m.method != "" || m.id == nil && m.result == nil {
		return r.receive(ctx, m, &request{method: cmp.Or(m.method, "error")})
	}
	open := r.pending.take(m.id)
	if open == nil {
		// A client that matches ids loosely would take it for another answer.
		r.drop(ctx, rule.MCPRequestID, "the server answered a request that is not open", true)
		return Verdict{}
	}
	if open.method == methodList && m.result != nil {
		filtered, err := r.filterTools(ctx, m.result)
		if err != nil {
			return Verdict{Forward: r.serverFault(ctx, m.id, codeInternal, err)}
		}
		m.raw = jsonx.Replace(raw, "result", filtered)
	}
	v := r.receive(ctx, m, open)
	if open.approved != nil {
		v.Forward = r.awaitNextRound(*open.approved, v.Forward)
	}
	return v
}

// unreadableFromServer sends an error to whichever side waits on the message.
// Its text reaches no model, so the session has missed nothing.
func (r *Relay) unreadableFromServer(ctx context.Context, o *outline, cause error) Verdict {
	id, isResponse := o.identify()
	switch {
	case id != nil && !isResponse:
		return Verdict{Reply: r.serverFault(ctx, id, codeInvalid, cause)}
	case r.pending.take(id) != nil:
		return Verdict{Forward: r.serverFault(ctx, id, codeInternal, cause)}
	}
	r.drop(ctx, rule.MCPUnreadable, "the server's message was not passed on: "+cause.Error(), jsontext.Value(o.kept).Kind() == '{')
	return Verdict{}
}

// serverFault records that a server's message was stopped unread, and returns the error that says so.
func (r *Relay) serverFault(ctx context.Context, id jsontext.Value, code int, cause error) []byte {
	reason := "server's message was not passed on: " + cause.Error()
	d := r.recordFault(ctx, fault{faultKind: ofServer(rule.MCPUnreadable), id: id, reason: "the " + reason})
	return refusal("", id, code, d.Refusal()+" The "+reason+".", d) // the refusal of a text gives no reason
}

// maxRereadArguments bounds the arguments that are read again for each piece of news
// of a task. Longer ones are read once, for its result.
const maxRereadArguments = 1 << 10

// task is a call whose result comes later.
type task struct {
	call    vouchgate.Call
	fetched atomic.Bool // its result has come
}

// arrival is a server's message on its way to the client.
type arrival struct {
	message
	*reading
	// open is the request that it answers. For any other message it holds only
	// that message's method.
	open *request
	// call is the call whose result it is, if there is one.
	call vouchgate.Call
}

// receive gives the session all the text in a message, and does to the message what the session says.
func (r *Relay) receive(ctx context.Context, m message, open *request) Verdict {
	a := &arrival{message: m, open: open, call: open.call, reading: read(m.raw, routeOf(open.method), open.uri)}
	screening := r.screen(ctx, a)
	if d := screening.Decision; d.CallID != "" || d.Action != decision.Allow {
		r.observer.Decided(d)
	}
	r.trackRemarks(a, screening.Decision)
	if screening.Withhold {
		return a.withhold(screening)
	}
	for _, offer := range a.offered {
		r.offered.add(offer)
	}
	raw := a.raw
	if screening.Notice != "" {
		raw = a.warn(screening.Notice, screening.Decision)
	}
	if screening.Mask != nil {
		raw = a.mask(raw, screening.Mask, r.knownTool(a.call.Tool).constrained)
	}
	return Verdict{Forward: raw}
}

// screen scans a message, and tracks its prose and data.
func (r *Relay) screen(ctx context.Context, a *arrival) vouchgate.Screening {
	method, text := a.open.method, a.prose.String()
	result, isResult := vouchgate.Result{Text: text, Error: a.failure != nil}, a.call.Tool != ""
	delivery := vouchgate.Delivery{
		Whole:   a.whole("mcp:" + method),
		HasRoom: func(d decision.Decision) bool { return a.warn("", d) != nil },
		Reread: func(mask func(key, text string) string) string {
			return read(a.mask(a.raw, mask, nil), a.route, a.echo).whole("").Text
		},
	}
	// What a server asks of the model or the user is outside text, whoever writes the results of the tool.
	if asked := a.requests.String(); asked != "" {
		r.session.AddRemark(gate.Remark{Text: asked, Source: "mcp:" + requestsKey})
	}
	if a.route.answersCall {
		result, isResult = r.toolResult(a)
		delivery.Whole.Source = "tool:" + a.call.Tool
	}
	if isResult {
		_, screening := r.session.Receive(ctx, a.call, result, delivery)
		return screening
	}
	if delivery.Whole.Text == "" {
		return vouchgate.Screening{Decision: decision.Decision{Action: decision.Allow}}
	}
	var tracking sync.WaitGroup
	defer tracking.Wait()
	if a.method != "" { // which may repeat what the agent sent
		r.session.AddRemark(gate.Remark{Text: text, Source: "mcp:" + method})
	} else {
		tracking.Go(func() { r.addContext(method, text) }) // a resource may be long
	}
	id := a.call.ID
	if method == methodRead || method == methodPrompt {
		id = callID(a.id)
	}
	return r.session.Screen(ctx, id, delivery.Whole, delivery)
}

// toolResult finds the call that a message answers or brings news of, and returns what it says.
// An answer that only hands over a task is no result: the call waits for that task's.
func (r *Relay) toolResult(a *arrival) (result vouchgate.Result, isResult bool) {
	var final, firstFinal bool
	switch {
	case a.open.method != methodCall:
		t, _ := r.tasks.Get(cmp.Or(a.open.taskID, a.taskID))
		t = cmp.Or(t, &task{call: vouchgate.Call{Tool: "task"}}) // whose result the session takes for prose
		a.call, final = t.call, a.open.method == methodTaskResult
		firstFinal = final && !t.fetched.Swap(true)
	case a.taskID != "":
		r.tasks.Put(a.taskID, &task{call: a.call}, 1)
	default:
		final, firstFinal = true, true
	}
	result = vouchgate.Result{Text: a.prose.String(), Data: json.RawMessage(a.data), Error: a.failed}
	plain := r.knownTool(a.call.Tool).plainResults
	if plain && a.onlyWraps() {
		result.Data = nil
	}
	isResult = final || result.Text != "" || result.Data != nil
	if len(a.call.Args) > maxRereadArguments && !firstFinal {
		a.call.Args = nil
		if plain { // in a remark, the session knows an echo without the arguments
			r.session.AddRemark(gate.Remark{Text: result.Text, Source: "tool:" + a.call.Tool})
			result.Text = ""
		}
	}
	return result, isResult
}

// trackRemarks takes a server's remarks for outside text only if the scanner has doubts.
func (r *Relay) trackRemarks(a *arrival, d decision.Decision) {
	text := a.remarks.String()
	if d.Action != decision.Allow {
		r.session.AddRemark(gate.Remark{Text: text, Source: "mcp:" + a.open.method})
	}
	if !mayIdentify(text) || a.route.answersCall && r.remarked.has(text) { // some servers describe themselves in every result
		return
	}
	r.session.AddRemark(gate.Remark{Text: text, Source: "description:" + a.open.method, IdentifiersOnly: true})
	r.remarked.add(text)
}

// mayIdentify spares the session most reports of progress.
func mayIdentify(text string) bool { return strings.ContainsAny(text, `@./\:_-0123456789`) }

func (r *Relay) addContext(method, text string) {
	if strings.TrimSpace(text) != "" {
		r.session.AddContext(vouchgate.Document{Text: text, Source: "mcp:" + method})
	}
}
