package phrase

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
)

// OutlineBuilder compiles the outlines of patterns. An outline is a pattern's two
// rarest elements, each sequence in them cut down to its rare words, with a gap
// wide enough for all that stood between. So it matches wherever the pattern
// does, and its matcher can pass over most words without a look.
type OutlineBuilder struct {
	builder   *Builder
	summaries map[string]*summary
}

// summary is what an outline needs to know about a class.
type summary struct {
	// words holds what is kept of each member, and parts the classes within.
	words []string
	parts []*summary
	// inParts is how many words the parts come to.
	inParts int
	// frequency estimates the share of a text's words that are among those.
	frequency float64
	// widest is the most that a member can span, and leftOut the most of one that
	// was not kept.
	widest, leftOut extent
	// reduced is set if words of some member were left out.
	reduced bool
	class   classID
}

// NewOutlineBuilder returns an OutlineBuilder with no patterns.
func NewOutlineBuilder() *OutlineBuilder {
	b := NewBuilder()
	b.matcher.skimmer = new(skimmer)
	// Room for the built-in rules: growing these is a third of start-up.
	b.matcher.terms = slices.Grow(b.matcher.terms, 1<<13)
	b.matcher.lexicon = lexicon{entries: make([]entry, 1<<15)}
	return &OutlineBuilder{builder: b, summaries: map[string]*summary{}}
}

// Matcher returns the compiled outlines. The builder must not be used again.
func (o *OutlineBuilder) Matcher() *Matcher { return o.builder.Matcher() }

// Add compiles the outline of a pattern. Its matches will carry id, and matches
// with one id that stand near each other are merged. Only [Builder.Add] finds
// every fault in a pattern.
func (o *OutlineBuilder) Add(id int, groups Groups, source string, classes Classes) error {
	steps, err := parse(source)
	if err != nil {
		return err
	}
	summaries := make([]*summary, len(steps))
	for i, s := range steps {
		if summaries[i], err = o.summarize(s.members, classes); err != nil {
			return fmt.Errorf("%q: %w", s.text, err)
		}
	}
	kept := rarest(steps, summaries)
	p := &pattern{id: id}
	var passed extent // since the last element that was kept
	for i, s := range steps {
		passed = passed.plus(extent{s.gap, s.gap})
		if !slices.Contains(kept, i) {
			passed = passed.plus(summaries[i].widest)
			continue
		}
		e, spare := s.element, extent{}
		if summaries[i].reduced {
			e.before.loose, e.after.loose, spare = true, true, summaries[i].leftOut
		}
		if e.class, err = o.classOf(summaries[i]); err != nil {
			return fmt.Errorf("%q: %w", s.text, err)
		}
		// The outline takes the nearest first element, and the pattern may need one
		// further back. So the gap counts towards the reach too.
		passed = passed.plus(spare)
		e.gap, p.reach = passed.read, p.reach+passed.walked
		p.elements, passed = append(p.elements, e), spare
	}
	p.reach = max(p.reach, passed.walked) + maxEnding
	o.builder.triggers = append(o.builder.triggers, o.builder.trigger(p, groups))
	return nil
}

// rarest returns the indexes of the one or two elements that an outline keeps.
func rarest(steps []step, summaries []*summary) []int {
	var required []int
	for i, s := range steps {
		if !s.optional {
			required = append(required, i)
		}
	}
	slices.SortStableFunc(required, func(a, b int) int { return cmp.Compare(summaries[a].frequency, summaries[b].frequency) })
	// Noting a very common word costs more than the false outlines that it spares.
	if len(required) == 1 || summaries[required[1]].frequency >= max(common, 2*summaries[required[0]].frequency) {
		return required[:1]
	}
	return required[:2]
}

func (o *OutlineBuilder) summarize(members []string, classes Classes) (*summary, error) {
	s := &summary{words: make([]string, 0, len(members))}
	for _, member := range members {
		if member = strings.TrimSpace(member); !strings.HasPrefix(member, "@") || member == "@email" {
			if member != "@email" && hasSign(member) {
				return nil, notWords(member) // or the part that is kept could read as a class
			}
			s.addMember(member)
			continue
		}
		part, err := o.summarizeNamed(member, classes)
		if err != nil || len(members) == 1 {
			return part, err
		}
		if s.inParts += part.inParts + len(part.words); s.inParts > maxMembers {
			return nil, errTooManyMembers
		}
		s.parts, s.frequency = append(s.parts, part), s.frequency+part.frequency
		s.widest, s.leftOut, s.reduced = s.widest.atLeast(part.widest), s.leftOut.atLeast(part.leftOut), s.reduced || part.reduced
	}
	return s, nil
}

func (o *OutlineBuilder) summarizeNamed(reference string, classes Classes) (*summary, error) {
	id, members, err := o.builder.enter(reference, classes)
	defer o.builder.leave()
	if err == nil && o.summaries[id] == nil {
		o.summaries[id], err = o.summarize(members, classes)
	}
	return o.summaries[id], err
}

// addMember keeps a member's rarest word, with its neighbours as far as they are
// not common either.
func (s *summary) addMember(member string) {
	var whole, run, keptRun extent
	kept, keptFrequency := "", math.Inf(1)
	runStart, runFrequency, end := 0, common, -1
	for word := range strings.SplitSeq(member, " ") {
		frequency, width := estimate(word)
		whole, end = whole.plus(width), end+1+len(word)
		if frequency >= common || runFrequency >= common {
			runStart, runFrequency, run = end-len(word), frequency, width
		} else {
			runFrequency, run = min(runFrequency, frequency)/2, run.plus(width)
		}
		if runFrequency < keptFrequency {
			kept, keptFrequency, keptRun = member[runStart:end], runFrequency, run
		}
	}
	s.words, s.frequency, s.reduced = append(s.words, kept), s.frequency+keptFrequency, s.reduced || kept != member
	s.widest, s.leftOut = s.widest.atLeast(whole), s.leftOut.atLeast(extent{whole.read - keptRun.read, whole.walked - keptRun.walked})
}

func (o *OutlineBuilder) classOf(s *summary) (_ classID, err error) {
	if s.class == noClass {
		s.class, err = o.builder.newClass(s.appendWords(nil), nil)
	}
	return s.class, err
}

func (s *summary) appendWords(words []string) []string {
	for _, part := range s.parts {
		words = part.appendWords(words)
	}
	return append(words, s.words...)
}

// addMarkers teaches the lexicon how a word looks under ROT13 and backwards, so
// that only text that shows such a word is unscrambled.
func (b *Builder) addMarkers(w word) {
	if len(w.letters) < markerLength && (!w.unspaced || len(w.letters) < 2) {
		return
	}
	var buffer [maxWord]uint32
	l, n := &b.matcher.lexicon, len(w.letters)
	marker := append(buffer[:0], w.letters...)
	if slices.Reverse(marker); !slices.Equal(marker, w.letters) {
		l.insertWord(marker, false).scrambled |= Reversed
		if !w.unspaced {
			l.admit(hashOf(marker[n-markerLength:]))
			b.matcher.skimmer.stopAtEnding(marker[n-markerLength:], 0)
		}
	}
	marker = marker[:0]
	for _, r := range fold.Rot13(w.text) {
		marker = appendLetters(marker, fold.Of(r))
	}
	if !slices.Equal(marker, w.letters) {
		l.insertWord(marker, true).scrambled |= Rotated
		b.matcher.skimmer.stopAt(marker, true)
	}
}
