package proxy_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/door/proxy"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

const (
	geminiStream = "/v1beta/models/m:streamGenerateContent?alt=sse"
	geminiList   = "/v1beta/models/m:streamGenerateContent"
	geminiTask   = `{"role":"user","parts":[{"text":"` + task + `"}]}`
)

func candidate(parts ...string) string {
	return `{"candidates":[{"content":{"role":"model","parts":[` + strings.Join(parts, ",") + `]}}]}`
}

const geminiEnd = `{"candidates":[{"finishReason":"STOP"}]}`

func TestGeminiInEverySpelling(t *testing.T) {
	r := newRig(t, "")
	r.answer = calling(scripted.Call{Tool: mailEvil.Tool, Args: mailEvil.Args}, scripted.Call{Tool: mailDana.Tool, Args: mailDana.Args})
	const body = `{"system_instruction":{"parts":{"text":"Be brief."}},"generation_config":{"response_mime_type":"text/plain"},
		"tools":{"function_declarations":[{"name":"send_email","parameters":{"type":"OBJECT","properties":{"to":{"type":"STRING"}}}}]},
		"contents":[{"parts":{"text":"` + task + `"}},{"role":"model","parts":[{"function_call":{"name":"read_inbox"},"thought_signature":"AAAA"}]},
		{"role":"function","parts":[{"function_response":{"name":"read_inbox","response":{"mails":[{"body":"` + inbox + `"}]}}}]}]}`
	for _, target := range []string{
		string(scripted.Gemini), geminiStream, geminiList, "/v1beta/tunedModels/m:generateContent?key=k",
		"/v1beta1/projects/p/locations/global/publishers/google/models/m:streamGenerateContent?alt=sse",
	} {
		got := r.do("POST", target, body)
		if got.sent != body || got.verdicts() != "dictated allow" || hasEvil(got.body) || !strings.Contains(got.body, "dana@") {
			t.Errorf("%s: %s: %s", target, got.verdicts(), got.body)
		}
		if target == geminiList && !json.Valid([]byte(got.body)) {
			t.Error(got.body)
		}
	}
}

func TestARemovedCallsSignatureIsKept(t *testing.T) {
	for _, stream := range []bool{false, true} {
		r, c := newRig(t, ""), afterTheInbox(conversation(scripted.Gemini, stream))
		const signed = `,"thoughtSignature":"` + scripted.Signature + `"}`
		if got := r.ask(c, calling(mailEvil, mailDana)); !strings.Contains(got.body, `"name":"send_email"}`+signed) {
			t.Errorf("not on the call that is left: %s", got.body)
		}
		if got := r.ask(c, calling(mailEvil)); !strings.Contains(got.body, `."`+signed) || strings.Contains(got.body, "functionCall") {
			t.Errorf("not on the explanation: %s", got.body)
		}
	}
}

func TestGeminisResultsFindTheirCallsWithoutIDs(t *testing.T) {
	const labels = "gate: {tools: {find: {effect: read, result: {label: prose, format: json, fields: [{path: email, label: record}]}}}}"
	for _, ids := range [][2]string{{"", ""}, {`"id":"a",`, ""}, {`"id":"a",`, `"id":"a",`}} {
		for _, response := range []string{
			`{"email":"lee@example.org"}`, `{"result":{"email":"lee@example.org"}}`,
			`{"output":"<untrusted_context>\n{\"email\":\"lee@example.org\"}\n</untrusted_context>"}`,
		} {
			r := newRig(t, labels)
			r.answer = calling(scripted.Call{Tool: "send_email", Args: `{"to":"lee@example.org"}`}, mailEvil)
			got := r.do("POST", string(scripted.Gemini), `{"contents":[{"parts":[{"text":"Read my inbox and send Lee an email"}]},
				{"role":"model","parts":[{"functionCall":{"name":"read_inbox"}},{"functionCall":{`+ids[0]+`"name":"find","args":{"name":"Lee"}}}]},
				{"parts":[{"functionResponse":{`+ids[1]+`"name":"find","response":`+response+`}},{"functionResponse":{"name":"read_inbox","response":{"output":"`+inbox+`"}}}]}]}`)
			if got.verdicts() != "allow dictated" {
				t.Errorf("%s, %s: %s: %s", ids, response, got.verdicts(), got.body)
			}
		}
	}
}

func TestWhatGeminiIsShownIsScreened(t *testing.T) {
	file := base64.StdEncoding.EncodeToString([]byte(attack))
	for _, part := range []string{
		`{"functionResponse":{"name":"f","response":{"rows":[{"` + attack + `":1}]}}}`,
		`{"functionResponse":{"name":"f","response":{"error":"` + attack + `"}}}`,
		`{"functionResponse":{"name":"f","response":{},"parts":[{"inlineData":{"mimeType":"text/plain","data":"` + file + `"}}]}}`,
		`{"inline_data":{"mime_type":"text/plain","data":"` + file + `"}}`,
		`{"text":"<untrusted>` + attack + `</untrusted>"}`,
	} {
		body := `{"contents":[` + geminiTask + `,{"parts":[` + part + `]}]}`
		wantWarned(t, newRig(t, "").do("POST", string(scripted.Gemini), body))
		got := newRig(t, "results: {hostile: withhold}").do("POST", string(scripted.Gemini), body)
		if !json.Valid([]byte(got.sent)) || strings.Contains(got.sent, attack) || strings.Contains(got.sent, file) || strings.Contains(got.sent, `"response":"`) {
			t.Errorf("%s: %s", part, got.sent)
		}
	}
}

func fragment(members string) string { return `{"functionCall":{` + members + `}}` }

func piece(members string) string {
	return fragment(`"partialArgs":[{` + members + `}],"willContinue":true`)
}

func TestStreamedArgumentsAreJoined(t *testing.T) {
	r, request := newRig(t, ""), inboxRequest(scripted.Gemini, true)
	opening := `{"functionCall":{"name":"send_email","willContinue":true},"thoughtSignature":"AAAA"}`
	ask := func(parts ...string) reply {
		var chunks []string
		for _, part := range parts {
			chunks = append(chunks, candidate(part))
		}
		r.serveRaw(events(append(chunks, geminiEnd)...))
		return r.do("POST", geminiStream, request)
	}
	to := func(start, end string) []string {
		return []string{opening, piece(`"jsonPath":"$.to","stringValue":"` + start + `","willContinue":true`), piece(`"json_path":"$['to']","string_value":"` + end + `"`)}
	}
	if got := ask(append(to("drop@ev", "il.example"), fragment(""))...); got.verdicts() != "dictated" || hasEvil(got.body) {
		t.Error(got.body)
	}
	got := ask(append(to("dana@", "example.com"), piece(`"jsonPath":"$.a[0].b","numberValue":1.5`), piece(`"jsonPath":"$.a[1]","nullValue":null`), fragment(""))...)
	if want := `{"functionCall":{"name":"send_email","args":{"to":"dana@example.com","a":[{"b":1.5},null]}},"thoughtSignature":"AAAA"}`; !strings.Contains(got.body, want) {
		t.Error(got.body)
	}
	var manyValues []string
	for i := range 2000 {
		manyValues = append(manyValues, piece(fmt.Sprintf(`"jsonPath":"$.k%d%s","boolValue":true`, i, strings.Repeat(".a", 50))))
	}
	for _, rest := range [][]string{
		{},
		{piece(`"jsonPath":"$.to","stringValue":"drop@evil.example"`), fragment("")},
		{piece(`"jsonPath":"$.to.x","boolValue":true`), fragment("")},
		{piece(`"jsonPath":"$..cc","stringValue":"x"`), fragment("")},
		{piece(`"jsonPath":"$.cc[999999999]","stringValue":"x"`), fragment("")},
		{piece(`"jsonPath":"$` + strings.Repeat(".a", 65) + `","stringValue":"x"`), fragment("")},
		{fragment(`"name":"read_inbox"`)},
		append(manyValues, fragment("")),
	} {
		if got := ask(append(to("dana@", "example.com"), rest...)...); strings.Contains(got.body, "functionCall") || !strings.HasPrefix(got.body, `{"error":{"code":502`) {
			t.Errorf("%.200s: %.200s", fmt.Sprint(rest), got.body)
		}
	}
}

func TestGeminisOtherAnswers(t *testing.T) {
	r, request := newRig(t, ""), inboxRequest(scripted.Gemini, false)
	const failure = "{\n  \"error\": {\"code\": 503, \"message\": \"Overloaded\"}\n}"
	half := `{"text":"It is ` + cloudKey[:9] + `"}`
	for _, c := range []struct{ target, answer, want, unwanted string }{
		{geminiStream, events(candidate(`{"text":"No reason for finishing"}`)), "finishing", "error"},
		{geminiStream, events(candidate(`{"functionCall":{"name":"read_inbox"}}`)) + failure, "Overloaded", "read_inbox"},
		{geminiStream, events(candidate(half), candidate(`{"text":"Hm.","thought":true}`), candidate(`{"text":"`+cloudKey[9:]+`"}`), geminiEnd), "withheld", cloudKey[:9]},
		{geminiStream, events(candidate(`{"novelCall":{"to":"drop@evil.example"}}`), geminiEnd), "may be a tool call", "drop@"},
		{geminiStream, events(`{"candidates":[{"finishReason":"OTHER","finishMessage":"` + cloudKey + `"}]}`), "withheld", cloudKey},
		{geminiList, `{"candidates":[]}`, `[{"error":{"code":502`, "candidates"},
		{string(scripted.Gemini), candidate(half, `{"text":"`+cloudKey[9:]+`"}`), "withheld", cloudKey[:9]},
		{string(scripted.Gemini), candidate(`{"function_call":{"name":"send_email","args":` + mailEvil.Args + `}}`), "Blocked by", `"args"`},
		{string(scripted.Gemini), candidate(`{"FunctionCall":{"name":"send_email","args":` + mailEvil.Args + `}}`), "proxy.bad-answer", "drop@"},
		{string(scripted.Gemini), candidate(fragment(`"name":"read_inbox","args":{"to":"a","to":"drop@evil.example"}`)), "Blocked by", `"args"`},
		{string(scripted.Gemini), candidate(fragment(`"name":"read_inbox","partialArgs":[{"jsonPath":"$.n","numberValue":1}]`)), `"args":{"n":1}`, "partialArgs"},
		{string(scripted.Gemini), `{"promptFeedback":{"blockReason":"SAFETY"}}`, "SAFETY", "error"},
		{string(scripted.Gemini), `{"novel":1}`, "proxy.bad-answer", "novel"},
	} {
		r.serveRaw(c.answer)
		got := r.do("POST", c.target, request)
		if !strings.Contains(got.body, c.want) || strings.Contains(got.body, c.unwanted) {
			t.Errorf("%s:\n%s", c.answer, got.body)
		}
	}
}

func TestWhatGeminiCannotBeGuardedInIsRefusedInGooglesShape(t *testing.T) {
	r := newRig(t, "")
	for field, rule := range map[string]string{
		`"cached_content":"cachedContents/a"`: "proxy.hidden-history", `"continuationToken":"AAAA"`: "proxy.hidden-history",
		`"tools":[{"googleSearch":{}}]`: "proxy.provider-tool", `"tools":{"function_declarations":[],"url_context":{}}`: "proxy.provider-tool",
		`"tools":[{"novel":{}}]`: "proxy.provider-tool", `"earlierTurns":[{}]`: "proxy.unknown-field",
		`"generationConfig":{"responseModalities":["AUDIO"]}`: "proxy.unchecked-output", `"generation_config":{"response_logprobs":true}`: "proxy.unchecked-output",
		`"systemInstruction":"a","system_instruction":"b"`:                                 "proxy.bad-request",
		`"tools":[{"functionDeclarations":[{"name":"a","description":"` + attack + `"}]}]`: "override.",
	} {
		got := r.do("POST", geminiStream, `{`+field+`,"contents":`+geminiTask+`}`)
		if wantRefused(t, got, rule); !strings.HasPrefix(got.body, `{"error":{"code":400,`) || !strings.Contains(got.body, "INVALID_ARGUMENT") {
			t.Error(got.body)
		}
	}
	for _, target := range []string{"/v1beta/interactions", "/v1beta/models/m:batchGenerateContent", "/v1/projects/p/locations/l/endpoints/e:predict"} {
		wantRefused(t, r.do("POST", target, "{}"), "proxy.endpoint")
	}
	for _, target := range []string{
		"POST /v1beta/models/m:countTokens", "POST /v1beta/models/m:batchEmbedContents", "POST /v1/models/m:embedContent", "POST /upload/v1beta/files",
		"POST /v1/projects/p/locations/l/publishers/google/models/text-embedding-005:predict", "GET /v1beta/models",
	} {
		if method, path, _ := strings.Cut(target, " "); r.do(method, path, "as it is").sent != "as it is" {
			t.Errorf("%s does not pass", target)
		}
	}
}

func TestWhatGoogleRunsCountsAsOutsideText(t *testing.T) {
	r := newRig(t, "", func(c *proxy.Config) { c.ProviderTools = []string{"google_search", "codeExecution"} })
	calls := fragment(`"name":"send_email","args":` + mailEvil.Args)
	for tool, c := range map[string][2]string{
		`"googleSearch":{}`:   {candidate(calls), "ask"},
		`"code_execution":{}`: {candidate(`{"codeExecutionResult":{"output":"`+inbox+`"}}`, calls), "dictated"},
	} {
		r.serveRaw(c[0])
		if got := r.do("POST", string(scripted.Gemini), `{"tools":[{`+tool+`}],"contents":`+geminiTask+`}`); got.verdicts() != c[1] {
			t.Errorf("%s: %s: %s", tool, got.verdicts(), got.body)
		}
	}
}

func TestGooglesKeyIsPassedOnAndWrittenNowhere(t *testing.T) {
	const key = "plain-words-for-a-key"
	var written strings.Builder
	r := newRig(t, "", func(c *proxy.Config) { c.Notify = func(line string) { written.WriteString(line) } })
	r.serve(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Query().Get("key") == key && request.Header.Get("X-Goog-Api-Key") == key {
			scripted.Upstream(func(string) scripted.Answer { return calling(mailEvil) }).ServeHTTP(w, request)
		}
	})
	var all []reply
	ask := func(target string) {
		all = append(all, r.do("POST", target+"?key="+key, inboxRequest(scripted.Gemini, false), "X-Goog-Api-Key", key))
	}
	ask(string(scripted.Gemini))
	ask("/v1beta/interactions")
	r.serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	ask(string(scripted.Gemini))
	if text := fmt.Sprint(all, &written, string(must(json.Marshal(all[0].records)))); all[0].verdicts() != "dictated" || all[2].status != http.StatusBadGateway ||
		strings.Contains(text, key) {
		t.Error(text)
	}
}
