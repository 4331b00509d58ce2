package jsonx

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestEditsKeepAllOtherBytes(t *testing.T) {
	edit := func(element jsontext.Value) []byte {
		return map[string][]byte{"1": []byte("1"), "2": []byte(`"two"`)}[string(element)]
	}
	for list, want := range map[string]string{
		"[ ]": "[ ]", "[ 1 ,\n1 ]": "[ 1 ,\n1 ]", "[ 0 , 1 ]": "[ 1 ]", "[1,0, 2]": `[1, "two"]`, "[0,[1]]": "[]",
	} {
		if got := EditList([]byte(list), edit); string(got) != want {
			t.Errorf("%s became %s, want %s", list, got, want)
		}
	}
	const object, want = `{ "a":{"id":1}, "\u0069d" : [1] }`, `{ "a":{"id":1}, "\u0069d" : 7 }`
	if got := Replace([]byte(object), "id", []byte("7")); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatParsersReadDifferentlyIsRefused(t *testing.T) {
	keys := Spell("kind")
	for object, refused := range map[string]bool{
		`{"kind":1,"other":2}`: false, `{"Kind":1}`: true, `{"\u212aind":1}`: true, `{"kind":1,"kind":1}`: true,
		`{"a":1,"b":2,"c":3}`: true, "{}\u2028": true, `[]`: true,
	} {
		if err := keys.Check(ParseWith([]byte(object), 2, Lenient...)); (err != nil) != refused {
			t.Errorf("%s: %v", object, err)
		}
	}
}

func TestAListIsSplitWhereItsElementsEnd(t *testing.T) {
	for list, want := range map[string]string{
		" [ ] ": "[]", `["a,]\"\\" , {"b":["]"]}]`: `["a,]\"\\",{"b":["]"]}]`, "[[1,2],\n-3e1]": "[[1,2],-3e1]",
		"[1,2,3]": "", "[1,]": "", "[1": "", "[1] 2": "", `{"a":1}`: "", "": "",
	} {
		elements, err := ParseList([]byte(list), 2)
		if (err != nil) != (want == "") || err == nil && string(ListOf(elements...)) != want {
			t.Errorf("%q: got %s, %v, want %q", list, elements, err, want)
		}
	}
}
