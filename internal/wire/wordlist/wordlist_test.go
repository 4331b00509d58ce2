package wordlist

import (
	"reflect"
	"testing"
)

type sample struct {
	WebNouns List
	Verbs    map[string]List
}

func TestAFileFillsItsStruct(t *testing.T) {
	const file = "# A comment: no list.\n#   It goes on.\n\nweb-nouns: page :\r\n  site\nverbs pay: wire\nverbs read: get"
	want := &sample{List{"page", ":", "site"}, map[string]List{"pay": {"wire"}, "read": {"get"}}}
	if got := Lazy[sample](file)(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAMisspeltOrMissingListPanics(t *testing.T) {
	for _, file := range []string{"web-nouns: a\nverbs pay: b\nweb-noun: c", "web-nouns: a"} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%q was accepted", file)
				}
			}()
			Lazy[sample](file)()
		}()
	}
}
