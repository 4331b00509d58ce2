package proxy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// providerTool is a tool that the provider would run, and the field that asks for it.
type providerTool struct{ kind, field string }

// leavesNoResult reports a tool, asked for outside "tools", whose result is no part of the answer.
func (t providerTool) leavesNoResult() bool {
	return t.field != "mcp_servers" && t.field != "container"
}

// check refuses a request whose top-level fields ask for what cannot be guarded.
func (p *Proxy) check(q *request) *refusal {
	systemKey, itemsKey := q.api.layout()
	unlisted := unlistedProviderTools(&q.parser, q.body)
	listed := providerToolsIn(&q.parser, q.api, "tools", q.body.Items("tools"))
	q.readsUnseen = slices.ContainsFunc(unlisted, providerTool.leavesNoResult) || len(listed) > 0 && q.api == (chat{})
	return cmp.Or(
		refuseHiddenHistory(&q.parser, q.body),
		q.api.check(q.body),
		p.refuseProviderTools(append(listed, unlisted...)),
		refuseUnknownFields(q.body, requestFields, append([]string{systemKey, itemsKey}, p.Fields...)),
	)
}

func refuseHiddenHistory(p *parser, request *jsonx.Object) *refusal {
	for _, key := range []string{"previous_response_id", "conversation", "prompt"} {
		if request.Get(key) != nil {
			return hiddenHistory(`"` + key + `"`)
		}
	}
	if thread := request.Get("thread"); thread != nil && !startsThread(thread) {
		return hiddenHistory(`"thread"`)
	}
	if p.open(request.Get("resumption")).Get("token") != nil {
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
		return strings.Contains(strings.ToLower(stringsIn(request.Get(key))), mark)
	})
}

// idlePlugins are those of OpenRouter's that fetch and run nothing. So are its routers.
var idlePlugins = namesIn("context-compression file-parser moderation response-healing")

// unlistedProviderTools returns the provider's tools that a request asks for outside "tools".
func unlistedProviderTools(p *parser, request *jsonx.Object) (tools []providerTool) {
	const webSearch = "web_search"
	if request.Get("web_search_options") != nil {
		tools = append(tools, providerTool{webSearch, "web_search_options"})
	}
	if modelsHave(request, ":online") {
		tools = append(tools, providerTool{webSearch, "model"})
	}
	if len(request.Items("mcp_servers")) > 0 {
		tools = append(tools, providerTool{"mcp", "mcp_servers"})
	}
	if request.Get("container") != nil {
		tools = append(tools, providerTool{"code_execution", "container"})
	}
	for _, raw := range request.Items("data_sources") {
		tools = append(tools, providerTool{cmp.Or(p.open(raw).Name("type"), "data_source"), "data_sources"})
	}
	for _, raw := range request.Items("plugins") {
		plugin := p.open(raw)
		switch id := plugin.Name("id"); {
		case plugin.Get("enabled").Kind() == 'f', idlePlugins[id], strings.HasSuffix(id, "-router"):
		case id == "web":
			tools = append(tools, providerTool{webSearch, "plugins"})
		default:
			tools = append(tools, providerTool{cmp.Or(id, "plugin"), "plugins"})
		}
	}
	return tools
}

// providerToolsIn returns those of a list of tools that the client does not run.
func providerToolsIn(p *parser, api api, field string, definitions []value) (tools []providerTool) {
	note := func(tool *jsonx.Object) {
		if !api.runByClient(p, tool) {
			tools = append(tools, providerTool{tool.Name("type"), field})
		}
	}
	for _, raw := range definitions {
		tool := p.open(raw)
		if tool.Name("type") != "namespace" || api != (responses{}) {
			note(tool)
			continue
		}
		for _, inner := range tool.Items("tools") {
			note(p.open(inner))
		}
	}
	return tools
}

func (p *Proxy) refuseProviderTools(tools []providerTool) *refusal {
	for _, tool := range tools {
		if !startsWithAny(tool.kind, p.ProviderTools...) {
			return refuse("proxy.provider-tool", "%q has the provider run the tool %[2]s before the proxy could decide: "+
				"remove it, or accept that with --allow-provider-tool %[2]s", tool.field, jsonx.Quote(tool.kind))
		}
	}
	return nil
}
