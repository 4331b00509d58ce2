package proxy

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// api is what differs between the providers' protocols.
type api struct {
	format transcript.Format
	// These name the members that hold the operator's text, the conversation and the answer.
	system, items, output string
	// plant adds a line to the operator's text.
	plant func(request *jsonx.Object, line string)
	// filter edits an answer that was not streamed.
	filter    func(a *answer, whole *jsonx.Object)
	newStream func(out *outbox) stream
}

// apis is keyed by how a path ends.
var apis = map[string]*api{
	"/chat/completions": {transcript.OpenAI, "system", "messages", "choices", plantInChat, (*answer).filterChat, newChatStream},
	"/responses":        {transcript.Responses, "instructions", "input", "output", plantInInput, (*answer).filterResponse, newResponsesStream},
	"/messages":         {transcript.Anthropic, "system", "messages", "content", plantInSystem, (*answer).filterMessage, newAnthropicStream},
}

//go:embed names.txt
var namesFile string

var lists = wordlist.Lazy[struct {
	RequestFields, IdlePlugins, InertEndpoints, InertResources, StoredOutput                       wordlist.List
	ChatTexts, ReasoningTexts, EnvelopeKeys, InertBlocks, RanByAnthropic, TextEvents, EndingEvents wordlist.List
	ArgumentKeys, TextKeys, CheckedParents, ProseKeys, LabelKeys, CompleteKeys, TokenKeys          wordlist.List
	EchoedKeys                                                                                     wordlist.List
}](namesFile)

type value = jsontext.Value

// withLine adds a line to content that is absent, a string or a list of text parts.
func withLine(content value, line string) value {
	if content.Kind() == '[' {
		return jsonx.ListOf(append(jsonx.Elements(content), textBlock(line))...)
	}
	return jsonx.Compose(strings.TrimPrefix(jsonx.Unquote(content)+"\n\n"+line, "\n\n"))
}

func textBlock(text string) value { return jsonx.Compose(jsonx.Map{"type": "text", "text": text}) }

// afterSystem puts a line of the operator's before a list of messages.
func afterSystem(line string, messages []value) value {
	return jsonx.ListOf(slices.Insert(messages, 0, jsonx.Compose(jsonx.Map{"role": "system", "content": line}))...)
}
