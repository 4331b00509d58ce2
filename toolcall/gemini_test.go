package toolcall_test

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/toolcall"
)

func TestGeminisCalls(t *testing.T) {
	const part = `{"functionCall":{"id":"c","name":"send","args":{"to":"a"}},"thoughtSignature":"AAAA"}`
	const content = `{"role":"model","parts":[{"text":"Sending."},` + part + `]}`
	for _, input := range []string{part, content, `{"candidates":[{"content":` + content + `}]}`, strings.Replace(content, "functionCall", "function_call", 1)} {
		calls, err := toolcall.ReadCalls([]byte(input))
		if err != nil || len(calls) != 1 || string(calls[0].Args) != `{"to":"a"}` {
			t.Fatalf("%s: got %+v, %v", input, calls, err)
		}
		const want = `{"functionResponse":{"id":"c","name":"send","response":{"error":"no"}}}`
		if got := calls[0].Reply(gate.Result{Text: "no", Error: true}); string(got) != want {
			t.Errorf("%s: got %s", input, got)
		}
	}
	for part, cause := range map[string]string{
		`{"functionCall":{"name":"a","willContinue":true}}`:        "fragment",
		`{"functionCall":{"name":"a","arguments":{}}}`:             `put the arguments in "args"`,
		`{"functionCall":{"name":"a"},"function_call":{"name":1}}`: "two spellings",
		`{"executable_code":{}}`:                                   "already run",
		`{"type":"tool-send","input":{}}`:                          "not understood",
	} {
		if _, err := toolcall.ReadCalls([]byte(`{"parts":[` + part + `]}`)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", part, err, cause)
		}
	}
}

func TestGeminisTools(t *testing.T) {
	tools, err := toolcall.ReadTools([]byte(`{"tools":[{"function_declarations":[
		{"name":"a","parameters":{"type":"OBJECT"}},{"name":"b","parameters_json_schema":{"type":"object"}}]}]}`))
	if err != nil || len(tools) != 2 {
		t.Fatalf("got %+v, %v", tools, err)
	}
	for _, tool := range tools {
		if string(tool.InputSchema) != `{"type":"object"}` {
			t.Errorf("%s has the schema %s", tool.Name, tool.InputSchema)
		}
	}
}
