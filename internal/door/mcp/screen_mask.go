package mcp

import (
	"encoding/base64"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

const dataLeftOut = "Vouchgate masked a secret in this result. The tool ran, but its structured content " +
	"might no longer fit its output schema, and was left out."

// constrained names the fields of an output schema in which not every string is
// valid. The name "" stands for all.
type constrained map[string]bool

var stringConstraints = setOf("pattern format enum const minLength maxLength contentEncoding uniqueItems $ref $dynamicRef")

func constraintsOf(schema jsontext.Value) constrained {
	fields := constrained{}
	walk(schema, func(t token) {
		if !t.isKey || !stringConstraints[t.key()] || t.step(len(t.path)-2) == "properties" {
			return
		}
		for i := len(t.path) - 2; ; i-- {
			switch {
			case t.step(i-1) == "properties":
				fields[t.path[i]] = true
			case t.step(i-1) == "$defs" || t.step(i-1) == "definitions": // its $ref has marked the field
			case i < 0 || t.path[i] == "additionalProperties" || t.path[i] == "patternProperties":
				fields[""] = true
			default:
				continue
			}
			return
		}
	})
	return fields
}

// mask returns a message with the secrets in its strings masked.
func (r *Relay) mask(a *arrival, raw []byte, mask func(field, text string) string) []byte {
	stored, _ := r.routes.outputs.Load(a.call.Tool)
	strict, _ := stored.(constrained)
	var masked []byte
	copied, fits := 0, true
	walk(raw, func(t token) {
		p := a.route.classify(t)
		if p.use == unread || p.value.Kind() != '"' {
			return
		}
		if text, changed := p.masked(mask); changed {
			masked, copied = append(append(masked, raw[copied:p.start()]...), encode(text)...), p.end
			fits = fits && (p.use != structured || !p.isKey && !strict[p.key()] && !strict[""])
		}
	})
	if masked == nil {
		return raw
	}
	if masked = append(masked, raw[copied:]...); fits {
		return masked
	}
	return withoutData(addBlock(masked, "content", textBlock(dataLeftOut)))
}

func (p piece) masked(mask func(field, text string) string) (text string, changed bool) {
	text = unquote(p.value)
	decoded, isBlob := p.blob(text)
	if masked := mask("", decoded); masked != decoded {
		return base64.StdEncoding.EncodeToString([]byte(masked)), true
	}
	if isBlob && (!p.free || len(text) >= minMedia) && !hasAny(p.value, " ") {
		return text, false // media may look like a key by chance
	}
	field := ""
	if p.free && !p.isKey {
		field = p.key()
	}
	masked := mask(field, text)
	return masked, masked != text
}

// withoutData turns a tool's result into an error with no structured content,
// the one form that clients do not check against the output schema.
func withoutData(raw []byte) []byte {
	var result token
	walk(raw, func(t token) {
		if len(t.path) <= 2 && t.value.Kind() == '{' && result.value == nil && (t.key() == "result" || t.key() == "params") {
			result = t // the inner of two comes first
		}
	})
	kept := []byte(`{"isError":true`)
	for _, m := range fields(result.value) {
		if m.name != "structuredContent" && m.name != "isError" {
			kept = append(append(append(append(kept, ','), encode(m.name)...), ':'), m.value...)
		}
	}
	return slices.Concat(raw[:result.start()], kept, []byte("}"), raw[result.end:])
}
