package policy

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

type anyShape struct {
	Limit  *json.Number         `json:"limit"`
	Equals json.RawMessage      `json:"equals"`
	Values []json.RawMessage    `json:"values"`
	Named  map[string]*anyShape `json:"named"`
	Calls  *int8                `json:"calls"`
	Hidden string               `json:"-"`
}

func decodeText(text string) (shape anyShape, err error) {
	root, err := parseSyntax(text)
	if err == nil {
		err = decode(root, reflect.ValueOf(&shape).Elem())
	}
	return shape, err
}

func TestDecodesAsJSONDoes(t *testing.T) {
	const big = "123456789012345678901234567890.000000000000000001"
	const asJSON = `{"limit":` + big + `,"equals":{"a":[9007199254740993,"7",true,null,"no"]},"values":[1e400,"x"],` +
		`"named":{"b":{"calls":0}}}`
	var want anyShape
	decoder := json.NewDecoder(strings.NewReader(asJSON))
	decoder.UseNumber()
	if err := decoder.Decode(&want); err != nil {
		t.Fatal(err)
	}
	asYAML := "limit: " + big + "\nequals:\n  a: [9007199254740993, '7', True, ~, no]\nvalues: [1e400, x]\nnamed: {b: {calls: 0}}\n"
	for _, text := range []string{asJSON, asYAML} {
		if got, err := decodeText(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestRefusesWhatWouldBeMisread(t *testing.T) {
	for text, want := range map[string]string{
		"limit: 1,000": "1:8: limit needs a number",
		"limit:":       "give it a value",
		"equals: 007":  "1:9: \"007\" could be a number or text",
		"calls: 256":   "below 2^7",
		"Hidden: x":    "unknown key",
	} {
		if _, err := decodeText(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestDigestIgnoresAddedAndMovedFields(t *testing.T) {
	type before struct{ A, B json.RawMessage }
	type after struct {
		New  struct{ On bool }
		List []string
		B, A json.RawMessage
	}
	a, b := json.RawMessage("9007199254740993"), json.RawMessage("9007199254740992")
	if digest(before{A: a, B: b}) != digest(after{A: a, B: b}) {
		t.Error("fields that are not set changed the digest")
	}
	if digest(before{A: a}) == digest(before{A: b}) {
		t.Error("two numbers have one digest")
	}
}
