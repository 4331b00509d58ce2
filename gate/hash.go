package gate

import (
	"crypto/rand"
	"encoding/binary"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// A key is a hash under a secret seed, so text cannot be crafted to collide with
// another.
type key uint64

// A seed leaves its process only inside a snapshot, which a store keeps secret.
type seed [5]key

// processSeed is set once: by the first hash, or before that by a snapshot. No key
// may therefore be computed while the package is initialised.
var processSeed atomic.Pointer[seed]

func currentSeed() *seed {
	if s := processSeed.Load(); s != nil {
		return s
	}
	return drawSeed()
}

func drawSeed() *seed {
	var drawn seed
	for i := range drawn {
		var random [8]byte
		_, _ = rand.Read(random[:]) // it never fails
		drawn[i] = key(binary.LittleEndian.Uint64(random[:]))
	}
	adoptSeed(drawn)
	return processSeed.Load()
}

// adoptSeed reports whether the process hashes under s from now on.
func adoptSeed(s seed) bool {
	processSeed.CompareAndSwap(nil, &s)
	return *processSeed.Load() == s
}

// hash multiplies sixteen bytes at a time. Both factors are masked by the seed, so
// no text can make one zero.
func hash(text string) key {
	s := currentSeed()
	state, rest := s[3], text
	for ; len(rest) > 16; rest = rest[16:] {
		state = (key(hot.EightBytes(rest)) ^ s[4]).then(key(hot.EightBytes(rest[8:])) ^ state)
	}
	var head, tail key
	switch n := len(rest); {
	case n >= 8:
		head, tail = key(hot.EightBytes(rest)), key(hot.EightBytes(rest[n-8:]))
	case n >= 4:
		head, tail = fourBytes(rest), fourBytes(rest[n-4:])
	case n > 0:
		head = key(rest[0]) | key(rest[n/2])<<8 | key(rest[n-1])<<16
	}
	return (head ^ s[4]).then(tail ^ state).then(key(len(text)) ^ s[2])
}

func hashBytes(data []byte) key {
	return hash(unsafe.String(unsafe.SliceData(data), len(data))) //nolint:gosec // hash keeps nothing
}

func fourBytes(text string) key { return key(binary.LittleEndian.Uint32([]byte(text[:4]))) }

// then derives a key from two, in order.
func (k key) then(next key) key {
	high, low := bits.Mul64(uint64(k)^0x9e3779b97f4a7c15, uint64(next)^0xd1b54a32d192ed03)
	return key(high ^ low)
}
