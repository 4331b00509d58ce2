package mcp

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const dataLeftOut = "Vouchgate masked a secret in this result. The tool ran, but its structured content " +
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
