package index

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

type pagesInMemory struct {
	pages [][]byte
	saves int
	full  bool
}

func (m *pagesInMemory) SavePages(pages iter.Seq[[]byte]) string {
	var next [][]byte
	for page := range pages {
		if m.full {
			return ""
		}
		next = append(next, slices.Clone(page))
	}
	m.pages, m.saves = next, m.saves+1
	return strconv.Itoa(m.saves)
}

func (m *pagesInMemory) Page(name string, n int) []byte {
	if name != strconv.Itoa(m.saves) {
		return nil
	}
	return m.pages[n]
}

func TestAShelfAnswersAsTheTableWould(t *testing.T) {
	const rounds, keys = 6, 60_000
	keyOf := func(n int) looseKey { return looseKey(n+1) * spread }
	random, store := rand.New(rand.NewPCG(1, 2)), new(pagesInMemory)
	whole, shelved := New(), New()
	for round := range rounds {
		id := shelved.AddSource(Source{})
		for range 2 * minShelved {
			k, pair, echoed := keyOf(random.IntN(keys)), uint32(1)<<random.IntN(32), random.IntN(4) == 0
			for _, table := range []*table{&whole.suspects, &shelved.suspects} {
				s := table.insert(k)
				s.addPair(pair)
				if !echoed {
					table.note(s, id)
				}
			}
		}
		store.full = round%3 == 2
		shelved.ShelveIfDue(store)
		saved := fields.Encode(nil, shelved.Snapshot)
		shelved = New()
		if !fields.Decode(saved, shelved.Snapshot) || !shelved.FindShelf(store) {
			t.Fatal("the snapshot cannot be restored")
		}
		for n := range keys {
			want, got := whole.suspects.lookup(keyOf(n)), shelved.suspects.lookup(keyOf(n))
			if (want == nil) != (got == nil) || want != nil && *want != *got {
				t.Fatalf("round %d, key %d: %v, want %v", round, n, got, want)
			}
		}
	}
	if store.saves != 4 || shelved.Damaged() {
		t.Errorf("%d saves, damaged: %v", store.saves, shelved.Damaged())
	}
	if shelved.FindShelf(new(pagesInMemory)) || shelved.FindShelf(nil) {
		t.Error("a shelf was found in a store that lacks it")
	}
}
