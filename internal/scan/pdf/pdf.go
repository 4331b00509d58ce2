// Package pdf takes the text out of a PDF file, and tells which of it a person would not see.
//
// The streams are unpacked by pdfcpu's filters. The objects are read here: the whole of pdfcpu
// adds 5 MB and start-up time to every hook, and the readers derived from rsc.io/pdf can be
// made to loop for ever or to end the process, which no caller can recover from.
package pdf

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limits on one file. Its [Sink] bounds the bytes that are unpacked and read, and the pages.
const (
	// maxValues counts the objects and all in their arrays and dictionaries, and the entries of the fonts' tables.
	maxValues = 5_000_000
	// maxNesting bounds arrays, dictionaries and drawings within one another.
	maxNesting = 64
	// maxGlyphs is for one page.
	maxGlyphs = 500_000
)

var (
	errTooManyValues = fmt.Errorf("it has more than %d objects and values; split it", maxValues)
	errTooDeep       = fmt.Errorf("its objects are nested more than %d deep; print it to a new PDF and scan that", maxNesting)
	errTooManyGlyphs = fmt.Errorf("a page has more than %d characters; split it", maxGlyphs)

	errDamaged  = errors.New("it is damaged; open it, save it again and scan that")
	errWithin   = errors.New("it is an archive or the like with a PDF in it; unpack it and scan the files")
	errLocked   = errors.New("it is locked with a password or a certificate; save a copy without, and scan that")
	errUnmapped = errors.New("its text is in a font that does not say which letters it shows; run text recognition (OCR) on it and scan that")
)

// Sink takes what a file holds.
type Sink interface {
	// Begin starts a part, such as a page, and reports whether reading may go on.
	Begin(part string) bool
	Write(text string, hidden bool)
	// Attach takes a file within the file.
	Attach(name string, data []byte)
	// Spend counts bytes that were unpacked or read, and returns how many are left, or less than 0.
	Spend(size int) (left int)
	// Fail says that some of a part, or for "" of the file, has not been read.
	Fail(part string, err error)
}

// limit is a panic that ends the reading. Its cause is nil if the sink knows it.
type limit struct{ cause error }

const (
	header, footer = "%PDF-", "%%EOF"
	// headerWithin is how far viewers look for the header.
	headerWithin = 1024
)

// Is reports whether a file is a PDF. A text that only names the header is none.
func Is(data []byte) bool {
	at := bytes.Index(data[:min(len(data), headerWithin+len(header))], []byte(header))
	if at <= 0 {
		return at == 0
	}
	return bytes.Contains(data[at:], []byte("endobj")) && bytes.Contains(data[at:], []byte("/Root"))
}

// Read gives a file's text to the sink: the pages, each with its annotations, and then all else.
func Read(data []byte, sink Sink) { read(data, sink, maxValues) }

func read(data []byte, sink Sink, room int) {
	f := &file{sink: sink, room: room, objects: map[int]*object{}}
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case limit:
			sink.Fail("", stop.cause)
		default: // a fault here or in a filter must not end a server
			sink.Fail(f.part, fmt.Errorf("%w (%v)", errDamaged, stop))
		}
	}()
	text := string(data)
	before, _, _ := strings.Cut(text, header)
	isText := utf8.ValidString(text)
	f.isQuoted = isText && strings.Trim(before, whiteSpace+"\ufeff") != ""
	if strings.Contains(strings.Trim(before, whiteSpace), "\x00") {
		f.fail(errWithin)
	}
	if !f.open(text, len(before)) {
		return
	}
	if pages := newReader(f).all(); isText || pages == 0 { // a program may take it for a text file
		f.begin("source")
		sink.Write(strings.ToValidUTF8(text, "\ufffd"), false)
	} else if outside := strings.Trim(before+"\n"+afterFooter(text), whiteSpace); outside != "" {
		f.begin("outside the document")
		sink.Write(strings.ToValidUTF8(outside, ""), true)
	}
}

func afterFooter(text string) string {
	if at := strings.LastIndex(text, footer); at >= 0 {
		return text[at+len(footer):]
	}
	return ""
}
