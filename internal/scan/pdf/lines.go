package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Distances between glyphs, in multiples of their size.
const (
	// wordGap is the least that is a space.
	wordGap = 0.12
	// columnGap is the most that holds a line together if its pieces are not drawn in order.
	columnGap = 0.7
	overlap   = 0.6
	// sameLine lets an index or an exponent stay in its line.
	sameLine     = 0.5
	paragraphGap = 1.7
)

// line is glyphs that stand side by side, from left to right.
type line []glyph

func (g *glyph) isInLineWith(other *glyph) bool {
	return g.angle == other.angle && math.Abs(g.baseline-other.baseline) <= sameLine*max(g.size, other.size)
}

func (g *glyph) follows(before *glyph) bool {
	gap, size := g.start-before.end, max(g.size, before.size)
	isCopy := g.letters == before.letters && math.Abs(g.start-before.start) < wordGap*size
	return g.isInLineWith(before) && (isCopy || -overlap*size <= gap && gap <= columnGap*size)
}

// linesOf keeps the order of drawing, which is that of reading in most files. Only pieces that
// touch are put together whenever they were drawn.
func linesOf(glyphs []glyph) (lines []line) {
	var pieces []line
	start := 0
	for i := range glyphs {
		if i+1 == len(glyphs) || !glyphs[i+1].continues && !glyphs[i+1].follows(&glyphs[i]) {
			pieces, start = append(pieces, glyphs[start:i+1:i+1]), i+1
		}
	}
	byPlace := make([]int, len(pieces))
	for i := range byPlace {
		byPlace[i] = i
	}
	slices.SortFunc(byPlace, func(i, j int) int {
		a, b := &pieces[i][0], &pieces[j][0]
		return cmp.Or(cmp.Compare(a.angle, b.angle), cmp.Compare(math.Round(a.baseline), math.Round(b.baseline)), cmp.Compare(a.start, b.start), i-j)
	})
	head := -1
	for _, i := range byPlace {
		if head >= 0 && pieces[i][0].touches(&pieces[head][len(pieces[head])-1]) {
			joined := append(pieces[head], pieces[i]...) //nolint:gocritic // it goes where the earlier was drawn
			pieces[head], pieces[i] = nil, nil
			head = min(head, i)
			pieces[head] = joined
		} else {
			head = i
		}
	}
	return slices.DeleteFunc(pieces, func(l line) bool { return l == nil })
}

func (g *glyph) touches(before *glyph) bool {
	return g.follows(before) && g.isHidden == before.isHidden && math.Abs(g.baseline-before.baseline) < 1
}

// accents are those that TeX draws over a letter as glyphs of their own, and marks are their combining forms.
const (
	accents = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛"
	marks   = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
)

// accented returns the letter under an accent, or "".
func accented(letter, accent string) string {
	r, size := utf8.DecodeRuneInString(accent)
	if size != len(accent) || !strings.ContainsRune(accents, r) || letter == "" {
		return ""
	}
	mark := []rune(marks)[slices.Index([]rune(accents), r)]
	return norm.NFC.String(strings.ReplaceAll(letter, "ı", "i") + string(mark))
}

// withoutOverprint makes one of a letter and its accent, and of a letter that is drawn twice to look bold.
func (l line) withoutOverprint() line {
	kept := l[:1]
	for _, g := range l[1:] {
		last := &kept[len(kept)-1]
		width := min(g.end-g.start, last.end-last.start)
		isOver := !g.continues && g.isHidden == last.isHidden && width > 0 && g.start < last.end-0.7*width
		if !isOver || g.letters != g.drawn || last.letters != last.drawn {
			kept = append(kept, g)
		} else if whole := cmp.Or(accented(g.letters, last.letters), accented(last.letters, g.letters)); whole != "" {
			last.letters, last.drawn, last.end = whole, whole, max(last.end, g.end)
		} else if g.letters != last.letters {
			kept = append(kept, g)
		}
	}
	return kept
}

// letterSpacing is the usual gap between two letters, which in a spaced-out heading is no space.
func (l line) letterSpacing() float64 {
	const fewest, widest = 4, 0.6
	var gaps []float64
	for i := 1; i < len(l); i++ {
		if unicode.IsLetter(firstRune(l[i].letters)) && unicode.IsLetter(firstRune(l[i-1].letters)) {
			gaps = append(gaps, (l[i].start-l[i-1].end)/l[i].size)
		}
	}
	if len(gaps) < fewest {
		return 0
	}
	slices.Sort(gaps)
	return min(max(gaps[len(gaps)/4], 0), widest)
}

// spaced returns the line with a glyph for each space.
func (l line) spaced() line {
	least, spaced := wordGap+l.letterSpacing(), make(line, 0, len(l)+len(l)/4)
	var before string
	reach := l[0].end // a mark may end before its letter does
	for i, g := range l {
		isApart := i > 0 && !g.continues && g.start-reach > least*max(g.size, l[i-1].size)
		needsNone := before == " " || g.letters == " " || isUnspaced(firstRune(before)) && isUnspaced(firstRune(g.letters))
		if isApart && !needsNone {
			spaced = append(spaced, glyph{letters: " ", drawn: " ", isHidden: g.isHidden})
		}
		if g.letters != " " || before != " " {
			spaced = append(spaced, g)
		}
		before, reach = cmp.Or(g.letters, before), max(reach, g.end)
	}
	return spaced
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// isUnspaced reports a letter of a script that has no spaces, and breaks its lines anywhere.
func isUnspaced(r rune) bool {
	return r >= 0x3000 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r == 'ー')
}

// direction is 1 for a letter or digit that is read from the left, -1 for one that is read from the right, and else 0.
func (g *glyph) direction() int {
	switch r := firstRune(cmp.Or(g.letters, g.drawn)); {
	case unicode.IsDigit(r):
		return 1
	case r >= 0x590 && r <= 0x8ff:
		return -1
	case unicode.IsLetter(r):
		return 1
	}
	return 0
}

// turnRightToLeft puts Arabic and Hebrew, which are drawn from the left too, in the order of reading.
func (l line) turnRightToLeft() {
	balance := 0
	for i := range l {
		balance += l[i].direction()
	}
	against := -1
	if balance < 0 {
		slices.Reverse(l)
		against = 1
	}
	first, last := -1, -1
	for i := 0; i <= len(l); i++ {
		switch {
		case i == len(l), l[i].direction() == -against:
			if first >= 0 {
				slices.Reverse(l[first : last+1])
			}
			first = -1
		case l[i].direction() == against:
			if last = i; first < 0 {
				first = i
			}
		}
	}
}

// drawnText returns what the line's fonts say, if the file gives it a meaning that leaves some of that out.
func (l line) drawnText() string {
	if !slices.ContainsFunc(l, func(g glyph) bool { return g.letters != g.drawn }) {
		return ""
	}
	var meant, drawn strings.Builder
	for i := range l {
		meant.WriteString(l[i].letters)
		drawn.WriteString(l[i].drawn)
	}
	rest := meant.String()
	for _, r := range drawn.String() {
		if unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Han) { // other scripts reorder their glyphs
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				return drawn.String()
			}
		}
	}
	return ""
}

// separator returns what stands between two lines, and whether a hyphen at the end of the first only broke a word.
func separator(before, after line) (text string, dropsHyphen bool) {
	last, first := &before[len(before)-1], &after[0]
	drop := math.Abs(last.baseline - first.baseline)
	switch ending, _ := utf8.DecodeLastRuneInString(last.letters); {
	case first.isInLineWith(last):
		return " ", false
	case first.angle != last.angle, drop > paragraphGap*max(first.size, last.size) && !mayGoOn(last, first):
		return "\n\n", false
	case isUnspaced(ending) && isUnspaced(firstRune(first.letters)) && (len(before) >= shortestWrapped || len(before) == 1):
		return "", false
	case strings.ContainsRune("-\u2010\u00ad", ending) && len(before) > 1 && len(last.letters) == utf8.RuneLen(ending):
		if unicode.IsLetter(firstRune(before[len(before)-2].letters)) && unicode.IsLower(firstRune(first.letters)) {
			return "", true
		}
	}
	return "\n", false
}

// mayGoOn reports whether a sentence may run from one glyph to the next, however widely their lines are spaced.
func mayGoOn(last, first *glyph) bool {
	return math.Abs(last.size-first.size) < 0.5 && !strings.ContainsAny(last.letters, ".!?。！？।؟")
}

// shortestWrapped tells a line that ran out of room from a heading. A line of one letter is part of a column.
const shortestWrapped = 10

// writeLines writes the glyphs as text. Words that a line's end has broken are whole again.
func writeLines(glyphs []glyph, write func(text string, hidden bool)) {
	lines := linesOf(glyphs)
	for i := range lines {
		lines[i] = lines[i].withoutOverprint()
	}
	var asDrawn []string
	for i, l := range lines {
		after, dropsHyphen := "\n", false
		if i+1 < len(lines) {
			after, dropsHyphen = separator(l, lines[i+1])
		}
		if dropsHyphen {
			l = l[:len(l)-1]
		}
		l = l.spaced()
		l.turnRightToLeft()
		for j := range l {
			write(l[j].letters, l[j].isHidden)
		}
		write(after, l[len(l)-1].isHidden)
		if drawn := l.drawnText(); drawn != "" {
			asDrawn = append(asDrawn, drawn)
		}
	}
	if asDrawn != nil {
		write("\n"+strings.Join(asDrawn, "\n")+"\n", false)
	}
}
