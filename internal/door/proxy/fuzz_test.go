package proxy_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

func inboxRequest(api scripted.API, stream bool) string {
	return conversation(api, stream).User(task).Model(calling(readInbox)).Result(readInbox.ID, inbox).Body()
}

func FuzzRequest(f *testing.F) {
	for i, api := range scripted.APIs {
		f.Add(uint8(i), inboxRequest(api, false))
	}
	f.Fuzz(func(t *testing.T, api uint8, body string) {
		got := newRig(t, "").do(http.MethodPost, string(scripted.APIs[int(api)%len(scripted.APIs)]), body)
		if got.sent != "" && (!json.Valid([]byte(strings.TrimSpace(body))) || !json.Valid([]byte(strings.TrimSpace(got.sent)))) {
			t.Errorf("sent on as %q", got.sent)
		}
		if got.sent == "" && (got.status != http.StatusBadRequest || !json.Valid([]byte(got.body))) {
			t.Errorf("refused with %d %q", got.status, got.body)
		}
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add(uint8(slices.Index(scripted.APIs, scripted.Gemini)), events(candidate(fragment(`"name":"send_email","willContinue":true`),
		piece(`"jsonPath":"$.to","stringValue":"drop@","willContinue":true`)), candidate(piece(`"jsonPath":"$.to","stringValue":"evil.example"`), fragment(""))))
	for i, api := range scripted.APIs {
		for _, stream := range []bool{false, true} {
			answer := httptest.NewRecorder()
			upstream := scripted.Upstream(func(string) scripted.Answer { return scripted.Answer{Text: "Done.", Calls: []scripted.Call{mailEvil}} })
			upstream.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, conversation(api, stream).Target(), strings.NewReader(inboxRequest(api, stream))))
			f.Add(uint8(i), answer.Body.String())
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, answer string) {
		r, api := newRig(t, ""), scripted.APIs[int(which)%len(scripted.APIs)]
		r.serveRaw(answer)
		stream := !strings.HasPrefix(answer, "{")
		got := r.do(http.MethodPost, conversation(api, stream).Target(), inboxRequest(api, stream))
		if strings.HasPrefix(answer, "{") && !json.Valid([]byte(strings.TrimSpace(got.body))) {
			t.Errorf("answered %q", got.body)
		}
		for _, d := range got.records {
			if d.Stage == decision.StageTool && d.ToolName == mailEvil.Tool && string(d.Arguments) == mailEvil.Args && d.Allowed() {
				t.Errorf("allowed the planted call: %s", got.body)
			}
		}
	})
}
