// Package pdffile writes small PDF files for tests.
package pdffile

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"strings"
)

// Of returns a file of objects, which are numbered from 1. The first is the catalogue.
func Of(objects ...string) string {
	var file, table strings.Builder
	file.WriteString("%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
	for i, object := range objects {
		fmt.Fprintf(&table, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	const ending = "xref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n"
	return file.String() + fmt.Sprintf(ending, len(objects)+1, table.String(), file.Len())
}

// Stream returns a packed stream, with more entries for its dictionary.
func Stream(entries, content string) string {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	_, _ = writer.Write([]byte(content)) // a buffer does not fail
	_ = writer.Close()
	return fmt.Sprintf("<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", entries, packed.Len(), packed.String())
}

// Page is a file of one page. Its font /F is Helvetica, and /G is object 5.
type Page struct {
	// Content follows instructions that set the font /F in 12 points.
	Content string
	// These are more entries for the dictionaries.
	Catalogue, Entries, Resources string
	// Objects are numbered from 5.
	Objects []string
}

// String returns the file.
func (p Page) String() string {
	return Of(append([]string{
		"<</Type/Catalog/Pages 2 0 R " + p.Catalogue + ">>",
		"<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 600 800]>>",
		"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/G 5 0 R>>" + p.Resources + ">>" + p.Entries + ">>",
		Stream("", "/F 12 Tf "+p.Content),
	}, p.Objects...)...)
}

// Show returns the instructions for lines of ASCII without brackets.
func Show(lines ...string) string {
	return " BT 14 TL 50 700 Td (" + strings.Join(lines, ")'(") + ")' ET "
}

// Saying returns a file that shows those lines.
func Saying(lines ...string) string { return Page{Content: Show(lines...)}.String() }
