package proxy

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// A client that expects structured output cannot read a notice in the place of a call. There the
// proxy gives the model the refusal as the call's result, and the client gets the next answer.

// maxAskedAgain bounds the further requests for one of the client's.
const maxAskedAgain = 3

type refusedCall struct {
	vouchgate.Call
	refusal string
}

// setting returns the string at a path into a request, or "".
func (q *request) setting(key string, within ...string) string {
	found := q.body.Get(key)
	for _, inner := range within {
		found = jsonx.ParseShallow(found).Get(inner)
	}
	return jsonx.Unquote(found)
}

// expectsStructure reports whether a request wants JSON, or a call and no text.
func (q *request) expectsStructure() bool {
	formats := []string{
		q.setting("response_format", "type"), q.setting("text", "format", "type"),
		q.setting("output_config", "format", "type"), q.setting("output_format", "type"), q.geminiSetting("generationConfig", "responseMimeType"),
	}
	return slices.ContainsFunc(formats, func(kind string) bool { return strings.Contains(kind, "json") }) || q.requiresCall()
}

func (q *request) requiresCall() bool {
	choices := []string{q.setting("tool_choice"), q.setting("tool_choice", "type"), q.setting("tool_choice", "mode"), q.geminiSetting("toolConfig", "functionCallingConfig", "mode")}
	return slices.ContainsFunc(choices, lists().ForcedChoices.Has)
}

// withRefusals returns the request that follows an answer's refused calls. Its other calls are left out, for the model to make again.
func (q *request) withRefusals(body []byte, refused []refusedCall) []byte {
	next := jsonx.ParseShallow(bytes.TrimPrefix(body, byteOrderMark))
	if after, cannotBranch := q.afterStoredAnswer(next); cannotBranch {
		return after
	}
	items := next.Repeated(q.api.items)
	if text := next.Get(q.api.items); text.Kind() == '"' {
		items = []value{jsonx.Compose(jsonx.Map{"role": "user", "content": text})}
	}
	for _, call := range refused {
		items = append(items, refusedExchange(q.api.format, call)...)
	}
	return next.Set(q.api.items, jsonx.ListOf(items...)).Bytes()
}

// refusedExchange returns a call and its refusal as messages.
func refusedExchange(format transcript.Format, call refusedCall) []value {
	args := value(call.Args)
	if args.Kind() != '{' || !args.IsValid() {
		args = value("{}")
	}
	var pair []jsonx.Map
	switch format {
	case transcript.Responses:
		pair = []jsonx.Map{
			{"type": "function_call", "call_id": call.ID, "name": call.Tool, "arguments": string(args)},
			{"type": "function_call_output", "call_id": call.ID, "output": call.refusal},
		}
	case transcript.Anthropic:
		pair = []jsonx.Map{
			{"role": "assistant", "content": []jsonx.Map{{"type": "tool_use", "id": call.ID, "name": call.Tool, "input": args}}},
			{"role": "user", "content": []jsonx.Map{{"type": "tool_result", "tool_use_id": call.ID, "is_error": true, "content": call.refusal}}},
		}
	case transcript.Gemini:
		pair = refusedInGemini(call, args)
	default:
		function := jsonx.Map{"name": call.Tool, "arguments": string(args)}
		pair = []jsonx.Map{
			{"role": "assistant", "content": "", "tool_calls": []jsonx.Map{{"type": "function", "id": call.ID, "function": function}}},
			{"role": "tool", "tool_call_id": call.ID, "content": call.refusal},
		}
	}
	return []value{jsonx.Compose(pair[0]), jsonx.Compose(pair[1])}
}

// withoutTools takes the tools that a model keeps calling out of a request, unless it has no others.
func withoutTools(body []byte, refused []refusedCall) []byte {
	next := jsonx.ParseShallow(body)
	kept := slices.DeleteFunc(next.Items("tools"), func(raw value) bool {
		tool := jsonx.ParseShallow(raw)
		name := tool.Name("name") + jsonx.ParseShallow(tool.Get("function")).Name("name")
		return slices.ContainsFunc(refused, func(call refusedCall) bool { return call.Tool == name })
	})
	if len(kept) == 0 {
		return body
	}
	return next.Set("tools", jsonx.ListOf(kept...)).Bytes()
}

// heldAnswer keeps an answer from the client until it is known to be the one that it gets.
type heldAnswer struct {
	client  http.ResponseWriter
	request *request
	header  http.Header
	status  int
	body    []byte
	// released is set once the client has had the start.
	released bool
}

func holdAnswer(w http.ResponseWriter, q *request) *heldAnswer {
	return &heldAnswer{client: w, request: q, header: http.Header{}}
}

func (h *heldAnswer) Header() http.Header    { return h.header }
func (h *heldAnswer) WriteHeader(status int) { h.status = status }
func (h *heldAnswer) FlushError() error {
	if !h.released {
		return nil
	}
	return http.NewResponseController(h.client).Flush()
}

func (h *heldAnswer) Write(data []byte) (int, error) {
	if h.released {
		return h.client.Write(data)
	}
	h.body = append(h.body, data...)
	if a := h.request.answer; len(h.body) > maxBody || a != nil && a.refused == nil && a.hasBegunJSON() {
		h.release()
	}
	return len(data), nil
}

func (h *heldAnswer) release() {
	if h.released || h.status == 0 {
		return
	}
	h.released = true
	maps.Copy(h.client.Header(), h.header)
	h.client.WriteHeader(h.status)
	_, _ = h.client.Write(h.body) // the client may have left
}

// mayBeReplaced reports whether the client has had nothing of an answer that lost a call.
func (h *heldAnswer) mayBeReplaced() bool {
	a := h.request.answer
	return !h.released && a != nil && a.refused != nil && !a.Failed()
}

// hasBegunJSON reports whether the structured output itself is on its way, which streams as any text does.
func (a *answer) hasBegunJSON() bool {
	const enough = 64
	for _, t := range a.texts {
		written := t.written.String()
		if strings.HasPrefix(strings.TrimSpace(written[:min(len(written), enough)]), "{") {
			return true
		}
	}
	return false
}

// exchangeStructured is [Proxy.exchange] for a request that expects structure. body is the client's.
func (p *Proxy) exchangeStructured(w http.ResponseWriter, r *http.Request, q *request, body []byte) {
	held := holdAnswer(w, q)
	p.exchange(held, r, q)
	if held.mayBeReplaced() && q.askedAgain < maxAskedAgain {
		body = q.withRefusals(body, q.answer.refused)
		if q.askedAgain > 0 && q.api.format == transcript.Gemini {
			body = withoutFunctions(body, q.answer.refused)
		} else if q.askedAgain > 0 {
			body = withoutTools(body, q.answer.refused)
		}
		again := &request{api: q.api, askedAgain: q.askedAgain + 1}
		next := holdAnswer(w, again)
		p.guard(next, r, again, body)
		if next.status < http.StatusBadRequest { // or the notice is still the better answer
			held = next
		}
	}
	held.release()
}
