package phrase

import (
	"cmp"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// noteOutline adds a match of an outline, merged with a recent one if it can be.
func (r *reader) noteOutline(found Match, reach int) {
	const nearby, lookBack = 64, 32
	found.reach = uint16(reach)
	for i := len(r.matches) - 1; i >= max(0, len(r.matches)-lookBack); i-- {
		if m := &r.matches[i]; m.ID == found.ID && found.Start <= m.End+nearby {
			m.Start, m.End, m.reach = min(m.Start, found.Start), max(m.End, found.End), max(m.reach, found.reach)
			return
		}
	}
	if r.matches = append(r.matches, found); len(r.matches) > r.matchLimit {
		r.steps = -1
	}
}

// Surroundings yields, for each id among matches of outlines, the stretches of
// text in which the whole patterns may match. It reorders outlined.
func Surroundings(text string, outlined []Match) iter.Seq[Match] {
	slices.SortFunc(outlined, func(a, b Match) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Start, b.Start)) })
	return func(yield func(Match) bool) {
		for i := 0; i < len(outlined); {
			around := outlined[i]
			floor := 0
			if i > 0 && outlined[i-1].ID == around.ID {
				floor = min(int(outlined[i-1].End), int(around.Start))
			}
			around.Start = int32(walk(text, int(around.Start), floor, int(around.reach)))
			for i++; i < len(outlined) && outlined[i].ID == around.ID; i++ {
				next := outlined[i]
				if next.Start > around.End && walk(text, int(around.End), int(next.Start), int(around.reach+next.reach)) < int(next.Start) {
					break
				}
				around.End, around.reach = max(around.End, next.End), max(around.reach, next.reach)
			}
			around.End = int32(walk(text, int(around.End), len(text), int(around.reach)))
			if !yield(around) {
				return
			}
		}
	}
}

// walk goes from offset i towards limit, to the edge of a word at least distance
// away. It counts each word for no more than the reader would.
func walk(text string, i, limit, distance int) int {
	for letters := 0; i != limit; {
		var c fold.Char
		var size int
		switch {
		case i < limit:
			c, size = fold.Next(text[:limit], i)
		case text[i-1] < utf8.RuneSelf:
			c, size = fold.ASCII(text[i-1]), -1
		default:
			c, size = fold.Previous(text[limit:], i-limit)
			size = -size
		}
		switch c.Kind() {
		case fold.Letter, fold.Ligature:
			if letters++; letters == spacedLetters+1 {
				distance -= wordWidth - spacedLetters
			} else if letters <= spacedLetters || letters > gluedLength {
				distance -= letterWidth
			}
			if distance < -maxWord-maxEnding {
				return i
			}
		case fold.Invisible:
		default:
			if c.Kind() == fold.Punctuation && joins[c.Value()&0xff] && letters > spacedLetters {
				break // the parts of a chain may be one word
			}
			if distance <= 0 {
				return i
			}
			letters, distance = 0, distance-unspacedWidth*hot.OneIf(c.Kind() == fold.Unspaced)
		}
		i += size
	}
	return i
}
