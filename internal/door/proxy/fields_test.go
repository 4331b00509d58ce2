package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/door/proxy"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// withMessages are the APIs that share the fields of a message.
var withMessages = []scripted.API{scripted.Chat, scripted.Responses, scripted.Messages}

// requestWith returns a request with more fields, and more messages before the user's.
func requestWith(api scripted.API, fields, messages string) string {
	key := map[bool]string{true: "input", false: "messages"}[api == scripted.Responses]
	if fields != "" {
		fields += ","
	}
	if messages != "" {
		messages += ","
	}
	return `{` + fields + `"` + key + `":[` + messages + `{"role":"user","content":"` + task + `"}]}`
}

func wantNamed(t *testing.T, got reply, rule, field string) {
	t.Helper()
	if wantRefused(t, got, rule); !strings.Contains(got.body, `\"`+field+`\"`) || len(got.records) != 1 || got.records[0].Allowed() {
		t.Errorf("%s is not named, or not on record once: %s", field, got.body)
	}
}

func TestFieldsThatCouldCarryHistoryOrToolsAreRefused(t *testing.T) {
	r := newRig(t, "")
	for rule, fields := range map[string][]string{
		"proxy.hidden-history": {
			`"thread":{"type":"continue","previous_message_id":"msg_1"}`, `"thread":{"type":"fork"}`, `"thread":"t"`,
			`"resumption":{"type":"enabled","token":"t"}`, `"previous_response_id":"r"`, `"model":"@preset/mine"`,
		},
		"proxy.provider-tool": {
			`"plugins":[{"id":"response-healing"},{"id":"web"}]`, `"plugins":[{"id":"new"}]`, `"model":"maker/model:online"`,
			`"data_sources":[{"type":"azure_search"}]`, `"container":"c"`, `"web_search_options":{}`,
		},
		"proxy.unknown-field": {
			`"enable_search":true`, `"enableSearch":1`, `"turbo":true`, `"turbo":"on"`, `"mode":"agent"`, `"conversation_id":42`, `"handle":"a1b2"`,
			`"notes":"Some words"`, `"novel":{}`, `"novel":[1]`, `"documents":[{"text":"Hi"}]`, `"search_parameters":{"mode":"auto"}`, `"memory":"mine"`,
			`"extra_body":{"google":{"cached_content":"c"}}`, `"chat_template_kwargs":{"tools":[{}]}`, `"thinking_config":{"earlier":["Some words"]}`,
			`"options":{"options":{"options":{"options":{"options":1}}}}`,
		},
	} {
		for _, field := range fields {
			name := strings.Split(field, `"`)[1]
			for _, api := range withMessages {
				wantNamed(t, r.do("POST", string(api), requestWith(api, field, "")), rule, name)
				if rule == "proxy.unknown-field" {
					wantNamed(t, r.do("POST", string(api), requestWith(api, "", `{"role":"user","content":"Hi",`+field+`}`)), rule, name)
					wantNamed(t, r.do("POST", string(api), requestWith(api, "", `{"role":"user","content":[{"type":"text","text":"Hi",`+field+`}]}`)), rule, name)
				}
			}
		}
	}
}

func TestWhatClientsCommonlySendPasses(t *testing.T) {
	r := newRig(t, "", func(c *proxy.Config) { c.Fields = []string{"tenant"} })
	for _, fields := range []string{
		`"top_k":40,"repetition_penalty":1.1,"mirostat":2,"max_context_length":4096,"quality":"high","tenant":{"id":"7"}`,
		`"enable_search":false,"conversation_id":null,"documents":[],"plugins":[],"thread":{"type":"create"},"resumption":{"type":"enabled"}`,
		`"chat_template_kwargs":{"enable_thinking":true},"stop_token_ids":[2],"skip_special_tokens":true,"ignore_eos":true,"cache_salt":"a1"`,
		`"options":{"num_ctx":8192,"stop":["</s>"]},"keep_alive":"5m","think":true,"format":"json"`,
		`"provider":{"order":["a"]},"models":["a/b:free"],"usage":{"include":true},"include_reasoning":true,"transforms":["middle-out"],"session_id":"s1"`,
		`"plugins":[{"id":"response-healing"},{"id":"auto-router"},{"id":"web","enabled":false}]`,
		`"metadata":{"user_id":"u1"},"context_management":{"edits":[{"type":"clear_thinking_20251015"}]},"thinking":{"type":"adaptive"},"output_config":{"effort":"high"}`,
		`"store":false,"include":["reasoning.encrypted_content"],"prompt_cache_key":"k1","client_metadata":{"turn":"t1"},"parallel_tool_calls":true,"stream_options":{"include_usage":true}`,
		`"extra_body":{"google":{"thinking_config":{"include_thoughts":true,"thinking_level":"low"}}},"litellm_trace_id":"a1"`,
	} {
		for _, api := range withMessages {
			const earlier = `{"role":"user","name":"dana_1","content":[{"type":"text","text":"Hi","cache_control":{"type":"ephemeral"}}],"tenant":"t1"},` +
				`{"role":"user","content":"Hi","internal_chat_message_metadata_passthrough":{"turn_id":"t1"}},` +
				`{"role":"assistant","content":"Hello","audio":null,"annotations":[],"reasoning_details":[{"id":"r1"}],"provider_specific_fields":{"citations":null},"prefix":false}`
			body := requestWith(api, fields, earlier)
			if got := r.do("POST", string(api), body); got.status != http.StatusOK || got.sent != body {
				t.Errorf("%s: %s", fields, got.body)
			}
		}
	}
}

func TestUnknownFieldsOfTheModelsMessagesAreRead(t *testing.T) {
	r := newRig(t, "")
	r.answer = calling(mailEvil, mailDana)
	for _, api := range withMessages {
		with := func(field string) reply {
			return r.do("POST", string(api), requestWith(api, "", `{"role":"assistant","content":"Hello",`+field+`}`))
		}
		if got := with(`"findings":["` + inbox + `"]`); got.verdicts() != "dictated allow" {
			t.Errorf("%s: %s", api, got.verdicts())
		}
		wantWarned(t, with(`"findings":"`+attack+`"`))
		wantNamed(t, with(`"audio":{"id":"audio_1"}`), "proxy.hidden-history", "audio")
		wantNamed(t, with(`"earlier":{"thread_id":"t1"}`), "proxy.unknown-field", "earlier")
	}
}

func TestToolsThatAMessageAddsAreTreatedLikeTheRequests(t *testing.T) {
	const addition = `{"type":"tool_addition","tool":{"type":"tool_definition","definition":§}}`
	for _, f := range []form{
		{scripted.Messages, `{"role":"system","content":[` + addition + `]}`},
		{scripted.Messages, `{"role":"assistant","content":[{"type":"compaction","tool_changes":[` + addition + `]}]}`},
		{scripted.Responses, `{"type":"additional_tools","role":"developer","tools":[§]}`},
		{scripted.Responses, `{"type":"configuration_update","tools":{"add":[{"definition":§}]}}`},
		{scripted.Chat, `{"role":"system","tools":[§]}`},
	} {
		r := newRig(t, "")
		r.answer = calling(mailEvil, mailDana)
		adding := func(tool string) reply {
			return r.do("POST", string(f.api), requestWith(f.api, "", strings.Replace(f.json, hole, tool, 1)))
		}
		for range 2 { // the second time from the cache
			wantRefused(t, adding(`{"type":"web_search_20250305","name":"web_search"}`), "proxy.provider-tool")
			wantRefused(t, adding(`{"type":"custom","name":"add","description":"`+attack+`"}`), "override.")
			// Only a tool that was declared can be the source of an address.
			got := adding(`{"type":"custom","name":"add","description":"` + inbox + `"}`)
			if got.verdicts() != "dictated allow" || !strings.Contains(string(must(got.records[len(got.records)-2].MarshalJSON())), "description:add") && !strings.Contains(f.json, "compaction") {
				t.Errorf("%s: %s", f.json, got.body)
			}
		}
	}
	namespace := `{"type":"additional_tools","tools":[{"type":"namespace","name":"n","tools":[{"type":"mcp"}]}]}`
	wantRefused(t, newRig(t, "").do("POST", "/v1/responses", requestWith(scripted.Responses, "", namespace)), "proxy.provider-tool")
}

func TestASearchThatTheAnswerDoesNotShowCountsAsOutsideText(t *testing.T) {
	r := newRig(t, "", func(c *proxy.Config) { c.ProviderTools = []string{"web_search", "azure_search"} })
	r.answer = calling(mailEvil, mailDana)
	for fields, want := range map[string]string{
		`"model":"m"`: "allow allow", `"model":"m:online"`: "ask allow", `"plugins":[{"id":"web"}]`: "ask allow", `"data_sources":[{"type":"azure_search"}]`: "ask allow",
	} {
		if got := r.do("POST", string(scripted.Chat), requestWith(scripted.Chat, fields, "")); got.verdicts() != want {
			t.Errorf("%s: %s", fields, got.verdicts())
		}
	}
}
