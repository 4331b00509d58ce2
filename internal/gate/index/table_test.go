package index

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestTablesKeepFirstSourcesAsTheyGrow(t *testing.T) {
	const keys = 20_000
	roomy, crowded := table{}, table{textBytes: 1}
	var records keyTable
	hash := newHasher()
	for i := range 2 * keys {
		k, id := hash.loose(strconv.Itoa(i%keys)), SourceID(i+1)
		roomy.note(roomy.insert(k), id)
		crowded.note(crowded.insert(k), id)
		records.add(Key(k), id)
	}
	for i := range keys {
		k, want := hash.loose(strconv.Itoa(i)), SourceID(i+1)
		if roomy.sourceOf(k) != want || crowded.sourceOf(k) != want || records.sourceOf(Key(k)) != want {
			t.Fatalf("key %d lost its first source", i)
		}
		if records.sourceOf(Key(k^1)) != 0 {
			t.Fatalf("a key one bit from key %d is vouched for", i)
		}
	}
}

func TestNamesAreFoundAcrossBatches(t *testing.T) {
	words := make([]string, 1000)
	for i := range words {
		words[i] = fmt.Sprint(strings.Repeat("w", 1+i%20), i)
	}
	index := New()
	index.AddOutsideText(strings.Join(words, " "), 1, Everything, index.NewEcho())
	for i := 1; i < len(words); i++ {
		if name := words[i-1] + " " + words[i]; index.lookupWords(name) != 1 {
			t.Fatalf("%q is not found", name)
		}
	}
}

func TestPairFilterIgnoresTheSeed(t *testing.T) {
	one, other := newHasher(), newHasher()
	for _, text := range []string{"dana", "internationalisation"} {
		if a, b := one.word(text), other.word(text); a.mark != b.mark || a.key == b.key {
			t.Errorf("the key of %q must depend on the seed, and its mark must not", text)
		}
	}
}
