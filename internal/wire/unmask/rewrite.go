package unmask

import (
	"sort"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// edit replaces a span of a text.
type edit struct {
	Span
	with     string
	disguise Disguise
}

// rewrite maps a view that is its parent's text with edits made.
type rewrite struct {
	start  int // in the parent
	placed []placedEdit
}

type placedEdit struct {
	from, to Span // in the parent, and in the view
	disguise Disguise
}

func (r *rewrite) source(s Span) (Span, Disguise) {
	// The edits placed[first:last] touch s.
	first := sort.Search(len(r.placed), func(i int) bool { return r.placed[i].to.End > s.Start })
	last := sort.Search(len(r.placed), func(i int) bool { return r.placed[i].to.Start >= s.End })
	from := Span{r.copiedFrom(first, s.Start), r.copiedFrom(last, s.End)}
	if first >= last {
		return from, ""
	}
	if e := r.placed[first]; e.to.Start <= s.Start {
		from.Start = e.from.Start
	}
	if e := r.placed[last-1]; e.to.End >= s.End {
		from.End = e.from.End
	}
	return from, r.placed[(first+last)/2].disguise
}

// copiedFrom maps an offset in the text that was copied before edit i.
func (r *rewrite) copiedFrom(i, offset int) int {
	if i == 0 {
		return r.start + offset
	}
	return r.placed[i-1].from.End + offset - r.placed[i-1].to.End
}

// rewriteAll makes a view of each group of edits that stand near each other,
// with the text around them. next returns the first edit at or after an offset.
func (w *walker) rewriteAll(v *View, next func(from int) (edit, bool)) {
	e, ok := next(0)
	for ok && w.err == nil {
		b := w.buffersFor(v)
		r, text := &b.rewrite, b.text[:0]
		r.start, r.placed = reachBack(v.Text, e.Start), r.placed[:0]
		copied := r.start
		for ok && e.Start-copied <= 3*context && len(text) < pieceSize {
			text = append(text, v.Text[copied:e.Start]...)
			r.placed = append(r.placed, placedEdit{e.Span, Span{len(text), len(text) + len(e.with)}, e.disguise})
			text = append(text, e.with...)
			copied = e.End
			e, ok = next(copied)
		}
		end := reachOn(v.Text, copied)
		if ok {
			end = min(end, e.Start)
		}
		if len(text) >= pieceSize {
			overlap, _ := r.source(Span{len(text) - pieceOverlap, len(text)})
			e, ok = next(max(overlap.Start, r.placed[0].from.End))
		}
		b.text = append(text, v.Text[copied:end]...) //nolint:gocritic // text is b.text, grown
		w.descend(v, hot.Borrow(b.text), r)
	}
}

// reachBack returns an offset about context bytes before i, at the start of a
// word if one is near. reachOn does the same forwards.
func reachBack(text string, i int) int {
	i = max(0, i-context)
	for limit := max(0, i-context); i > limit && text[i-1] > ' '; {
		i--
	}
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	return i
}

func reachOn(text string, i int) int {
	i = min(len(text), i+context)
	for limit := min(len(text), i+context); i < limit && text[i] > ' '; {
		i++
	}
	for on := 1; on < utf8.UTFMax && i < len(text) && !utf8.RuneStart(text[i]); on++ {
		i++
	}
	return i
}
