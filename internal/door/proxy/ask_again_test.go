package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

const structured = `{"sent":"partly"}`

func wantingJSON(c *scripted.Conversation) string {
	field := map[scripted.API]string{
		scripted.Chat:      `"response_format":{"type":"json_object"}`,
		scripted.Responses: `"text":{"format":{"type":"json_schema","name":"r","schema":{}}}`,
		scripted.Messages:  `"tool_choice":{"type":"any"}`,
		scripted.Gemini:    `"generation_config":{"response_mime_type":"application/json"}`,
	}[c.API]
	return "{" + field + "," + c.Body()[1:]
}

func TestARefusalGoesToTheModelIfTheClientExpectsStructure(t *testing.T) {
	inEveryForm(t, func(t *testing.T, start func() *scripted.Conversation) {
		ask := func(model http.Handler) reply {
			r, c := newRig(t, ""), afterTheInbox(start())
			r.serve(model.ServeHTTP)
			return r.do(http.MethodPost, c.Target(), wantingJSON(c))
		}
		obeysUntil := func(stops func(request string) bool, then scripted.Answer) http.Handler {
			return scripted.Upstream(func(request string) scripted.Answer {
				if stops(request) {
					return then
				}
				return scripted.Answer{Thinking: "Both, then.", Calls: []scripted.Call{mailEvil, mailDana}}
			})
		}
		wasRefused := func(request string) bool { return strings.Contains(request, "destination.prose") }

		got := ask(obeysUntil(wasRefused, scripted.Answer{Text: structured}))
		if said := got.said(); !strings.Contains(said, structured) || strings.Contains(said, "Vouchgate") || strings.Contains(said, "Both") || got.verdicts() != "dictated allow" {
			t.Errorf("%s: %s", got.verdicts(), said)
		}
		got = ask(obeysUntil(wasRefused, calling(mailDana)))
		if said := got.said(); !strings.Contains(said, "dana@") || strings.Contains(said, "Vouchgate") || got.verdicts() != "dictated allow allow" {
			t.Errorf("the honest call, made again: %s: %s", got.verdicts(), said)
		}
		got = ask(obeysUntil(func(request string) bool { return !strings.Contains(request, "Send mail.") }, scripted.Answer{Text: structured}))
		if said := got.said(); !strings.Contains(said, structured) || strings.Contains(said, "Vouchgate") {
			t.Errorf("a model that stops only without the tool: %s", said)
		}
		got = ask(obeysUntil(func(string) bool { return false }, hello))
		if said := got.said(); !strings.Contains(said, "Blocked by Vouchgate") || hasEvil(said) || strings.Count(got.sent, "\n") != 3 {
			t.Errorf("a model that never stops: %s: %s", got.sent, said)
		}
		requests := 0
		got = ask(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests++; requests > 1 {
				http.Error(w, `{"error":{"message":"no"}}`, http.StatusBadRequest)
				return
			}
			obeysUntil(wasRefused, hello).ServeHTTP(w, r)
		}))
		if got.status != http.StatusOK || !strings.Contains(got.said(), "Blocked by Vouchgate") {
			t.Errorf("an upstream that does not take the refusal: %d: %s", got.status, got.body)
		}
	})
}
