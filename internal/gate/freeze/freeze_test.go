package freeze

import (
	"math/big"
	"reflect"
	"testing"
)

type sample struct {
	name   string
	flat   []uint32
	nested map[[2]byte][]*sample
	amount *big.Rat
	empty  []string
	pair   [2]string
}

func frozenSample(t *testing.T) (*sample, []byte) {
	t.Helper()
	value := &sample{
		name: "a", flat: []uint32{1, 2, 3}, amount: big.NewRat(7, 3), empty: []string{}, pair: [2]string{"b", "c"},
		nested: map[[2]byte][]*sample{{1}: {nil, {name: "d"}}, {2}: nil},
	}
	frozen, err := Append([]byte("odd"), value)
	if err != nil {
		t.Fatal(err)
	}
	return value, frozen
}

func TestAValueComesBackWhole(t *testing.T) {
	want, frozen := frozenSample(t)
	got, err := Thaw[sample](frozen, 3)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if cap(got.flat) != len(got.flat) {
		t.Error("appending to a slice would overwrite its neighbour")
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	_, frozen := frozenSample(t)
	for n := range frozen {
		if _, err := Thaw[sample](frozen[:n], 3); err == nil {
			t.Errorf("thawed the first %d bytes", n)
		}
	}
	before, _ := Append(nil, &struct{ a, b int }{})
	if _, err := Thaw[struct{ b, a int }](before, 0); err == nil {
		t.Error("thawed into fields of another order")
	}
	if _, err := Append(nil, &struct{ f func() }{}); err == nil {
		t.Error("froze a function")
	}
}
