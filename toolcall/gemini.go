package toolcall

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// inertParts are the members of Gemini's parts that ask for no action.
var inertParts = []string{"text", "thoughtSignature", "inlineData", "fileData"}

// googleRun are the members of the parts of a tool that Google has run.
var googleRun = []string{"executableCode", "codeExecutionResult", "toolCall", "toolResponse"}

func isGeminiCall(o *jsonx.Object) bool {
	return o.Get("functionCall") != nil || o.Get("function_call") != nil
}

func (r *callReader) readCandidate(candidate *jsonx.Object, depth int) {
	if candidate.Get("content") != nil {
		enter(candidate, "content", depth, r.readContainer)
	}
}

func (r *callReader) readPart(part *jsonx.Object, depth int) {
	part.InCamelCase()
	switch {
	case slices.ContainsFunc(googleRun, func(key string) bool { return part.Get(key) != nil }):
		part.Fail("Google has already run this tool: give the session what it returned as context, and read the other parts one by one")
	case part.Get("functionCall") != nil:
		enter(part, "functionCall", depth, r.readFunctionCall)
	case !slices.ContainsFunc(inertParts, func(key string) bool { return part.Get(key) != nil }):
		part.Fail("the part is not understood: if it is a call, build a gate.Call for it, and read the other parts one by one")
	}
}

func (r *callReader) readFunctionCall(call *jsonx.Object, _ int) {
	if call.InCamelCase().Flag("willContinue") || len(call.Items("partialArgs")) > 0 {
		call.Fail("it is a fragment of a stream: join the fragments and pass the whole call")
	}
	if call.Get("args") == nil { // arguments under another key would go unchecked
		call.RefuseOthers(`put the arguments in "args"`, "id", "name", "args", "partialArgs", "willContinue")
	}
	r.add(call, Call{Call: gate.Call{ID: call.Name("id")}, shape: gemini}, call.Get("args"))
}

func (c Call) functionResponse(text string, failed bool) jsonx.Map {
	key := "output"
	if failed {
		key = "error"
	}
	response := jsonx.Map{"name": c.Tool, "response": jsonx.Map{key: text}}
	if c.ID != "" {
		response["id"] = c.ID
	}
	return jsonx.Map{"functionResponse": response}
}

func hasDeclarations(o *jsonx.Object) bool {
	return o.Get("functionDeclarations") != nil || o.Get("function_declarations") != nil
}

func (r *toolReader) readDeclarations(tool *jsonx.Object, depth int) {
	err := readElements(tool.InCamelCase().Repeated("functionDeclarations"), "functionDeclarations", depth+1, func(declaration *jsonx.Object, _ int) {
		if schema := strictObject(declaration.InCamelCase(), "parameters"); schema != nil {
			declaration.Set("parameters", asJSONSchema(schema))
		}
		r.define(declaration, "function")
	})
	if err != nil {
		tool.Fail("%w", err)
	}
}

// asJSONSchema respells Google's own form of a schema, which has "STRING" for "string".
func asJSONSchema(schema json.RawMessage) []byte {
	return jsonx.Edit(schema, func(t jsonx.Token) []byte {
		switch {
		case t.IsKey && t.Key() == "any_of":
			return jsonx.Compose("anyOf")
		case !t.IsKey && t.IsString() && t.Key() == "type":
			if name := jsonx.Unquote(t.Value); name == strings.ToUpper(name) {
				return jsonx.Compose(strings.ToLower(name))
			}
		}
		return nil
	})
}
