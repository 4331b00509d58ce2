package fields

import (
	"encoding/binary"
	"math"
	"testing"
)

func TestANumberThatDoesNotFitIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		number uint64
		list   func(*Codec)
	}{
		"a byte":         {256, func(c *Codec) { Number(c, new(byte)) }},
		"an int":         {math.MaxUint64, func(c *Codec) { Number(c, new(int)) }},
		"a list's size":  {1 << 30, func(c *Codec) { Strings(c, new([]string)) }},
		"a set's size":   {1 << 30, func(c *Codec) { Set(c, new(map[string]bool)) }},
		"a string's end": {1, func(c *Codec) { String(c, new(string)) }},
	} {
		if Decode(binary.AppendUvarint(nil, c.number), c.list) || !Decode([]byte{0}, c.list) {
			t.Errorf("%s: %d must be refused, and zero taken", name, c.number)
		}
	}
}

func TestAppendingToAnArraySparesItsNeighbour(t *testing.T) {
	var first, second []byte
	ok := Decode([]byte("\x01a\x01b"), func(c *Codec) {
		Bytes(c, &first)
		Bytes(c, &second)
	})
	if grown := append(first, "xy"...); !ok || string(grown) != "axy" || string(second) != "b" { //nolint:gocritic // first stays as it is
		t.Errorf("got %q and %q", grown, second)
	}
}
