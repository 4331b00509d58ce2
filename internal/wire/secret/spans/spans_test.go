package spans

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestListYieldsWhatAStableSortDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{0, 1, runLength, runLength + 1, 9*runLength + 7} {
		var list List
		var want []Span
		for tag := range count {
			start := random.IntN(5000)
			want = append(want, Span{start, start + 1 + random.IntN(300), tag})
			list.Add(want[tag])
		}
		slices.SortStableFunc(want, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
		if !slices.Equal(slices.Collect(list.All()), want) || list.Empty() != (count == 0) {
			t.Errorf("%d spans came back changed", count)
		}
		want = slices.DeleteFunc(want, func(s Span) bool { return s.End <= 1000 || s.Start >= 1200 })
		if !slices.Equal(slices.Collect(list.Overlapping(1000, 1200)), want) {
			t.Errorf("of %d spans, the wrong ones overlap", count)
		}
	}
}
