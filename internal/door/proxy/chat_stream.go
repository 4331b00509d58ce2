package proxy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// chatStream holds a choice's calls until it finishes, since nothing else marks their end.
type chatStream struct {
	*answer
	emit    func(sse.Event)
	choices map[string]*heldChoice
	// latest is the last chunk, after which those of the proxy's own are modelled.
	latest *jsonx.Object
}

type heldChoice struct {
	calls   []*heldCall
	byIndex map[string]*heldCall
	legacy  *heldCall
}

// heldCall joins fragments. The client gets the whole as one, so it cannot join them otherwise.
type heldCall struct {
	// outer and inner gather the other members of the call and of its function.
	outer, inner jsonx.Object
	kind, name   string
	arguments    strings.Builder
}

func (chat) newStream(a *answer, emit func(sse.Event)) stream {
	return &chatStream{answer: a, emit: emit, choices: map[string]*heldChoice{}}
}

func (*chatStream) failure(r *refusal) sse.Event { return sse.New("", r.body()) }

func (s *chatStream) holds() bool {
	return s.holdsText() || slices.ContainsFunc(slices.Collect(maps.Values(s.choices)), func(c *heldChoice) bool { return c.calls != nil || c.legacy != nil })
}

func (s *chatStream) take(e sse.Event, chunk *jsonx.Object) {
	raws := chunk.Items("choices")
	if len(raws) == 0 {
		s.emit(e)
		return
	}
	s.latest = chunk
	for i, raw := range raws {
		if s.failed != nil {
			return
		}
		choice := s.open(raw)
		index, delta := cmp.Or(choice.ID("index"), "0"), s.open(choice.Get("delta"))
		if s.hold(index, delta); choice.Name("finish_reason") != "" {
			// What this chunk says comes before what was held back.
			if delta.Len() > 0 {
				s.send(index, delta.Bytes())
			}
			s.finish(index).fixFinish(choice)
			delta = new(jsonx.Object)
		}
		raws[i] = choice.Set("delta", delta.Bytes()).Delete("message").Bytes() // some servers repeat all so far in a message
	}
	s.emit(e.With(chunk.Set("choices", list(raws...)).Bytes()))
}

// hold takes out of a delta what may not be shown yet.
func (s *chatStream) hold(index string, delta *jsonx.Object) {
	held := s.choices[index]
	if held == nil {
		held = &heldChoice{byIndex: map[string]*heldCall{}}
		s.choices[index] = held
	}
	content := delta.Get("content")
	speaks := isText(content) && !isOff(content) || delta.Get("tool_calls") != nil
	for _, name := range chatTexts {
		if more := delta.Get(name); isText(more) && !isOff(more) {
			delta.Set(name, encode(s.feed(index+name, jsonx.Unquote(more))))
		}
	}
	if speaks {
		s.endReasoning(index, delta)
	}
	for _, raw := range delta.Items("tool_calls") {
		s.join(held, s.open(raw))
	}
	if raw := delta.Get("function_call"); raw != nil {
		held.legacy = cmp.Or(held.legacy, &heldCall{kind: "function"})
		held.legacy.add(s.open(raw))
	}
	if delta.Delete("tool_calls").Delete("function_call"); len(s.choices) > maxParts || len(held.calls) > maxParts {
		s.fail(errTooManyParts)
	}
}

// endReasoning keeps its last word from arriving after the answer. It may start again.
func (s *chatStream) endReasoning(index string, delta *jsonx.Object) {
	for _, name := range reasoningTexts {
		if rest := s.end(index + name); rest != "" {
			delta.Set(name, encode(s.clearFragment(delta.Text(name)+rest)))
		}
		if t := s.texts[index+name]; t != nil && !t.blocked {
			delete(s.texts, index+name)
		}
	}
}

func (s *chatStream) join(held *heldChoice, fragment *jsonx.Object) {
	index, id := fragment.ID("index"), fragment.Name("id")
	call := held.byIndex[index]
	// Some servers give every call the same index.
	if call == nil || id != "" && call.outer.Get("id") != nil && id != call.outer.Name("id") {
		call = &heldCall{kind: "function"}
		held.calls, held.byIndex[index] = append(held.calls, call), call
	}
	if fragment.Get("custom") != nil {
		call.kind = "custom"
	}
	call.add(s.open(fragment.Get(call.kind)))
	keepOthers(&call.outer, fragment.Delete("index").Delete(call.kind))
}

func (c *heldCall) argumentsKey() string {
	if c.kind == "custom" {
		return "input"
	}
	return "arguments"
}

func (c *heldCall) add(fragment *jsonx.Object) {
	if name := fragment.Text("name"); name != c.name && len(c.name) <= maxName { // some servers repeat it
		c.name += name
	}
	c.arguments.WriteString(jsonx.Unquote(fragment.Get(c.argumentsKey())))
	keepOthers(&c.inner, fragment.Delete("name").Delete(c.argumentsKey()))
}

const maxName, maxMembers = 1024, 64

func keepOthers(to, fragment *jsonx.Object) {
	for key, member := range fragment.All() {
		if to.Len() < maxMembers && !to.Has(key) && member.Kind() != 'n' && string(member) != `""` {
			to.Set(key, member)
		}
	}
}

func (c *heldCall) function() value {
	return c.inner.Set("name", encode(c.name)).Set(c.argumentsKey(), encode(c.arguments.String())).Bytes()
}

// finish sends what a choice has held back.
func (s *chatStream) finish(index string) *chatCalls {
	held := s.choices[index]
	delete(s.choices, index)
	for _, name := range chatTexts {
		if rest := s.end(index + name); rest != "" {
			s.send(index, encode(object{name: rest}))
		}
	}
	var whole []value
	var legacy value
	for _, call := range held.calls {
		whole = append(whole, call.outer.Set("type", encode(call.kind)).Set(call.kind, call.function()).Bytes())
	}
	if held.legacy != nil {
		legacy = held.legacy.function()
	}
	calls := s.decideChat(whole, legacy)
	if calls.explanations != nil {
		explanation := strings.Join(calls.explanations, "\n")
		if t := s.texts[index+"content"]; t != nil && t.shown.Len() > 0 {
			explanation = "\n\n" + explanation
		}
		s.send(index, encode(object{"content": s.clearFragment(explanation)}))
	}
	for i, call := range calls.allowed {
		s.send(index, encode(object{"tool_calls": list(s.open(call).Set("index", encode(i)).Bytes())}))
	}
	if calls.legacy != nil {
		s.send(index, encode(object{"function_call": calls.legacy}))
	}
	return &calls
}

func (s *chatStream) send(index string, delta value) {
	number, err := strconv.Atoi(index)
	s.fail(err)
	choice := encode(object{"index": number, "delta": delta, "finish_reason": nil})
	s.emit(sse.New("", s.envelope().Set("choices", list(choice)).Bytes()))
}

var envelopeKeys = []string{"id", "object", "created", "model", "system_fingerprint", "service_tier"}

// envelope returns what a chunk of the proxy's own takes from the latest. Any other field may be a
// piece of a text, which must not come twice.
func (s *chatStream) envelope() *jsonx.Object {
	envelope := new(jsonx.Object)
	for _, key := range envelopeKeys {
		if member := s.latest.Get(key); member != nil {
			envelope.Set(key, member)
		}
	}
	return envelope
}

// done finishes the choices of a server that gives no finish_reason.
func (s *chatStream) done() {
	for _, index := range slices.Sorted(maps.Keys(s.choices)) {
		s.finish(index)
	}
}
