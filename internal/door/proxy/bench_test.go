package proxy_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door/proxy"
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
