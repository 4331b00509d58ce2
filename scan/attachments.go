package scan

import (
	"cmp"
	"crypto/sha256"
	"strings"

	"github.com/vouchgate/vouchgate/internal/scan/document"
	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

const (
	// attachmentMemory bounds the texts that are kept, since a conversation sends its files again with each turn.
	attachmentMemory = 64 << 20
	// attachmentsAtOnce bounds memory, since a small file may unpack to a large one.
	attachmentsAtOnce = 2
)

type attachment struct {
	content document.Content
	err     error
}

var (
	recentAttachments = lru.New[[sha256.Size]byte, attachment](attachmentMemory)
	openAttachments   = make(chan struct{}, attachmentsAtOnce)
)

// Attachments reads the files that one request or message carries. Together they have the limits
// of one file. The zero value is ready to use, by one goroutine at a time.
type Attachments struct{ allowance document.Allowance }

// Read is [Extract] for a PDF, mail, DOCX, XLSX, PPTX or RTF file, and reports false for any other.
// If not all of the file can be read, a scan of the document blocks under the rule "file.unread".
// The process remembers the text of recent files, so one that comes again is not unpacked again.
func (a *Attachments) Read(file []byte) (doc Document, isDocument bool) {
	if len(file) == 0 || !document.Is(file) {
		return Document{}, false
	}
	read := attachment{err: a.allowance.Err()}
	if read.err == nil {
		read = readAttachment(file)
		a.allowance.Take(read.content)
	}
	return Document{Text: read.content.Text, Layout: &Layout{read.content.Parts, read.content.Hidden, read.err}}, true
}

func readAttachment(file []byte) attachment {
	key := sha256.Sum256(file)
	read, found := recentAttachments.Get(key)
	if found {
		read.content.Unpacked = 0
		return read
	}
	openAttachments <- struct{}{}
	defer func() { <-openAttachments }()
	read.content, read.err = document.Read(file, "")
	const overhead, perSpan, perPart = 512, 16, 256
	weight := overhead + len(read.content.Text) + perSpan*len(read.content.Hidden) + perPart*len(read.content.Parts)
	recentAttachments.Put(key, read, int64(weight))
	return read
}

// Join makes one document of several, each on a line of its own, and keeps the [Layout] of each.
// It has the first one's source, and is not trusted.
func Join(docs ...Document) (whole Document) {
	texts, layout, start := make([]string, len(docs)), new(Layout), 0
	for i, doc := range docs {
		if l := doc.Layout; l != nil {
			for _, part := range l.parts {
				layout.parts = append(layout.parts, document.Part{Name: part.Name, Start: start + part.Start})
			}
			layout.parts = append(layout.parts, document.Part{Start: start + len(doc.Text)})
			for _, span := range l.hidden {
				layout.hidden = append(layout.hidden, unmask.Span{Start: start + span.Start, End: start + span.End})
			}
			layout.unread, whole.Layout = cmp.Or(layout.unread, l.unread), layout
		}
		texts[i], start = doc.Text, start+len(doc.Text)+len("\n")
	}
	if whole.Text = strings.Join(texts, "\n"); len(docs) > 0 {
		whole.Source = docs[0].Source
	}
	return whole
}
