package unmask

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

const (
	// shortestRun is the least that is tried as base64, base32 or hex.
	shortestRun = 16
	notADigit   = 0xff
)

// radix is an encoding in which each character carries the same number of bits.
type radix struct {
	disguise Disguise
	bits     int
	values   *[256]byte
	// alignments is how many starting points are tried, since a run may begin
	// with characters that are no part of the encoding.
	alignments int
}

var (
	base64Values = valuesOf(ascii.Alphanumeric+"+/", ascii.Alphanumeric+"-_")
	base32Values = valuesOf(ascii.UpperCase+"234567", ascii.LowerCase+"234567")
	hexValues    = valuesOf("0123456789abcdef", "0123456789ABCDEF")

	radixBase64 = radix{Base64, 6, &base64Values, 4}
	radixBase32 = radix{Base32, 5, &base32Values, 1}
	radixHex    = radix{Hex, 4, &hexValues, 2}

	inRun         = ascii.SetOf(ascii.Alphanumeric + "+/-_")
	hexDigits     = ascii.SetOf("0123456789abcdefABCDEF")
	alphanumerics = ascii.SetOf(ascii.Alphanumeric)
)

func valuesOf(alphabets ...string) (values [256]byte) {
	for i := range values {
		values[i] = notADigit
	}
	for _, alphabet := range alphabets {
		for i := range len(alphabet) {
			values[alphabet[i]] = byte(i)
		}
	}
	return values
}

// unbroken reports whether eight bytes could all be base64: none is beyond ASCII,
// or below '+', as a space is.
func unbroken(block uint64) bool { return (block|(block-'+'*hot.LowBits))&hot.HighBits == 0 }

// nextRun returns the first run of at least shortestRun base64 characters at or
// after from. Such a run covers one of the blocks tested here and half of a
// neighbour, and few words of prose do.
func nextRun(text string, from int) (Span, bool) {
	for i := from; i+8 <= len(text); i += 8 {
		if !unbroken(hot.EightBytes(text[i : i+8])) {
			continue
		}
		if i >= 4 && i+12 <= len(text) && !unbroken(hot.EightBytes(text[i-4:])) && !unbroken(hot.EightBytes(text[i+4:])) {
			continue
		}
		run := Span{i, inRun.Skip(text, i)}
		if run.End < i+8 {
			continue
		}
		run.Start = from + inRun.SkipBack(text[from:], i-from)
		if run.End-run.Start >= shortestRun {
			return run, true
		}
	}
	return Span{}, false
}

// withWrappedLines extends a run over the lines that it was wrapped onto.
func withWrappedLines(text string, run Span) Span {
	const widestBreak = 24
	for line := run; line.End-line.Start >= shortestRun; {
		gap := text[run.End:min(len(text), run.End+widestBreak)]
		line.Start = run.End + len(gap) - len(strings.TrimLeft(gap, " \t\r\n>\"',\\"))
		if line.End = inRun.Skip(text, line.Start); line.End > line.Start {
			run.End = line.End
		}
	}
	return run
}

func (w *walker) undoRadix(v *View) {
	for run, ok := nextRun(v.Text, 0); ok && w.err == nil; run, ok = nextRun(v.Text, run.End) {
		run = withWrappedLines(v.Text, run)
		if !v.Reveals(run) {
			continue
		}
		for start := run.Start; w.err == nil; start += pieceSize - pieceOverlap {
			w.buffersFor(v).radix.decode(w, v, Span{start, min(run.End, start+pieceSize)}, start > run.Start)
			if start+pieceSize >= run.End {
				break
			}
		}
	}
}

// radixDecoder holds the buffers that the runs of one view share.
type radixDecoder struct {
	values  []byte
	offsets []int32 // of each value's character, from the start of the piece
	decoded []byte
}

// decode tries a piece of a run in the encodings that its characters fit.
func (d *radixDecoder) decode(w *walker, v *View, piece Span, continues bool) {
	var total, upper, lower, hex, base32 int
	for _, c := range []byte(v.Text[piece.Start:piece.End]) {
		total += hot.OneIf(inRun[c])
		upper += hot.OneIf(c-'A' < 26)
		lower += hot.OneIf(c-'a' < 26)
		hex += hot.OneIf(hexValues[c] != notADigit)
		base32 += hot.OneIf(base32Values[c] != notADigit)
	}
	// A run may take in a word before or after it, so "nearly all" must do.
	nearlyAll := total - total/4
	if hex >= nearlyAll {
		d.decodeAs(w, v, piece, radixHex)
	}
	if digits := base32 - upper - lower; base32 >= total-total/16 && digits > 0 && (max(upper, lower)+digits >= nearlyAll) {
		r := radixBase32
		if continues {
			r.alignments = 8
		}
		d.decodeAs(w, v, piece, r)
	}
	// The base64 of any text has capitals, which most paths and words do not.
	if upper > total/12 && upper > 1 && lower > 0 || upper > 4 {
		d.decodeAs(w, v, piece, radixBase64)
	}
}

func (d *radixDecoder) decodeAs(w *walker, v *View, piece Span, r radix) {
	size := piece.End - piece.Start
	if cap(d.values) < size {
		d.values, d.offsets, d.decoded = make([]byte, 2*size), make([]int32, 2*size), make([]byte, 2*size)
	}
	values, offsets, count := d.values[:size], d.offsets[:size], 0
	for i, c := range []byte(v.Text[piece.Start:piece.End]) {
		values[count], offsets[count] = r.values[c], int32(i)
		count += hot.OneIf(r.values[c] != notADigit)
	}
	for skip := range min(r.alignments, count) {
		decoded := unpack(d.decoded[:size], values[skip:count], r.bits)
		for found, ok := nextReadable(decoded, 0); ok; found, ok = nextReadable(decoded, found.End) {
			w.descend(v, hot.Borrow(decoded[found.Start:found.End]), &radixMapping{r, piece.Start, found.Start, offsets[skip:count]})
		}
	}
}

// unpack joins values of so many bits into bytes.
func unpack(into, values []byte, bits int) []byte {
	n := 0
	for ; bits == 6 && len(values) >= 4; values, n = values[4:], n+3 {
		into[n], into[n+1], into[n+2] = values[0]<<2|values[1]>>4, values[1]<<4|values[2]>>2, values[2]<<6|values[3]
	}
	held, heldBits := 0, 0
	for _, value := range values {
		held, heldBits = held<<bits|int(value), heldBits+bits
		if heldBits >= 8 {
			heldBits -= 8
			into[n] = byte(held >> heldBits)
			n++
		}
	}
	return into[:n]
}

type radixMapping struct {
	radix
	pieceStart, firstByte int
	offsets               []int32
}

func (m *radixMapping) source(s Span) (Span, Disguise) {
	last := len(m.offsets) - 1
	start := m.offsets[min(last, (m.firstByte+s.Start)*8/m.bits)]
	end := m.offsets[min(last, max(0, (m.firstByte+s.End)*8-1)/m.bits)] + 1
	return Span{m.pieceStart + int(start), m.pieceStart + int(end)}, m.disguise
}
