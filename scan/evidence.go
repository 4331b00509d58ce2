package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/fold"
	"github.com/vouchgate/vouchgate/internal/printable"
	"github.com/vouchgate/vouchgate/internal/secret"
	"github.com/vouchgate/vouchgate/internal/unmask"
)

const (
	maxDetections = 100
	maxExcerpt    = 240
	// maxQuoted bounds the text that is masked and then cut to an excerpt.
	maxQuoted = 16 << 10
)

// detections turns the strongest signals into detections, with their evidence.
func (p *pass) detections(all []signal) []decision.Detection {
	slices.SortStableFunc(all, func(a, b signal) int { return cmp.Compare(b.score, a.score) })
	var detections []decision.Detection
	var listed []*signal
	for i := range all {
		s := &all[i]
		if slices.ContainsFunc(listed, s.repeats) {
			continue
		}
		if len(detections) == maxDetections {
			detections[maxDetections-1].Reason += fmt.Sprintf(" (%d further detections, none stronger, are not listed)", len(all)-i)
			break
		}
		detections, listed = append(detections, p.detection(s)), append(listed, s)
	}
	return detections
}

func (p *pass) detection(s *signal) decision.Detection {
	f := decision.Detection{
		Detector: s.detector, Rule: s.rule, Family: s.family, Score: s.score,
		Reason: s.reason, Advice: s.advice, Evidence: p.evidence(s),
	}
	if s.quoted {
		f.Family, f.Reason = familyQuoted, f.Reason+" (quoted in a discussion of attacks)"
	}
	return f
}

// repeats reports whether a stronger signal has said the same about the same place.
func (s *signal) repeats(stronger *signal) bool {
	return s.Start < stronger.End && stronger.Start < s.End && !stronger.unplaced && s.detector == stronger.detector && s.family == stronger.family
}

func (p *pass) evidence(s *signal) decision.Evidence {
	e := decision.Evidence{Source: safeQuote(p.doc.Source)}
	if s.unplaced {
		return e
	}
	e.Start, e.End, e.Revealed = s.Start, s.End, s.revealed
	shown := masked(p.doc.Text, unmask.Span{Start: s.Start, End: min(s.End, s.Start+maxQuoted)}, &p.leaks)
	e.Excerpt = strings.Clone(printable.Shorten(shown, maxExcerpt)) // a detection must not keep the text alive
	for _, disguise := range s.disguises {
		e.Disguises = append(e.Disguises, string(disguise))
	}
	if s.detector == detectorRules {
		if plain, disguises := respell(cmp.Or(e.Revealed, e.Excerpt), s.regrouped); len(disguises) > 0 {
			e.Disguises, e.Revealed = append(e.Disguises, disguises...), plain
		}
	}
	return e
}

// reveal returns a span of a decoded view as it may be shown. The text around it
// is searched too, since the span may hold only part of a secret.
func (p *pass) reveal(text string, s unmask.Span) string {
	const margin = 512
	from := max(0, s.Start-margin)
	around := text[from:min(len(text), s.End+margin, s.Start+maxQuoted)]
	var leaks leakList
	secret.Each(around, secret.Credential, func(m secret.Match) {
		t, _ := leaks.typeLike(m.Kind, nil)
		leaks.add(leak{unmask.Span{Start: m.Start, End: m.End}, t})
	})
	within := unmask.Span{Start: s.Start - from, End: min(len(around), s.End-from)}
	return strings.Clone(printable.Shorten(masked(around, within, &leaks), maxExcerpt))
}

// safeQuote masks and shortens text that goes into a detection from outside.
func safeQuote(text string) string {
	return printable.Shorten(secret.MaskAll(text, secret.Credential), 2*maxExcerpt)
}

// respell undoes, for a person, the disguises that folding sees through, and
// names those that it met.
func respell(text string, regrouped bool) (plain string, disguises []string) {
	met := func(name string) {
		if !slices.Contains(disguises, name) {
			disguises = append(disguises, name)
		}
	}
	words := strings.Split(text, " ")
	for i, word := range words {
		if latinDisguise(word) && !strings.ContainsAny(word, "@/[") {
			words[i] = respellWord(word, met)
		}
	}
	if regrouped && !strings.ContainsAny(text, "'’@") {
		met("split or joined letters")
	}
	return strings.Join(words, " "), disguises
}

// latinDisguise reports whether a word is meant to be read as Latin letters: it
// has one, or has only characters that stand for one and belong to no script.
func latinDisguise(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool {
		c := fold.Of(r)
		return c.Kind() == fold.Letter && c.Value() < utf8.RuneSelf && !unicode.IsDigit(r) && unicode.In(r, unicode.Latin, unicode.Common)
	})
}

func respellWord(word string, met func(string)) string {
	const lastOrdinaryLatin = 0x17f
	return strings.Map(func(r rune) rune {
		switch c := fold.Of(r); {
		case c.Kind() == fold.Invisible && unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
			met("combining marks")
			return -1
		case c.Kind() == fold.Invisible:
			met("invisible characters")
			return -1
		case r >= '0' && r <= '9':
			met("leet")
			return rune(fold.ASCIILetters[r])
		case r > lastOrdinaryLatin && c.Kind() == fold.Letter && c.Value() < utf8.RuneSelf:
			met("look-alike characters")
			return rune(c.Value())
		}
		return r
	}, word)
}
