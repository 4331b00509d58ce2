package proxy

import (
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// This file and chat_stream.go are for OpenAI's Chat Completions.

// plantInChat adds to a first system message, since some chat templates take only one.
func plantInChat(request *jsonx.Object, line string) {
	messages := request.Items("messages")
	if len(messages) > 0 {
		if first := jsonx.Parse(messages[0]); first.Name("role") == "system" || first.Name("role") == "developer" {
			messages[0] = first.Set("content", withLine(first.Get("content"), line)).Bytes()
			request.Set("messages", jsonx.ListOf(messages...))
			return
		}
	}
	request.Set("messages", afterSystem(line, messages))
}

func (a *answer) filterChat(completion *jsonx.Object) {
	choices := completion.Items("choices")
	for i, raw := range choices {
		choice := a.Open(raw)
		choice.Require("message")
		message := a.Open(choice.Get("message"))
		changed := false
		for _, name := range lists().ChatTexts {
			if isText(message.Get(name)) {
				changed = a.settleMember(fmt.Sprint(i, name), message, name) || changed
			}
		}
		calls := a.decideChat(message.Items("tool_calls"), message.Get("function_call"))
		if !changed && calls.explanations == nil {
			continue
		}
		if calls.explanations != nil {
			message.Set("content", a.explained(message.Get("content"), calls.explanations)).Set("function_call", calls.legacy).Delete("tool_calls")
			if calls.allowed != nil {
				message.Set("tool_calls", jsonx.ListOf(calls.allowed...))
			}
			calls.fixFinish(choice)
		}
		choices[i] = choice.Set("message", message.Delete("reasoning_details").Bytes()).Set("logprobs", value("null")).Delete("token_ids").Bytes()
	}
	if a.changed {
		completion.Set("choices", jsonx.ListOf(choices...))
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
		if !a.Failed() && passes(transcript.ReadCall(&a.Nest, raw)) {
			left.allowed = append(left.allowed, raw)
		}
	}
	if legacy != nil && passes(transcript.ReadLegacyCall(&a.Nest, legacy)) {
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
		choice.Set("finish_reason", jsonx.Compose("stop"))
	}
}
