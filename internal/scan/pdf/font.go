package pdf

import (
	"cmp"
	_ "embed" // the lists
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed names.txt
var listFile string

var lists = wordlist.Lazy[struct {
	Charsets                         map[string]wordlist.List
	KeysWithoutText, KeysOfTextFiles wordlist.List
}](listFile)

// font says which letters a string shows, and how wide they are.
type font struct {
	toUnicode *codeTable
	// names has the glyph of each code in a font of single bytes. The others are composite.
	names *[256]string
	// isDrawn is set for a font whose glyphs are little drawings, often without real names.
	isDrawn, isOrnament bool

	codes *codeTable
	// isIdentity is set if a code is the glyph's number, and isUTF16 if it is the letter.
	isIdentity, isUTF16, isVertical bool
	// charset is that of the codes, if they are in one such as Shift JIS.
	charset    encoding.Encoding
	collection []rune

	// widths and height are in multiples of the font's size.
	widths       map[uint32]float64
	defaultWidth float64
	height       float64

	shapes map[string]shape
}

// shape is one glyph of a font. Its letters are "" if they are not known.
type shape struct {
	letters string
	width   float64
	// unmapped is its code if it may be a letter that is not known.
	unmapped string
}

const (
	thousandth = 0.001
	// usualWidth is that of a letter in running text.
	usualWidth = 0.5
)

// fontOf takes one that is missing for a standard font, as viewers do.
func (r *reader) fontOf(definition value) *font {
	if known := r.fonts[definition.compound]; known != nil {
		return known
	}
	t := &font{toUnicode: r.codeTable(r.get(definition, "ToUnicode")), widths: map[uint32]float64{}, height: 1, shapes: map[string]shape{}}
	r.fonts[definition.compound] = t
	if parts := r.list(definition, "DescendantFonts"); len(parts) > 0 {
		r.compositeFont(t, definition, r.resolve(parts[0]))
	} else {
		r.keep(len(t.names))
		t.isDrawn = r.get(definition, "Subtype").text == "Type3"
		r.nameGlyphs(t, definition)
		r.measureGlyphs(t, definition)
	}
	return t
}

func (r *reader) nameGlyphs(t *font, definition value) {
	t.names = new([256]string)
	encodings, family := standardFonts().Encodings, r.get(definition, "BaseFont").text
	family = family[:min(len(family), maxLetters)]
	base := encodings[cmp.Or(r.get(definition, "Encoding").text, r.get(definition, "Encoding", "BaseEncoding").text)]
	t.isOrnament = strings.HasSuffix(family, "ZapfDingbats") && r.get(definition, "FontDescriptor").kind == null
	switch {
	case base != nil:
	case r.ownEncoding(t, r.get(definition, "FontDescriptor", "FontFile")):
	case family == "Symbol", strings.HasSuffix(family, "+Symbol"):
		base = encodings["SymbolEncoding"]
	case r.isRenumbered(definition):
	case r.get(definition, "Subtype").text == "TrueType":
		base = encodings["WinAnsiEncoding"]
	default:
		base = encodings["StandardEncoding"]
	}
	copy(t.names[:], base)
	code := 0
	for _, item := range r.list(definition, "Encoding", "Differences") {
		if item = r.resolve(item); item.kind == number {
			code = item.integer()
		} else if code >= 0 && code < len(t.names) {
			t.names[code] = item.text
			code++
		}
	}
}

// isRenumbered reports a TrueType font that was cut down to the glyphs in use, and gave them new codes without gaps.
func (r *reader) isRenumbered(definition value) bool {
	isUnused := func(width value) bool { return r.resolve(width).number == 0 }
	widths := r.list(definition, "Widths")
	endsEarly := len(widths) > 0 && r.get(definition, "FirstChar").integer()+len(widths) <= 'z'
	return r.get(definition, "FontDescriptor", "FontFile2").isStream() && endsEarly && !slices.ContainsFunc(widths[1:], isUnused)
}

// ownEncoding reads lines such as "dup 12 /fi put" at the start of a Type 1 font, and reports whether there are any.
func (r *reader) ownEncoding(t *font, program value) (found bool) {
	head, _, _ := strings.Cut(r.unpack(program), "eexec")
	_, head, _ = strings.Cut(head, "/Encoding")
	p := parser{text: head, room: &r.room}
	for v := p.next(); v.kind != end && !v.is("def"); v = p.next() {
		if !v.is("dup") {
			continue
		}
		if code, glyph := p.next().integer(), p.next(); code >= 0 && code < len(t.names) && glyph.kind == name {
			t.names[code], found = glyph.text, true
		}
	}
	return found
}

func (r *reader) measureGlyphs(t *font, definition value) {
	unit, widths := thousandth, r.list(definition, "Widths")
	if m := r.numbers(6, definition, "FontMatrix"); t.isDrawn && m != nil {
		unit = m[0]
	}
	if len(widths) == 0 {
		t.standardWidths(r.get(definition, "BaseFont").text)
		return
	}
	t.defaultWidth = r.get(definition, "FontDescriptor", "MissingWidth").number * unit
	first, sum, count := max(r.get(definition, "FirstChar").integer(), 0), 0.0, 0.0
	for i, item := range widths[:min(len(widths), len(t.names))] {
		width := r.resolve(item).number * unit
		t.widths[uint32(first+i)] = width
		if width != 0 {
			sum, count = sum+math.Abs(width), count+1
		}
	}
	if t.isDrawn && count > 0 && unit != thousandth { // it has units of its own, so only its widths tell its size
		t.height = sum / count / usualWidth
	}
}

// standardWidths is for the fonts that every viewer has, of which a file need give no widths.
func (t *font) standardWidths(family string) {
	const courierWidth = 0.6
	family = family[:min(len(family), maxLetters)]
	if t.defaultWidth = usualWidth; strings.HasPrefix(family, "Courier") {
		t.defaultWidth = courierWidth
		return
	}
	widths := standardFonts().Widths[family]
	if widths == nil && strings.Contains(family, "Bold") {
		widths = standardFonts().Widths["Helvetica-Bold"]
	} else if widths == nil {
		widths = standardFonts().Widths["Helvetica"]
	}
	byGlyph := map[string]string{}
	for code, glyph := range standardFonts().Encodings["WinAnsiEncoding"] {
		byGlyph[glyph] = widths[code]
	}
	for code, glyph := range t.names {
		if width, err := strconv.Atoi(byGlyph[glyph]); err == nil {
			t.widths[uint32(code)] = float64(width) * thousandth
		}
	}
}

func (r *reader) compositeFont(t *font, definition, glyphs value) {
	codes := r.get(definition, "Encoding")
	t.codes = r.codeTable(codes)
	predefined := cmp.Or(codes.text, t.codes.base)
	predefined = predefined[:min(len(predefined), maxLetters)]
	t.isIdentity = strings.HasPrefix(predefined, "Identity")
	t.isUTF16 = strings.Contains(predefined, "-UCS2") || strings.Contains(predefined, "-UTF16")
	t.isVertical = strings.HasSuffix(predefined, "-V") || r.get(codes, "WMode").number == 1
	for charset, starts := range lists().Charsets {
		if starts.Any(strings.HasPrefix, predefined) {
			t.charset = textfile.FindEncoding(charset)
		}
	}
	t.collection = collection(r.get(glyphs, "CIDSystemInfo", "Ordering").text)
	if t.defaultWidth = 1; r.get(glyphs, "DW").kind == number {
		t.defaultWidth = r.get(glyphs, "DW").number * thousandth
	}
	for items := r.list(glyphs, "W"); len(items) >= 2; items = items[2:] {
		first, second := max(r.resolve(items[0]).integer(), 0), r.resolve(items[1])
		if second.kind == array {
			for i, width := range second.items {
				r.setWidth(t, first+i, width)
			}
		} else if len(items) > 2 {
			for glyph := first; glyph <= min(second.integer(), math.MaxUint16); glyph++ {
				r.setWidth(t, glyph, items[2])
			}
			items = items[1:]
		}
	}
}

func (r *reader) setWidth(t *font, glyph int, width value) {
	if w := r.resolve(width).number * thousandth; w != t.defaultWidth {
		r.keep(1)
		t.widths[uint32(glyph)] = w
	}
	r.spend(stepCost)
}

// codeLength returns that of the first code in a string.
func (t *font) codeLength(text string) int {
	length := 2
	switch first := text[0]; {
	case t.names != nil:
		length = 1
	case t.codes.lengths[first] > 0:
		length = int(t.codes.lengths[first])
	case t.isUTF16 && first&0xfc == 0xd8:
		length = 4
	case t.charset != nil:
		if alone, _ := t.charset.NewDecoder().String(text[:1]); first < 0x80 || plainLetters(alone) != "" {
			length = 1
		}
	}
	return min(length, len(text))
}

func (r *reader) shape(t *font, code string) shape {
	s, known := t.shapes[code]
	if known {
		return s
	}
	glyph, isNumbered := bigEndian(code), t.names != nil || t.isIdentity
	if t.names == nil {
		if listed, found := t.codes.numbers[glyph]; found {
			glyph, isNumbered = listed, true
		}
	}
	stated := t.toUnicode.letters[bigEndian(code)]
	r.spend(len(stated))
	s.letters = cmp.Or(plainLetters(stated), plainLetters(t.encodedLetters(code)))
	if s.letters == "" && isNumbered && int(glyph) < len(t.collection) {
		s.letters = plainLetters(string(t.collection[glyph]))
	}
	if width, found := t.widths[glyph]; found && isNumbered {
		s.width = width
	} else if s.width = t.defaultWidth; !isNumbered && len(s.letters) == 1 {
		s.width = usualWidth
	}
	if s.letters == "" && (t.names == nil || !namesSymbol(t.names[code[0]])) {
		s.unmapped = code
	}
	r.keep(1)
	t.shapes[code] = s
	return s
}

// namesSymbol tells a name such as "summationdisplay" from a mere label such as "g17".
func namesSymbol(glyph string) bool {
	const shortest = 5
	return len(glyph) >= shortest && !strings.ContainsAny(glyph[:min(len(glyph), maxLetters)], ".0123456789")
}

// encodedLetters goes by the font's encoding, for a code that its table of letters lacks.
func (t *font) encodedLetters(code string) string {
	switch {
	case t.isOrnament:
		return "•"
	case t.names != nil:
		glyph := t.names[code[0]]
		if letters := lettersOfGlyph(glyph); letters != "" {
			return letters
		} else if len(glyph) <= len("char255") && strings.TrimLeft(glyph, "achr") == strconv.Itoa(int(code[0])) { // as TeX names the glyphs of a bitmap font
			return texLetters(code[0])
		}
	case t.isUTF16:
		return fromUTF16(code)
	case t.charset != nil:
		letters, _ := t.charset.NewDecoder().String(code) // what it cannot decode is not known
		return letters
	}
	return ""
}

// texLetters knows the ligatures of TeX's two usual encodings, which are otherwise close to Latin-1.
func texLetters(code byte) string {
	if at := strings.IndexByte("\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f", code); at >= 0 {
		ligatures := [...]string{"ff", "fi", "fl", "ffi", "ffl"}
		return ligatures[at%len(ligatures)]
	}
	return string(rune(code))
}
