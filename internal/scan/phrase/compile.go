// Package phrase finds phrases over classes of words in one pass over a text.
//
// The pass folds and hashes each word and looks it up in one lexicon. When a
// word can end a pattern whose rarest element was seen recently, the pattern is
// checked backwards over the last few words. docs/rules.md gives the syntax.
//
// Patterns use common words too, and noting each of those is most of the cost.
// So a long text is first read for outlines (see [OutlineBuilder]), which hold
// only rare words, and whole patterns are matched where an outline was found.
package phrase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

const (
	maxElements = 16
	maxGap      = 30 // words
	// maxMembers bounds all classes together, since classes within classes multiply.
	maxMembers = 4_000_000

	// Distances are counted in units that let words, characters of unspaced
	// scripts and letters that were run together share one scale.
	wordWidth     = 6
	unspacedWidth = 3
	letterWidth   = 1
	sentenceWidth = 4 * wordWidth
)

var errTooManyMembers = fmt.Errorf("the classes come to more than %d members when written out: use large ones within fewer others", maxMembers)

// emailTerm is any email address, and the one member of the class "email".
const emailTerm termID = 1

// pattern is a sequence of elements.
type pattern struct {
	id       int
	elements []element
	reach    int // see Match
}

// element is one step of a pattern.
type element struct {
	class    classID
	gap      int // the distance allowed between the element before and this one
	optional bool
	before   boundary
	after    boundary
}

// trigger is a pattern with what it takes to dismiss it without a look.
type trigger struct {
	pattern *pattern
	groups  Groups
	key     classID // its rarest element but the last, or noClass
	reach   int32   // how far back that can stand
}

const noClass classID = 0

// Groups is a set of bits that the caller gives to patterns, to select them in
// [Matcher.Find].
type Groups uint8

// Classes resolves the name of a class to its members: words, stems, sequences
// of those, and "@name" for another class. The id is the same wherever the name
// means the same class.
type Classes func(name string) (id string, members []string, ok bool)

// class is a set of terms.
type class struct {
	terms []termID
	// shortest stands in for how common the class is: short words are frequent.
	shortest int
	widest   int
	key      bool
}

// Builder compiles patterns into a [Matcher].
type Builder struct {
	matcher  *Matcher
	classes  []class
	byName   map[string]classID
	triggers []trigger
	letters  []uint32
	nesting  int
	members  int
}

// NewBuilder returns a Builder with no patterns.
func NewBuilder() *Builder {
	b := &Builder{
		matcher: &Matcher{terms: make([]term, emailTerm+1)},
		classes: []class{noClass: {}, {terms: []termID{emailTerm}, shortest: maxWord, widest: 12 * wordWidth}},
		byName:  map[string]classID{"@email": 1},
	}
	b.matcher.lexicon.insert(1)
	return b
}

// WithinClauses makes a comma, colon or semicolon count as a word, so that
// elements with no gap between them match only inside one clause.
func (b *Builder) WithinClauses() { b.matcher.withinClauses = true }

// Add compiles a pattern whose matches will carry id.
func (b *Builder) Add(id int, groups Groups, source string, classes Classes) error {
	steps, err := parse(source)
	if err != nil {
		return err
	}
	p := &pattern{id: id}
	for _, s := range steps {
		if s.class, err = b.classOf(s, classes); err != nil {
			return fmt.Errorf("%q: %w", s.text, err)
		}
		p.elements = append(p.elements, s.element)
	}
	b.triggers = append(b.triggers, b.trigger(p, groups))
	return nil
}

func (b *Builder) classOf(s step, classes Classes) (classID, error) {
	switch {
	case len(s.members) == 1 && strings.HasPrefix(s.members[0], "@"):
		return b.namedClass(s.members[0], classes)
	case strings.Contains(s.text, "@"):
		return b.newClass(s.members, classes) // not shared: names mean different things in different packs
	}
	return b.sharedClass(s.text, s.members, classes)
}

func (b *Builder) namedClass(reference string, classes Classes) (classID, error) {
	if reference == "@email" {
		return b.byName[reference], nil
	}
	id, members, err := b.enter(reference, classes)
	defer b.leave()
	if err != nil {
		return 0, err
	}
	return b.sharedClass("@@"+id, members, classes)
}

// enter resolves a reference to a class, and leave must follow it.
func (b *Builder) enter(reference string, classes Classes) (id string, members []string, err error) {
	if b.nesting++; b.nesting > maxElements {
		return "", nil, fmt.Errorf("the class %s contains itself", reference)
	}
	id, members, ok := classes(reference[1:])
	if !ok {
		return "", nil, fmt.Errorf(`there is no class %s: define it with "words %s: ..."`, reference, reference[1:])
	}
	return id, members, nil
}

func (b *Builder) leave() { b.nesting-- }

func (b *Builder) sharedClass(name string, members []string, classes Classes) (classID, error) {
	if id, ok := b.byName[name]; ok {
		return id, nil
	}
	id, err := b.newClass(members, classes)
	if err == nil {
		b.byName[name] = id
	}
	return id, err
}

func (b *Builder) newClass(members []string, classes Classes) (classID, error) {
	c := class{shortest: maxWord, terms: make([]termID, 0, len(members))}
	for _, member := range members {
		if member = strings.TrimSpace(member); strings.HasPrefix(member, "@") {
			id, err := b.namedClass(member, classes)
			if err != nil {
				return 0, err
			}
			inner := &b.classes[id]
			if b.members += len(inner.terms); b.members > maxMembers {
				return 0, errTooManyMembers
			}
			c.terms, c.shortest, c.widest = append(c.terms, inner.terms...), min(c.shortest, inner.shortest), max(c.widest, inner.widest)
		} else if b.members++; b.members > maxMembers {
			return 0, errTooManyMembers
		} else if err := b.addMember(&c, member); err != nil {
			return 0, err
		}
	}
	b.classes = append(b.classes, c)
	return classID(len(b.classes) - 1), nil
}

// addMember adds a word or a sequence of words to a class.
func (b *Builder) addMember(c *class, member string) error {
	var sequence termID
	weight, width := 0, 0
	for rest := member; rest != ""; {
		var w word
		if w, rest = b.cutWord(rest); len(w.letters) == 0 {
			break
		}
		if len(w.letters) > maxWord || w.stem && (len(w.letters) < minStem || w.unspaced) {
			return fmt.Errorf("%q: a word has at most %d letters, and a stem at least %d, in a script with spaces", member, maxWord, minStem)
		}
		id := b.wordTerm(w)
		if b.matcher.skimmer != nil {
			b.matcher.skimmer.stopAt(w.letters, w.stem)
			b.addMarkers(w)
		}
		if sequence != 0 {
			id = b.sequenceTerm(sequence, id)
		}
		sequence = id
		weight += len(w.letters)
		if w.unspaced {
			weight += len(w.letters)
		}
		width += wordWidth + unspacedWidth*len(w.letters)
	}
	if sequence == 0 || hasSign(member) {
		return notWords(member)
	}
	c.terms, c.shortest, c.widest = append(c.terms, sequence), min(c.shortest, weight), max(c.widest, width)
	if strings.Contains(member, "'") || strings.Contains(member, "-") || strings.Contains(member, "’") {
		return b.addMember(c, joiners.Replace(member)) // people also write dont and email
	}
	return nil
}

func notWords(member string) error {
	return fmt.Errorf("%q is not a word, a stem or a sequence of them", member)
}

// hasSign reports whether a member holds pattern syntax, which folding would drop.
func hasSign(member string) bool {
	for i := range len(member) {
		switch member[i] {
		case '@', '(', ')', '|', '~', '^', '$', '[', ']', '?', ':':
			return true
		}
	}
	return false
}

var joiners = strings.NewReplacer("'", "", "’", "", "-", "")

// word is one word of a rule.
type word struct {
	text           string
	letters        []uint32
	stem, unspaced bool
}

// cutWord splits off the first word as the reader would. Its letters are valid
// until the next call.
func (b *Builder) cutWord(text string) (w word, rest string) {
	w.letters = b.letters[:0]
	start, i := 0, 0
	for i < len(text) {
		c, size := fold.Next(text, i)
		kind := c.Kind()
		separates := kind == fold.Space || kind == fold.Punctuation
		if len(w.letters) == 0 {
			start, w.unspaced = i, kind == fold.Unspaced
		} else if separates && (!w.unspaced || kind != fold.Space) || !separates && kind != fold.Invisible && w.unspaced != (kind == fold.Unspaced) {
			break
		}
		w.letters = appendLetters(w.letters, c)
		i += size
	}
	b.letters, w.text = w.letters, text[start:i]
	rest, w.stem = strings.CutPrefix(text[i:], "*")
	return w, rest
}

func appendLetters(letters []uint32, c fold.Char) []uint32 {
	switch c.Kind() {
	case fold.Letter, fold.Unspaced:
		return append(letters, c.Value())
	case fold.Ligature:
		for packed := c.Value(); packed != 0; packed >>= 8 {
			letters = append(letters, packed&0xff)
		}
	}
	return letters
}

func (b *Builder) newTerm() termID {
	b.matcher.terms = append(b.matcher.terms, term{})
	return termID(len(b.matcher.terms) - 1)
}

func (b *Builder) wordTerm(w word) termID {
	e := b.matcher.lexicon.insertWord(w.letters, w.stem)
	id := &e.whole
	if w.stem {
		id = &e.stem
	} else if len(w.letters) == 2 && strings.ContainsAny(w.text, "iI") && !hasL(w.text) {
		id = &e.dotted
	}
	if *id == 0 {
		*id = b.newTerm()
	}
	return *id
}

func hasL(word string) bool { return strings.ContainsAny(word, "lL") }

func (b *Builder) sequenceTerm(first, second termID) termID {
	e := b.matcher.lexicon.insert(sequenceHash(first, second))
	if e.whole == 0 {
		e.whole = b.newTerm()
		b.matcher.terms[first].opens, b.matcher.terms[second].continues = true, true
	}
	return e.whole
}

func (b *Builder) trigger(p *pattern, groups Groups) trigger {
	t := trigger{pattern: p, groups: groups}
	reach := 0
	for i := len(p.elements) - 2; i >= 0; i-- {
		e := p.elements[i]
		reach += p.elements[i+1].gap + maxEnding
		if !e.optional && b.classes[e.class].shortest > b.classes[t.key].shortest {
			t.key, t.reach = e.class, int32(reach)
		}
		reach += b.classes[e.class].widest
	}
	b.classes[t.key].key = true
	return t
}

// Matcher returns the compiled patterns. The Builder must not be used again.
func (b *Builder) Matcher() *Matcher {
	m := b.matcher
	m.classCount, m.triggers = len(b.classes), b.triggers
	m.terms = append(m.terms, term{})
	b.makeRoomInLists()
	// Each list is filled from its end, which leaves the term with its start.
	for id, c := range slices.Backward(b.classes) {
		for _, member := range c.terms {
			t := &m.terms[member]
			t.classes--
			m.lists.classes[t.classes] = classID(id)
			t.classBits |= 1 << (id % 64)
			if c.key {
				t.keys--
				m.lists.keys[t.keys] = classID(id)
			}
		}
	}
	for i, trigger := range slices.Backward(b.triggers) {
		m.allGroups |= trigger.groups
		for _, member := range b.lastTerms(trigger) {
			t := &m.terms[member]
			t.ends--
			m.lists.ends[t.ends] = int32(i)
		}
	}
	return m
}

// makeRoomInLists allocates the matcher's lists, and gives each term the end of its part of them.
func (b *Builder) makeRoomInLists() {
	m := b.matcher
	for i := range b.classes {
		c := &b.classes[i]
		slices.Sort(c.terms)
		c.terms = slices.Compact(c.terms)
		for _, member := range c.terms {
			m.terms[member].classes++
			m.terms[member].keys += int32(hot.OneIf(c.key))
		}
	}
	for _, t := range b.triggers {
		for _, member := range b.lastTerms(t) {
			m.terms[member].ends++
		}
	}
	var classes, keys, ends int32
	for i := range m.terms {
		t := &m.terms[i]
		classes, keys, ends = classes+t.classes, keys+t.keys, ends+t.ends
		t.classes, t.keys, t.ends = classes, keys, ends
	}
	m.lists = termLists{make([]classID, classes), make([]classID, keys), make([]int32, ends)}
}

func (b *Builder) lastTerms(t trigger) []termID {
	return b.classes[t.pattern.elements[len(t.pattern.elements)-1].class].terms
}
