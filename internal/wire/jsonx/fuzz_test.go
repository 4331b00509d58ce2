package jsonx

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1, "b",{}],"\u0062":null, "c":"\ud83d"}`, `{"a":1,"a":2}`, `{"a":{"b":1,"b":2}} x`, `[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		o := ParseShallow(data)
		if o.Err != nil {
			if Parse(data).Err == nil {
				t.Errorf("only the shallow reading fails: %v", o.Err)
			}
			return
		}
		for _, text := range [][]byte{bytes.TrimSpace(data), o.Bytes()} {
			var want map[string]json.RawMessage
			if err := json.Unmarshal(text, &want); err != nil || len(want) != o.Len() {
				t.Fatalf("read %d fields of %q, want %d: %v", o.Len(), text, len(want), err)
			}
			for key, value := range o.All() {
				if !bytes.Equal(value, want[key]) {
					t.Errorf("%q is %s, want %s", key, value, want[key])
				}
				var items []json.RawMessage
				if json.Unmarshal(value, &items) == nil && len(items) != len(Elements(value)) {
					t.Errorf("%s has the elements %s", value, Elements(value))
				}
			}
		}
	})
}
