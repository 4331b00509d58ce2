package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// responsesStream holds every event of a call, and writes them anew from the finished item,
// so that all copies say what was decided.
type responsesStream struct {
	*outbox
	// items is keyed by the upstream's index and by the item's id, since some servers give only one.
	items               map[string]*streamedItem
	started, unfinished int
	sent, sequenced     int
	// latest is the item that started last.
	latest *streamedItem
}

type streamedItem struct {
	key string
	// index is the client's. A held item has none yet.
	index int
	held  bool
	// final is what the client was given, once the item is done.
	final value
}

func newResponsesStream(out *outbox) stream {
	return &responsesStream{outbox: out, items: map[string]*streamedItem{}}
}

func (s *responsesStream) done()       {}
func (s *responsesStream) holds() bool { return s.unfinished > 0 }

// failure has the members of this API's error event, and the "error" that makes an SDK raise.
func (s *responsesStream) failure(r *refusal) sse.Event {
	body := jsonx.Parse(r.body())
	inner := jsonx.Parse(body.Get("error"))
	return sse.New("error", body.Set("code", inner.Get("code")).Set("message", inner.Get("message")).Set("sequence_number", jsonx.Compose(s.sequenced)).Bytes())
}

func (s *responsesStream) sendOn(e sse.Event, data *jsonx.Object) {
	if data.Has("sequence_number") {
		data.Set("sequence_number", jsonx.Compose(s.sequenced))
	}
	s.sequenced++
	s.emit(e.With(data.Bytes()))
}

func (s *responsesStream) send(kind string, item *streamedItem, members jsonx.Map) {
	kind = "response." + kind
	members["type"], members["output_index"], members["sequence_number"] = kind, item.index, s.sequenced
	s.sequenced++
	s.emit(sse.New(kind, jsonx.Compose(members)))
}

func (s *responsesStream) find(index string, ids ...string) *streamedItem {
	if index != "" {
		return s.items["index "+index]
	}
	for _, id := range ids {
		if item := s.items["id "+id]; item != nil {
			return item
		}
	}
	return nil
}

func (s *responsesStream) add(index string, ids ...string) *streamedItem {
	item := &streamedItem{key: fmt.Sprint(s.started, " "), held: true}
	s.latest = item
	s.started++
	s.unfinished++
	s.limitParts(s.started)
	if index != "" {
		s.items["index "+index] = item
	}
	for _, id := range ids {
		if id != "" {
			s.items["id "+id] = item
		}
	}
	return item
}

func (s *responsesStream) take(e sse.Event, data *jsonx.Object) {
	kind := strings.TrimPrefix(s.kindOf(e, data), "response.")
	whole := s.Open(data.Get("item"))
	index, ids := data.ID("output_index"), []string{data.Name("item_id"), whole.Name("id"), whole.Name("call_id")}
	item := s.find(index, ids...)
	if item == nil && (kind == "output_item.added" || kind == "output_item.done") {
		item = s.add(index, ids...)
	}
	if item == nil && index == "" && ids[0] == "" && belongsToItem(kind) {
		item = s.latest // some servers name an item only at its start
	}
	isAboutItem := index != "" || ids[0] != "" || data.Get("delta") != nil && belongsToItem(kind)
	switch {
	case data.Get("response") != nil:
		s.takeResponse(kind, data)
	case item == nil && isAboutItem, item != nil && item.final != nil:
		s.Fail(errors.New("an item goes on that did not start, or has ended"))
	case item == nil:
		if kind == "error" {
			s.unfinished = 0 // it says why they do not end
		}
	case kind == "output_item.added":
		s.begin(item, data, whole)
	case kind == "output_item.done":
		if !s.finish(item, data) {
			return
		}
	case !item.held:
		s.takeText(kind, item, data)
	}
	if item != nil && item.held {
		return
	} else if item != nil {
		data.Set("output_index", jsonx.Compose(item.index))
	}
	s.sendOn(e, data)
}

func (s *responsesStream) number(item *streamedItem) {
	item.held, item.index = false, s.sent
	s.sent++
}

func (s *responsesStream) begin(item *streamedItem, data, whole *jsonx.Object) {
	kind := transcript.ItemKind(whole)
	isNoCall := kind == "message" || kind == "reasoning" || transcript.RanByOpenAI(kind)
	if !item.held || !isNoCall {
		data.Set("item", value("{}")) // if it has begun before, this is no way in for a call
		return
	}
	for _, name := range []string{"content", "summary"} {
		if whole.Get(name) != nil {
			whole.Set(name, jsonx.ListOf())
		}
	}
	data.Set("item", whole.Bytes())
	s.number(item)
}

// finish reports whether the upstream's event is still to be passed on.
func (s *responsesStream) finish(item *streamedItem, data *jsonx.Object) bool {
	final, explanation := s.filterItem(item.key, data.Get("item"))
	item.final = final
	s.unfinished--
	if !item.held {
		data.Set("item", final)
		return true
	}
	s.number(item)
	whole := s.Open(final)
	id, streamed := whole.Name("id"), streamedMembers[whole.Name("type")]
	switch name, events := streamed.name, streamed.events; {
	case explanation != "":
		at := func(name string, member any) jsonx.Map {
			return jsonx.Map{"item_id": id, "content_index": 0, "logprobs": jsonx.ListOf(), name: member}
		}
		s.send("output_item.added", item, jsonx.Map{"item": messageItem(id, "in_progress")})
		s.send("content_part.added", item, at("part", textPart("")))
		s.send("output_text.delta", item, at("delta", explanation))
		s.send("output_text.done", item, at("text", explanation))
		s.send("content_part.done", item, at("part", textPart(explanation)))
	case name != "":
		arguments := whole.Get(name)
		s.send("output_item.added", item, jsonx.Map{"item": whole.Set(name, jsonx.Compose("")).Set("status", jsonx.Compose("in_progress")).Bytes()})
		s.send(events+".delta", item, jsonx.Map{"item_id": id, "delta": arguments})
		s.send(events+".done", item, jsonx.Map{"item_id": id, "name": whole.Name("name"), name: arguments})
	default:
		s.send("output_item.added", item, jsonx.Map{"item": final})
	}
	s.send("output_item.done", item, jsonx.Map{"item": final})
	return false
}

// streamedMembers has, for the calls whose arguments come in events, their member and the start of those events' names.
var streamedMembers = map[string]struct{ name, events string }{
	"function_call":    {"arguments", "function_call_arguments"},
	"custom_tool_call": {"input", "custom_tool_call_input"},
}

// belongsToItem reports an event of a text or a call. The sweep checks any other.
func belongsToItem(kind string) bool {
	subject, _, _ := strings.Cut(kind, ".")
	return lists().TextEvents.Has(subject) || strings.Contains(subject, "call")
}

func (s *responsesStream) takeText(kind string, item *streamedItem, data *jsonx.Object) {
	subject, step, _ := strings.Cut(kind, ".")
	key := item.key + "content" + cmp.Or(data.ID("content_index"), "0")
	if strings.HasPrefix(subject, "reasoning_summary") {
		key = item.key + "summary" + cmp.Or(data.ID("summary_index"), "0")
	}
	switch isText := lists().TextEvents.Has(subject); {
	case isText && step == "delta":
		data.Set("delta", jsonx.Compose(s.feed(key, data.Text("delta"))))
	case isText && step == "done":
		name := textNameOf(data)
		whole := data.Text(name)
		shown, fresh := s.settle(key, whole)
		if shown != whole {
			dropCopies(data)
		}
		if fresh != "" {
			last := s.Open(data.Bytes()).Delete(name).Set("delta", jsonx.Compose(fresh)).Set("output_index", jsonx.Compose(item.index))
			s.sendOn(sse.New("response."+subject+".delta", nil), last.Set("type", jsonx.Compose("response."+subject+".delta")))
		}
		data.Set(name, jsonx.Compose(shown))
	case data.Get("part") != nil:
		part := s.Open(data.Get("part"))
		if step == "added" {
			part.Set(textNameOf(part), jsonx.Compose(""))
		} else {
			s.settlePart(key, part)
		}
		data.Set("part", part.Bytes())
	case subject == "function_call_arguments" || subject == "custom_tool_call_input":
		s.Fail(errors.New("an item that is no call has arguments"))
	}
}

// takeResponse edits an event that repeats the whole output.
func (s *responsesStream) takeResponse(kind string, data *jsonx.Object) {
	response := s.Open(data.Get("response"))
	var output []value
	if kind == "completed" || kind == "incomplete" || kind == "failed" {
		for i, raw := range response.Items("output") {
			whole := s.Open(raw)
			item := cmp.Or(s.find("", whole.Name("id"), whole.Name("call_id")), s.find(fmt.Sprint(i)), &streamedItem{key: fmt.Sprint("last ", i)})
			if item.final == nil {
				item.final, _ = s.filterItem(item.key, raw)
			}
			s.countSent(len(item.final))
			if s.Failed() {
				return
			}
			output = append(output, item.final)
		}
		s.unfinished = 0
	}
	if response.Get("output") != nil {
		response.Set("output", jsonx.ListOf(output...))
	}
	data.Set("response", response.Delete("output_text").Bytes())
}
