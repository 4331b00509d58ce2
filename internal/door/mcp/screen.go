package mcp

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/blob"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// maxWarnedAfter is the longest result whose warning follows it. That leaves the
// first block to programs that read only it, but hosts cut long results short.
const maxWarnedAfter = 16 << 10

// withhold gives the notice to whichever side waits on the message.
func (a *arrival) withhold(s vouchgate.Screening) Verdict {
	switch {
	case a.id == nil:
		return Verdict{}
	case a.method != "":
		return Verdict{Reply: refusal("", a.id, codeInternal, s.Notice, s.Decision)}
	}
	return Verdict{Forward: refusal(a.open.method, a.id, codeInternal, s.Notice, s.Decision)}
}

// warn returns the message with a warning where a model will see it, or nil.
func (a *arrival) warn(warning string, d decision.Decision) []byte {
	var warned []byte
	switch method := a.open.method; {
	case a.failure != nil:
		warned = a.prefix(warning, func(t jsonx.Token) bool { return slices.Equal(t.Path, []string{"error", "message"}) })
	case a.requests.String() != "": // the model that is sampled sees nothing else of the result
	case a.route.answersCall:
		warned = addBlock(a.raw, "content", textBlock(warning))
	case method == methodRead:
		warned = addBlock(a.raw, "contents", jsonx.Map{"uri": "vouchgate:warning", "mimeType": "text/plain", "text": warning})
	case method == methodPrompt:
		warned = addBlock(a.raw, "messages", jsonx.Map{"role": "user", "content": textBlock(warning)})
	}
	if warned != nil || len(d.Detections) == 0 {
		return warned
	}
	// Elsewhere it goes into the string that earned it, unless that is data or base64.
	again := &reading{route: a.route, echo: a.echo}
	return a.prefix(warning, func(t jsonx.Token) bool {
		again.take(t)
		u, _ := a.route.useOf(t)
		if len(again.all.String()) <= d.Detections[0].Evidence.Start || u == unread || u == structured {
			return false
		}
		_, isBase64 := blob.Read(t.Key(), jsonx.Unquote(t.Value))
		return t.Key() != "blob" && (!isBase64 || bytes.Contains(t.Value, []byte(" ")))
	})
}

// prefix puts a warning at the start of the first string that is wanted.
func (a *arrival) prefix(warning string, wanted func(jsonx.Token) bool) (warned []byte) {
	jsonx.Walk(a.raw, func(t jsonx.Token) {
		isText := t.IsString() && !t.IsKey
		if warned == nil && wanted(t) && isText {
			lead := jsonx.Encode(warning + "\n")
			warned = slices.Concat[[]byte](a.raw[:t.Start()], lead[:len(lead)-1], a.raw[t.Start()+1:])
		}
	})
	return warned
}

// addBlock adds an element to a list in a result, and returns nil if there is no
// result to add it to. Beside structured content, a missing list is made.
func addBlock(raw []byte, list string, block jsonx.Map) []byte {
	var target, data jsonx.Token
	jsonx.Walk(raw, func(t jsonx.Token) {
		switch name, depth := resultMember(t); {
		case t.IsKey || !t.Whole || len(t.Path) != depth+1:
		case name == list && t.Value.Kind() == '[':
			target = t // the last of several, as most parsers take
		case name == "structuredContent":
			data = t
		}
	})
	element := string(jsonx.Encode(block))
	insert := func(at int, text string) []byte { return slices.Concat(raw[:at], []byte(text), raw[at:]) }
	switch {
	case target.Value == nil && data.Value == nil:
		return nil
	case target.Value == nil:
		return insert(data.End, `,"`+list+`":[`+element+"]")
	case len(bytes.TrimSpace(target.Value[1:])) == 1:
		return insert(target.End-1, element)
	case len(target.Value) > maxWarnedAfter:
		return insert(target.Start()+1, element+",")
	}
	return insert(target.End-1, ","+element)
}

const dataLeftOut = "Vouchgate masked a secret or removed suspect text in this result. The tool ran, but its structured content " +
	"might no longer fit its output schema, and was left out."

// constrained names the fields of an output schema in which not every string is
// valid. The name "" stands for all.
type constrained map[string]bool

func constraintsOf(schema jsontext.Value) constrained {
	fields := constrained{}
	jsonx.Walk(schema, func(t jsonx.Token) {
		if !t.IsKey || !lists().StringConstraints.Has(t.Key()) || t.Step(len(t.Path)-2) == "properties" {
			return
		}
		for i := len(t.Path) - 2; ; i-- {
			switch {
			case t.Step(i-1) == "properties":
				fields[t.Path[i]] = true
			case t.Step(i-1) == "$defs" || t.Step(i-1) == "definitions": // its $ref has marked the field
			case i < 0 || t.Path[i] == "additionalProperties" || t.Path[i] == "patternProperties":
				fields[""] = true
			default:
				continue
			}
			return
		}
	})
	return fields
}

// mask returns a message with the secrets in its keys and strings masked.
func (a *arrival) mask(raw []byte, mask func(key, text string) string, strict constrained) []byte {
	fits := true
	masked := jsonx.Edit(raw, func(t jsonx.Token) []byte {
		u, free := a.route.useOf(t)
		if u == unread || !t.IsString() {
			return nil
		}
		key, text := t.Key(), jsonx.Unquote(t.Value)
		if t.IsKey || key == "text" && !free {
			key = "" // it says nothing of what the string is
		}
		other := mask(key, text)
		if other == text {
			return nil
		}
		restricted := t.IsKey || strict[key] || strict[""]
		fits = fits && (u != structured || !restricted)
		return jsonx.Encode(other)
	})
	if fits {
		return masked
	}
	return withoutData(addBlock(masked, "content", textBlock(dataLeftOut)))
}

// withoutData turns a tool's result into an error with no structured content,
// the one form that clients do not check against the output schema.
func withoutData(raw []byte) []byte {
	var result jsonx.Token
	jsonx.Walk(raw, func(t jsonx.Token) {
		mayBeResult := len(t.Path) <= 2 && (t.Key() == "result" || t.Key() == "params")
		if mayBeResult && t.Value.Kind() == '{' && result.Value == nil {
			result = t // the inner of two comes first
		}
	})
	kept := jsonx.Fields(result.Value).Delete("structuredContent").Delete("isError").Set("isError", []byte("true"))
	return slices.Concat[[]byte](raw[:result.Start()], kept.Bytes(), raw[result.End:])
}
