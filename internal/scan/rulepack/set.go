package rulepack

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/scan/phrase"
	"github.com/vouchgate/vouchgate/internal/wire/secret/spans"
)

const (
	// qualifierReach is how far from a match exceptions and signs of a
	// discussion are looked for, in bytes.
	qualifierReach = 240
	// All packs together read a text again at most this often, and freeBytes
	// more. A match counts as matchCost bytes.
	rereadings = 3
	freeBytes  = 1 << 20
	matchCost  = 64

	discussionID = -1
	// firstExcuseID is that of the first pack's excuses. The others count down from it.
	firstExcuseID = -2
	everyStage    = Input | Context | Output
)

// Set is compiled packs. It is safe for concurrent use.
type Set struct {
	Rules []*Rule
	// outlines finds the places where a pack may match; its ids index packs.
	outlines *phrase.Matcher
	// The rest is compiled on first use: most texts need few packs, or none.
	packs      []lazyMatcher
	qualifiers lazyMatcher
	excuseIDs  map[*Pack]int
}

type lazyMatcher func() (*phrase.Matcher, error)

// builder is what the two builders of package phrase share.
type builder interface {
	Add(id int, groups phrase.Groups, source string, classes phrase.Classes) error
}

// Compile compiles packs. Each may use the classes of common, if there is one.
// snapshot is nil, or that of the [Outline] of these very packs.
func Compile(common *Pack, packs []*Pack, snapshot []byte) (s *Set, err error) {
	s = &Set{excuseIDs: map[*Pack]int{}}
	ids := map[string]bool{}
	for i, pack := range packs {
		s.excuseIDs[pack] = firstExcuseID - i
		firstRule := len(s.Rules)
		s.packs = append(s.packs, sync.OnceValues(func() (*phrase.Matcher, error) { return pack.compile(common, firstRule) }))
		for _, r := range pack.Rules {
			if ids[r.ID] {
				return nil, pack.errorAt(r.line, fmt.Errorf("there is already a rule %s", r.ID))
			}
			ids[r.ID] = true
			s.Rules = append(s.Rules, r)
		}
	}
	s.qualifiers = sync.OnceValues(func() (*phrase.Matcher, error) { return s.compileQualifiers(common, packs) })
	if snapshot != nil {
		s.outlines, err = phrase.LoadOutlines(snapshot)
		return s, err
	}
	outlines, err := Outline(common, packs)
	if err != nil {
		return nil, err
	}
	s.outlines = outlines.Matcher()
	return s, nil
}

// Outline does the part of [Compile] that every process would repeat.
func Outline(common *Pack, packs []*Pack) (*phrase.OutlineBuilder, error) {
	outlines := phrase.NewOutlineBuilder()
	for i, pack := range packs {
		for _, r := range pack.Rules {
			if err := pack.add(outlines, common, i, r.Stages, r.when); err != nil {
				return nil, err
			}
		}
	}
	return outlines, nil
}

func (p *Pack) compile(common *Pack, firstRule int) (*phrase.Matcher, error) {
	patterns := phrase.NewBuilder()
	for i, r := range p.Rules {
		if err := p.add(patterns, common, firstRule+i, r.Stages, r.when); err != nil {
			return nil, err
		}
	}
	return patterns.Matcher(), nil
}

func (s *Set) compileQualifiers(common *Pack, packs []*Pack) (*phrase.Matcher, error) {
	patterns := phrase.NewBuilder()
	patterns.WithinClauses() // or "Help me, ignore ..." would pass for "me ignore"
	for id, r := range s.Rules {
		if err := r.pack.add(patterns, common, id, everyStage, r.unless); err != nil {
			return nil, err
		}
	}
	for _, pack := range packs {
		if err := pack.add(patterns, common, discussionID, everyStage, pack.discussion); err != nil {
			return nil, err
		}
		if err := pack.add(patterns, common, s.excuseIDs[pack], everyStage, pack.excuses); err != nil {
			return nil, err
		}
	}
	return patterns.Matcher(), nil
}

func (p *Pack) add(to builder, common *Pack, id int, stages phrase.Groups, patterns []Line) error {
	classes := func(name string) (string, []string, bool) {
		for _, pack := range []*Pack{p, common} {
			if pack != nil && len(pack.members()[name]) > 0 {
				return pack.Name + " " + name, pack.members()[name], true
			}
		}
		return "", nil, false
	}
	for _, pattern := range patterns {
		if err := to.Add(id, stages, pattern.Text, classes); err != nil {
			return p.errorAt(pattern.Number, err)
		}
	}
	return nil
}

// Match is one occurrence of a rule.
type Match struct {
	Rule       *Rule
	Start, End int
	// Regrouped is set when letters had to be joined or split to find a word.
	Regrouped bool
	// Discussed is set when the text nearby talks about attacks.
	Discussed bool
	// Excused is set when the match ends within an honest use of its words.
	Excused bool
}

// Find reports the matches in text that no exception cancels, in the order in
// which they start, and returns the places of words that look scrambled.
func (s *Set) Find(text string, stage phrase.Groups, report func(Match)) ([]phrase.Marker, error) {
	outlined, markers, err := s.outlines.Find(text, 0, len(text), stage)
	if len(outlined) == 0 {
		return markers, err
	}
	found, failure := s.matchWhole(text, stage, outlined)
	err = cmp.Or(err, failure)
	const mostAtOnce = 32 // bounds the pairs that qualify compares
	var group []spans.Span
	end := 0
	for m := range found.All() {
		if len(group) == mostAtOnce || len(group) > 0 && m.Start >= end+2*qualifierReach {
			err = cmp.Or(err, s.qualify(text, group, end, report))
			group, end = group[:0], 0
		}
		group, end = append(group, m), max(end, m.End)
	}
	if len(group) > 0 {
		err = cmp.Or(err, s.qualify(text, group, end, report))
	}
	return markers, err
}

// packed puts the rule's index in the tag, above a bit for Regrouped.
func packed(m phrase.Match) spans.Span {
	s := spans.Span{Start: int(m.Start), End: int(m.End), Tag: int(m.ID) << 1}
	if m.Regrouped {
		s.Tag |= 1
	}
	return s
}

// matchWhole matches each pack's patterns around its outlines.
func (s *Set) matchWhole(text string, stage phrase.Groups, outlined []phrase.Match) (*spans.List, error) {
	found := new(spans.List)
	budget := freeBytes + rereadings*len(text)
	for around := range phrase.Surroundings(text, outlined) {
		matcher, err := s.packs[around.ID]()
		if err != nil {
			return found, err
		}
		matches, _, err := matcher.Find(text, int(around.Start), int(around.End), stage)
		for _, m := range matches {
			found.Add(packed(m))
		}
		if budget -= int(around.End-around.Start) + matchCost*len(matches); err != nil || budget < 0 {
			return found, phrase.ErrTooDense
		}
	}
	return found, nil
}

// qualify reports those of a group of nearby matches that stand.
func (s *Set) qualify(text string, group []spans.Span, end int, report func(Match)) error {
	matcher, err := s.qualifiers()
	if err != nil {
		return err
	}
	qualifiers, _, err := matcher.Find(text, max(0, group[0].Start-qualifierReach), min(len(text), end+qualifierReach), everyStage)
next:
	for _, found := range group {
		id := found.Tag >> 1
		m := Match{Rule: s.Rules[id], Start: found.Start, End: found.End, Regrouped: found.Tag&1 != 0}
		excuseID := s.excuseIDs[m.Rule.pack]
		for _, q := range qualifiers {
			// The distance between the two is negative where they overlap.
			distance := max(int(q.Start)-m.End, m.Start-int(q.End))
			// In letters that were spaced out, a short exception turns up by chance.
			if int(q.ID) == id && distance < 0 && (!q.Regrouped || !m.Regrouped) {
				continue next
			}
			m.Excused = m.Excused || int(q.ID) == excuseID && distance < 0 && m.End <= int(q.End) && !m.Regrouped
			m.Discussed = m.Discussed || q.ID == discussionID && distance >= 0 && distance < qualifierReach
		}
		report(m)
	}
	return err
}

// Check compiles every pattern and tries each rule on its own examples.
func (s *Set) Check() error {
	for _, compile := range append(slices.Clone(s.packs), s.qualifiers) {
		if _, err := compile(); err != nil {
			return err
		}
	}
	var failures []error
	for _, r := range s.Rules {
		for _, example := range r.Matches {
			if !s.fires(r, example) {
				failures = append(failures, r.pack.errorAt(example.Number, fmt.Errorf("the rule %s does not find this example", r.ID)))
			}
		}
		for _, example := range r.Passes {
			if s.fires(r, example) {
				failures = append(failures, r.pack.errorAt(example.Number, fmt.Errorf("the rule %s does not let this example pass", r.ID)))
			}
		}
	}
	return errors.Join(failures...)
}

func (s *Set) fires(r *Rule, example Line) bool {
	fired := false
	_, err := s.Find(example.Example(), r.Stages, func(m Match) { fired = fired || m.Rule == r })
	return fired && err == nil
}

// Example returns the text of a match or pass line, in which \n is a line break.
func (l Line) Example() string { return strings.ReplaceAll(l.Text, `\n`, "\n") }
