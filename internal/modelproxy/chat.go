package modelproxy

import (
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/jsonobject"
)

// chat is OpenAI's Chat Completions.
type chat struct{}

var (
	// reasoningTexts are added by compatible servers.
	reasoningTexts = []string{"reasoning_content", "reasoning"}
	// chatTexts are the members of a message that a person may be shown.
	chatTexts = append([]string{"content", "refusal"}, reasoningTexts...)
)

func (chat) layout() (system, items string) { return "system", "messages" }

func (chat) check(p *parser, request *jsonobject.Object) ([]string, *refusal) {
	if request.Get("audio") != nil {
		return nil, refuse(ruleUnchecked, "a spoken answer cannot be scanned: ask for text")
	}
	if request.Flag("stream") && request.Get("logprobs").Kind() == 't' {
		return nil, streamsTokens()
	}
	kinds := providerToolsIn(p, request.Items("tools"), func(kind string, _ *jsonobject.Object) bool {
		return kind == "function" || kind == "custom" || kind == ""
	})
	if request.Get("web_search_options") != nil {
		kinds = append(kinds, "web_search")
	}
	return kinds, nil
}

func (chat) readItem(r *itemReader, message *jsonobject.Object) {
	content, at := message.Get("content"), place{"content"}
	switch role := message.Name("role"); role {
	case "system", "developer":
		r.speech(eventTrust, content, at, nil)
	case "user":
		r.speech(eventRequest, content, at, nil)
	case "tool":
		r.result(message.Name("tool_call_id"), false, content, at)
	case "function":
		r.result(legacyID(message.Name("name")), false, content, at)
	case "assistant":
		r.byModel = true
		for _, raw := range message.Items("tool_calls") {
			r.called(r.readCall(raw))
		}
		if raw := message.Get("function_call"); raw != nil {
			r.called(r.readLegacyCall(raw))
		}
	default:
		r.fail(fmt.Errorf("the role %s is not known", jsonobject.Quote(role)))
	}
}

// legacyID ties a function_call, which has no id, to its result.
func legacyID(name string) string { return "function:" + name }

func (p *parser) readLegacyCall(raw value) vouchgate.Call {
	call := p.readCall(encode(object{"role": "assistant", "function_call": raw}))
	call.ID = legacyID(call.Tool)
	return call
}

// plant adds to a first system message, since some chat templates take only one.
func (chat) plant(request *jsonobject.Object, line string) {
	messages := request.Items("messages")
	if len(messages) > 0 {
		if first := jsonobject.Parse(messages[0]); first.Name("role") == "system" || first.Name("role") == "developer" {
			messages[0] = first.Set("content", withLine(first.Get("content"), line)).Bytes()
			request.Set("messages", list(messages...))
			return
		}
	}
	request.Set("messages", list(append([]value{encode(object{"role": "system", "content": line})}, messages...)...))
}

func (chat) filter(a *answer, completion *jsonobject.Object) {
	if completion.Get("error") == nil {
		completion.Require("choices")
	}
	choices := completion.Items("choices")
	for i, raw := range choices {
		choice := a.open(raw)
		choice.Require("message")
		message := a.open(choice.Get("message"))
		changed := false
		for _, name := range chatTexts {
			changed = a.settleMember(fmt.Sprint(i, name), message, name) || changed
		}
		calls := a.decideChat(message.Items("tool_calls"), message.Get("function_call"))
		if !changed && calls.explanations == nil {
			continue
		}
		if calls.explanations != nil {
			message.Set("content", encode(calls.after(message.Text("content")))).Delete("tool_calls").Delete("function_call")
			if calls.allowed != nil {
				message.Set("tool_calls", list(calls.allowed...))
			}
			if calls.legacy != nil {
				message.Set("function_call", calls.legacy)
			}
			calls.fixFinish(choice)
		}
		choices[i] = choice.Set("message", message.Delete("reasoning_details").Bytes()).Set("logprobs", value("null")).Bytes()
	}
	if a.changed {
		completion.Set("choices", list(choices...))
	}
}

// chatCalls is what is left of a choice's calls.
type chatCalls struct {
	allowed      []value
	legacy       value
	explanations []string
}

func (a *answer) decideChat(calls []value, legacy value) (left chatCalls) {
	passes := func(call vouchgate.Call) bool {
		explanation := a.decide(call)
		if explanation != "" {
			left.explanations = append(left.explanations, explanation)
		}
		return explanation == ""
	}
	for _, raw := range calls {
		if passes(a.readCall(raw)) {
			left.allowed = append(left.allowed, raw)
		}
	}
	if legacy != nil && passes(a.readLegacyCall(legacy)) {
		left.legacy = legacy
	}
	return left
}

func (c *chatCalls) after(content string) string {
	if content != "" {
		content += "\n\n"
	}
	return content + strings.Join(c.explanations, "\n")
}

func (c *chatCalls) fixFinish(choice *jsonobject.Object) {
	reason := choice.Name("finish_reason")
	if c.allowed == nil && c.legacy == nil && (reason == "tool_calls" || reason == "function_call") {
		choice.Set("finish_reason", encode("stop"))
	}
}
