package proxy

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// anthropicStream numbers blocks as they are sent, since clients append them in order.
type anthropicStream struct {
	*outbox
	blocks map[string]*streamedBlock
	sent   int
	// latest is the upstream's index of the block that started last. Some servers give it only then.
	latest string
}

type streamedBlock struct {
	kind string
	// index is the client's. A held block has none yet.
	index int
	held  *jsonx.Object
	input strings.Builder
	// dropped is set once an explanation has taken its place.
	dropped bool
}

func newAnthropicStream(out *outbox) stream {
	return &anthropicStream{outbox: out, blocks: map[string]*streamedBlock{}}
}

func (*anthropicStream) failure(r *refusal) sse.Event { return sse.New("error", r.body()) }
func (*anthropicStream) done()                        {}
func (s *anthropicStream) holds() bool                { return len(s.blocks) > 0 }

func (s *anthropicStream) take(e sse.Event, data *jsonx.Object) {
	index := data.ID("index")
	switch kind := s.kindOf(e, data); kind {
	case "message_start":
		if message := s.Open(data.Get("message")); len(message.Items("content")) > 0 {
			s.sent = len(message.Items("content"))
			s.filterMessage(message)
			e = e.With(data.Set("message", message.Bytes()).Bytes())
		}
	case "content_block_start":
		s.latest = index
		s.start(e, data, index)
		return
	case "content_block_delta", "content_block_stop":
		index = cmp.Or(index, s.latest)
		if block := s.blocks[index]; block == nil {
			s.Fail(errors.New("a block goes on that did not start"))
		} else if kind == "content_block_delta" {
			s.delta(e, data, index, block)
		} else {
			s.stop(e, data, index, block)
		}
		return
	case "message_delta":
		if s.holds() {
			s.Fail(errors.New("the message ends before its blocks do"))
		} else if s.partsRefused {
			delta := s.Open(data.Get("delta"))
			s.fixStop(delta)
			e = e.With(data.Set("delta", delta.Bytes()).Bytes())
		}
	case "error":
		clear(s.blocks) // it says why they do not end
	}
	s.emit(e)
}

func (s *anthropicStream) sendOn(e sse.Event, data *jsonx.Object, block *streamedBlock) {
	s.emit(e.With(data.Set("index", jsonx.Compose(block.index)).Bytes()))
}

func (s *anthropicStream) send(kind string, index int, members jsonx.Map) {
	members["type"], members["index"] = kind, index
	s.emit(sse.New(kind, jsonx.Compose(members)))
}

func (s *anthropicStream) sendWhole(start value, delta jsonx.Map) {
	s.send("content_block_start", s.sent, jsonx.Map{"content_block": start})
	s.send("content_block_delta", s.sent, jsonx.Map{"delta": delta})
	s.send("content_block_stop", s.sent, jsonx.Map{})
	s.sent++
}

func (s *anthropicStream) sendText(text string) {
	s.sendWhole(textBlock(""), jsonx.Map{"type": "text_delta", "text": text})
}

func (s *anthropicStream) start(e sse.Event, data *jsonx.Object, index string) {
	content := s.Open(data.Get("content_block"))
	block := &streamedBlock{kind: content.Name("type")}
	if s.blocks[index] != nil || len(s.blocks)+s.sent >= maxParts {
		s.Fail(errors.New("a block starts twice, or there are too many"))
	}
	s.blocks[index] = block
	switch block.kind {
	case "tool_use":
		block.held = content
		return
	case "text", "thinking":
		if opening := content.Text(block.kind); opening != "" {
			data.Set("content_block", content.Set(block.kind, jsonx.Compose(s.feed(index, opening))).Bytes())
		}
	default:
		if explanation := s.checkOtherBlock(block.kind, content.Bytes()); explanation != "" {
			block.dropped = true
			s.sendText(explanation)
			return
		}
	}
	block.index = s.sent
	s.sent++
	s.sendOn(e, data, block)
}

func (s *anthropicStream) delta(e sse.Event, data *jsonx.Object, index string, block *streamedBlock) {
	delta := s.Open(data.Get("delta"))
	switch kind := delta.Name("type"); {
	case block.dropped:
		return
	case block.held != nil:
		block.input.WriteString(delta.Text("partial_json"))
		return
	case kind == "text_delta" || kind == "thinking_delta":
		name := strings.TrimSuffix(kind, "_delta")
		data.Set("delta", delta.Set(name, jsonx.Compose(s.feed(index, delta.Text(name)))).Bytes())
	case kind == "signature_delta":
		s.endText(index, block)
	}
	s.sendOn(e, data, block)
}

func (s *anthropicStream) endText(index string, block *streamedBlock) {
	rest := s.end(index)
	if block.kind == "thinking" {
		s.requireThinking(index)
	}
	if rest != "" {
		s.send("content_block_delta", block.index, jsonx.Map{"delta": jsonx.Map{"type": block.kind + "_delta", block.kind: rest}})
	}
}

func (s *anthropicStream) stop(e sse.Event, data *jsonx.Object, index string, block *streamedBlock) {
	delete(s.blocks, index)
	if block.held == nil {
		if !block.dropped {
			s.endText(index, block)
			s.sendOn(e, data, block)
		}
		return
	}
	if block.held.Get("input") == nil {
		block.held.Set("input", value("{}"))
	}
	call := transcript.ReadCall(&s.Nest, block.held.Bytes())
	if input := strings.TrimSpace(block.input.String()); input != "" {
		call.Args = []byte(input)
	}
	if explanation := s.decide(call); explanation != "" {
		s.sendText(explanation)
		return
	}
	s.sendWhole(block.held.Set("input", value("{}")).Bytes(), jsonx.Map{"type": "input_json_delta", "partial_json": string(call.Args)})
}
