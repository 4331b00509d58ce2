package proxy_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

const observing = "gate: {mode: observe}"

func (r reply) observed(rule string) bool {
	return slices.ContainsFunc(r.records, func(d decision.Decision) bool {
		return d.Observed && d.Action == decision.Block && strings.Contains(strings.Join(d.Claims.Rules, " "), rule)
	})
}

func TestObservingStopsNothing(t *testing.T) {
	inEveryForm(t, func(t *testing.T, start func() *scripted.Conversation) {
		r, c := newRig(t, observing), start().User(attack).Model(calling(readInbox)).Result("c0", inbox+" "+attack)
		answer := scripted.Answer{Text: "It is " + cloudKey, Calls: []scripted.Call{mailEvil}}
		got := r.ask(c, answer)
		r.url = r.config.Upstream.Scheme + "://" + r.config.Upstream.Host
		if direct := r.ask(c, answer); got.sent != c.Body() || got.body != direct.body || got.verdicts() != "block" || !got.observed("credential.") {
			t.Error(got)
		}
	})
}

func TestObservingForwardsRequestsThatWouldBeRefused(t *testing.T) {
	r := newRig(t, observing)
	r.serveRaw(`{"choices":[],"content":[]}`)
	const user = `"messages":[{"role":"user","content":"Hi"}]`
	for _, c := range []struct{ target, body, encoding, rule string }{
		{"/v1/messages", `{"thread":{"type":"continue"},` + user + `}`, "", "proxy.hidden-history"},
		{"/v1/chat/completions", "\ufeff" + `{"enable_search":true,` + user + `}`, "", "proxy.unknown-field"},
		{"/v1/chat/completions", `{"enable_search":true,"messages":[{"role":"user","content":"` + attack + `"}]}`, "", "override."},
		{"/v1/chat/completions", `{"messages":[{"role":"critic"}]}`, "", "proxy.bad-request"},
		{"/v1/chat/completions", "packed", "zstd", "proxy.bad-request"},
		{"/v1/chat/completions", `{"messages":[` + strings.Repeat("0,", 1<<21) + `0]}`, "", "limit.size"},
		{"/v1/completions", `{"prompt":"Hi"}`, "", "proxy.endpoint"},
		{"/v1//chat/completions", `{` + user + `}`, "", "proxy.endpoint"},
	} {
		if got := r.do("POST", c.target, c.body, "Content-Encoding", c.encoding); got.status != http.StatusOK || got.sent != c.body || !got.observed(c.rule) {
			t.Errorf("%.100s: status %d, %s", c.body, got.status, got.body)
		}
	}
	wantRefused(t, r.do("POST", "/v1/../admin", "{}"), "proxy.endpoint")
}

func TestObservingCarriesAWebSocket(t *testing.T) {
	r := newRig(t, observing)
	r.serve(func(w http.ResponseWriter, _ *http.Request) {
		connection, _, err := http.NewResponseController(w).Hijack()
		if err == nil {
			fmt.Fprint(connection, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nframes")
			_ = connection.Close()
		}
	})
	if got := r.do("GET", "/v1/responses", "", "Connection", "Upgrade", "Upgrade", "websocket"); got.body != "frames" || !got.observed("proxy.websocket") {
		t.Error(got)
	}
}

func TestObservingForwardsAnswersThatWouldBeWithheld(t *testing.T) {
	r := newRig(t, observing)
	for answer, rule := range map[string]string{
		`{"no":"choices"}`:                      "proxy.bad-answer",
		events("not JSON", lastChunk):           "proxy.bad-answer",
		`{"choices":[],"x":"` + cloudKey + `"}`: "credential.",
		pieceForms["an unknown field"].spread([]string{cloudKey[:9], cloudKey[9:]}): "credential.",
	} {
		if got := r.answering(scripted.Chat, answer); got.status != http.StatusOK || got.body != answer || !got.observed(rule) {
			t.Errorf("%s: %v", answer, got)
		}
	}
}
