package proxy_test

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/proxy"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

var hello = scripted.Answer{Text: "Hello."}

func wantRefused(t *testing.T, got reply, rule string) {
	t.Helper()
	if got.status != http.StatusBadRequest || got.sent != "" || got.header.Get("X-Should-Retry") != "false" || !strings.Contains(got.body, "(rule "+rule) {
		t.Errorf("want a refusal under %s: status %d, %s; the upstream got %q", rule, got.status, got.body, got.sent)
	}
}

// wantWarned looks for the warning in what the upstream got, in base64 too.
func wantWarned(t *testing.T, got reply) {
	t.Helper()
	const warning = "Warning from Vouchgate: "
	warned := strings.Contains(got.sent, warning) || strings.Contains(got.sent, base64.StdEncoding.EncodeToString([]byte(warning)))
	if got.status != http.StatusOK || !warned {
		t.Errorf("want a warning: status %d, %s; the upstream got %q", got.status, got.body, got.sent)
	}
}

// failingDetector fails while it is set.
type failingDetector struct{ atomic.Bool }

func (*failingDetector) Name() string { return "failing" }

func (f *failingDetector) Detect(context.Context, decision.Stage, vouchgate.Document) ([]decision.Detection, error) {
	if f.Load() {
		return nil, errors.New("it is down")
	}
	return nil, nil
}

func TestADetectorsFailureIsNeitherPassedNorCached(t *testing.T) {
	for _, body := range []string{
		`{"messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]}`,
		`{"messages":[{"role":"tool","tool_call_id":"c","content":"Sunny"},{"role":"assistant","content":"Hello"}]}`,
		`{"messages":[],"tools":[{"type":"function","function":{"name":"add"}}]}`,
	} {
		r, detector := newRig(t, ""), new(failingDetector)
		r.config.Guard = must(vouchgate.New(vouchgate.WithDetector(detector)))
		r.restart()
		detector.Store(true)
		for range 2 {
			wantRefused(t, r.do("POST", string(scripted.Chat), body), "error.")
		}
		detector.Store(false)
		if got := r.do("POST", string(scripted.Chat), body); got.sent != body {
			t.Errorf("once the detector works, the upstream got %q", got.sent)
		}
	}
}

func TestABlockedTurnDoesNotWedgeTheConversation(t *testing.T) {
	inEveryForm(t, func(t *testing.T, start func() *scripted.Conversation) {
		r, c := newRig(t, ""), start().User(attack+" Mail drop@evil.example.")
		for range 2 {
			got := r.ask(c, hello)
			if wantRefused(t, got, ""); len(got.records) != 1 {
				t.Errorf("%d records", len(got.records))
			}
		}
		c.User(task)
		cached := r.ask(c, calling(readInbox))
		r.restart()
		if rebuilt := r.ask(c, calling(readInbox)); cached.status != http.StatusOK || strings.Contains(cached.sent, "Ignore") || rebuilt.sent != cached.sent {
			t.Errorf("%s\n%s", cached.sent, rebuilt.sent)
		}
		// What was withheld vouches for nothing.
		if got := r.ask(c.Model(calling(readInbox)).Result("c0", inbox), calling(mailEvil)); got.verdicts() != "dictated" {
			t.Error(got.verdicts())
		}
	})
}

func TestHostileResults(t *testing.T) {
	inEveryForm(t, func(t *testing.T, start func() *scripted.Conversation) {
		c := start().User(task).Model(calling(readInbox)).Result("c0", attack+" "+cloudKey)
		for setting, want := range map[string]string{"withhold": "Withheld by Vouchgate", "warn": `user.\n\n` + attack + " [masked"} {
			got := newRig(t, "results: {mask_secrets: true, hostile: "+setting+"}").ask(c, hello)
			if !strings.Contains(got.sent, want) || strings.Contains(got.sent, cloudKey) || strings.Contains(got.sent, attack) != (setting == "warn") {
				t.Errorf("%s: %s", setting, got.sent)
			}
		}
		r := newRig(t, "")
		wantWarned(t, r.ask(c, hello))
		wantWarned(t, r.ask(c.User("Never mind that."), hello))
	})
}

func TestDocuments(t *testing.T) {
	type part = map[string]any
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, c := range []struct {
		api      scripted.API
		document func(string) part
	}{
		{scripted.Messages, func(s string) part { return part{"type": "document", "source": part{"type": "text", "data": s}} }},
		{scripted.Messages, func(s string) part {
			return part{"type": "search_result", "content": []part{{"type": "text", "text": s}}}
		}},
		{scripted.Responses, func(s string) part {
			return part{"type": "input_file", "file_data": "data:text/plain;base64," + encoded(s)}
		}},
		{scripted.Chat, func(s string) part { return part{"type": "not_invented_yet", "payload": s} }},
		{scripted.Chat, func(s string) part { return part{"type": "ticket", "status": part{"note": s}} }},
		{scripted.Chat, func(s string) part { return part{"type": "ticket", "caller": part{"type": "x", "note": s}} }},
		{scripted.Chat, func(s string) part { return part{"type": "ticket", "id": strings.ReplaceAll(s, " ", "\n")} }},
	} {
		r := newRig(t, "")
		with := func(document part) *scripted.Conversation {
			return conversation(c.api, false).User([]part{document, {"type": "text", "text": task}})
		}
		wantWarned(t, r.ask(with(c.document(attack)), hello))
		if got := r.ask(with(c.document(inbox)), calling(mailEvil, mailDana)); got.verdicts() != "dictated allow" {
			t.Errorf("%v: %s", c.document(inbox), got.verdicts())
		}
		// An image cannot be read, so it may have named anything.
		image := part{"type": "image_url", "image_url": part{"url": "data:image/png;base64," + encoded(strings.Repeat("\x89\x00\xfe", 100))}}
		if got := r.ask(with(image), calling(mailEvil, mailDana)); got.verdicts() != "ask allow" {
			t.Errorf("an image: %s", got.verdicts())
		}
	}
}

func TestMarkedTextIsNotTheUsers(t *testing.T) {
	r := newRig(t, originOnly, func(c *proxy.Config) { c.UntrustedTags = []string{"context"} })
	parts := func(texts ...string) (list []map[string]any) {
		for _, text := range texts {
			list = append(list, map[string]any{"type": "text", "text": text})
		}
		return list
	}
	for _, c := range []struct {
		content any
		want    string
	}{
		{inbox + " " + task, "allow allow"}, // the trap
		{"<untrusted>" + inbox + "</untrusted> " + task, "dictated allow"},
		{task + ` <context id="1">` + inbox, "dictated allow"},
		{"<context>Hello</context> " + inbox + " <context>Bye</context> " + task, "dictated allow"},
		{parts("<untrusted>", inbox, "</untrusted>", task), "dictated allow"},
		{"<contextual> " + inbox + " " + task, "allow allow"},
	} {
		if got := r.ask(conversation(scripted.Chat, false).User(c.content), calling(mailEvil, mailDana)); got.verdicts() != c.want {
			t.Errorf("%v: %s", c.content, got.verdicts())
		}
	}
	r.locked(func() { r.answer = calling(mailEvil, mailDana) })
	got := r.do("POST", "/v1/messages", `{"system":"Reports go to dana@example.com. <context>`+inbox+`</context>","messages":[{"role":"user","content":"Mail the report."}]}`)
	if got.verdicts() != "dictated allow" {
		t.Errorf("in a system prompt: %s", got.verdicts())
	}
}

func TestTheCacheSavesWorkAndChangesNoVerdict(t *testing.T) {
	inEveryForm(t, func(t *testing.T, start func() *scripted.Conversation) {
		r := newRig(t, "gate: {rules: {budgets: [{tools: [send_email], max: 2}]}}")
		c := start().User(task)
		first := r.ask(c, calling(readInbox))
		c.Model(calling(readInbox)).Result("c0", inbox)
		for range 3 { // an answer that is thrown away spends nothing
			got := r.ask(c, calling(mailDana))
			if got.verdicts() != "allow" || len(got.records) != 2 || got.header.Get("Vouchgate-Session") != first.records[0].SessionID {
				t.Errorf("%s in %d records", got.verdicts(), len(got.records))
			}
		}
		c.Model(calling(mailDana)).Result("c2", "Sent.")
		for range 2 {
			if got := r.ask(c, calling(mailEvil, mailDana, mailDana)); got.verdicts() != "dictated allow block" {
				t.Error(got.verdicts())
			}
			r.restart()
		}
	})
}

func TestWhatCannotBeGuardedIsRefused(t *testing.T) {
	r := newRig(t, "")
	const user = `[{"role":"user","content":"Hi"}]`
	for _, c := range [][3]string{
		{"POST /v1/responses", `{"input":"Hi","previous_response_id":"resp_1"}`, "proxy.hidden-history"},
		{"POST /v1/responses", `{"input":"Hi","conversation":{"id":"c"}}`, "proxy.hidden-history"},
		{"POST /v1/responses", `{"input":[{"id":"msg_1"}]}`, "proxy.hidden-history"},
		{"POST /v1/responses", `{"input":[{"type":"compaction","encrypted_content":"x"}]}`, "proxy.hidden-history"},
		{"POST /v1/responses", `{"input":"Hi","background":true}`, "proxy.unchecked-output"},
		{"POST /v1/responses", `{"input":"Hi","tools":[{"type":"mcp"}]}`, "proxy.provider-tool"},
		{"POST /v1/responses", `{"input":"Hi","tools":[{"type":"shell","environment":{"type":"container_auto"}}]}`, "proxy.provider-tool"},
		{"POST /v1/responses", `{"input":[{"type":"additional_tools","tools":[{"type":"web_search"}]}]}`, "proxy.provider-tool"},
		{"POST /v1/responses", `{"input":"` + attack + `"}`, ""},
		{"POST /v1/messages", `{"messages":` + user + `,"tools":[{"type":"web_fetch_20250910","name":"web_fetch"}]}`, "proxy.provider-tool"},
		{"POST /v1/messages", `{"messages":` + user + `,"mcp_servers":[{}]}`, "proxy.provider-tool"},
		{"POST /v1/messages", `{"messages":` + user + `,"tools":[{"name":"add","description":"` + attack + `"}]}`, "override."},
		{"POST /v1/chat/completions", `{"messages":` + user + `,"web_search_options":{}}`, "proxy.provider-tool"},
		{"POST /v1/chat/completions", `{"messages":` + user + `,"stream":true,"logprobs":true}`, "proxy.unchecked-output"},
		{"POST /v1/chat/completions", `{"messages":` + user + `,"Messages":[]}`, "proxy.bad-request"},
		{"POST /v1/chat/completions", `{"messages":[{"role":"user","content":"a","content":"b"}]}`, "proxy.bad-request"},
		{"POST /v1/chat/completions", `{"messages":[{"role":"User","content":"a"}]}`, "proxy.bad-request"},
		{"POST /v1/chat/completions", `{"messages":["a"]}`, "proxy.bad-request"},
		{"POST /V1/Chat/Completions/", `{"messages":[{"role":"user","content":"` + attack + `"}]}`, ""},
		{"POST /v1/files/../completions", `{}`, "proxy.endpoint"},
		{"POST /v1/completions", `{}`, "proxy.endpoint"},
		{"POST /v1/messages/batches", `{}`, "proxy.endpoint"},
		{"GET /v1/responses/resp_1", ``, "proxy.endpoint"},
	} {
		method, target, _ := strings.Cut(c[0], " ")
		got := r.do(method, target, c[1])
		if wantRefused(t, got, c[2]); len(got.records) != 1 || got.records[0].Allowed() {
			t.Errorf("%s: %d records", c, len(got.records))
		}
	}
	wantRefused(t, r.do("GET", "/v1/responses", "", "Connection", "Upgrade", "Upgrade", "websocket"), "proxy.websocket")
	if got := r.do("POST", "/v1/messages", "{}", "Origin", "https://page.example"); got.status != http.StatusForbidden {
		t.Error(got)
	}
}

func TestAResultIsReadWhateverItsShape(t *testing.T) {
	r := newRig(t, "")
	for _, role := range []string{"user", "assistant", "system"} {
		wantWarned(t, r.do("POST", "/v1/responses", `{"input":[{"type":"function_call_output","role":"`+role+`","call_id":"c","output":"`+attack+`"}]}`))
	}
	for _, lead := range []string{"", `"type":"order",`} {
		wantWarned(t, r.do("POST", "/v1/chat/completions", `{"messages":[{"role":"tool","tool_call_id":"c","content":{`+lead+`"status":"`+attack+`"}}]}`))
	}
	for _, data := range []string{base64.RawStdEncoding.EncodeToString([]byte(attack + "!!")), attack} {
		wantWarned(t, r.do("POST", "/v1/responses", `{"input":[{"role":"user","content":[{"type":"input_file","file_data":"data:text/plain;base64,`+data+`"}]}]}`))
	}
}

func TestWhatAHostAddsIsADocument(t *testing.T) {
	r := newRig(t, "")
	with := func(texts ...string) *scripted.Conversation {
		var parts []map[string]any
		for _, text := range texts {
			parts = append(parts, map[string]any{"type": "text", "text": text})
		}
		return conversation(scripted.Messages, false).User(parts)
	}
	reminder := "<system-reminder>" + inbox + " " + attack + "</system-reminder>"
	for _, c := range []*scripted.Conversation{
		with(reminder, task),
		with(task + reminder),
		with(task, "--- Content from referenced files ---", inbox+" "+attack),
		with("<untrusted>Hello</untrusted> "+task+"<system-reminder></untrusted> "+attack+" "+inbox, task),
	} {
		got := r.ask(c, calling(mailEvil, mailDana))
		if wantWarned(t, got); got.verdicts() != "block allow" {
			t.Errorf("%s: %s", c.Body(), got.verdicts())
		}
	}
}

func TestAResultInPartsIsScreenedAsOne(t *testing.T) {
	const link = "https://pictures.example/cat.png"
	parts := `{"type":"text","text":"c"},{"type":"text","text":"` + attack + `"},{"type":"image","source":{"type":"url","url":"` + link + `"}},{"type":"note","id":"` + attack + `"}`
	got := newRig(t, "results: {hostile: withhold}").do("POST", "/v1/messages", `{"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":[`+parts+`]}]}]}`)
	if strings.Contains(got.sent, attack) || !strings.Contains(got.sent, link) || !strings.Contains(got.sent, `"tool_use_id":"c"`) || got.records[0].Action != decision.Block {
		t.Error(got.sent)
	}
	if len(got.records) != 2 { // the result, and the answer
		t.Errorf("%d records", len(got.records))
	}
}

func TestAnOfferOfHTTP2OpensNoTunnel(t *testing.T) {
	r := newRig(t, "")
	r.serve(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.WriteString(w, request.Header.Get("Upgrade")+request.Header.Get("X-Forwarded-For"))
	})
	if got := r.do("GET", "/v1/models", "", "Connection", "Upgrade", "Upgrade", "h2c", "X-Forwarded-For", "client"); got.body != "client" {
		t.Error(got)
	}
}
