package proxy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// geminiStream holds a candidate's calls until it finishes, and sends them in one chunk: a client
// may keep each chunk as a turn, and Google wants the calls of a turn together.
type geminiStream struct {
	*outbox
	candidates map[string]*heldCandidate
	parts      int
}

type heldCandidate struct {
	index  string
	joiner callJoiner
	calls  []*jsonx.Object
	// shown are the parts for the chunk at hand.
	shown []value
}

func newGeminiStream(out *outbox) stream {
	return &geminiStream{outbox: out, candidates: map[string]*heldCandidate{}}
}

func (*geminiStream) failure(r *refusal) sse.Event { return sse.New("", r.googleBody()) }
func (s *geminiStream) holds() bool                { return len(s.candidates) > 0 }

// done finishes the candidates of a server that gives no finishReason, unless one is within a call.
func (s *geminiStream) done() {
	for _, index := range slices.Sorted(maps.Keys(s.candidates)) {
		held := s.candidates[index]
		if held.joiner.isOpen() {
			continue
		}
		held.shown = nil
		if s.finish(held); len(held.shown) > 0 {
			content := jsonx.Map{"role": "model", "parts": jsonx.ListOf(held.shown...)}
			s.emit(sse.New("", jsonx.Compose(jsonx.Map{"candidates": []jsonx.Map{{"index": value(index), "content": content}}})))
		}
	}
}

func (s *geminiStream) take(e sse.Event, chunk *jsonx.Object) {
	raws := chunk.InCamelCase().Items("candidates")
	if chunk.Get("error") != nil {
		clear(s.candidates) // it says why they do not end
	}
	if len(raws) == 0 {
		s.emit(e)
		return
	}
	var candidates []value
	for _, raw := range raws {
		if candidate := s.Open(raw).InCamelCase(); !s.Failed() && s.takeCandidate(candidate) {
			candidates = append(candidates, candidate.Bytes())
		}
	}
	if candidates != nil {
		s.emit(e.With(chunk.Set("candidates", jsonx.ListOf(candidates...)).Bytes()))
	}
}

// takeCandidate edits a candidate, and reports whether it has anything left to say.
func (s *geminiStream) takeCandidate(candidate *jsonx.Object) bool {
	index := cmp.Or(string(candidate.Typed("index", "0", "a number")), "0")
	held := s.candidates[index]
	if held == nil {
		held = &heldCandidate{index: index}
		s.candidates[index] = held
	}
	held.shown = nil
	content := s.Open(candidate.Get("content"))
	parts := content.Repeated("parts")
	for _, raw := range parts {
		s.takePart(held, s.Open(raw).InCamelCase())
	}
	s.limitParts(max(len(s.candidates), s.parts))
	if reason := candidate.Name("finishReason"); reason != "" && reason != "FINISH_REASON_UNSPECIFIED" {
		s.finish(held)
	}
	if len(held.shown) == 0 && len(parts) == 0 {
		return true
	}
	saysMore := false
	for key := range candidate.All() {
		saysMore = saysMore || key != "content" && key != "index"
	}
	if len(held.shown) == 0 && saysMore {
		held.shown = []value{geminiText("")} // Google's SDKs forget a turn that has a chunk without parts
	}
	content.Set("parts", jsonx.ListOf(held.shown...))
	if content.Get("role") == nil {
		content.Set("role", jsonx.Compose("model"))
	}
	candidate.Set("content", content.Bytes())
	return len(held.shown) > 0
}

func (s *geminiStream) takePart(held *heldCandidate, part *jsonx.Object) {
	isThought, text := part.Flag("thought"), part.Text("text")
	if !isThought && (text != "" || part.Get(functionCall) != nil) {
		s.endText(held, true)
	}
	shown := s.feed(candidateText(held.index, isThought), text)
	if text != "" {
		part.Set("text", jsonx.Compose(shown))
	}
	switch {
	case part.Get(functionCall) != nil:
		held.show(shown, isThought)
		if whole := held.joiner.add(&s.Nest, part.Delete("text")); whole != nil {
			held.calls = append(held.calls, whole)
			s.parts++
		}
	case part.Get("text") == nil && part.Get(thoughtSignature) == nil, part.Get("inlineData") != nil:
		s.endText(held, false) // its last word belongs before this part
		fallthrough
	case shown != "" || text == "" || !isOnlyText(part):
		parts, _ := s.decideParts([]*jsonx.Object{part})
		held.shown = append(held.shown, parts...)
	}
}

func isOnlyText(part *jsonx.Object) bool {
	return part.Len() == 1 || part.Len() == 2 && part.Has("thought")
}

func (c *heldCandidate) show(text string, isThought bool) {
	if text != "" && isThought {
		c.shown = append(c.shown, jsonx.Compose(jsonx.Map{"text": text, "thought": true}))
	} else if text != "" {
		c.shown = append(c.shown, geminiText(text))
	}
}

// endText shows the rest of a candidate's thoughts or words. Unless they have leaked, they may start again.
func (s *geminiStream) endText(held *heldCandidate, isThought bool) {
	key := candidateText(held.index, isThought)
	held.show(s.end(key), isThought)
	if t := s.texts[key]; t != nil && !t.blocked {
		delete(s.texts, key)
	}
}

func (s *geminiStream) finish(held *heldCandidate) {
	delete(s.candidates, held.index)
	if held.joiner.isOpen() {
		s.Fail(errUnfinishedCall)
	}
	hasSpoken := s.texts[candidateText(held.index, false)] != nil
	s.endText(held, true)
	s.endText(held, false)
	calls, someRefused := s.decideParts(held.calls)
	if someRefused && hasSpoken {
		held.show(s.clearFragment("\n\n"), false)
	}
	held.shown = append(held.shown, calls...)
}
