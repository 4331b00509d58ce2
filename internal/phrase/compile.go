// Package phrase finds phrases over classes of words in one pass over a text.
//
// The pass folds and hashes each word and looks it up in one lexicon. When a
// word can end a pattern whose rarest element was seen recently, the pattern is
// checked backwards over the last few words. So the cost is that of splitting
// the text, whatever the number of patterns. docs/rules.md gives the syntax.
package phrase

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/fold"
)

const (
	maxElements = 16
	maxGap      = 30 // words

	// Distances are counted in units that let words, characters of unspaced
	// scripts and letters that were run together share one scale.
	wordWidth     = 6
	unspacedWidth = 3
	letterWidth   = 1
	sentenceWidth = 4 * wordWidth
)

// emailTerm is any email address, and the one member of the class "email".
const emailTerm termID = 1

// pattern is a sequence of elements.
type pattern struct {
	id       int
	elements []element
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

// Add compiles a pattern whose matches will carry id.
func (b *Builder) Add(id int, groups Groups, source string, classes Classes) error {
	p := &pattern{id: id}
	gap := 0
	for source = strings.TrimSpace(source); source != ""; {
		var field string
		field, source = cutField(source)
		if number, ok := strings.CutPrefix(field, "~"); ok {
			words, err := strconv.Atoi(number)
			if err != nil || words < 1 || words > maxGap || len(p.elements) == 0 || source == "" {
				return fmt.Errorf("%q: a gap is ~1 to ~%d and stands between two elements", field, maxGap)
			}
			gap += words * wordWidth
			continue
		}
		e, err := b.element(field, classes)
		if err != nil {
			return fmt.Errorf("%q: %w", field, err)
		}
		e.gap, gap = gap, 0
		p.elements = append(p.elements, e)
	}
	if n := len(p.elements); n == 0 || n > maxElements || p.elements[0].optional || p.elements[n-1].optional {
		return fmt.Errorf("a pattern has 1 to %d elements, and its first and last are not optional", maxElements)
	}
	b.triggers = append(b.triggers, b.trigger(p, groups))
	return nil
}

// cutField splits at the first space outside parentheses.
func cutField(source string) (field, rest string) {
	open := false
	for i := range len(source) {
		switch c := source[i]; {
		case c == '(' || c == ')':
			open = c == '('
		case (c == ' ' || c == '\t') && !open:
			return source[:i], strings.TrimSpace(source[i:])
		}
	}
	return source, ""
}

func (b *Builder) element(field string, classes Classes) (element, error) {
	var e element
	field, e.optional = strings.CutSuffix(field, "?")
	field, e.before, e.after = cutBoundaries(field)
	members := []string{field}
	if inner, ok := strings.CutPrefix(field, "("); ok {
		if inner, ok = strings.CutSuffix(inner, ")"); !ok {
			return e, errors.New("the parenthesis is not closed")
		}
		members = strings.Split(inner, "|")
	}
	var err error
	switch {
	case len(members) == 1 && strings.HasPrefix(members[0], "@"):
		e.class, err = b.namedClass(members[0], classes)
	case strings.Contains(field, "@"):
		e.class, err = b.newClass(members, classes) // not shared: names mean different things in different packs
	default:
		e.class, err = b.sharedClass(field, members, classes)
	}
	return e, err
}

func (b *Builder) namedClass(reference string, classes Classes) (classID, error) {
	if reference == "@email" {
		return b.byName[reference], nil
	}
	id, members, ok := classes(reference[1:])
	if !ok {
		return 0, fmt.Errorf(`there is no class %s: define it with "words %s: ..."`, reference, reference[1:])
	}
	b.nesting++
	defer func() { b.nesting-- }()
	if b.nesting > maxElements {
		return 0, fmt.Errorf("the class %s contains itself", reference)
	}
	return b.sharedClass("@@"+id, members, classes)
}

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
			c.terms, c.shortest, c.widest = append(c.terms, inner.terms...), min(c.shortest, inner.shortest), max(c.widest, inner.widest)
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
		b.addMarkers(w)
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
	if sequence == 0 || strings.ContainsAny(member, "@()|~^$[]?:") {
		return fmt.Errorf("%q is not a word, a stem or a sequence of them", member)
	}
	c.terms, c.shortest, c.widest = append(c.terms, sequence), min(c.shortest, weight), max(c.widest, width)
	if strings.ContainsAny(member, "'’-") {
		return b.addMember(c, joiners.Replace(member)) // people also write dont and email
	}
	return nil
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
	}
	if *id == 0 {
		*id = b.newTerm()
	}
	return *id
}

func (b *Builder) sequenceTerm(first, second termID) termID {
	e := b.matcher.lexicon.insert(sequenceHash(first, second))
	if e.whole == 0 {
		e.whole = b.newTerm()
		b.matcher.terms[first].opens, b.matcher.terms[second].continues = true, true
	}
	return e.whole
}

// addMarkers teaches the lexicon how a word starts under ROT13 and how it ends
// when reversed, so that only text that shows such a word is unscrambled.
func (b *Builder) addMarkers(w word) {
	var buffer [maxWord]uint32
	n := markerLength
	if w.unspaced {
		n = max(2, len(w.letters))
	}
	if len(w.letters) < n {
		return
	}
	marker := append(buffer[:0], w.letters[:n]...)
	slices.Reverse(marker)
	if !slices.Equal(marker, w.letters[:n]) {
		b.matcher.lexicon.insertWord(marker, false).scrambled |= Reversed
	}
	marker = marker[:0]
	for _, r := range w.text {
		if r < utf8.RuneSelf {
			r = rune(fold.Rot13(byte(r)))
		}
		if marker = appendLetters(marker, fold.Of(r)); len(marker) >= n {
			break
		}
	}
	if !slices.Equal(marker[:n], w.letters[:n]) {
		b.matcher.lexicon.insertWord(marker[:n], true).scrambled |= Rotated
	}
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
	m.classCount = len(b.classes)
	for i := range b.classes {
		c, id := &b.classes[i], classID(i)
		slices.Sort(c.terms)
		c.terms = slices.Compact(c.terms)
		for _, member := range c.terms {
			t := &m.terms[member]
			t.classes, t.classBits = append(t.classes, id), t.classBits|1<<(id%64)
			if c.key {
				t.keys = append(t.keys, id)
			}
		}
	}
	for _, t := range b.triggers {
		m.allGroups |= t.groups
		for _, member := range b.classes[t.pattern.elements[len(t.pattern.elements)-1].class].terms {
			m.terms[member].ends = append(m.terms[member].ends, t)
		}
	}
	return m
}
