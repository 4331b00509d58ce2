package proxy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// chatStream holds a choice's calls until it finishes, since nothing else marks their end.
type chatStream struct {
	*outbox
	choices map[string]*heldChoice
	// latest is the last chunk, after which those of the proxy's own are modelled.
	latest *jsonx.Object
}

type heldChoice struct {
	calls   []*heldCall
	byIndex map[string]*heldCall
	// byID and latest serve a fragment without an index.
	byID   map[string]*heldCall
	latest *heldCall
	legacy *heldCall
}

// heldCall joins fragments. The client gets the whole as one, so it cannot join them otherwise.
type heldCall struct {
	// outer and inner gather the other members of the call and of its function.
	outer, inner jsonx.Object
	kind, name   string
	arguments    strings.Builder
}

func newChatStream(out *outbox) stream {
	return &chatStream{outbox: out, choices: map[string]*heldChoice{}}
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
		if s.Failed() {
			return
		}
		choice := s.Open(raw)
		index, delta := cmp.Or(choice.ID("index"), "0"), s.Open(choice.Get("delta"))
		s.hold(index, delta)
		if choice.Name("finish_reason") != "" {
			// What this chunk says comes before what was held back.
			if delta.Len() > 0 {
				s.send(index, delta.Bytes())
			}
			fixFinish(choice, s.finish(index))
			delta = new(jsonx.Object)
		}
		raws[i] = choice.Set("delta", delta.Bytes()).Delete("message").Bytes() // some servers repeat all so far in a message
	}
	s.emit(e.With(chunk.Set("choices", jsonx.ListOf(raws...)).Bytes()))
}

// hold takes out of a delta what may not be shown yet.
func (s *chatStream) hold(index string, delta *jsonx.Object) {
	held := s.choices[index]
	if held == nil {
		held = &heldChoice{byIndex: map[string]*heldCall{}, byID: map[string]*heldCall{}}
		s.choices[index] = held
	}
	content := delta.Get("content")
	speaks := isText(content) && !transcript.IsOff(content) || delta.Get("tool_calls") != nil
	for _, name := range lists().ChatTexts {
		if more := delta.Get(name); isText(more) && !transcript.IsOff(more) {
			delta.Set(name, jsonx.Compose(s.feed(index+name, jsonx.Unquote(more))))
		}
	}
	if speaks {
		s.endReasoning(index, delta)
	}
	for _, raw := range delta.Items("tool_calls") {
		s.join(held, s.Open(raw))
	}
	if raw := delta.Get("function_call"); raw != nil {
		held.legacy = cmp.Or(held.legacy, &heldCall{kind: "function"})
		held.legacy.add(s.Open(raw))
	}
	delta.Delete("tool_calls").Delete("function_call")
	s.limitParts(max(len(s.choices), len(held.calls)))
}

// endReasoning keeps its last word from arriving after the answer. It may start again.
func (s *chatStream) endReasoning(index string, delta *jsonx.Object) {
	for _, name := range lists().ReasoningTexts {
		if rest := s.end(index + name); rest != "" {
			delta.Set(name, jsonx.Compose(s.clearFragment(delta.Text(name)+rest)))
		}
		if t := s.texts[index+name]; t != nil && !t.blocked {
			delete(s.texts, index+name)
		}
	}
}

func (s *chatStream) join(held *heldChoice, fragment *jsonx.Object) {
	index, id := fragment.ID("index"), fragment.Name("id")
	call := held.byIndex[index]
	if index == "" {
		call = cmp.Or(held.byID[id], held.latest)
	}
	// Some servers give every call the same index.
	if call == nil || call.hasOtherID(id) {
		call = &heldCall{kind: "function"}
		held.calls, held.byIndex[index] = append(held.calls, call), call
	}
	if held.latest = call; id != "" {
		held.byID[id] = call
	}
	if fragment.Get("custom") != nil {
		call.kind = "custom"
	}
	call.add(s.Open(fragment.Get(call.kind)))
	keepOthers(&call.outer, fragment.Delete("index").Delete(call.kind))
}

func (c *heldCall) hasOtherID(id string) bool {
	return id != "" && c.outer.Get("id") != nil && id != c.outer.Name("id")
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
		isEmpty := member.Kind() == 'n' || string(member) == `""`
		if !isEmpty && to.Len() < maxMembers && !to.Has(key) {
			to.Set(key, member)
		}
	}
}

func (c *heldCall) function() value {
	return c.inner.Set("name", jsonx.Compose(c.name)).Set(c.argumentsKey(), jsonx.Compose(c.arguments.String())).Bytes()
}

// finish sends what a choice has held back, and returns a message with the calls that were sent.
func (s *chatStream) finish(index string) *jsonx.Object {
	held := s.choices[index]
	delete(s.choices, index)
	for _, name := range lists().ChatTexts {
		if rest := s.end(index + name); rest != "" {
			s.send(index, jsonx.Compose(jsonx.Map{name: rest}))
		}
	}
	var whole []value
	for _, call := range held.calls {
		whole = append(whole, call.outer.Set("type", jsonx.Compose(call.kind)).Set(call.kind, call.function()).Bytes())
	}
	message := new(jsonx.Object)
	if whole != nil {
		message.Set("tool_calls", jsonx.ListOf(whole...))
	}
	if held.legacy != nil {
		message.Set("function_call", held.legacy.function())
	}
	if explanation := s.decideChat(message); explanation != "" {
		if t := s.texts[index+"content"]; t != nil && t.shown.Len() > 0 {
			explanation = "\n\n" + explanation
		}
		s.send(index, jsonx.Compose(jsonx.Map{"content": s.clearFragment(explanation)}))
	}
	for i, call := range message.Items("tool_calls") {
		s.send(index, jsonx.Compose(jsonx.Map{"tool_calls": jsonx.ListOf(s.Open(call).Set("index", jsonx.Compose(i)).Bytes())}))
	}
	if legacy := message.Get("function_call"); legacy != nil {
		s.send(index, jsonx.Compose(jsonx.Map{"function_call": legacy}))
	}
	return message
}

func (s *chatStream) send(index string, delta value) {
	number, err := strconv.Atoi(index)
	s.Fail(err)
	choice := jsonx.Compose(jsonx.Map{"index": number, "delta": delta, "finish_reason": nil})
	chunk := new(jsonx.Object)
	for _, key := range lists().EnvelopeKeys {
		chunk.Set(key, s.latest.Get(key))
	}
	s.emit(sse.New("", chunk.Set("choices", jsonx.ListOf(choice)).Bytes()))
}

// done finishes the choices of a server that gives no finish_reason.
func (s *chatStream) done() {
	for _, index := range slices.Sorted(maps.Keys(s.choices)) {
		s.finish(index)
	}
}
