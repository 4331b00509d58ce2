package proxy

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// responses is OpenAI's Responses.
type responses struct{}

var (
	// builtInCalls are run by the client. Each maps to the members that may say what to do.
	builtInCalls = map[string][]string{
		"shell_call": {"action"}, "local_shell_call": {"action"}, "apply_patch_call": {"operation"}, "computer_call": {"action", "actions"},
	}
	ranByOpenAI = []string{
		"web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call", "mcp_list_tools", "shell_call_output",
	}
)

func (responses) layout() (system, items string) { return "instructions", "input" }

func (responses) check(request *jsonx.Object) *refusal {
	if request.Flag("background") {
		return refuse(ruleUnchecked, `a background answer is fetched later, round the proxy: leave "background" out`)
	}
	if request.Flag("stream") && strings.Contains(string(request.Get("include")), "logprobs") {
		return streamsTokens()
	}
	return nil
}

func (responses) runByClient(p *parser, tool *jsonx.Object) bool {
	kind := tool.Name("type")
	if kind == "shell" {
		return cmp.Or(p.open(tool.Get("environment")).Name("type"), "local") == "local"
	}
	return slices.Contains([]string{"function", "custom", "local_shell", "apply_patch", "computer", "computer_use_preview"}, kind)
}

func isCall(kind string) bool {
	return kind == "function_call" || kind == "custom_tool_call" || kind == "mcp_approval_request" || builtInCalls[kind] != nil
}

func (p *parser) readResponsesCall(kind string, item *jsonx.Object) vouchgate.Call {
	switch keys := builtInCalls[kind]; {
	case kind == "mcp_approval_request":
		return vouchgate.Call{ID: item.Name("id"), Server: item.Name("server_label"), Tool: item.Name("name"), Args: []byte(cmp.Or(item.Text("arguments"), "{}"))}
	case len(keys) == 1:
		return vouchgate.Call{ID: item.Name("call_id"), Tool: strings.TrimSuffix(kind, "_call"), Args: item.Nested(keys[0])}
	case keys != nil:
		args := new(jsonx.Object)
		for _, key := range keys {
			if item.Get(key) != nil {
				args.Set(key, item.Get(key))
			}
		}
		return vouchgate.Call{ID: item.Name("call_id"), Tool: strings.TrimSuffix(kind, "_call"), Args: []byte(args.Bytes())}
	}
	return p.readCall(item.Bytes())
}

func (responses) readItem(r *itemReader, item *jsonx.Object) {
	kind, role := item.Name("type"), item.Name("role")
	if kind != "" && kind != "message" {
		role = "" // a stray role must not turn a result into speech
	}
	if kind != "mcp_list_tools" { // the provider's own list, which is a document
		r.toolsField(item)
	}
	switch {
	case kind == "item_reference" || kind == "compaction" || kind == "" && role == "":
		r.fail(hiddenHistory("a reference to an item, or a compaction,"))
	case slices.Contains([]string{"additional_tools", "tool_search_output", "configuration_update"}, kind):
		r.ownFields(item, messageFields)
	case kind == "reasoning" || role == "assistant":
		r.byModel = true
		r.echoedFields(item)
	case role == "system" || role == "developer":
		r.ownFields(item, messageFields)
		r.speech(eventTrust, item.Get("content"), place{"content"}, nil)
	case role == "user":
		r.ownFields(item, messageFields)
		r.speech(eventRequest, item.Get("content"), place{"content"}, nil)
	case isCall(kind):
		r.byModel = true
		r.called(r.readResponsesCall(kind, item))
		r.echoedFields(item)
	case strings.HasSuffix(kind, "_call_output"):
		r.ownFields(item, messageFields)
		r.result(cmp.Or(item.Name("call_id"), item.Name("id")), item.Name("status") == "failed", item.Get("output"), place{"output"})
	case kind != "mcp_approval_response":
		r.byModel = slices.Contains(ranByOpenAI, kind)
		r.document(withoutImage(kind, item), nil)
	}
}

func withoutImage(kind string, item *jsonx.Object) value {
	if kind == "image_generation_call" {
		item.Delete("result")
	}
	return item.Bytes()
}

// plant leaves "instructions" alone, since every answer repeats them.
func (responses) plant(request *jsonx.Object, line string) {
	request.Set("input", list(append([]value{encode(object{"role": "system", "content": line})}, request.Items("input")...)...))
}

func (responses) filter(a *answer, response *jsonx.Object) {
	if response.Get("error") == nil {
		response.Require("output")
	}
	items := response.Items("output")
	for i, raw := range items {
		items[i], _ = a.filterItem(fmt.Sprint(i), raw)
	}
	if a.changed {
		response.Set("output", list(items...)).Delete("output_text")
	}
}

// filterItem returns what the client gets for a whole item. If that is an explanation, it
// returns its text too.
func (a *answer) filterItem(key string, raw value) (_ value, explanation string) {
	item := a.open(raw)
	switch kind := item.Name("type"); {
	case kind == "message" || kind == "reasoning":
		for _, name := range []string{"content", "summary"} {
			if parts := item.Items(name); a.settleParts(key+name, parts) {
				raw = item.Set(name, list(parts...)).Bytes()
			}
		}
	case isCall(kind):
		explanation = a.decide(a.readResponsesCall(kind, item))
	case slices.Contains(ranByOpenAI, kind):
		a.providerRan(withoutImage(kind, item))
	case kind != "compaction":
		explanation = a.decideUnknown(kind)
	}
	if explanation != "" {
		raw = messageItem("msg_"+strings.ToLower(rand.Text()), "completed", textPart(explanation))
	}
	return raw, explanation
}

func (a *answer) settleParts(key string, parts []value) (changed bool) {
	for i, raw := range parts {
		if part := a.open(raw); a.settlePart(fmt.Sprint(key, i), part) {
			parts[i], changed = part.Bytes(), true
		}
	}
	return changed
}

func textNameOf(part *jsonx.Object) string {
	if part.Get("refusal") != nil {
		return "refusal"
	}
	return "text"
}

func (a *answer) settlePart(key string, part *jsonx.Object) (changed bool) {
	if changed = a.settleMember(key, part, textNameOf(part)); changed {
		dropCopies(part)
	}
	return changed
}

// dropCopies empties the lists that repeat a text of which something was withheld.
func dropCopies(holder *jsonx.Object) {
	for _, key := range []string{"annotations", "logprobs"} {
		if holder.Has(key) {
			holder.Set(key, list())
		}
	}
}

func textPart(text string) value {
	return encode(object{"type": "output_text", "text": text, "annotations": list(), "logprobs": list()})
}

func messageItem(id, status string, parts ...value) value {
	return encode(object{"type": "message", "id": id, "role": "assistant", "status": status, "content": list(parts...)})
}
