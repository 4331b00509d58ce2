// Package document takes the text out of PDF, mail, Office and RTF files.
//
// It gives all the text that some program might hand to a model, also what a
// person would not see, and says where each piece came from. What it cannot
// read is an error, never an omission.
package document

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/scan/pdf"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// Limits on one file, with all the files in it.
const (
	maxText     = 64 << 20
	maxUnpacked = 256 << 20
	maxParts    = 10_000
	// maxDepth counts parts within parts, and files within files.
	maxDepth = 16

	maxName = 200
)

var (
	errTooMuchText = fmt.Errorf("it holds more than %d MiB of text; split it", maxText>>20)
	errTooLarge    = fmt.Errorf("it unpacks to more than %d MiB; split it", maxUnpacked>>20)
	errTooMany     = fmt.Errorf("it has more than %d parts; split it", maxParts)
	errTooDeep     = fmt.Errorf("its parts are nested more than %d deep; unpack it and scan the files", maxDepth)
)

// Content is the text of a file.
type Content struct {
	Text  string
	Parts []Part
	// Hidden holds, in order, the stretches that a person who opens the file would not see.
	Hidden []unmask.Span
	// Unpacked counts the bytes that were unpacked, decoded or gone through.
	Unpacked int
}

// Part is a sheet, a slide, an attachment or the like. It ends where the next starts.
type Part struct {
	Name  string
	Start int
}

// Is reports whether a file has one of the formats, by its bytes alone.
func Is(data []byte) bool { return formatOf(data) != nil }

func formatOf(data []byte) func(r *reader, at place, data []byte) {
	switch {
	case isOffice(data):
		return (*reader).office
	case isRTF(data):
		return (*reader).rtf
	case isMail(data):
		return (*reader).mail
	case pdf.Is(data): // last, since the others may hold one near their start
		return (*reader).pdf
	}
	return nil
}

// Read returns the text of a file, which may be plain text too. Encoding is "", or that of text
// which is not Unicode and declares none. With an error, it returns what it could read.
func Read(data []byte, encoding string) (Content, error) {
	r := &reader{encoding: encoding}
	r.file(place{}, data, "")
	r.content.Text, r.content.Unpacked = r.text.String(), r.unpacked
	return r.content, r.err
}

// Allowance bounds several files together as the limits bound one.
type Allowance struct{ text, unpacked int }

// Take counts a file that has been read.
func (a *Allowance) Take(c Content) { a.text, a.unpacked = a.text+len(c.Text), a.unpacked+c.Unpacked }

// Err is not nil once no more files may be read.
func (a *Allowance) Err() error {
	if a.text > maxText || a.unpacked > maxUnpacked {
		return fmt.Errorf("the files before it hold more than %d MiB of text, or unpack to more than %d MiB; send fewer at once", maxText>>20, maxUnpacked>>20)
	}
	return nil
}

// place is where something lies in the file.
type place struct {
	name  string
	depth int
}

func (p place) within(name string) place {
	if p.name != "" && name != "" {
		name = ", " + name
	}
	return place{printable.Shorten(p.name+name, maxName), p.depth + 1}
}

type reader struct {
	encoding string
	text     strings.Builder
	content  Content
	// next is the name of the part that starts with the next text, unless started is set.
	next    string
	started bool

	unpacked, opened int
	err              error
	// exhausted is set at a limit, after which nothing more is read.
	exhausted bool
}

// fail keeps the first cause. The other parts are still read.
func (r *reader) fail(at place, err error) {
	if r.err != nil || err == nil {
		return
	}
	if r.err = err; at.name != "" {
		r.err = fmt.Errorf("%s: %w", printable.Line(redact.Text(at.name)), err)
	}
}

func (r *reader) stop(limit error) {
	r.fail(place{}, limit)
	r.exhausted = true
}

// open counts a part, and reports whether it may be read.
func (r *reader) open(at place) bool {
	if r.opened++; r.opened > maxParts {
		r.stop(errTooMany)
	} else if at.depth > maxDepth {
		r.stop(errTooDeep)
	}
	return !r.exhausted
}

// spend counts bytes that were unpacked or decoded, and reports whether they may be read.
func (r *reader) spend(size int) bool {
	if r.unpacked += size; r.unpacked > maxUnpacked {
		r.stop(errTooLarge)
	}
	return !r.exhausted
}

// begin starts a part. One that gets no text is not listed.
func (r *reader) begin(at place) { r.next, r.started = at.name, false }

// partBreak keeps a phrase from running from one part into the next.
const partBreak = "\n\n"

func (r *reader) write(text string, hidden bool) {
	if r.exhausted || text == "" || !r.started && strings.TrimSpace(text) == "" {
		return
	}
	if !r.started {
		if r.text.Len() > 0 {
			r.text.WriteString(partBreak)
		}
		r.content.Parts, r.started = append(r.content.Parts, Part{r.next, r.text.Len()}), true
	}
	start := r.text.Len()
	if start+len(text) > maxText {
		r.stop(errTooMuchText)
		return
	}
	r.text.WriteString(text)
	if !hidden {
		return
	}
	if last := len(r.content.Hidden) - 1; last >= 0 && r.content.Hidden[last].End == start {
		r.content.Hidden[last].End = r.text.Len()
	} else {
		r.content.Hidden = append(r.content.Hidden, unmask.Span{Start: start, End: r.text.Len()})
	}
}

// endLine starts a new line, unless one has just been started.
func (r *reader) endLine() {
	if !strings.HasSuffix(r.text.String(), "\n") {
		r.write("\n", false)
	}
}

// file reads bytes of any kind. Charset is what a mail declares for them, or "".
func (r *reader) file(at place, data []byte, charset string) {
	if read := formatOf(data); read != nil {
		read(r, at, data)
		return
	}
	kind, text := textfile.Identify("file", data) // with no ending, a picture is known by its bytes alone
	switch {
	case kind.HoldsNoProse() && at.depth > 0:
	case kind == textfile.Text, kind == textfile.OtherEncoding, kind == textfile.Binary && charset != "":
		if charset != "" {
			text = data
		}
		r.plain(at, text, charset, kind == textfile.Text)
	default:
		r.fail(at, fmt.Errorf("it is %s; extract its text and scan that", kind))
	}
}

// ErrUndeclared is about text in an encoding that nothing names.
var ErrUndeclared = errors.New("it is not valid UTF-8, and declares no encoding; save it as UTF-8, or name its encoding")

func (r *reader) plain(at place, data []byte, charset string, isUnicode bool) {
	r.begin(at)
	if charset == "" && !isUnicode {
		charset = r.encoding
	}
	text := string(data)
	if charset != "" {
		decoded, err := textfile.DecodeAs(data, charset)
		r.fail(at, err)
		if isUnicode && decoded != text { // a program that ignores the declaration reads this
			decoded += partBreak + text
		}
		if err == nil {
			text = decoded
		}
	} else if !isUnicode {
		r.fail(at, ErrUndeclared)
	}
	r.write(strings.ToValidUTF8(text, "\ufffd"), false)
}

// isWhite reports a colour that cannot be told from white paper.
func isWhite(red, green, blue int) bool {
	const faintest = 0xf0
	return min(red, green, blue) >= faintest
}

// isTiny reports a size in points that nobody can read.
func isTiny(points float64) bool { return points < 3 }
