package proxy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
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

func (chat) check(request *jsonx.Object) *refusal {
	if request.Get("audio") != nil {
		return refuse(ruleUnchecked, "a spoken answer cannot be scanned: ask for text")
	}
	wantsTokens := request.Get("logprobs").Kind() == 't' || request.Get("return_token_ids").Kind() == 't'
	if wantsTokens && request.Flag("stream") {
		return streamsTokens()
	}
	return nil
}

func (chat) runByClient(_ *parser, tool *jsonx.Object) bool {
	return slices.Contains([]string{"function", "custom", ""}, tool.Name("type"))
}

func (chat) readItem(r *itemReader, message *jsonx.Object) {
	content, at := message.Get("content"), place{"content"}
	role := message.Name("role")
	if r.toolsField(message); role != "assistant" {
		r.ownFields(message, messageFields)
	}
	switch role {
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
		r.echoedFields(message)
	default:
		r.fail(fmt.Errorf("the role %s is not known", jsonx.Quote(role)))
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
func (chat) plant(request *jsonx.Object, line string) {
	messages := request.Items("messages")
	if len(messages) > 0 {
		if first := jsonx.Parse(messages[0]); first.Name("role") == "system" || first.Name("role") == "developer" {
			messages[0] = first.Set("content", withLine(first.Get("content"), line)).Bytes()
			request.Set("messages", list(messages...))
			return
		}
	}
	request.Set("messages", list(append([]value{encode(object{"role": "system", "content": line})}, messages...)...))
}

func (chat) filter(a *answer, completion *jsonx.Object) {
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
			if isText(message.Get(name)) {
				changed = a.settleMember(fmt.Sprint(i, name), message, name) || changed
			}
		}
		calls := a.decideChat(message.Items("tool_calls"), message.Get("function_call"))
		if !changed && calls.explanations == nil {
			continue
		}
		if calls.explanations != nil {
			message.Set("content", a.explained(message.Get("content"), calls.explanations)).Delete("tool_calls").Delete("function_call")
			if calls.allowed != nil {
				message.Set("tool_calls", list(calls.allowed...))
			}
			if calls.legacy != nil {
				message.Set("function_call", calls.legacy)
			}
			calls.fixFinish(choice)
		}
		choices[i] = choice.Set("message", message.Delete("reasoning_details").Bytes()).Set("logprobs", value("null")).Delete("token_ids").Bytes()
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
		if a.failed == nil && passes(a.readCall(raw)) {
			left.allowed = append(left.allowed, raw)
		}
	}
	if legacy != nil && passes(a.readLegacyCall(legacy)) {
		left.legacy = legacy
	}
	return left
}

// explained returns content, which may be a list of parts, with explanations after it.
func (a *answer) explained(content value, explanations []string) value {
	wasChecked := content == nil || isText(content)
	content = withLine(content, a.clearWhole(strings.Join(explanations, "\n")))
	if wasChecked {
		a.clearWhole(jsonx.Unquote(content))
	}
	return content
}

// isText tells a string from the list or object that some servers give instead, which the sweep checks.
func isText(member value) bool { return member.Kind() == '"' }

func (c *chatCalls) fixFinish(choice *jsonx.Object) {
	reason := choice.Name("finish_reason")
	if c.allowed == nil && c.legacy == nil && (reason == "tool_calls" || reason == "function_call") {
		choice.Set("finish_reason", encode("stop"))
	}
}
