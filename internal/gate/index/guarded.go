package index

import (
	"cmp"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"math/bits"
	"strconv"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/fold"
)

const (
	// MinPiece is the shortest text that is guarded. One is found by pieces of its letters and digits. Shorter ones
	// would turn up by chance, and in a disguise even these would.
	MinPiece, minDisguised, maxPiece = 4, 5, 24
	// minDecodable is the shortest text that package unmask is sure to tell from
	// random bytes once it is decoded.
	minDecodable = 24
)

// Guarded holds texts that must not leave, and finds them whatever their case,
// spacing or direction, and in ROT13.
type Guarded struct {
	hash *hasher
	// lengths has a bit for the length of each piece, by its first bytes. It rules
	// out most places without hashing.
	lengths []uint32
	pieces  keyTable
}

const lengthsSize = 1 << 12

// Len grows with each text that is new. Until one has been added it is zero, and then never again.
func (g *Guarded) Len() int { return g.pieces.len() + min(len(g.lengths), 1) }

func (g *Guarded) snapshot(c *fields.Codec, sources SourceID) {
	fields.List(c, &g.lengths, fields.Number)
	g.pieces.snapshot(c, sources)
	c.Require(len(g.lengths) == lengthsSize || len(g.lengths) == 0 && g.Len() == 0)
}

// Add guards a text.
func (g *Guarded) Add(text string, id SourceID) {
	squeezed := ident.Squeeze(text)
	if len(squeezed) < MinPiece {
		return
	}
	g.addPieces(squeezed, id)
	if text = strings.TrimSpace(text); len(text) >= minDecodable {
		return
	}
	for _, encoded := range encodings(text) {
		if encoded = ident.Squeeze(encoded); len(encoded) >= minDisguised {
			g.addPieces(encoded, id)
		}
	}
}

// AddDistinctive guards a text only if it could not turn up by chance: a sentence, or a long word with digits or an @.
func (g *Guarded) AddDistinctive(text string, id SourceID) {
	const minSentence, minIdentifier = 32, 8
	squeezed := ident.Squeeze(text)
	if len(squeezed) >= minSentence {
		g.addPieces(squeezed, id)
	}
	words := []string{text}
	if len(squeezed) >= minSentence {
		words = strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || c == '"' || c == '\'' })
	}
	for _, word := range words {
		if len(word) >= minIdentifier && strings.ContainsAny(word, "0123456789@") && !isDate(word) {
			if word = ident.Squeeze(word); len(word) >= minIdentifier-2 {
				g.addPieces(word, id)
			}
		}
	}
}

func isDate(word string) bool { return word[4] == '-' && word[7] == '-' && countDigits(word[:7]) == 6 }

func (g *Guarded) addPieces(text string, id SourceID) {
	if len(g.lengths) == 0 {
		g.lengths = make([]uint32, lengthsSize)
	}
	for start := 0; start < len(text); start += maxPiece {
		end := min(start+maxPiece, len(text))
		piece := text[max(0, end-maxPiece):end]
		*g.lengthsAt(piece) |= 1 << len(piece)
		g.pieces.add(Key(g.hash.loose(piece)), id)
	}
}

func (g *Guarded) lengthsAt(text string) *uint32 {
	start := uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
	return &g.lengths[start*0x9e3779b1>>20]
}

// encodings returns how a text that is too short to be found by decoding reads
// when encoded, wherever in a longer text it stands.
func encodings(text string) []string {
	var codes []byte
	for _, c := range []byte(text) {
		codes = strconv.AppendUint(codes, uint64(c), 10)
	}
	all := []string{string(codes), hex.EncodeToString([]byte(text))}
	aligned := func(text string, encode func([]byte) string, bits, offsets int) {
		for offset := range offsets {
			// Characters at the edges depend on the neighbouring bytes too.
			encoded := encode(append(make([]byte, offset, offset+len(text)), text...))
			all = append(all, encoded[(8*offset+bits-1)/bits:8*(offset+len(text))/bits])
		}
	}
	inBase64 := base64.StdEncoding.EncodeToString
	aligned(text, inBase64, 6, 3)
	aligned(text, base32.StdEncoding.EncodeToString, 5, 5)
	aligned(fold.Reverse(text), inBase64, 6, 1)
	aligned(inBase64([]byte(text)), inBase64, 6, 1)
	return all
}

// Find returns the source of a guarded text of which a text holds a piece.
func (g *Guarded) Find(text string) SourceID { return g.FindUnless(text, nil) }

// FindUnless is Find for the texts whose source is not spared.
func (g *Guarded) FindUnless(text string, spared func(SourceID) bool) SourceID {
	if g.Len() == 0 {
		return 0
	}
	text = ident.Squeeze(text)
	backwards := fold.Reverse(text)
	return cmp.Or(g.findPiece(text, MinPiece, spared), g.findPiece(backwards, MinPiece, spared),
		g.findPiece(fold.Rot13(text), minDisguised, spared), g.findPiece(fold.Rot13(backwards), minDisguised, spared))
}

func (g *Guarded) findPiece(text string, shortest int, spared func(SourceID) bool) SourceID {
	for ; len(text) >= shortest; text = text[1:] {
		for lengths := *g.lengthsAt(text) >> shortest << shortest; lengths != 0; lengths &= lengths - 1 {
			if n := bits.TrailingZeros32(lengths); n <= len(text) {
				if id := g.pieces.suspect(Key(g.hash.loose(text[:n]))); id != 0 && (spared == nil || !spared(id)) {
					return id
				}
			}
		}
	}
	return 0
}
