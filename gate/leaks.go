package gate

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/ident"
)

const (
	// A guarded text is found by pieces of its letters and digits. Shorter ones
	// would turn up by chance.
	minPiece, maxPiece = 4, 24
	// minEncoded is the shortest run that is tried as base64, base32 or hex.
	minEncoded = 8
	// maxDecodings is how many layers of encoding are undone.
	maxDecodings = 3
)

// guarded holds texts that must not leave, and finds them whatever their case,
// spacing or direction.
type guarded struct {
	lengths map[key]uint32 // by a piece's first bytes, a bit for each length
	pieces  map[key]sightingID
}

func (g *guarded) add(text string, id sightingID) {
	if g.pieces == nil {
		g.lengths, g.pieces = map[key]uint32{}, map[key]sightingID{}
	}
	text = ident.Squeeze(text)
	for start := 0; start < len(text) && len(text) >= minPiece; start += maxPiece {
		end := min(start+maxPiece, len(text))
		piece := text[max(0, end-maxPiece):end]
		g.lengths[hash(piece[:minPiece])] |= 1 << len(piece)
		g.pieces[hash(piece)] = id
	}
}

func (g *guarded) find(text string) sightingID {
	if len(g.pieces) == 0 {
		return 0
	}
	text = ident.Squeeze(text)
	for _, view := range []string{text, reverse(text)} {
		for ; len(view) >= minPiece; view = view[1:] {
			for lengths := g.lengths[hash(view[:minPiece])]; lengths != 0; lengths &= lengths - 1 {
				if n := bits.TrailingZeros32(lengths); n <= len(view) && g.pieces[hash(view[:n])] != 0 {
					return g.pieces[hash(view[:n])]
				}
			}
		}
	}
	return 0
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// views returns a text and what it says once its encodings are undone.
func views(text string) []string {
	all := []string{text}
	for depth, start := 0, 0; depth < maxDecodings && start < len(all); depth++ {
		layer := all[start:]
		start = len(all)
		for _, view := range layer {
			if plain := ident.Unescape(view); plain != view {
				all = append(all, plain)
			}
			if decoded := decodeRuns(view); decoded != "" {
				all = append(all, decoded)
			}
		}
	}
	return all
}

var decoders = []func(string) ([]byte, error){
	hex.DecodeString,
	base64.RawStdEncoding.DecodeString,
	base64.RawURLEncoding.DecodeString,
	base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString,
}

// decodeRuns returns the text hidden in runs of base64, base32 or hex. The lines
// of a wrapped run are joined again.
func decodeRuns(text string) string {
	var decoded strings.Builder
	for run := range strings.FieldsFuncSeq(text, endsEncoded) {
		if len(run) < minEncoded || !strings.ContainsAny(run[1:], "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
			continue
		}
		plain := decodeRun(run)
		if plain == nil && strings.Contains(run, "/") { // in a link's path
			for part := range strings.SplitSeq(run, "/") {
				decoded.Write(decodeRun(part))
			}
		}
		decoded.Write(plain)
		if wrapped := len(run) == 60 || len(run) == 64 || len(run) == 76; !wrapped && decoded.Len() > 0 {
			decoded.WriteByte(' ')
		}
	}
	return decoded.String()
}

func decodeRun(run string) []byte {
	for _, decode := range decoders {
		if plain, err := decode(run); err == nil && len(run) >= minEncoded && utf8.Valid(plain) {
			return plain
		}
	}
	return nil
}

func endsEncoded(r rune) bool {
	letter := 'a' <= r|0x20 && r|0x20 <= 'z'
	return !letter && (r < '/' || r > '9') && r != '+' && r != '-' && r != '_'
}
