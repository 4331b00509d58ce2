package proxy

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// This file has Gemini's side of ask_again.go.

const functionDeclarations = "functionDeclarations"

// geminiSetting is setting in either spelling. It returns lower case.
func (q *request) geminiSetting(key string, within ...string) string {
	found := q.body.At(key)
	for _, inner := range within {
		found = jsonx.Fields(found).InCamelCase().At(inner)
	}
	return strings.ToLower(jsonx.Unquote(found))
}

func refusedInGemini(call refusedCall, args value) []jsonx.Map {
	const unsigned = "skip_thought_signature_validator" // what Google takes for a call that the client has put together
	made, result := jsonx.Map{"name": call.Tool, "args": args}, jsonx.Map{"name": call.Tool, "response": jsonx.Map{"error": call.refusal}}
	if !transcript.IsMadeUp(call.ID) {
		made["id"], result["id"] = call.ID, call.ID
	}
	return []jsonx.Map{
		{"role": "model", "parts": []jsonx.Map{{functionCall: made, thoughtSignature: unsigned}}},
		{"role": "user", "parts": []jsonx.Map{{"functionResponse": result}}},
	}
}

// withoutFunctions is withoutTools for Gemini, where one tool declares many functions.
func withoutFunctions(body []byte, refused []refusedCall) []byte {
	next := jsonx.ParseShallow(body)
	var tools []value
	anyLeft := false
	for _, raw := range next.Repeated("tools") {
		tool := jsonx.Fields(raw).InCamelCase()
		kept := slices.DeleteFunc(tool.Repeated(functionDeclarations), func(declaration value) bool {
			name := jsonx.Fields(declaration).TextAt("name")
			return slices.ContainsFunc(refused, func(call refusedCall) bool { return call.Tool == name })
		})
		if tool.Delete(functionDeclarations); len(kept) > 0 {
			tool.Set(functionDeclarations, jsonx.ListOf(kept...))
			anyLeft = true
		}
		if tool.Len() > 0 {
			tools = append(tools, tool.Bytes())
		}
	}
	if !anyLeft {
		return body
	}
	return next.Set("tools", jsonx.ListOf(tools...)).Bytes()
}
