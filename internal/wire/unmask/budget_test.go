package unmask

import (
	"errors"
	"strings"
	"testing"
)

func TestDecodedTextIsBounded(t *testing.T) {
	// Each of six layers is nearly as long as the text.
	costly := strings.Repeat(strings.Repeat("some plain words ", 17)+`a\u0026#37;5Cu0026#37;41a `, 2000) + strings.Repeat(" ", 1000)
	text, spent := costly+strings.Repeat(" ", len(costly)), 0
	count := func(v *View) Hints {
		if v.parent != nil {
			spent += len(v.Text) + viewCost
		}
		return Hints{}
	}
	if err := Walk(text, count); err != nil {
		t.Fatal(err)
	}
	enough := (spent - freeBytes + bytesPerByte - 1) / bytesPerByte
	if enough <= len(costly) {
		t.Fatalf("%d bytes give only %d", len(costly), spent)
	}
	for end, want := range map[int]error{enough: nil, enough - 1: ErrTooMuch} {
		if err := Walk(text[:end], count); !errors.Is(err, want) {
			t.Errorf("%d of %d bytes: %v", end, enough, err)
		}
	}
}
