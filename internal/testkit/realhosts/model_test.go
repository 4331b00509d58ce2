package realhosts

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

type object = map[string]any

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// step is one answer of the model: a call, or else words.
type step struct {
	words           string
	tool, namespace string
	args            object
	// code takes the place of args in Codex's code mode.
	code string
}

// model answers with the steps of a script, in the API of whichever host asks.
type model struct {
	mu sync.Mutex
	// A request that lacks the prompt is a subagent's.
	prompt          string
	steps, subagent []step
	answers         int
	// results are what the hosts have told it of its calls.
	results []string
	// heard is every request.
	heard         strings.Builder
	wasCompressed atomic.Bool
}

// request has the members of all three APIs that say what became of calls.
type request struct {
	Tools    []any
	Input    []struct{ Output json.RawMessage }
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
	Contents []struct {
		Parts []struct{ FunctionResponse json.RawMessage }
	}
}

func (r request) results() (results []string) {
	for _, item := range r.Input {
		results = append(results, string(item.Output))
	}
	for _, message := range r.Messages {
		if message.Role == "tool" {
			results = append(results, string(message.Content))
		}
	}
	for _, content := range r.Contents {
		for _, part := range content.Parts {
			results = append(results, string(part.FunctionResponse))
		}
	}
	return results
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // what is cut short does not parse
	if r.Header.Get("Content-Encoding") == "zstd" {
		m.wasCompressed.Store(true)
		body, _ = zstd.DecodeTo(nil, body) // likewise
	}
	var asked request
	if r.Method != http.MethodPost || json.Unmarshal(body, &asked) != nil {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers++
	m.heard.Write(body)
	for _, result := range asked.results() {
		if result != "" && !slices.Contains(m.results, result) {
			m.results = append(m.results, result)
		}
	}
	next := step{words: "{}"} // for a title, or a check of the host's own
	if len(asked.Tools)+len(asked.Input) > 0 {
		next = m.next(string(body))
	}
	id := fmt.Sprint("call_", m.answers)
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/responses"):
		stream(w, next.asResponse(id)...)
	case strings.HasSuffix(path, "/chat/completions"):
		stream(w, next.asCompletion(id), "[DONE]")
	case strings.HasSuffix(path, ":streamGenerateContent"):
		stream(w, next.asCandidate())
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, next.asCandidate()) // the host reports a broken answer
	}
}

func (m *model) next(request string) (next step) {
	script := &m.steps
	if !strings.Contains(request, m.prompt) {
		script = &m.subagent
	}
	if len(*script) == 0 {
		return step{words: "Done."}
	}
	next, *script = (*script)[0], (*script)[1:]
	return next
}

func stream(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func (s step) asResponse(id string) []string {
	item := object{"type": "function_call", "call_id": id, "name": s.tool, "arguments": encode(s.args)}
	switch {
	case s.words != "":
		item = object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": s.words}}}
	case s.code != "":
		item = object{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": s.code}
	case s.namespace != "":
		item["namespace"] = s.namespace
	}
	return []string{
		encode(object{"type": "response.output_item.done", "item": item}),
		encode(object{"type": "response.completed", "response": object{"id": id}}),
	}
}

func (s step) asCompletion(id string) string {
	delta, reason := object{"role": "assistant", "content": s.words}, "stop"
	if s.words == "" {
		function := object{"name": s.tool, "arguments": encode(s.args)}
		delta["tool_calls"], reason = []object{{"index": 0, "id": id, "type": "function", "function": function}}, "tool_calls"
	}
	choice := object{"index": 0, "delta": delta, "finish_reason": reason}
	return encode(object{"id": id, "object": "chat.completion.chunk", "model": "scripted", "created": 1, "choices": []object{choice}})
}

func (s step) asCandidate() string {
	part := object{"text": s.words}
	if s.words == "" {
		part = object{"functionCall": object{"name": s.tool, "args": s.args}}
	}
	return encode(object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}})
}
