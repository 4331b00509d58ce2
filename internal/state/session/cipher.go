package session

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
)

const keyBytes = 32

// Cipher seals the entries of one session with AES-256-GCM, each bound to its number.
type Cipher struct{ aead cipher.AEAD }

func newCipher(key [keyBytes]byte) Cipher {
	block, _ := aes.NewCipher(key[:])              // the key has a valid size
	aead, _ := cipher.NewGCMWithRandomNonce(block) // the block is AES
	return Cipher{aead}
}

// Seal returns the nth entry as it is stored. It may overwrite entry.
func (c Cipher) Seal(n uint64, entry []byte) []byte {
	return c.aead.Seal(entry[:0], nil, entry, binary.BigEndian.AppendUint64(nil, n))
}

// Open returns the nth entry, if it was sealed as that. It overwrites sealed.
func (c Cipher) Open(n uint64, sealed []byte) (entry []byte, authentic bool) {
	entry, err := c.aead.Open(sealed[:0], nil, sealed, binary.BigEndian.AppendUint64(nil, n))
	return entry, err == nil
}
