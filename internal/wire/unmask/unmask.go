// Package unmask undoes encodings, so that what they hide can be scanned.
//
// Only the stretches of a text that look encoded are decoded. Each becomes a
// [View], which is searched for further layers in turn and can map any part of
// itself back to the original bytes. Views are made one at a time and in pieces,
// so memory does not grow with the text.
package unmask

import (
	"fmt"
	"slices"
)

// Limits on one text.
const (
	// MaxDepth is how many layers of encoding are undone.
	MaxDepth = 6
	// All views together hold at most this many bytes for each byte of the
	// text, and freeBytes more.
	bytesPerByte = 5
	freeBytes    = 256 << 10

	// A long stretch is decoded in pieces that overlap by more than any phrase
	// or credential is long.
	pieceSize    = 128 << 10
	pieceOverlap = 8 << 10
	// context is how much of the text around an escape goes into its view.
	context = 160
)

// Errors of [Walk].
var (
	ErrTooDeep = fmt.Errorf("the text is encoded more than %d layers deep", MaxDepth)
	ErrTooMuch = fmt.Errorf("undoing the text's encodings gives more than %d times its size", bytesPerByte)
)

// Disguise names an encoding.
type Disguise string

// The disguises that are undone here.
const (
	Base64             Disguise = "base64"
	Base32             Disguise = "base32"
	Hex                Disguise = "hex"
	CharacterCodes     Disguise = "character codes"
	Percent            Disguise = "percent-encoding"
	Entities           Disguise = "HTML entities"
	Backslashes        Disguise = "backslash escapes"
	QuotedPrintable    Disguise = "quoted-printable"
	TagCharacters      Disguise = "tag characters"
	VariationSelectors Disguise = "variation selectors"
	ZeroWidth          Disguise = "invisible characters"
	Markup             Disguise = "HTML tags"
	TerminalCodes      Disguise = "terminal codes"
	Rot13              Disguise = "ROT13"
	Reversal           Disguise = "reversal"
)

// Span is a range of byte offsets.
type Span struct{ Start, End int }

// mapping leads from a view back to the text that it was decoded from.
type mapping interface {
	// source returns the span that s came from, and what was undone in it, which
	// is nothing for text that was only copied.
	source(s Span) (Span, Disguise)
}

// View is the original text, or a part of it with disguises undone. A view is
// valid only during the call that receives it, and so is its Text: clone what you keep.
type View struct {
	Text    string
	parent  *View
	mapping mapping
	depth   int
}

// Original maps a span of the view to the original text, and names the
// disguises on the way, outermost first.
func (v *View) Original(s Span) (Span, []Disguise) {
	var disguises []Disguise
	for ; v.parent != nil; v = v.parent {
		var disguise Disguise
		if s, disguise = v.mapping.source(s); disguise != "" {
			disguises = append(disguises, disguise)
		}
	}
	slices.Reverse(disguises)
	return s, disguises
}

// Reveals reports whether a span reads differently than in the view's parent:
// something in it, or next to it, was decoded.
func (v *View) Reveals(s Span) bool {
	return v.decoded(Span{max(0, s.Start-1), min(len(v.Text), s.End+1)})
}

// decoded reports whether any of a span is new in this view.
func (v *View) decoded(s Span) bool {
	if v.parent == nil {
		return true
	}
	_, disguise := v.mapping.source(s)
	return disguise != ""
}

// Hints are offsets in a view, in order, at which a word looks scrambled. ROT13
// and reversal cannot be told from the bytes alone.
type Hints struct{ Rotated, Reversed []int }

// Walk calls visit with the text itself and then with each decoded view. It stops
// with an error at a limit, when some of the text may not have been seen.
func Walk(text string, visit func(*View) Hints) error {
	w := walker{visit: visit, budget: freeBytes + bytesPerByte*len(text)}
	w.explore(&View{Text: text})
	return w.err
}

type walker struct {
	visit  func(*View) Hints
	budget int
	err    error
	// buffers is indexed by depth, and made when something is first decoded.
	buffers *[MaxDepth + 1]buffers
}

// buffers holds the views made from one parent, one after the other.
type buffers struct {
	text    []byte
	rewrite rewrite
	radix   radixDecoder
}

func (w *walker) buffersFor(parent *View) *buffers {
	if w.buffers == nil {
		w.buffers = new([MaxDepth + 1]buffers)
	}
	return &w.buffers[parent.depth]
}

func (w *walker) explore(v *View) {
	hints := w.visit(v)
	w.undoEscapes(v)
	w.undoMarkup(v)
	w.undoRadix(v)
	w.undoNumbers(v)
	w.unscramble(v, hints)
}

// viewCost makes many tiny views count against the budget too.
const viewCost = 16

func (w *walker) descend(parent *View, text string, m mapping) {
	switch w.budget -= len(text) + viewCost; {
	case w.err != nil:
	case parent.depth == MaxDepth:
		w.err = ErrTooDeep
	case w.budget < 0:
		w.err = ErrTooMuch
	default:
		w.explore(&View{Text: text, parent: parent, mapping: m, depth: parent.depth + 1})
	}
}
