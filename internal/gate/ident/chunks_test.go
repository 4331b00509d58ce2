package ident

import (
	"slices"
	"strings"
	"testing"
)

// collector keeps tokens by their form, in order.
type collector [Host + 1][]string

func (c *collector) Token(form Form, token string) { c[form] = append(c[form], strings.Clone(token)) }

func (c *collector) Words(text string, words []Span) {
	for _, at := range words {
		c.Token(Name, text[at.Start:at.End])
	}
}

func FuzzBatcherAgreesWithScan(f *testing.F) {
	f.Add(strings.Repeat(`A word, a "key": "value" e v e @ x . o r g `, 40))
	for _, seed := range seeds {
		for _, before := range []int{0, window - 3, window, 3 * window} {
			f.Add(strings.Repeat("x", before) + " " + seed)
		}
	}
	var batcher Batcher
	f.Fuzz(func(t *testing.T, text string) {
		var single, batched collector
		Scan(text, single.Token)
		batcher.Scan(text, &batched)
		if !slices.EqualFunc(single[:], batched[:], slices.Equal) {
			t.Errorf("one by one: %q\nin batches: %q", single, batched)
		}
	})
}

func TestAfterID(t *testing.T) {
	for indent := range 20 {
		text := strings.Repeat(" ", indent) + "id 1 valid 2 (ID 3) iD 4 id: 5 Id 6"
		want := []string{"1 valid 2 (ID 3) iD 4 id: 5 Id 6", "3) iD 4 id: 5 Id 6", "6"}
		if got := slices.Collect(AfterID(text)); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
