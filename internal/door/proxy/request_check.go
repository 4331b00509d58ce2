package proxy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// leavesNoResult reports a tool, asked for outside "tools", whose result is no part of the answer.
func leavesNoResult(t transcript.ProviderTool) bool {
	return t.Field != "mcp_servers" && t.Field != "container"
}

// check refuses a request whose top-level fields ask for what cannot be guarded.
func (p *Proxy) check(q *request) *refusal {
	if q.api.format == transcript.Gemini {
		return p.checkGemini(q)
	}
	unlisted := q.unlistedProviderTools()
	listed := q.api.format.ProviderTools(&q.Nest, "tools", q.body.Items("tools"))
	q.readsUnseen = slices.ContainsFunc(unlisted, leavesNoResult) || len(listed) > 0 && q.api.format == transcript.OpenAI
	listed = q.host.ungated(q, listed)
	return cmp.Or(q.refuseHiddenHistory(), q.refuseUncheckedOutput(), p.refuseProviderTools(append(listed, unlisted...)), q.refuseUnknownFields())
}

func (q *request) refuseUncheckedOutput() *refusal {
	var wantsTokens bool
	switch body := q.body; q.api.format {
	case transcript.OpenAI:
		if body.Get("audio") != nil {
			return refuseSpeech()
		}
		wantsTokens = body.Get("logprobs").Kind() == 't' || body.Get("return_token_ids").Kind() == 't'
	case transcript.Responses:
		if body.Flag("background") {
			return refuse(rule.ProxyUncheckedOutput, `a background answer is fetched later, round the proxy: leave "background" out`)
		}
		wantsTokens = strings.Contains(string(body.Get("include")), "logprobs")
	default:
	}
	if wantsTokens && q.body.Flag("stream") {
		return refuseTokens()
	}
	return nil
}

func refuseSpeech() *refusal {
	return refuse(rule.ProxyUncheckedOutput, "a spoken answer cannot be scanned: ask for text")
}

func refuseTokens() *refusal {
	return refuse(rule.ProxyUncheckedOutput, "log probabilities or token ids in a stream would show text before it is scanned: ask for them without streaming")
}

func (q *request) refuseUnknownFields() *refusal {
	for key, member := range q.body.All() {
		isRead := key == q.api.system || key == q.api.items || lists().RequestFields.Has(key) || q.follows(key)
		if !isRead && !q.reader.IsHarmless(key, member) {
			return unknownField(key)
		}
	}
	return nil
}

func unknownField(key string) *refusal {
	return refuse(rule.ProxyUnknownField, "the field %[1]s could carry history or tools that the proxy cannot check: "+
		"leave it out or, if it carries neither, start the proxy with --allow-field %[1]s", jsonx.Quote(key))
}

func hiddenHistory(what string) *refusal {
	return refuse(rule.ProxyHiddenHistory, "%s stands for history that the proxy cannot see, so it cannot tell who chose a destination: "+
		`leave it out, and send the whole conversation in each request (to OpenAI with "store": false)`, what)
}

func (q *request) refuseHiddenHistory() *refusal {
	n, request := &q.Nest, q.body
	for _, key := range []string{"previous_response_id", "conversation", "prompt"} {
		if request.Get(key) != nil && !q.follows(key) {
			return hiddenHistory(`"` + key + `"`)
		}
	}
	if thread := request.Get("thread"); thread != nil && !startsThread(thread) && !q.follows("thread") {
		return hiddenHistory(`"thread"`)
	}
	if n.Open(request.Get("resumption")).Get("token") != nil {
		return hiddenHistory(`the token in "resumption"`)
	}
	if modelsHave(request, "@preset/") {
		return hiddenHistory(`a preset in "model"`)
	}
	return nil
}

func startsThread(raw value) bool {
	thread := jsonx.Parse(raw)
	return thread.Name("type") == "create" && thread.Get("previous_message_id") == nil
}

// modelsHave looks for one of OpenRouter's marks in the name of the model, and of its fallbacks.
func modelsHave(request *jsonx.Object, mark string) bool {
	return slices.ContainsFunc([]string{"model", "models", "fallbacks"}, func(key string) bool {
		return strings.Contains(strings.ToLower(strings.Join(jsonx.Strings(request.Get(key)), "\n")), mark)
	})
}

// unlistedProviderTools returns the provider's tools that a request asks for outside "tools".
func (q *request) unlistedProviderTools() (tools []transcript.ProviderTool) {
	const webSearch = "web_search"
	request := q.body
	add := func(kind, field string) { tools = append(tools, transcript.ProviderTool{Kind: kind, Field: field}) }
	if request.Get("web_search_options") != nil {
		add(webSearch, "web_search_options")
	}
	if modelsHave(request, ":online") {
		add(webSearch, "model")
	}
	if len(request.Items("mcp_servers")) > 0 {
		add("mcp", "mcp_servers")
	}
	if request.Get("container") != nil {
		add("code_execution", "container")
	}
	for _, raw := range request.Items("data_sources") {
		add(cmp.Or(q.Open(raw).Name("type"), "data_source"), "data_sources")
	}
	for _, raw := range request.Items("plugins") {
		plugin := q.Open(raw)
		switch id := plugin.Name("id"); {
		case plugin.Get("enabled").Kind() == 'f', lists().IdlePlugins.Has(id), strings.HasSuffix(id, "-router"):
		case id == "web":
			add(webSearch, "plugins")
		default:
			add(cmp.Or(id, "plugin"), "plugins")
		}
	}
	return tools
}

// namesTool takes the start of a tool's type, in either of Google's spellings.
func namesTool(kind, start string) bool {
	return strings.HasPrefix(kind, start) || strings.HasPrefix(kind, jsonx.CamelCase(start))
}

func (p *Proxy) refuseProviderTools(tools []transcript.ProviderTool) *refusal {
	for _, tool := range tools {
		if !wordlist.List(p.ProviderTools).Any(namesTool, tool.Kind) {
			return refuse(rule.ProxyProviderTool, "%q has the provider run the tool %[2]s before the proxy could decide: "+
				"remove it, or accept that with --allow-provider-tool %[2]s", tool.Field, jsonx.Quote(tool.Kind))
		}
	}
	return nil
}
