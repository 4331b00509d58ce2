package entry

import (
	"reflect"
	"testing"

	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

func TestTheStoredFormStays(t *testing.T) {
	const stored = "\x01\x0c\x01" + "\x02\xac\x02" + "\x01t\x01s\x01i\x04tool\x01v\x01a\x01/" + "\x01d\x02{}"
	want := Entry{
		Kind: Result, Flag: true, Setting: 2, Policy: 300, Text: "t", Source: "s", Data: []byte("d"),
		Call: operator.Call{ID: "i", Tool: "tool", Server: "v", Agent: "a", Dir: "/", Args: []byte("{}")},
	}
	encoded := want.Encode()
	if string(encoded) != stored {
		t.Errorf("encoded as %q", encoded)
	}
	got, ok := Decode(encoded)
	if clear(encoded); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("decoded as %+v, which must not share the entry's bytes", got)
	}
	for n := range len(stored) {
		if _, ok := Decode([]byte(stored[:n])); ok {
			t.Errorf("decoded the first %d bytes", n)
		}
	}
	for _, other := range []string{stored + "x", "\x02" + stored[1:]} {
		if _, ok := Decode([]byte(other)); ok {
			t.Errorf("decoded %q", other)
		}
	}
}
