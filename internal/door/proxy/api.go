package proxy

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// api is what differs between the providers' protocols.
type api interface {
	// layout names the members of a request that hold the operator's text and the conversation.
	layout() (system, items string)
	// check refuses a request whose answer could not be checked.
	check(request *jsonx.Object) *refusal
	// runByClient tells the application's tools from those that the provider runs.
	runByClient(p *parser, tool *jsonx.Object) bool
	readItem(r *itemReader, item *jsonx.Object)
	// plant adds a line to the operator's text.
	plant(request *jsonx.Object, line string)
	// filter edits an answer that was not streamed.
	filter(a *answer, whole *jsonx.Object)
	newStream(a *answer, emit func(sse.Event)) stream
}

// stream edits the events of one answer.
type stream interface {
	// take emits any number of events for one whose data is an object.
	take(e sse.Event, data *jsonx.Object)
	// done is told of the event "[DONE]", before it is passed on.
	done()
	// holds reports whether anything waits for a further event.
	holds() bool
	// failure returns the event that makes an SDK raise an error.
	failure(r *refusal) sse.Event
}

// apis is keyed by how a path ends.
var apis = map[string]api{"/chat/completions": chat{}, "/responses": responses{}, "/messages": anthropic{}}

const ruleBadRequest, ruleHiddenHistory, ruleUnchecked = "proxy.bad-request", "proxy.hidden-history", "proxy.unchecked-output"

func hiddenHistory(what string) *refusal {
	return refuse(ruleHiddenHistory, "%s stands for history that the proxy cannot see, so it cannot tell who chose a destination: "+
		`leave it out, and send the whole conversation in each request (to OpenAI with "store": false)`, what)
}

// streamsTokens refuses log probabilities or token ids in a stream, which spell out the text that is held back.
func streamsTokens() *refusal {
	return refuse(ruleUnchecked, "log probabilities or token ids in a stream would show text before it is scanned: ask for them without streaming")
}

func startsWithAny(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

// withLine adds a line to content that is absent, a string or a list of text parts.
func withLine(content value, line string) value {
	if content.Kind() == '[' {
		return list(append(jsonx.Elements(content), encode(object{"type": "text", "text": line}))...)
	}
	return encode(strings.TrimPrefix(jsonx.Unquote(content)+"\n\n"+line, "\n\n"))
}
