package index

import (
	"math/bits"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// traces is a Bloom filter of the keys that a table has forgotten. Its size is fixed. It finds
// every key that it was given, and ever more others as it fills, so it serves only to suspect.
// All bits of a key lie in one block, which is one line of the processor's cache.
type traces struct{ blocks []byte }

const (
	blockBytes = 64
	// A key sets one bit in each lane of its block.
	lanes, laneBits = 8, 64
	// From manyDetails bits on, a slot's filter of pairs or verbs is kept as if it had them all.
	manyDetails, allDetails = 24, 32
)

// These keep apart the hashes that are derived from a key.
const (
	forBlock looseKey = iota + 1
	forLanes
	forUnsuspected
	forDetails
)

// start gives the filter its size, unless it has one.
func (t *traces) start(bytes int) {
	if len(t.blocks) == 0 {
		t.blocks = make([]byte, max(bytes/blockBytes, 1)*blockBytes)
	}
}

func (t *traces) block(k looseKey) []byte {
	at := int(uint64(k.then(forBlock)>>32)*uint64(len(t.blocks)/blockBytes)>>32) * blockBytes
	return t.blocks[at : at+blockBytes]
}

func setBit(block []byte, at looseKey) { block[at/8] |= 1 << (at % 8) }

func hasBit(block []byte, at looseKey) bool { return block[at/8]&(1<<(at%8)) != 0 }

func (t *traces) add(k looseKey) {
	block, choices := t.block(k), k.then(forLanes)
	for lane := range looseKey(lanes) {
		setBit(block, lane*laneBits+choices%laneBits)
		choices /= laneBits
	}
}

func (t *traces) has(k looseKey) bool {
	if t == nil || len(t.blocks) == 0 {
		return false
	}
	block, choices := t.block(k), k.then(forLanes)
	for lane := range looseKey(lanes) {
		if !hasBit(block, lane*laneBits+choices%laneBits) {
			return false
		}
		choices /= laneBits
	}
	return true
}

// detailBits returns the two bits of a key's block that stand for one bit of its slot's filter.
func detailBits(k looseKey, detail int) (first, second looseKey) {
	const blockBits = 8 * blockBytes
	choices := k.then(forDetails + looseKey(detail))
	return choices % blockBits, choices / blockBits % blockBits
}

// addDetails keeps the pairs or verbs of a slot. A word that only echoed the agent is no suspect, but is in pairs.
func (t *traces) addDetails(k looseKey, details uint32, suspected bool) {
	if !suspected {
		t.add(k.then(forUnsuspected))
	}
	block, each := t.block(k), uint64(details)
	if bits.OnesCount32(details) >= manyDetails {
		each = 1 << allDetails
	}
	for ; each != 0; each &= each - 1 {
		first, second := detailBits(k, bits.TrailingZeros64(each))
		setBit(block, first)
		setBit(block, second)
	}
}

// hasDetail reports whether a key's slot may have had one of some bits.
func (t *traces) hasDetail(k looseKey, details uint32) bool {
	if !t.has(k) && !t.has(k.then(forUnsuspected)) {
		return false
	}
	block := t.block(k)
	for each := uint64(details) | 1<<allDetails; each != 0; each &= each - 1 {
		if first, second := detailBits(k, bits.TrailingZeros64(each)); hasBit(block, first) && hasBit(block, second) {
			return true
		}
	}
	return false
}

// snapshot lists a filter that is mostly empty by the blocks that are not, and any other as it lies.
func (t *traces) snapshot(c *fields.Codec) {
	const maxSize, mostlyEmpty = 1 << 28, 16
	size, used := len(t.blocks), []int(nil)
	for at := 0; at < size && len(used) <= size/blockBytes/mostlyEmpty; at += blockBytes {
		if [blockBytes]byte(t.blocks[at:]) != [blockBytes]byte{} {
			used = append(used, at)
		}
	}
	whole := len(used) > size/blockBytes/mostlyEmpty
	fields.Bool(c, &whole)
	if whole {
		fields.Bytes(c, &t.blocks)
		c.Require(len(t.blocks)%blockBytes == 0)
		return
	}
	fields.Number(c, &size)
	if c.Decoding() && c.Require(size <= maxSize && size%blockBytes == 0) {
		t.blocks = make([]byte, size)
	}
	fields.List(c, &used, func(c *fields.Codec, at *int) {
		fields.Number(c, at)
		if c.Require(*at <= len(t.blocks)-blockBytes) {
			block := t.blocks[*at : *at+blockBytes]
			fields.Bytes(c, &block)
			copy(t.blocks[*at:*at+blockBytes], block)
		}
	})
}
