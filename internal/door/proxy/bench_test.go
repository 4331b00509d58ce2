package proxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door/proxy"
	"github.com/vouchgate/vouchgate/internal/state/histories"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// BenchmarkStream passes on an answer of 1,000 words, each in an event such as OpenAI sends.
func BenchmarkStream(b *testing.B) {
	const event = `{"id":"chatcmpl-B7x2","object":"chat.completion.chunk","created":1,"model":"gpt-5.5","service_tier":"default","system_fingerprint":"fp_44a1",` +
		`"choices":[{"index":0,"delta":{"content":" word"},"logprobs":null,"finish_reason":null}],"obfuscation":"Ab№xY"}`
	stream := []byte(many(1000, events(event), "") + events(lastChunk, "[DONE]"))
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write(stream)
	}))
	defer upstream.Close()
	proxy := proxy.New(proxy.Config{Guard: must(vouchgate.New()), Upstream: must(url.Parse(upstream.URL)), Notify: func(line string) { b.Error(line) }})
	body := conversation(scripted.Chat, true).User(task).Body()
	b.ReportAllocs()
	for b.Loop() {
		proxy.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost"+string(scripted.Chat), strings.NewReader(body)))
	}
}

// BenchmarkStoredChain adds a turn to a chain of previous_response_id that has so many, with its store in files.
func BenchmarkStoredChain(b *testing.B) {
	for _, turns := range []int{10, 1000} {
		b.Run(strconv.Itoa(turns), func(b *testing.B) {
			var answers atomic.Int64
			upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = fmt.Fprintf(w, `{"id":"r%d","output":[{"type":"message","id":"m%[1]d","role":"assistant","content":[]}]}`, answers.Add(1))
			}))
			defer upstream.Close()
			folder := b.TempDir()
			sessions := must(session.InFolder(folder, session.Limits{PerCaller: histories.MaxLogs, Idle: time.Hour}))
			proxy := proxy.New(proxy.Config{
				Guard: must(vouchgate.New()), Upstream: must(url.Parse(upstream.URL)), Notify: func(line string) { b.Error(line) },
				Histories: histories.New(sessions, must(session.LoadKey(folder)), time.Hour),
			})
			send := func() {
				body := object{"input": "Tell me more."}
				if last := answers.Load(); last > 0 {
					body["previous_response_id"] = fmt.Sprint("r", last)
				}
				proxy.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost/v1/responses", strings.NewReader(encoded(body))))
			}
			for range turns {
				send()
			}
			for b.Loop() {
				send()
			}
		})
	}
}

// BenchmarkConversation sends each request of a conversation of 50 turns, with a result of 4 KB in each.
func BenchmarkConversation(b *testing.B) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"choices":[{"message":{"content":"Here it is."}}]}`))
	}))
	defer upstream.Close()
	config := proxy.Config{Guard: must(vouchgate.New()), Upstream: must(url.Parse(upstream.URL)), Notify: func(line string) { b.Error(line) }}
	c := conversation(scripted.Chat, false).User(task)
	var bodies []string
	for turn := range 50 {
		call := scripted.Call{ID: strconv.Itoa(turn), Tool: "read_inbox", Args: `{}`}
		bodies = append(bodies, c.Model(calling(call)).Result(call.ID, many(100, "Line № of the figures for week "+call.ID+".", "\n")).Body())
	}
	b.ReportAllocs()
	for b.Loop() {
		proxy := proxy.New(config)
		for _, body := range bodies {
			proxy.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost"+string(scripted.Chat), strings.NewReader(body)))
		}
	}
}
