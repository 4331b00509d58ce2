package gate

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/gate/index"
)

func TestTablesKeepFirstSourcesAsTheyGrow(t *testing.T) {
	const keys = 20_000
	roomy, crowded := table{}, table{textBytes: 1}
	var records recordSet
	for i := range 2 * keys {
		k, id := hash(strconv.Itoa(i%keys)), index.SourceID(i+1)
		roomy.note(roomy.insert(k), id)
		crowded.note(crowded.insert(k), id)
		records.add(k, id)
	}
	for i := range keys {
		k, want := hash(strconv.Itoa(i)), index.SourceID(i+1)
		if roomy.sourceOf(k) != want || crowded.sourceOf(k) != want || records.sourceOf(k) != want {
			t.Fatalf("key %d lost its first index.Source", i)
		}
		if records.sourceOf(k^1) != 0 {
			t.Fatalf("a key one bit from key %d is vouched for", i)
		}
	}
}

func TestNamesAreFoundAcrossBatches(t *testing.T) {
	words := make([]string, 1000)
	for i := range words {
		words[i] = fmt.Sprint(strings.Repeat("w", 1+i%20), i)
	}
	var index suspects
	index.add(strings.Join(words, " "), 1, everything, new(echo))
	for i := 1; i < len(words); i++ {
		if name := words[i-1] + " " + words[i]; index.lookupWords(name) != 1 {
			t.Fatalf("%q is not found", name)
		}
	}
}

func TestPairFilterIgnoresTheSeed(t *testing.T) {
	marks := func() [2]uint32 { return [2]uint32{wordOf("dana").mark, wordOf("internationalisation").mark} }
	before, keyBefore := marks(), wordKey("dana")
	currentSeed()[0]++
	defer func() { currentSeed()[0]-- }()
	if marks() != before || wordKey("dana") == keyBefore {
		t.Error("a word's key must depend on the seed, and its mark must not")
	}
}
