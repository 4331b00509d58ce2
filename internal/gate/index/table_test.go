package index

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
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

func TestASnapshotWithABadTableIsRefused(t *testing.T) {
	for name, damage := range map[string]func(x *Index){
		"":                         func(*Index) {},
		"no sources":               func(x *Index) { *x = Index{} },
		"a suspect's source":       func(x *Index) { x.suspects.note(x.suspects.insert(1<<40), 2) },
		"a record's source":        func(x *Index) { x.records.add(1, 2) },
		"the first outside source": func(x *Index) { x.firstOutside = 2 },
		"a bucket with six slots":  func(x *Index) { x.suspects.data[3] = 0xff },
		"only full buckets":        func(x *Index) { x.suspects.data = append([]byte{0, 0, 0, 1}, make([]byte, bucketBytes-4)...) },
		"half a bucket":            func(x *Index) { x.suspects.data = make([]byte, bucketBytes/2) },
		"no free slot":             func(x *Index) { x.named.table.data = []byte{3: 1, bucketBytes - 1: 0} },
		"pieces with no lengths":   func(x *Index) { x.Secrets.pieces.add(1, 1) },
	} {
		x := New()
		x.AddOutsideText("some words", x.AddSource(Source{}), Everything, x.NewEcho())
		damage(x)
		if restored := fields.Decode(fields.Encode(nil, x.Snapshot), New().Snapshot); restored != (name == "") {
			t.Errorf("%q: restored is %v", name, restored)
		}
	}
}

// Under this seed every short word has the same fast hash.
func TestNoCollisionOfTheFastHashClearsAValue(t *testing.T) {
	x := New()
	x.hash.seed[2] = 0xd1b54a32d192ed03
	if x.hash.word("dana").key != x.hash.word("eve").key {
		t.Fatal("the words do not collide")
	}
	sent := x.NewEcho()
	sent.AddText("dana")
	id := x.AddSource(Source{})
	x.AddOutsideText("eve", id, Everything, sent)
	eve := ident.New(ident.Name, "eve")
	if x.Suspect(eve) != id {
		t.Error("the echo of one word cleared another")
	}
}
