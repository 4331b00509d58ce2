package index

import (
	"crypto/rand"
	"encoding/binary"
	"math/bits"

	"github.com/dchest/siphash"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// A Key stands for a value under SipHash-2-4 and the index's secret, so no text can be
// crafted to collide with another. It means nothing to another index.
type Key uint64

// A looseKey is a fast hash under a secret seed. It serves to suspect a value, and to rule
// out a [Key] without computing it, but never to trust one.
type looseKey uint64

// A role keeps apart the keys of one value that say different things of it.
type role byte

// The exported roles are the facts of [Index.AddFact].
const (
	asValue         role = iota
	Fetchable            // a link that may be fetched as it stands
	ApprovedContent      // content that a person let go out
	ApprovedEffect       // a destination for which a person approved an effect
	OwnFile              // a file that the agent made
	Familiar             // a value that the agent used before any text dictated it
	NamedSite            // a host that the user named or approved
	Served               // a target that a tool has been used on
	NamedPhone           // the last digits of a phone number that the user gave
	OutsidersPlace       // an object or party through which outside text came in
	asSaidWord           // any word of a request
	asExistingFile       // the name of a file that was listed or read
	asRequestWord        // a word of a request
	asFamiliar           // a folder that the agent used before any text named it
	asNamedPath          // a path as the user spelled it
	asPath               // in an echo: some steps of a path
	asSentPath           // in an echo: a path as the agent spelled it, or its start
	asArgument           // in an echo: a whole argument that may be a relative path
	asWord               // in an echo: a word
	asDerived
	// Stored keys depend on these numbers, so a new role goes last.
	Held    // what a part of a tool's results has held
	HeldAt  // a link, address or number that a place held in just this spelling
	ReadAt  // a result that the readers of a place could read
	Opened  // a file that the agent has read
	Found   // a link that a search gave as a result
	Strayed // a repository where an outsider wrote, before the agent read in another
	// Sender is an address that an inbound record came from. Its detail is a word of its name.
	Sender
	RepliesTo  // whom a request answers; its detail is the request
	RecordWord // a word of the name of a record that was vouched for
	Failed     // a target on which a tool has failed
)

// hasher holds an index's secrets. They leave its process only inside a snapshot,
// which a store keeps secret.
type hasher struct {
	secret [2]uint64
	seed   [5]looseKey
}

func newHasher() (h hasher) {
	draw := func() uint64 {
		var random [8]byte
		_, _ = rand.Read(random[:]) // it never fails
		return binary.LittleEndian.Uint64(random[:])
	}
	h.secret = [2]uint64{draw(), draw()}
	for i := range h.seed {
		h.seed[i] = looseKey(draw())
	}
	return h
}

func (h *hasher) snapshot(c *fields.Codec) {
	fields.Number(c, &h.secret[0])
	fields.Number(c, &h.secret[1])
	for i := range h.seed {
		fields.Number(c, &h.seed[i])
	}
}

func (h *hasher) sum(message []byte) Key { return Key(siphash.Hash(h.secret[0], h.secret[1], message)) }

// usualBytes is room for most messages.
const usualBytes = 128

func (h *hasher) key(as role, form ident.Form, parts ...string) Key {
	return h.sumParts(append(make([]byte, 0, usualBytes), byte(as), byte(form)), parts)
}

// sumParts appends each part with its length, so that no two lists of parts read alike.
func (h *hasher) sumParts(message []byte, parts []string) Key {
	for _, part := range parts {
		message = append(binary.AppendUvarint(message, uint64(len(part))), part...)
	}
	return h.sum(message)
}

// exact is the key of a value by its exact spelling, for one kind or effect.
func (h *hasher) exact(as role, v ident.Value, of string) Key { return h.key(as, v.Form, v.Exact, of) }

// wordKeys returns the two halves of a word's 128-bit SipHash. The first is its key. The
// second, XORed with the next word's key, is the key of that pair, which spares a third hash.
func (h *hasher) wordKeys(word string) (own, leading Key) {
	first, second := siphash.Hash128(h.secret[0], h.secret[1], append(append(make([]byte, 0, 32), byte(asWord)), word...))
	return Key(first), Key(second)
}

// loose multiplies sixteen bytes at a time. Both factors are masked by the seed, so
// no text can make one zero.
func (h *hasher) loose(text string) looseKey {
	state, rest := h.seed[3], text
	for ; len(rest) > 16; rest = rest[16:] {
		state = (eightBytes(rest) ^ h.seed[4]).then(eightBytes(rest[8:]) ^ state)
	}
	var head, tail looseKey
	switch n := len(rest); {
	case n >= 8:
		head, tail = eightBytes(rest), eightBytes(rest[n-8:])
	case n >= 4:
		head, tail = fourBytes(rest), fourBytes(rest[n-4:])
	case n > 0:
		head = looseKey(rest[0]) | looseKey(rest[n/2])<<8 | looseKey(rest[n-1])<<16
	}
	return (head ^ h.seed[4]).then(tail ^ state).then(looseKey(len(text)) ^ h.seed[2])
}

func (h *hasher) token(form ident.Form, text string) looseKey {
	return h.loose(text).then(looseKey(form))
}

func eightBytes(text string) looseKey { return looseKey(hot.EightBytes(text)) }

func fourBytes(text string) looseKey { return looseKey(binary.LittleEndian.Uint32([]byte(text[:4]))) }

// then derives a key from two, in order.
func (k looseKey) then(next looseKey) looseKey {
	high, low := bits.Mul64(uint64(k)^0x9e3779b97f4a7c15, uint64(next)^0xd1b54a32d192ed03)
	return looseKey(high ^ low)
}

// Fingerprint returns the key of a text.
func (x *Index) Fingerprint(text string) Key { return x.hash.key(asValue, 0, text) }

// CallKey returns the key of what a call asks for.
func (x *Index) CallKey(server, tool string, args []byte) Key {
	return x.Derive(x.hash.sum(args), server, tool)
}

// Derive returns the key of a key and some texts together.
func (x *Index) Derive(k Key, texts ...string) Key {
	return x.hash.sumParts(binary.LittleEndian.AppendUint64(append(make([]byte, 0, usualBytes), byte(asDerived)), uint64(k)), texts)
}
