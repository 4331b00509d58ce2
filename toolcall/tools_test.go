package toolcall_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/toolcall"
)

func TestDefinitionsAreReadAlike(t *testing.T) {
	const schema = `{"type":"object"}`
	want := []gate.Tool{{Name: "n", Description: "d", InputSchema: []byte(schema)}}
	for _, definition := range []string{
		`{"name":"n","description":"d","inputSchema":` + schema + `,"title":"MCP"}`,
		`{"name":"n","description":"d","input_schema":` + schema + `}`,
		`{"type":"function","name":"n","description":"d","parameters":` + schema + `}`,
		`{"type":"function","function":{"name":"n","description":"d","parameters":` + schema + `}}`,
	} {
		for _, wrapper := range []string{`@`, "\ufeff[@]\r\n", `{"model":"m","tools":[@]}`, `{"model":"m","functions":[@]}`, `{"id":1,"result":{"tools":[@]}}`} {
			input := strings.Replace(wrapper, "@", definition, 1)
			if tools, err := toolcall.ReadTools([]byte(input)); err != nil || !reflect.DeepEqual(tools, want) {
				t.Errorf("%s: got %+v, %v", input, tools, err)
			}
		}
	}
}

func TestOtherKindsOfDefinition(t *testing.T) {
	const text = `{"type":"object","properties":{"input":{"type":"string"}}}`
	for input, want := range map[string][]gate.Tool{
		`{"model":"m","messages":[]}`:                                             nil,
		`{"type":"web_search"}`:                                                   {{Name: "web_search"}},
		`{"type":"image_generation","model":"m"}`:                                 {{Name: "image_generation"}},
		`{"type":"bash_20250124","name":"bash"}`:                                  {{Name: "bash"}},
		`{"type":"custom","custom":{"name":"sh"}}`:                                {{Name: "sh", InputSchema: []byte(text)}},
		`{"name":"n","annotations":{"readOnlyHint":true}}`:                        {{Name: "n", Annotations: []byte(`{"readOnlyHint":true}`)}},
		`[{"name":"a"},{"type":"namespace","name":"crm","tools":[{"name":"b"}]}]`: {{Name: "a"}, {Name: "b", Server: "crm"}},
	} {
		if tools, err := toolcall.ReadTools([]byte(input)); err != nil || !reflect.DeepEqual(tools, want) {
			t.Errorf("%s: got %+v, %v", input, tools, err)
		}
	}
}

func TestBadDefinitionsAreErrors(t *testing.T) {
	for input, cause := range map[string]string{
		`{}`:                                 `"name" is missing`,
		`[{"name":"a"},{"type":"function"}]`: `tools[1]: "name" is missing`,
		`{"tools":{}}`:                       "must be a list",
		`{"id":1,"error":{"code":-32601}}`:   "it is an error",
		`{"name":"a","parameters":{},"inputSchema":{}}`:          "two schemas",
		`{"name":"a","parameters":{"properties":{"x":1,"x":2}}}`: `"x" is repeated`,
	} {
		if tools, err := toolcall.ReadTools([]byte(input)); tools != nil || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %+v, %v; want %q", input, tools, err, cause)
		}
	}
}
