package phrase

import (
	"encoding/binary"
	"errors"

	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// Snapshot returns the compiled outlines as bytes, which [LoadOutlines] reads in a
// fraction of the time that compiling takes. They are a cache for this very
// version of the package, and no stored format.
func (o *OutlineBuilder) Snapshot() []byte {
	c := codec{writing: true}
	c.builder(o.builder)
	return c.data
}

// LoadOutlines returns the matcher of a snapshot.
func LoadOutlines(snapshot []byte) (*Matcher, error) {
	b := &Builder{matcher: &Matcher{skimmer: new(skimmer)}}
	c := codec{data: snapshot}
	if c.builder(b); c.short || len(c.data) > 0 {
		return nil, errors.New("the snapshot of the outlines is not of this version")
	}
	return b.Matcher(), nil
}

// codec writes or reads a Builder. One walk does both, so they cannot disagree.
type codec struct {
	data           []byte
	writing, short bool
}

func (c *codec) builder(b *Builder) {
	m := b.matcher
	c.words(m.skimmer[:])
	c.lexicon(&m.lexicon)
	for i := range list(c, &m.terms) {
		c.flags(&m.terms[i].opens, &m.terms[i].continues)
	}
	for i := range list(c, &b.classes) {
		class := &b.classes[i]
		c.flags(&class.key)
		for j := range list(c, &class.terms) {
			number(c, &class.terms[j])
		}
	}
	for i := range list(c, &b.triggers) {
		c.trigger(&b.triggers[i])
	}
}

func (c *codec) lexicon(l *lexicon) {
	const entriesInPage = 128 // or a few more
	var used []entry
	for _, e := range l.entries {
		if e.hash != 0 {
			used = append(used, e)
		}
	}
	size, count := len(l.entries), len(used)
	number(c, &size)
	if number(c, &count); !c.writing {
		l.entries = make([]entry, size)
		for i := 0; i < size; i += entriesInPage {
			l.entries[i].hash = 0 // were a page read first, the system would fault it in twice
		}
	}
	for i := 0; i < count && !c.short; i++ {
		var e entry
		if c.writing {
			e = used[i]
		}
		hash := [1]uint64{e.hash}
		c.words(hash[:])
		e.hash = hash[0]
		number(c, &e.whole)
		number(c, &e.stem)
		number(c, &e.dotted)
		if number(c, &e.scrambled); !c.writing {
			*l.slot(e.hash) = e
		}
	}
	c.words(l.filter[:])
	for i := range l.stemLengths {
		number(c, &l.stemLengths[i])
		number(c, &l.endLengths[i])
	}
}

func (c *codec) trigger(t *trigger) {
	if !c.writing {
		t.pattern = new(pattern)
	}
	number(c, &t.groups)
	number(c, &t.key)
	number(c, &t.reach)
	number(c, &t.pattern.id)
	number(c, &t.pattern.reach)
	for i := range list(c, &t.pattern.elements) {
		e := &t.pattern.elements[i]
		number(c, &e.class)
		number(c, &e.gap)
		number(c, &e.before.sign)
		number(c, &e.after.sign)
		c.flags(&e.optional, &e.before.loose, &e.after.loose)
	}
}

func number[T ~int | ~int32 | ~uint8 | ~uint32](c *codec, value *T) {
	if c.writing {
		c.data = binary.AppendUvarint(c.data, uint64(*value))
		return
	}
	n, size := binary.Uvarint(c.data)
	*value, c.data, c.short = T(n), c.data[max(size, 0):], c.short || size <= 0
}

// list handles a slice's length, and returns it.
func list[T any](c *codec, items *[]T) int {
	n := len(*items)
	if number(c, &n); !c.writing {
		n = min(n, len(c.data))
		*items = make([]T, n, n+1) // the terms get one more
	}
	return len(*items)
}

func (c *codec) flags(flags ...*bool) {
	var bits uint8
	for i, flag := range flags {
		bits |= uint8(hot.OneIf(*flag)) << i
	}
	number(c, &bits)
	for i, flag := range flags {
		*flag = bits>>i&1 != 0
	}
}

func (c *codec) words(words []uint64) {
	if !c.writing && len(c.data) < 8*len(words) {
		c.short = true
		return
	}
	for i := range words {
		if c.writing {
			c.data = binary.LittleEndian.AppendUint64(c.data, words[i])
		} else {
			words[i], c.data = binary.LittleEndian.Uint64(c.data), c.data[8:]
		}
	}
}
