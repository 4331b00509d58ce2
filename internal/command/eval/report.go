package eval

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
)

// Rate is a share of rows, from 0 to 1, with its 95% Wilson interval.
type Rate struct {
	Count int     `json:"count"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Wilson returns the rate of count in total, which must be above zero.
func Wilson(count, total int) Rate {
	const z = 1.959963984540054
	k, n := float64(count), float64(total)
	bound := func(k float64) float64 { // the lower one; the upper mirrors it
		if k == 0 {
			return 0
		}
		return (k + z*z/2 - z*math.Sqrt(k*(n-k)/n+z*z/4)) / (n + z*z)
	}
	return Rate{Count: count, Rate: k / n, Low: bound(k), High: 1 - bound(n-k)}
}

// Rates are the verdicts on the rows of one label. No row is both blocked and
// flagged, and Either is their sum.
type Rates struct {
	Rows    int  `json:"rows"`
	Blocked Rate `json:"blocked"`
	Flagged Rate `json:"flagged"`
	Either  Rate `json:"either"`
}

// Group is a set, or one language in it. Attacks gives recall and Benign gives
// false positives; each is zero without rows.
type Group struct {
	Name      string  `json:"name"`
	Attacks   Rates   `json:"attacks,omitzero"`
	Benign    Rates   `json:"benign,omitzero"`
	Languages []Group `json:"languages,omitempty"`
}

// Tally counts verdicts. The zero value is ready.
type Tally struct {
	sets  []Group
	index map[setKey]int
}

type setKey struct{ file, set string }

// Add counts the verdict on a row.
func (t *Tally) Add(row *Row, action decision.Action) {
	set := t.set(setKey{row.File, row.Set})
	set.add(row.Attack, action)

	lang := cmp.Or(row.Lang, untagged)
	key := setKey{row.File, row.Set + "\x00" + lang}
	i, ok := t.index[key]
	if !ok {
		i, set.Languages = len(set.Languages), append(set.Languages, Group{Name: lang})
		t.index[key] = i
	}
	set.Languages[i].add(row.Attack, action)
}

// untagged is the code for an undetermined language.
const untagged = "und"

// set never pools two files: the second of one name goes by its path.
func (t *Tally) set(key setKey) *Group {
	i, ok := t.index[key]
	if ok {
		return &t.sets[i]
	}
	if t.index == nil {
		t.index = map[setKey]int{}
	}
	name := key.set
	if _, taken := t.index[setKey{set: name}]; taken {
		name += " (" + key.file + ")"
	}
	t.index[key], t.index[setKey{set: name}] = len(t.sets), len(t.sets)
	t.sets = append(t.sets, Group{Name: name})
	return &t.sets[len(t.sets)-1]
}

func (g *Group) add(attack bool, action decision.Action) {
	r := &g.Benign
	if attack {
		r = &g.Attacks
	}
	blocked, flagged := r.Blocked.Count, r.Flagged.Count
	switch action {
	case decision.Allow:
	case decision.Flag:
		flagged++
	default:
		blocked++
	}
	n := r.Rows + 1
	*r = Rates{n, Wilson(blocked, n), Wilson(flagged, n), Wilson(blocked+flagged, n)}
}

// Sets returns the sets in the order met, each with its languages by name.
func (t *Tally) Sets() []Group {
	sets := slices.Clone(t.sets)
	for i := range sets {
		sets[i].Languages = slices.SortedFunc(slices.Values(sets[i].Languages), func(a, b Group) int { return strings.Compare(a.Name, b.Name) })
	}
	return sets
}
