package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// responsesStream holds every event of a call, and writes them anew from the finished item,
// so that all copies say what was decided.
type responsesStream struct {
	*answer
	emit func(sse.Event)
	// items is keyed by the upstream's index and by the item's id, since some servers give only one.
	items               map[string]*streamedItem
	started, unfinished int
	sent, sequenced     int
}

type streamedItem struct {
	key string
	// index is the client's. A held item has none yet.
	index int
	held  bool
	// final is what the client was given, once the item is done.
	final value
}

func (responses) newStream(a *answer, emit func(sse.Event)) stream {
	return &responsesStream{answer: a, emit: emit, items: map[string]*streamedItem{}}
}

func (s *responsesStream) done()       {}
func (s *responsesStream) holds() bool { return s.unfinished > 0 }

// failure has the members of this API's error event, and the "error" that makes an SDK raise.
func (s *responsesStream) failure(r *refusal) sse.Event {
	body := jsonx.Parse(r.body())
	inner := jsonx.Parse(body.Get("error"))
	return sse.New("error", body.Set("code", inner.Get("code")).Set("message", inner.Get("message")).Set("sequence_number", encode(s.sequenced)).Bytes())
}

func (s *responsesStream) pass(e sse.Event, data *jsonx.Object) {
	if data.Has("sequence_number") {
		data.Set("sequence_number", encode(s.sequenced))
	}
	s.sequenced++
	s.emit(e.With(data.Bytes()))
}

func (s *responsesStream) send(kind string, item *streamedItem, members object) {
	kind = "response." + kind
	members["type"], members["output_index"], members["sequence_number"] = kind, item.index, s.sequenced
	s.sequenced++
	s.emit(sse.New(kind, encode(members)))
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
	if s.started, s.unfinished = s.started+1, s.unfinished+1; s.started > maxParts {
		s.fail(errTooManyParts)
	}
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
	whole := s.open(data.Get("item"))
	index, ids := data.ID("output_index"), []string{data.Name("item_id"), whole.Name("id"), whole.Name("call_id")}
	item := s.find(index, ids...)
	if item == nil && (kind == "output_item.added" || kind == "output_item.done") {
		item = s.add(index, ids...)
	}
	switch {
	case data.Get("response") != nil:
		s.takeResponse(kind, data)
	case item == nil && (index != "" || ids[0] != "" || data.Get("delta") != nil && belongsToItem(kind)), item != nil && item.final != nil:
		s.fail(errors.New("an item goes on that did not start, or has ended"))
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
		data.Set("output_index", encode(item.index))
	}
	s.pass(e, data)
}

func (s *responsesStream) release(item *streamedItem) {
	item.held, item.index = false, s.sent
	s.sent++
}

func (s *responsesStream) begin(item *streamedItem, data, whole *jsonx.Object) {
	kind := whole.Name("type")
	if !item.held || kind != "message" && kind != "reasoning" && !slices.Contains(ranByOpenAI, kind) {
		data.Set("item", value("{}")) // if it has begun before, this is no way in for a call
		return
	}
	for _, name := range []string{"content", "summary"} {
		if whole.Get(name) != nil {
			whole.Set(name, list())
		}
	}
	data.Set("item", whole.Bytes())
	s.release(item)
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
	s.release(item)
	whole := s.open(final)
	id, kind := whole.Name("id"), whole.Name("type")
	switch name, events := streamedMember(kind); {
	case explanation != "":
		at := func(name string, member any) object {
			return object{"item_id": id, "content_index": 0, "logprobs": list(), name: member}
		}
		s.send("output_item.added", item, object{"item": messageItem(id, "in_progress")})
		s.send("content_part.added", item, at("part", textPart("")))
		s.send("output_text.delta", item, at("delta", explanation))
		s.send("output_text.done", item, at("text", explanation))
		s.send("content_part.done", item, at("part", textPart(explanation)))
	case name != "":
		arguments := whole.Get(name)
		s.send("output_item.added", item, object{"item": whole.Set(name, encode("")).Set("status", encode("in_progress")).Bytes()})
		s.send(events+".delta", item, object{"item_id": id, "delta": arguments})
		s.send(events+".done", item, object{"item_id": id, "name": whole.Name("name"), name: arguments})
	default:
		s.send("output_item.added", item, object{"item": final})
	}
	s.send("output_item.done", item, object{"item": final})
	return false
}

func streamedMember(kind string) (name, events string) {
	switch kind {
	case "function_call":
		return "arguments", "function_call_arguments"
	case "custom_tool_call":
		return "input", "custom_tool_call_input"
	}
	return "", ""
}

var textEvents = []string{"output_text", "refusal", "reasoning_text", "reasoning_summary_text"}

// belongsToItem reports an event of a text or a call. The sweep checks any other.
func belongsToItem(kind string) bool {
	subject, _, _ := strings.Cut(kind, ".")
	return slices.Contains(textEvents, subject) || strings.Contains(subject, "call")
}

func (s *responsesStream) takeText(kind string, item *streamedItem, data *jsonx.Object) {
	subject, step, _ := strings.Cut(kind, ".")
	key := item.key + "content" + cmp.Or(data.ID("content_index"), "0")
	if strings.HasPrefix(subject, "reasoning_summary") {
		key = item.key + "summary" + cmp.Or(data.ID("summary_index"), "0")
	}
	switch isText := slices.Contains(textEvents, subject); {
	case isText && step == "delta":
		data.Set("delta", encode(s.feed(key, data.Text("delta"))))
	case isText && step == "done":
		name := textNameOf(data)
		whole := data.Text(name)
		shown, fresh := s.settle(key, whole)
		if shown != whole {
			dropCopies(data)
		}
		if fresh != "" {
			last := s.open(data.Bytes()).Delete(name).Set("delta", encode(fresh)).Set("output_index", encode(item.index))
			s.pass(sse.New("response."+subject+".delta", nil), last.Set("type", encode("response."+subject+".delta")))
		}
		data.Set(name, encode(shown))
	case data.Get("part") != nil:
		part := s.open(data.Get("part"))
		if step == "added" {
			part.Set(textNameOf(part), encode(""))
		} else {
			s.settlePart(key, part)
		}
		data.Set("part", part.Bytes())
	case subject == "function_call_arguments" || subject == "custom_tool_call_input":
		s.fail(errors.New("an item that is no call has arguments"))
	}
}

// takeResponse edits an event that repeats the whole output.
func (s *responsesStream) takeResponse(kind string, data *jsonx.Object) {
	response := s.open(data.Get("response"))
	var output []value
	if kind == "completed" || kind == "incomplete" || kind == "failed" {
		for i, raw := range response.Items("output") {
			whole := s.open(raw)
			item := cmp.Or(s.find("", whole.Name("id"), whole.Name("call_id")), s.find(fmt.Sprint(i)), &streamedItem{key: fmt.Sprint("last ", i)})
			if item.final == nil {
				item.final, _ = s.filterItem(item.key, raw)
			}
			if s.countSent(len(item.final)); s.failed != nil {
				return
			}
			output = append(output, item.final)
		}
		s.unfinished = 0
	}
	if response.Get("output") != nil {
		response.Set("output", list(output...))
	}
	data.Set("response", response.Delete("output_text").Bytes())
}
