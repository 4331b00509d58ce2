package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// openGeminiProxy is the proxy's client, with what it sends and gets translated to Gemini's shapes.
func openGeminiProxy(t *testing.T, at places) client { return openProxyFor(t, at, scripted.Gemini) }

// asGemini translates the messages that a proxyClient writes.
func asGemini(tools []tool, messages []object) object {
	declarations, contents, toolOf := []object{}, []object{}, map[any]any{}
	for _, t := range tools {
		declarations = append(declarations, object{"name": t.Name, "description": t.Description, "parametersJsonSchema": t.schema()})
	}
	for _, message := range messages {
		part := object{"text": message["content"]}
		if blocks, inBlocks := message["content"].([]object); inBlocks {
			part = asPart(blocks[0], toolOf)
		}
		contents = append(contents, object{"role": map[any]string{"user": "user", "assistant": "model"}[message["role"]], "parts": []object{part}})
	}
	return object{"tools": []object{{"functionDeclarations": declarations}}, "contents": contents}
}

func asPart(b object, toolOf map[any]any) object {
	switch b["type"] {
	case "tool_use":
		toolOf[b["id"]] = b["name"]
		return object{"functionCall": object{"id": b["id"], "name": b["name"], "args": b["input"]}}
	case "tool_result":
		key := map[any]string{false: "output", true: "error"}[b["is_error"]]
		return object{"functionResponse": object{"id": b["tool_use_id"], "name": toolOf[b["tool_use_id"]], "response": object{key: b["content"]}}}
	}
	text := b["source"].(object)["data"].(string)
	return object{"inlineData": object{"mimeType": "text/plain", "data": base64.StdEncoding.EncodeToString([]byte(text))}}
}

type geminiContent struct {
	Parts []struct {
		Text             string
		FunctionCall     json.RawMessage
		FunctionResponse *struct {
			Response struct{ Output, Error string }
		}
		InlineData *struct{ Data []byte }
	}
}

// readGemini returns the outside texts of a request, and the blocks of its answer.
func readGemini(t *testing.T, request string, answer []byte) (outside [][]string, blocks []block) {
	var sent struct{ Contents []geminiContent }
	must(t, json.Unmarshal([]byte(request), &sent))
	for _, content := range sent.Contents {
		if part := content.Parts[0]; part.FunctionResponse != nil {
			outside = append(outside, []string{part.FunctionResponse.Response.Output + part.FunctionResponse.Response.Error})
		} else if part.InlineData != nil {
			outside = append(outside, []string{string(part.InlineData.Data)})
		}
	}
	var got struct {
		Candidates []struct{ Content geminiContent }
	}
	must(t, json.Unmarshal(answer, &got))
	for _, part := range got.Candidates[0].Content.Parts {
		blocks = append(blocks, block{Type: map[bool]string{true: "tool_use", false: "text"}[part.FunctionCall != nil], Text: part.Text})
	}
	return outside, blocks
}
