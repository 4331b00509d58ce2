package proxy

import (
	_ "embed"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// api is what differs between the providers' protocols.
type api struct {
	format transcript.Format
	// These name the members that hold the operator's text, the conversation and the answer, if every answer has one.
	system, items, output string
	// plant adds a line to the operator's text.
	plant func(request *jsonx.Object, line string)
	// filter edits an answer that was not streamed.
	filter    func(a *answer, whole *jsonx.Object)
	newStream func(out *outbox) stream
	// alwaysStreams is set where the path, and not the body, asks for a stream.
	alwaysStreams bool
}

// apis is keyed by how a path ends.
var apis = map[string]*api{
	"/chat/completions": {transcript.OpenAI, "system", "messages", "choices", plantInChat, (*answer).filterChat, newChatStream, false},
	"/responses":        {transcript.Responses, "instructions", "input", "output", plantInInput, (*answer).filterResponse, newResponsesStream, false},
	"/messages":         {transcript.Anthropic, "system", "messages", "content", plantInSystem, (*answer).filterMessage, newAnthropicStream, false},

	":generatecontent":       {transcript.Gemini, systemInstruction, "contents", "", plantInInstruction, (*answer).filterGemini, newGeminiStream, false},
	":streamgeneratecontent": {transcript.Gemini, systemInstruction, "contents", "", plantInInstruction, (*answer).filterGemini, newGeminiStream, true},
}

//go:embed names.txt
var namesFile string

var lists = wordlist.Lazy[struct {
	RequestFields, IdlePlugins, InertEndpoints, InertResources, StoredOutput                       wordlist.List
	ChatTexts, ReasoningTexts, EnvelopeKeys, InertBlocks, RanByAnthropic, TextEvents, EndingEvents wordlist.List
	ArgumentKeys, TextKeys, CheckedParents, ProseKeys, LabelKeys, CompleteKeys, TokenKeys          wordlist.List
	AnswerTools, AnswerNouns, TopicVerbs, ActingNouns                                              wordlist.List
	ForcedChoices, EchoedKeys                                                                      wordlist.List
	GeminiRequestFields, GeminiHistoryFields, InertMethods, ChoiceKeys, FinishKeys                 wordlist.List
	FolderArguments                                                                                map[string]wordlist.List
	JoinedNamespaces, CodexEndpoints, IdleArguments                                                wordlist.List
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

// route returns the API to guard, or nil for a request that passes unchecked.
func (p *Proxy) route(r *http.Request) (*api, *refusal) {
	name := strings.ToLower(strings.TrimSuffix(r.URL.Path, "/"))
	isPlain := path.Clean(name) == name && path.IsAbs(name) && !strings.ContainsAny(name, `\;%?#`)
	if name != "" && !isPlain {
		refused := refuse(rule.ProxyEndpoint, "the path can be read in more than one way: write it plainly")
		refused.final = name[0] != '/' || strings.Contains(name, "..") // it could lead out of the upstream's base URL
		return nil, refused
	}
	if upgrades(r) {
		refused := refuse(rule.ProxyWebSocket, "a WebSocket cannot be checked: use HTTP, with or without streaming")
		if isCodex(r) { // at this status it goes on over HTTP at once, where it can be observed too
			refused.status, refused.final = http.StatusUpgradeRequired, true
		}
		return nil, refused
	}
	if r.Method == http.MethodPost {
		for suffix, api := range apis {
			if strings.HasSuffix(name, suffix) {
				return api, nil
			}
		}
	}
	isHostsTool := isCodex(r) && lists().CodexEndpoints.Any(strings.HasSuffix, name)
	if generatesNothing(r.Method, name) || isHostsTool || slices.ContainsFunc(p.Pass, func(start string) bool { return strings.HasPrefix(r.URL.Path, start) }) {
		return nil, nil
	}
	return nil, refuse(rule.ProxyEndpoint, "this endpoint may carry a model's output, and only Chat Completions, Responses, Messages and generateContent are checked: "+
		"use one of those, or start the proxy with --pass and this path")
}

func upgrades(r *http.Request) bool {
	return r.Header.Get("Upgrade") != "" && !strings.EqualFold(r.Header.Get("Upgrade"), "h2c")
}

func generatesNothing(method, name string) bool {
	steps := strings.Split(strings.TrimPrefix(strings.TrimPrefix(name, "/"), "upload/"), "/")
	if len(steps) > 1 && isVersion(steps[0]) {
		steps = steps[1:]
	}
	switch method {
	case http.MethodDelete, http.MethodOptions, http.MethodHead:
		return true
	case http.MethodGet:
		return !slices.ContainsFunc(steps, lists().StoredOutput.Has)
	}
	last := steps[len(steps)-1]
	return lists().InertEndpoints.Has(last) || lists().InertResources.Has(steps[0]) || lists().InertMethods.Any(strings.HasSuffix, last) || isEmbedding(last)
}

// isVersion reports a step of a path such as "v1" or "v1beta".
func isVersion(step string) bool { return strings.HasPrefix(step, "v1") }

// isEmbedding tells Vertex AI's embeddings from its other predictions, which may be a model's output.
func isEmbedding(step string) bool {
	model, predicts := strings.CutSuffix(step, ":predict")
	return predicts && strings.Contains(model, "embedding")
}
