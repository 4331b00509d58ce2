package scan

import (
	"sort"

	"github.com/vouchgate/vouchgate/internal/scan/document"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// Layout says where the text of a file came from, and which of it a person would not see.
type Layout struct {
	parts  []document.Part
	hidden []unmask.Span
	// unread says what is missing from an attachment's text, which then never scans clean.
	unread error
}

// Extract returns the text of a mail, or of a PDF, DOCX, XLSX, PPTX, RTF or plain text file, for a scan at
// the context stage. It goes by the bytes. Encoding is "", or names that of text which is not
// Unicode and declares none, such as "windows-1252".
//
// An error says what could not be read. The document then holds the rest: an attack may
// show in it, but it must not be taken for clean.
func Extract(file []byte, encoding string) (Document, error) {
	content, err := document.Read(file, encoding)
	return Document{Text: content.Text, Layout: &Layout{parts: content.Parts, hidden: content.Hidden}}, err
}

// Part returns the name of the sheet, slide or other part that holds an offset of the text, and
// where it starts. For plain text, and for a nil Layout, the name is "".
func (l *Layout) Part(offset int) (name string, start int) {
	if l == nil {
		return "", 0
	}
	after := sort.Search(len(l.parts), func(i int) bool { return l.parts[i].Start > offset })
	if after == 0 {
		return "", 0
	}
	return l.parts[after-1].Name, l.parts[after-1].Start
}
