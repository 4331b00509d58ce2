package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// geminiContent reads one of Gemini's "contents".
func (r *reading) geminiContent(content *jsonx.Object) {
	if content.Name("role") == "system" && content.Get("parts") == nil { // as a history gives the operator's text
		r.geminiSystem(content.Get("content"))
		return
	}
	for key, member := range content.All() {
		if key != "role" && key != "parts" && !r.IsHarmless(key, member) {
			r.unknown(key, member)
		}
	}
	switch role := strings.ToLower(content.Name("role")); role {
	case "", "user":
		r.speech(Request, r.geminiParts(content))
	case "system":
		r.speech(Trust, r.geminiParts(content))
	case "model", "assistant":
		r.ByModel = true
		r.answer(r.geminiParts(content))
		if last := len(r.Events) - 1; last > 0 && r.Events[last].Kind == Answer { // its words come before its calls
			r.Events = append([]Event{r.Events[last]}, r.Events[:last]...)
		}
	case "function", "tool":
		r.document(r.geminiParts(content))
	default:
		r.Fail(fmt.Errorf("the role %s is not known", jsonx.Quote(role)))
	}
}

// geminiSystem reads a system instruction, whose role means nothing.
func (r *reading) geminiSystem(raw jsontext.Value) {
	if raw.Kind() == '{' {
		raw = r.geminiParts(r.Open(raw))
	}
	r.speech(Trust, raw)
}

// geminiParts reads all but the texts, which it returns as the other APIs write them.
func (r *reading) geminiParts(content *jsonx.Object) jsontext.Value {
	var texts []jsontext.Value
	calls, results := Places{}, Places{}
	for _, raw := range content.Repeated("parts") {
		if !r.hasRoom() {
			break
		}
		part := r.Open(raw).InCamelCase()
		isThought := r.ByModel && part.Flag("thought")
		for key, member := range part.All() {
			switch {
			case member.Kind() == 'n', lists().GeminiPartFields.Has(key), key == "text" && isThought:
			case key == "text":
				texts = append(texts, jsonx.Compose(jsonx.Map{"type": "text", "text": member}))
			case key == "functionCall" && r.ByModel:
				r.geminiCall(member, calls)
			case key == "functionResponse":
				r.geminiResult(r.Open(member).InCamelCase(), results)
			case key == "inlineData", key == "fileData":
				r.geminiFile(holder{part: raw, textPart: geminiText}, member)
			case r.ByModel, key == "functionCall", RanByGoogle(key):
				r.document(member)
			case !r.IsHarmless(key, member):
				r.unknown(key, member)
			}
		}
	}
	return jsonx.ListOf(texts...)
}

// RanByGoogle reports whether a part with this member is of a tool that has run before anyone sees it.
func RanByGoogle(key string) bool { return lists().RanByGoogle.Has(key) }

// IsGeminiPartField reports whether a member only describes its part.
func IsGeminiPartField(key string) bool { return lists().GeminiPartFields.Has(key) }

// Places counts the calls, or the results, of each tool in one message. Where ids are missing,
// Gemini pairs the two by their order.
type Places map[string]int

// next returns an id for the tool's next call or result.
func (p Places) next(tool string) string {
	p[tool]++
	return fmt.Sprint(legacyID(tool), ":", p[tool])
}

// ReadGeminiCall is [ReadCall] for a functionCall. It also returns the id of its place, which it has if it had none.
func ReadGeminiCall(n *jsonx.Nest, raw jsontext.Value, places Places) (call gate.Call, place string) {
	call = ReadCall(n, new(jsonx.Object).Set("functionCall", raw).Bytes())
	place = places.next(call.Tool)
	call.ID = cmp.Or(call.ID, place)
	return call, place
}

func (r *reading) geminiCall(raw jsontext.Value, places Places) {
	call, place := ReadGeminiCall(&r.Nest, raw, places)
	r.called(call)
	if place != call.ID {
		r.Events[len(r.Events)-1].Alias = place // Google's own SDK may leave the id out of the result
	}
}

func (r *reading) geminiResult(result *jsonx.Object, places Places) {
	e := r.returned(result.Get("response"))
	place := places.next(result.Name("name"))
	e.Kind, e.Call.ID = Result, cmp.Or(result.Name("id"), place)
	r.add(e)
	for _, raw := range result.Repeated("parts") {
		for key, member := range r.Open(raw).InCamelCase().All() {
			if member.Kind() != 'n' && !lists().GeminiPartFields.Has(key) {
				r.geminiFile(holder{part: raw, textPart: geminiTextFile}, member)
			}
		}
	}
	for key, member := range result.All() {
		if !lists().GeminiResultFields.Has(key) && !r.IsHarmless(key, member) {
			r.unknown(key, member)
		}
	}
}

// returned reads a function's response. It must be an object, so clients wrap any other value in one.
func (r *reading) returned(raw jsontext.Value) (e Event) {
	if raw.Kind() != '{' {
		return r.outside(raw)
	}
	response, wrapper, inner := r.Open(raw), "output", raw
	for key, member := range response.All() {
		if response.Len() == 1 && lists().GeminiWrappers.Has(key) {
			wrapper, inner = key, member
		}
	}
	if inner.Kind() == '"' {
		e = r.outside(inner)
		e.Text = WithoutUntrustedContext(e.Text)
	} else if r.hasRoom() { // as JSON, which is how the other APIs carry a structure
		wrap := func(text string) string { return string(jsonx.Compose(jsonx.Map{wrapper: text})) }
		e = Event{Text: string(inner), Passages: []Passage{{Text: string(inner), whole: string(raw), isObject: true, with: wrap}}}
	}
	failure := response.At("error")
	e.Failed = failure != nil && !IsOff(failure)
	return e
}

// geminiFile reads a file that a part holds or points to.
func (r *reading) geminiFile(in holder, raw jsontext.Value) {
	if raw.Kind() != '{' {
		r.document(raw)
		return
	}
	file := r.Open(raw).InCamelCase()
	isElsewhere := file.Get("fileUri") != nil
	// A notice in the place of one of these would only make Google refuse the request.
	in.mediaType = jsonx.Unquote(file.Get("mimeType"))
	e := r.outsideIn(in, file.Delete("mimeType").Delete("fileUri").Bytes())
	if isElsewhere || e.Text == "" {
		e.Text = strings.TrimPrefix(e.Text+"\n"+Unread, "\n")
	}
	e.Kind, e.Source = Document, "document"
	r.add(e)
}

// geminiProviderTools returns those of a list of tools that Google runs. Each is a member of its own.
func geminiProviderTools(n *jsonx.Nest, field string, definitions []jsontext.Value) (tools []ProviderTool) {
	for _, raw := range definitions {
		for key, member := range n.Open(raw).InCamelCase().All() {
			if member.Kind() != 'n' && !lists().ClientTools[string(Gemini)].Has(key) {
				tools = append(tools, ProviderTool{key, field})
			}
		}
	}
	return tools
}
