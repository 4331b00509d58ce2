package deepcopy_test

import (
	"reflect"
	"testing"

	"github.com/vouchgate/vouchgate/internal/state/deepcopy"
)

type settings struct {
	Absent, Empty []string
	Bytes         []byte
	Nested        map[string][]*settings
}

func sample() settings {
	return settings{Empty: []string{}, Bytes: []byte("a"), Nested: map[string][]*settings{"k": {{Bytes: []byte("b")}, nil}}}
}

func TestACopyIsEqualAndSharesNothing(t *testing.T) {
	original := sample()
	copied := deepcopy.Of(original)
	original.Bytes[0] = 'x'
	original.Nested["k"][0].Bytes[0] = 'x'
	original.Nested["k"][1] = &settings{}
	original.Nested["more"] = nil
	if !reflect.DeepEqual(copied, sample()) {
		t.Errorf("got %+v", copied)
	}
}
