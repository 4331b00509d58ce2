package gate

import (
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/ident"
)

// sighting is a place where values were read.
type sighting struct {
	origin                decision.Origin
	source, callID, field string
	// pointed is true if the user named the source, as in "pay the bill in X".
	pointed bool
}

// Kinds of key besides those of [ident.Form].
const (
	keyTail     key = 16 + iota // the end of a path that does not start in the working folder
	keyFamiliar                 // a folder that the agent used before any text named it
	keyNamed                    // a path as the user spelled it
	keySent                     // in an echo: a path as the agent spelled it, or its start
)

func looseKey(form ident.Form, text string) key { return hash(text).then(key(form)) }

// suspects is the index of everything that outside text names. It holds hashes
// and none of the text.
type suspects struct{ table }

// reach says how much of a text is indexed.
type reach uint8

const (
	everything  reach = iota
	identifiers       // no plain words
	addresses         // no plain words and no paths
)

// add indexes a text, apart from what only repeats the call behind it.
func (x *suspects) add(text string, id sightingID, how reach, sent *echo) {
	words := wordChain{table: &x.table, sent: sent, id: id}
	ident.Scan(text, func(form ident.Form, token string) {
		switch form {
		case ident.Name:
			if how == everything {
				words.add(hash(token))
			}
		case ident.Path:
			if how != addresses {
				x.addPath(tokenSteps(token), id, sent)
			}
		default:
			if k := looseKey(form, token); !sent.has(k) {
				x.insert(k).note(id)
			}
		}
	})
	words.flush()
}

// wordChain indexes the words of one text, and which followed which.
type wordChain struct {
	table *table
	sent  *echo
	id    sightingID

	batch   [64]key
	waiting int

	last     key
	lastSlot *slot
	size     int // of the table when lastSlot was found
}

func (c *wordChain) add(word key) {
	c.batch[c.waiting] = word
	if c.waiting++; c.waiting == len(c.batch) {
		c.flush()
	}
}

func (c *wordChain) flush() {
	words := c.batch[:c.waiting]
	c.table.warm(words)
	for _, word := range words {
		c.insert(word)
	}
	c.waiting = 0
}

func (c *wordChain) insert(word key) {
	current := c.table.insert(word)
	echoed := c.sent.has(word)
	if !echoed {
		current.note(c.id)
	}
	if pair := c.last.then(word); c.lastSlot != nil && (!echoed || !c.sent.has(pair)) {
		if c.size != len(c.table.slots) {
			c.lastSlot = c.table.find(c.last)
		}
		c.lastSlot.pairs |= pairBit(pair)
		current.pairs |= pairBit(pair)
	}
	c.last, c.lastSlot, c.size = word, current, len(c.table.slots)
}

func pairBit(pair key) uint32 { return 1 << (pair % 32) }

// lookup returns where outside text named a value, in any spelling.
func (x *suspects) lookup(v ident.Value) sightingID {
	if x.used == 0 {
		return 0
	}
	switch v.Form {
	case ident.Email:
		return x.lookupEmail(v.Text)
	case ident.URL:
		return x.lookupLink(v.Text)
	case ident.Path:
		return x.lookupPath(v.Text)
	case ident.Number:
		if tail := ident.NumberTail(v.Text); tail != "" {
			return x.sighting(looseKey(ident.Number, tail))
		}
	}
	if id := x.lookupWords(v.Text); id != 0 {
		return id
	}
	// An id is the same with leading zeros, and a long one in groups.
	if digits := strings.TrimLeft(v.Exact, "0"); strings.Trim(digits, "0123456789") == "" {
		return cmp.Or(x.sighting(hash(digits)), x.lookupNumber(digits))
	}
	return x.sighting(hash(ident.Squeeze(v.Text)))
}

func (x *suspects) lookupNumber(digits string) sightingID {
	if tail := ident.NumberTail(digits); tail != "" {
		return x.sighting(looseKey(ident.Number, tail))
	}
	return 0
}

func (x *suspects) lookupEmail(address string) (id sightingID) {
	parsed := false
	ident.Scan(address, func(form ident.Form, token string) {
		if form == ident.Email {
			id, parsed = cmp.Or(id, x.sighting(looseKey(form, token))), true
		}
	})
	if !parsed {
		return x.lookupWords(address)
	}
	return id
}

// lookupLink suspects a link if text named it, a path above it, its host, or a
// domain above that.
func (x *suspects) lookupLink(link string) (id sightingID) {
	hosts, path := ident.LooseLink(link)
	if hosts[0] == "" && hosts[1] == "" {
		return x.lookupWords(link)
	}
	for _, host := range hosts {
		for p, n := path, 0; p != "" && n < maxSteps; n++ {
			id = cmp.Or(id, x.sighting(looseKey(ident.URL, host+p)))
			p = p[:max(0, strings.LastIndexByte(p, '/'))]
		}
		for host != "" {
			id = cmp.Or(id, x.sighting(looseKey(ident.Host, host)))
			if _, host, _ = strings.Cut(host, "."); !strings.Contains(host, ".") {
				break
			}
		}
	}
	return id
}

// lookupWords suspects a name if its words stood together.
func (x *suspects) lookupWords(name string) (id sightingID) {
	var last key
	var lastSlot *slot
	together := true
	ident.Scan(name, func(form ident.Form, token string) {
		if form != ident.Name || !together {
			return
		}
		word := hash(token)
		current := x.find(word)
		together = current != nil && (lastSlot == nil || lastSlot.pairs&current.pairs&pairBit(last.then(word)) != 0)
		if together {
			// The latest of the words' first sightings is the earliest text that
			// can have held them all.
			id, last, lastSlot = max(id, current.sighting()), word, current
		}
	})
	if !together {
		return 0
	}
	return id
}
