package proxy

import (
	"fmt"
	"slices"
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
		if explanation := a.decideChat(message); explanation != "" {
			message.Set("content", a.explained(message.Get("content"), explanation))
			fixFinish(choice, message)
		} else if !changed {
			continue
		}
		choices[i] = choice.Set("message", message.Delete("reasoning_details").Bytes()).Set("logprobs", value("null")).Delete("token_ids").Bytes()
	}
	if a.changed {
		completion.Set("choices", jsonx.ListOf(choices...))
	}
}

// decideChat takes the calls that are refused out of a message, and returns what stands in their place.
func (a *answer) decideChat(message *jsonx.Object) string {
	var explanations []string
	isRefused := func(call vouchgate.Call) bool {
		explanation := a.decide(call)
		if explanation != "" {
			explanations = append(explanations, explanation)
		}
		return explanation != ""
	}
	allowed := slices.DeleteFunc(message.Items("tool_calls"), func(raw value) bool {
		return a.Failed() || isRefused(transcript.ReadCall(&a.Nest, raw))
	})
	if legacy := message.Get("function_call"); legacy != nil && isRefused(transcript.ReadLegacyCall(&a.Nest, legacy)) {
		message.Delete("function_call")
	}
	if len(allowed) > 0 {
		message.Set("tool_calls", jsonx.ListOf(allowed...))
	} else if explanations != nil {
		message.Delete("tool_calls")
	}
	return strings.Join(explanations, "\n")
}

// explained returns content, which may be a list of parts, with an explanation after it.
func (a *answer) explained(content value, explanation string) value {
	wasChecked := content == nil || isText(content)
	content = withLine(content, a.clearWhole(explanation))
	if wasChecked {
		a.clearWhole(jsonx.Unquote(content))
	}
	return content
}

// isText tells a string from the list or object that some servers give instead, which the sweep checks.
func isText(member value) bool { return member.Kind() == '"' }

// fixFinish keeps a choice from ending in calls that its message no longer has.
func fixFinish(choice, message *jsonx.Object) {
	reason := choice.Name("finish_reason")
	hasCalls := message.Get("tool_calls") != nil || message.Get("function_call") != nil
	if !hasCalls && (reason == "tool_calls" || reason == "function_call") {
		choice.Set("finish_reason", jsonx.Compose("stop"))
	}
}
