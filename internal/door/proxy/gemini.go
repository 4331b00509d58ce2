package proxy

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// This file and the others that start with "gemini" are for Google's generateContent.

const systemInstruction, functionCall, thoughtSignature = "systemInstruction", "functionCall", "thoughtSignature"

func geminiText(text string) value { return jsonx.Compose(jsonx.Map{"text": text}) }

func plantInInstruction(request *jsonx.Object, line string) {
	raw := request.Get(systemInstruction)
	instruction := jsonx.Fields(raw)
	parts := instruction.Repeated("parts")
	if isText(raw) {
		parts = append(parts, geminiText(jsonx.Unquote(raw)))
	}
	request.Set(systemInstruction, instruction.Set("parts", jsonx.ListOf(append(parts, geminiText(line))...)).Bytes())
}

// checkGemini is check for a request to Gemini, which it leaves in the one spelling that the rest of the proxy reads.
func (p *Proxy) checkGemini(q *request) *refusal {
	body := q.body.InCamelCase()
	for _, key := range []string{"contents", "tools"} {
		if body.Get(key).Kind() == '{' {
			body.Set(key, jsonx.ListOf(body.Get(key)))
		}
	}
	tools := transcript.Gemini.ProviderTools(&q.Nest, "tools", body.Items("tools"))
	q.readsUnseen = len(tools) > 0
	for _, key := range lists().GeminiHistoryFields {
		if member := body.Get(key); member != nil && !transcript.IsOff(member) {
			return hiddenHistory(`"` + key + `"`)
		}
	}
	config := q.Open(body.Get("generationConfig")).InCamelCase()
	if strings.Contains(strings.ToLower(string(config.Get("responseModalities"))), "audio") {
		return refuseSpeech()
	}
	if q.api.alwaysStreams && config.Get("responseLogprobs").Kind() == 't' {
		return refuseTokens()
	}
	if refused := p.refuseProviderTools(q.host.ungated(q, tools)); refused != nil {
		return refused
	}
	for key, member := range body.All() {
		isAllowed := slices.ContainsFunc(p.Fields, func(field string) bool { return jsonx.CamelCase(field) == key })
		if !isAllowed && !lists().GeminiRequestFields.Has(key) && !q.reader.IsHarmless(key, member) {
			return unknownField(key)
		}
	}
	return nil
}

// geminiDeclarations returns the tools that declare functions, without any other member.
func geminiDeclarations(tools value) value {
	var kept []value
	for _, raw := range jsonx.Elements(tools) {
		if declarations := jsonx.Fields(raw).InCamelCase().Get(functionDeclarations); declarations != nil {
			kept = append(kept, jsonx.Compose(jsonx.Map{functionDeclarations: declarations}))
		}
	}
	return jsonx.ListOf(kept...)
}

func (a *answer) filterGemini(response *jsonx.Object) {
	open := func(raw value) *jsonx.Object { return a.Watch(jsonx.ParseShallow(raw).InCamelCase()) }
	requireGeminiAnswer(response.InCamelCase())
	candidates := response.Items("candidates")
	a.limitParts(len(candidates))
	for i, raw := range candidates {
		if a.Failed() {
			return
		}
		candidate := open(raw)
		content := open(candidate.Get("content"))
		var parts []*jsonx.Object
		for _, part := range content.Repeated("parts") {
			parts = append(parts, open(part))
		}
		a.limitParts(len(parts))
		textChanged := a.settleGeminiTexts(fmt.Sprint(i), parts)
		joined, hadFragments := a.joinCalls(parts)
		if shown, partsChanged := a.decideParts(joined); textChanged || partsChanged || hadFragments {
			a.changed = true
			candidates[i] = candidate.Set("content", content.Set("parts", jsonx.ListOf(shown...)).Bytes()).Delete("logprobsResult").Bytes()
		}
	}
	if a.changed {
		response.Set("candidates", jsonx.ListOf(candidates...))
	}
}

// requireGeminiAnswer refuses what is no answer. One to a prompt that Google has blocked has no candidates.
func requireGeminiAnswer(response *jsonx.Object) {
	if response.Get("promptFeedback") == nil && response.Get("error") == nil {
		response.Require("candidates")
	}
}

// candidateText names a candidate's thoughts or its words. SDKs join the parts of each, so they are scanned as one.
func candidateText(candidate string, isThought bool) string {
	if isThought {
		return candidate + " thought"
	}
	return candidate + " text"
}

func (a *answer) settleGeminiTexts(candidate string, parts []*jsonx.Object) (changed bool) {
	for _, isThought := range []bool{true, false} {
		holders := slices.DeleteFunc(slices.Clone(parts), func(part *jsonx.Object) bool {
			return part.Get("text") == nil || part.Flag("thought") != isThought
		})
		var whole strings.Builder
		for _, part := range holders {
			whole.WriteString(part.Text("text"))
		}
		shown, _ := a.settle(candidateText(candidate, isThought), whole.String())
		leaks := shown != whole.String()
		for _, part := range holders {
			if leaks {
				part.Set("text", jsonx.Compose(shown))
				shown, changed = "", true
			}
			a.clearWhole(part.Text("text"))
		}
	}
	return changed
}

// joinCalls returns the parts with each call that came in fragments as one.
func (a *answer) joinCalls(parts []*jsonx.Object) (joined []*jsonx.Object, hadFragments bool) {
	var calls callJoiner
	for _, part := range parts {
		if part.Get(functionCall) == nil {
			joined = append(joined, part)
		} else if whole := calls.add(&a.Nest, part); whole != nil {
			joined = append(joined, whole)
		}
	}
	if calls.isOpen() {
		a.Fail(errUnfinishedCall)
	}
	return joined, calls.call != nil
}

var errUnfinishedCall = errors.New("it ends within a call")

// decideParts returns the parts that the client gets. Google refuses a turn whose first call lacks the signature
// of its thoughts, so that of a call that is removed goes to the next call, or else to the explanation.
func (a *answer) decideParts(parts []*jsonx.Object) (shown []value, changed bool) {
	var kept []*jsonx.Object
	var explanations []string
	var signature value
	places := transcript.Places{}
	for _, part := range parts {
		explanation := a.decidePart(part, places)
		if explanation == "" {
			kept = append(kept, part)
			continue
		}
		explanations = append(explanations, explanation)
		if signature == nil {
			signature = part.Get(thoughtSignature)
		}
	}
	if explanations != nil {
		text := strings.Join(explanations, "\n")
		firstCall := slices.IndexFunc(kept, func(part *jsonx.Object) bool { return part.Get(functionCall) != nil })
		notice := jsonx.Parse(geminiText(a.clearWhole(text)))
		if firstCall < 0 {
			kept = append(kept, notice.Set(thoughtSignature, signature))
		} else {
			if kept[firstCall].Get(thoughtSignature) == nil {
				kept[firstCall].Set(thoughtSignature, signature)
			}
			kept = slices.Insert(kept, firstCall, notice)
		}
	}
	for _, part := range kept {
		shown = append(shown, part.Bytes())
	}
	return shown, explanations != nil
}

// decidePart returns what stands in the place of a part, or "" if it may go to the client.
func (a *answer) decidePart(part *jsonx.Object, places transcript.Places) (explanation string) {
	for key, member := range part.All() {
		isStructure := member.Kind() == '{' || member.Kind() == '['
		switch {
		case !isStructure, key == functionCall, key == "inlineData", key == "fileData", transcript.IsGeminiPartField(key):
		case transcript.RanByGoogle(key):
			a.providerRan(member)
		default:
			if explanation := a.decideUnknown(key); explanation != "" {
				return explanation
			}
		}
	}
	if raw := part.Get(functionCall); raw != nil {
		call, _ := transcript.ReadGeminiCall(&a.Nest, raw, places)
		return a.decideAsHost(call)
	}
	return ""
}

// isForGoogle reports whether a client expects errors in Google's shape.
func isForGoogle(r *http.Request) bool {
	_, method, _ := strings.Cut(r.URL.Path, ":")
	if strings.HasSuffix(r.URL.Path, "/chat/completions") { // Google's endpoint for OpenAI's clients
		return false
	}
	return method != "" && !strings.Contains(method, "/") || r.Header.Get("X-Goog-Api-Key") != "" || strings.Contains(r.URL.Path, "/v1beta")
}

// googleBody is an error as Google's SDKs read one.
func (r *refusal) googleBody() []byte {
	status := "INVALID_ARGUMENT"
	if r.status >= http.StatusInternalServerError {
		status = "UNAVAILABLE"
	} else if r.rule == rule.ProxyForbidden {
		status = "PERMISSION_DENIED"
	}
	detail := jsonx.Map{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "domain": "vouchgate", "reason": r.rule}
	return jsonx.Compose(jsonx.Map{"error": jsonx.Map{"code": r.status, "status": status, "message": r.explanation(), "details": []jsonx.Map{detail}}})
}
