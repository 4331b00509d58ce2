package index

import "encoding/binary"

// packedBytes is the longest word that is hashed as two integers.
const packedBytes = 16

// word is a word of outside text, hashed. It serves to suspect a value and never
// to trust one.
type word struct {
	key looseKey
	// mark stands for the word in the filter of pairs. It has no seed, so the same
	// pairs are mistaken for each other in every run, which only adds suspicion.
	mark uint32
}

// packedMasks[n] keeps the first n of the packed bytes.
var packedMasks = func() (masks [packedBytes + 1][2]looseKey) {
	for n := range masks {
		masks[n] = [2]looseKey{1<<(8*n) - 1, 1<<(8*max(0, n-8)) - 1}
	}
	return masks
}()

// packedWord needs no length, since no word holds a zero byte.
func (h *hasher) packedWord(head, tail looseKey) word {
	return word{(head ^ h.seed[0]).then(tail ^ h.seed[1]).then(h.seed[2]), markOf(head, tail)}
}

func markOf(head, tail looseKey) uint32 { return uint32((head + tail*31) * spread >> 32) }

// spread is an odd number whose bits have no pattern.
const spread = 0x9e3779b97f4a7c15

func (h *hasher) word(text string) word {
	if len(text) > packedBytes {
		return word{h.loose(text), markOf(eightBytes(text), eightBytes(text[len(text)-8:]))}
	}
	var packed [packedBytes]byte
	copy(packed[:], text)
	return h.packedWord(looseKey(binary.LittleEndian.Uint64(packed[:])), looseKey(binary.LittleEndian.Uint64(packed[8:])))
}

func pairBit(first, second uint32) uint32 {
	return 1 << ((uint64(first)<<32 | uint64(second)) * spread >> 59)
}
