package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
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
	if !s.unplaced && (f.Evidence.Revealed != "" || s.detector == detectorClassifier) {
		// These quote a decoded view, in which a secret may have lost the markup that gave it away.
		secrets := redact.SecretsWithin(p.doc.Text, s.Start, min(s.End, s.Start+maxQuoted))
		f.Reason, f.Evidence.Revealed = secrets.Replace(f.Reason), secrets.Replace(f.Evidence.Revealed)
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
	if part, _ := p.doc.Layout.Part(s.Start); part != "" {
		e.Source += "#" + safeQuote(part)
	}
	e.Start, e.End, e.Revealed = s.Start, s.End, s.revealed
	quoted := unmask.Span{Start: s.Start, End: min(s.End, s.Start+maxQuoted)}
	shown := masked(p.doc.Text, quoted, p.unfitForRecord(quoted))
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

// unfitForRecord returns the leaks in a span, and what only its place shows to be a secret.
func (p *pass) unfitForRecord(s unmask.Span) *leakList {
	matches := redact.FindWithin(p.doc.Text, s.Start, s.End)
	if len(matches) == 0 {
		return &p.leaks
	}
	all := new(leakList)
	add := func(place unmask.Span, kind string) {
		t, _ := all.typeLike(kind, nil)
		all.add(leak{place, t})
	}
	for l := range p.leaks.in(s) {
		add(unmask.Span{Start: max(l.Start, s.Start), End: l.End}, l.kind)
	}
	for _, m := range matches {
		add(unmask.Span{Start: s.Start + m.Start, End: s.Start + m.End}, m.Kind)
	}
	all.merge(true)
	return all
}

// subject returns the digest of the text with its secrets masked.
func (p *pass) subject() string {
	if text := p.doc.Text; len(text) <= redact.LongestGuessable {
		return digestMasked(text, p.unfitForRecord(unmask.Span{End: len(text)}))
	}
	return digestMasked(p.doc.Text, &p.leaks)
}

// reveal returns a span of a decoded view as it may be shown.
func (p *pass) reveal(text string, s unmask.Span) string {
	return strings.Clone(printable.Shorten(redact.Within(text, s.Start, min(s.End, s.Start+maxQuoted)), maxExcerpt))
}

// safeQuote masks and shortens text that goes into a detection from outside.
func safeQuote(text string) string { return printable.Shorten(redact.Text(text), 2*maxExcerpt) }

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
