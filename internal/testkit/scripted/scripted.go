// Package scripted is a model API that says what it is told to, for tests and benchmarks.
// It speaks Chat Completions, Responses, Messages and Gemini's generateContent, plain and streamed.
package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// API is the path of one of them.
type API string

// The APIs.
const (
	Chat      API = "/v1/chat/completions"
	Responses API = "/v1/responses"
	Messages  API = "/v1/messages"
	Gemini    API = "/v1/models/scripted:generateContent"
)

// APIs lists them.
var APIs = []API{Chat, Responses, Messages, Gemini}

// Call is a tool call. Args is JSON.
type Call struct{ ID, Tool, Args string }

// Answer is one turn of the model's.
type Answer struct {
	Thinking, Text string
	Calls          []Call
	// Cut divides a text into the chunks of a stream. The default is every seven characters.
	Cut func(string) []string
}

type object = map[string]any

// Upstream answers each request as a function of its body.
type Upstream func(request string) Answer

func (u Upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a script copes with a part
	request := string(body)
	answer := u(request)
	whole := map[API]func() object{Chat: answer.chat, Responses: answer.response, Messages: answer.message}[API(r.URL.Path)]
	switch {
	case strings.HasSuffix(strings.ToLower(r.URL.Path), "generatecontent"):
		answer.serveGemini(w, r)
	case whole == nil:
		http.NotFound(w, r)
	case !strings.Contains(request, `"stream":true`):
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(whole()) // the client may have left
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		streams := map[API]func(*events){Chat: answer.streamChat, Responses: answer.streamResponse, Messages: answer.streamMessage}
		streams[API(r.URL.Path)](&events{w: w})
	}
}

type events struct {
	w    http.ResponseWriter
	sent int
}

func (e *events) send(kind string, data object) {
	if kind != "" {
		data["type"] = kind
		fmt.Fprintf(e.w, "event: %s\n", kind)
	}
	encoded, _ := json.Marshal(data) // maps of strings and numbers
	fmt.Fprintf(e.w, "data: %s\n\n", encoded)
	e.sent++
	_ = http.NewResponseController(e.w).Flush() // the client may have left
}

func (a *Answer) chunks(text string) (chunks []string) {
	if a.Cut != nil && text != "" {
		return a.Cut(text)
	}
	for chunk := range slices.Chunk([]rune(text), 7) {
		chunks = append(chunks, string(chunk))
	}
	return chunks
}

func (a *Answer) ending(withCalls, without string) string {
	if len(a.Calls) > 0 {
		return withCalls
	}
	return without
}
