package tree

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1.0,null,"\u00e9\n"],"":{}}`, `{"a":1,"A":2}`, `"{\"a\":1}"`, `[[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		node, err := JSON(data)
		if _, argumentsErr := Arguments(data); err != nil {
			if argumentsErr == nil && len(data) > 0 && data[0] > ' ' {
				t.Error("accepted as arguments, but not as JSON")
			}
			return
		}
		if again, err := JSON(node.AppendJSON(nil)); !json.Valid(data) || err != nil || !reflect.DeepEqual(node, again) {
			t.Errorf("read as %+v, then as %+v: %v", node, again, err)
		}
	})
}

func FuzzYAML(f *testing.F) {
	for _, seed := range []string{"a:\n  - &x b\n  - *x\nc: |\n  d\n", "{a: [1, true, ~]}", "? a\n: b", "- - 'x'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if node, err := YAML(text); err == nil && !json.Valid(node.AppendJSON(nil)) {
			t.Errorf("read as %+v, which is no JSON value", node)
		}
	})
}
