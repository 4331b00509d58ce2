package toolcall_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/toolcall"
)

// In these, STRING stands for arguments held in a string and OBJECT for bare ones.
const (
	chatCall      = `{"id":"c","type":"function","function":{"name":"send","arguments":STRING}}`
	responsesCall = `{"type":"function_call","id":"item","call_id":"c","name":"send","arguments":STRING}`
	anthropicCall = `{"type":"tool_use","id":"c","name":"send","input":OBJECT,"caller":{"type":"direct"}}`
	mcpParams     = `{"name":"send","arguments":OBJECT}`

	chatRefusal      = `{"role":"tool","tool_call_id":"c","content":"no"}`
	responsesRefusal = `{"type":"function_call_output","call_id":"c","output":"no"}`
	anthropicRefusal = `{"type":"tool_result","tool_use_id":"c","content":"no","is_error":true}`
	mcpRefusal       = `{"content":[{"type":"text","text":"no"}],"isError":true,"resultType":"complete"}`
)

var shapes = map[string]struct{ input, refusal string }{
	"chat call":     {chatCall, chatRefusal},
	"chat list":     {"\ufeff [" + chatCall + "]\r\n", chatRefusal},
	"chat message":  {`{"role":"assistant","content":"Sending.","tool_calls":[` + chatCall + `]}`, chatRefusal},
	"chat response": {`{"choices":[{"message":{"content":"Hi"}},{"message":{"content":null,"function_call":null,"tool_calls":[` + chatCall + `]}}]}`, chatRefusal},
	"chat, lax":     {`{"id":"c","function":{"name":"send","arguments":OBJECT}}`, chatRefusal},
	"chat, old":     {`{"role":"assistant","function_call":{"name":"send","arguments":STRING}}`, `{"role":"function","name":"send","content":"no"}`},
	"responses":     {responsesCall, responsesRefusal},
	"responses, whole": {`{"object":"response","error":null,"output":[{"type":"reasoning","summary":[]},
		{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Hi"}]},` + responsesCall + `]}`, responsesRefusal},
	"anthropic":        {anthropicCall, anthropicRefusal},
	"anthropic, whole": {`{"type":"message","content":[{"type":"thinking"},{"type":"text","text":"Hi"},` + anthropicCall + `]}`, anthropicRefusal},
	"mcp params":       {mcpParams, mcpRefusal},
	"mcp, number id":   {`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":` + mcpParams + `}`, `{"jsonrpc":"2.0","id":7,"result":` + mcpRefusal + `}`},
	"mcp, string id":   {`{"jsonrpc":"2.0","id":"7","method":"tools/call","params":` + mcpParams + `}`, `{"jsonrpc":"2.0","id":"7","result":` + mcpRefusal + `}`},
}

func readOne(t *testing.T, template, args string) toolcall.Call {
	t.Helper()
	input := strings.NewReplacer("STRING", fmt.Sprintf("%q", args), "OBJECT", args).Replace(template)
	calls, err := toolcall.ReadCalls([]byte(input))
	if err != nil || len(calls) != 1 {
		t.Fatalf("%s: got %+v, %v", input, calls, err)
	}
	return calls[0]
}

func wantJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	var a, b any
	if json.Unmarshal(got, &a) != nil || json.Unmarshal([]byte(want), &b) != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("got %s, want %s", got, want)
	}
}

var refused = gate.Result{Text: "no", Error: true}

func TestEveryShapeIsReadAndAnswered(t *testing.T) {
	const args = `{"to":"dana@example.com","n":12345678901234567890}`
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			call := readOne(t, shape.input, args)
			if call.Tool != "send" || string(call.Args) != args || !gate.NewSession(gate.Config{}).Authorize(t.Context(), call.Call).Allowed() {
				t.Errorf("got %s %s", call.Tool, call.Args)
			}
			wantJSON(t, call.Reply(refused), shape.refusal)
			wantJSON(t, call.Reply(gate.Result{Text: "no"}), strings.ReplaceAll(shape.refusal, "true", "false"))
		})
	}
}

func TestBadArgumentsAreBlockedAndAnswered(t *testing.T) {
	for name, shape := range shapes {
		for _, args := range []string{`{"to":"a","to":"b"}`, `{"m":{"to":"a","t\u006f":"b"}}`, `{"to":"a","TO":"b"}`, `["a"]`, `""`, `{"to":"a`, `{} {}`, "\u00a0x"} {
			if strings.Contains(shape.input, "OBJECT") && (!json.Valid([]byte(args)) || name == "chat, lax" && args == `""`) {
				continue
			}
			t.Run(name+" "+args, func(t *testing.T) {
				call := readOne(t, shape.input, args)
				d := gate.NewSession(gate.Config{}).Authorize(t.Context(), call.Call)
				if d.Action != decision.Block || d.Detections[0].Rule != "arguments.invalid" {
					t.Errorf("got %s", d.Explain())
				}
				wantJSON(t, call.Reply(refused), shape.refusal)
			})
		}
	}
}

func TestNoArgumentsAreAnEmptyObject(t *testing.T) {
	for _, input := range []string{chatCall, `{"name":"send"}`} {
		wantJSON(t, readOne(t, input, "").Args, `{}`)
	}
}

func TestFreeTextBecomesAnArgument(t *testing.T) {
	for input, refusal := range map[string]string{
		`{"id":"c","type":"custom","custom":{"name":"sh","input":STRING}}`:     chatRefusal,
		`{"type":"custom_tool_call","call_id":"c","name":"sh","input":STRING}`: `{"type":"custom_tool_call_output","call_id":"c","output":"no"}`,
	} {
		call := readOne(t, input, `echo "a"`)
		wantJSON(t, call.Args, `{"input":"echo \"a\""}`)
		wantJSON(t, call.Reply(refused), refusal)
	}
}

func TestCallsKeepTheirOrderAndNamespace(t *testing.T) {
	calls, err := toolcall.ReadCalls([]byte(`[{"type":"function_call","call_id":"1","namespace":"crm","name":"a","arguments":""},
		{"type":"text"},{"type":"tool_use","id":"2","name":"b","input":{}}]`))
	if err != nil || len(calls) != 2 || calls[0].Server != "crm" || calls[0].ID != "1" || calls[1].ID != "2" {
		t.Errorf("got %+v, %v", calls, err)
	}
}

func TestWhatIsNotUnderstoodIsAnError(t *testing.T) {
	const good = `{"type":"tool_use","id":"c","name":"send","input":{}}`
	for input, cause := range map[string]string{
		``:        "not a JSON object",
		`[null]`:  "items[0]: not a JSON object",
		`[{}`:     "not valid JSON",
		`{}`:      "no response, message or tool call",
		good[:20]: "cut short",
		`{"output":[` + good + `,{"type":"shell_call"}]}`:                   `output[1]: the type "shell_call" is not understood`,
		`{"role":"assistant","content":[{"type":"server_tool_use"}]}`:       "already run",
		`{"role":"assistant","content":` + good + `}`:                       "must be a list",
		`{"role":"assistant","Tool_Calls":[]}`:                              `must be written "tool_calls"`,
		`{"role":"assistant","toolCalls":[{"name":"a"}]}`:                   "another API",
		`{"choices":[{"delta":{"tool_calls":[]}}]}`:                         "fragment of a stream",
		`{"type":"content_block_start","content_block":` + good + `}`:       "not understood",
		`{"type":"error","error":{"message":"busy"}}`:                       "error response",
		`{"type":"tool_use","id":"c","name":"a","name":"b","input":{}}`:     `"name" is repeated`,
		`{"type":"tool_use","name":"a","input":{}}`:                         `"id" is missing`,
		`{"type":"tool_use","id":"c","name":"a","arguments":{}}`:            `"input" is missing`,
		`{"type":"function","id":"c","function":{"name":"a"}}`:              `"arguments" is missing`,
		`{"name":"a","args":{"to":"b"}}`:                                    `put the arguments in "arguments"`,
		`{"id":1,"method":"resources/read","params":{"name":"a"}}`:          "tools/call",
		`{"method":"tools/call","params":{"name":"a"}}`:                     `"id" is missing`,
		strings.Repeat(`{"output":[`, 20) + good + strings.Repeat(`]}`, 20): "nested in more than",
	} {
		if calls, err := toolcall.ReadCalls([]byte(input)); calls != nil || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %+v, %v; want %q", input, calls, err, cause)
		}
	}
}

func TestMCPLibraryReadsTheRefusal(t *testing.T) {
	message, err := jsonrpc.DecodeMessage(readOne(t, shapes["mcp, number id"].input, `{}`).Reply(refused))
	response, ok := message.(*jsonrpc.Response)
	if err != nil || !ok || response.ID.Raw() != int64(7) {
		t.Fatalf("got %+v, %v", message, err)
	}
	var result mcp.CallToolResult
	if err := json.Unmarshal(response.Result, &result); err != nil || !result.IsError || result.Content[0].(*mcp.TextContent).Text != "no" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func FuzzEveryCallCanBeAnswered(f *testing.F) {
	for _, shape := range shapes {
		f.Add([]byte(strings.NewReplacer("STRING", `"{}"`, "OBJECT", `{}`).Replace(shape.input)))
	}
	f.Add([]byte("{\"id\":\"\xff\",\"method\":\"tools/call\",\"params\":{\"name\":\"a\"}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		calls, _ := toolcall.ReadCalls(data)
		for _, call := range calls {
			if call.Tool == "" || !json.Valid(call.Reply(refused)) {
				t.Errorf("got %+v", call)
			}
		}
	})
}
