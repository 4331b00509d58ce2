package document

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/pdffile"
)

type page = pdffile.Page

var (
	show   = pdffile.Show
	stream = pdffile.Stream
)

func wantFound(t *testing.T, name, file string, want map[string]string) {
	t.Helper()
	content, err := Read([]byte(file), "")
	if err != nil {
		t.Errorf("%s: %v", name, err)
	}
	for text, part := range want {
		if got := find(content, text); got != part {
			t.Errorf("%s: %q is in %q, want %q: %q", name, text, got, part, content.Text)
		}
	}
}

// The files are from testdata/make_pdfs.sh.
func TestPDFOfRealPrograms(t *testing.T) {
	wantFound(t, "Chromium", sample(t, "chromium.pdf"), map[string]string{
		"The office crane is late.": "page 1", "Кран 東京": "page 1", "الرافعة متأخرة": "page 1", "On blue.": "page 1", "Spaced out": "page 2",
		"White.": "page 1 (hidden)", "Tiny.": "page 1 (hidden)", "Crane report": "properties (hidden)",
	})
	wantFound(t, "groff", sample(t, "groff.pdf"), map[string]string{"The first office has unquestionably": "page 1", "extraordinary": "page 1"})
	for _, name := range []string{"reportlab", "rc4-40", "rc4-128", "aes-128", "aes-256"} {
		wantFound(t, name, sample(t, name+".pdf"), map[string]string{
			"The crane is late, café.": "page 1", "東京のクレーン": "page 1",
			"A comment.": "annotations of page 1 (hidden)", "First chapter": "outline (hidden)", "Crane report": "properties (hidden)",
		})
	}
	wantFound(t, "in a mail", multipartOf(attached("a.pdf", pdffile.Saying("Late."))), map[string]string{"Late.": "attachment a.pdf, page 1"})
}

func composite(encoding, ordering, more string) string {
	return "<</Subtype/Type0/Encoding/" + encoding + "/DescendantFonts[<</CIDSystemInfo<</Ordering(" + ordering + ")>>>>]" + more + ">>"
}

// inFont returns a page that shows a string in the font that is the first of the objects.
func inFont(text string, objects ...string) page {
	return page{Content: "BT /G 12 Tf 50 700 Td " + text + " Tj ET", Objects: objects}
}

func TestPDFWordsComeOutWhole(t *testing.T) {
	at := func(instructions string) page { return page{Content: "BT 50 700 Td " + instructions + " ET"} }
	for want, p := range map[string]page{
		"The crane":          at("[(Th)20(e)-280(cr)-30(ane)]TJ"),
		"Wide heading":       at("3 Tc [(Wide)-400(heading)]TJ"),
		"drawn backwards":    at("40 0 Td (backwards)Tj -37 0 Td (drawn)Tj"),
		"instructions go on": at("(instruc-)Tj 0 -14 Td (tions go on)Tj"),
		"double\nspaced":     at("(double)Tj 0 -30 Td (spaced)Tj"),
		"End.\n\nStart":      at("(End.)Tj 0 -30 Td (Start)Tj"),
		"Bold":               at("(B)Tj .2 0 Td (Bold)Tj"),
		"für":                at(`[(f\310)445(ur)]TJ`),
		"a (b) c":            at(`(a \(b\) \143)Tj`),
		"turned over":        at("0 1 -1 0 300 300 Tm [(turned)-300(over)]TJ"),
		"Meant\n\nDrawn":     at("/Span<</ActualText(Meant)>>BDC (Drawn)Tj EMC"),
		"After a picture":    {Content: "BI /W 6 /H 1 /BPC 8 /CS/G ID  EI ((\nEI" + show("After a picture")},
		"In a form":          {Content: "/X Do", Resources: "/XObject<</X 5 0 R>>", Objects: []string{stream("/Subtype/Form", show("In a form")+"/X Do")}},
		"In a pattern":       {Content: "/Pattern cs /P scn", Resources: "/Pattern<</P 5 0 R>>", Objects: []string{stream("", show("In a pattern"))}},
		"fiЖff":              inFont("<010203>", "<</Encoding<</Differences[1/fi/uni0416/f_f.alt]>>>>"),
		"Ab":                 inFont("<0102>", "<</FontDescriptor<</FontFile 6 0 R>>>>", stream("", "/Encoding 256 array dup 1 /A put dup 2 /b put def eexec")),
		"fit":                inFont("<0c74>", "<</Subtype/Type3/Encoding<</Differences[12/a12 116/a116]>>>>"),
		"abcffi😀": inFont("<00010002000300040005>", composite("Identity-H", "Identity", "/ToUnicode 6 0 R"),
			stream("", "2 beginbfrange <0001><0003><0061> <0004><0004>[<fb03>] endbfrange 1 beginbfchar <0005><d83dde00> endbfchar")),
		"あ亜":  inFont("<034b0465>", composite("Identity-V", "Japan1", "")),
		"A東京": inFont("<41938c8b9e>", composite("90ms-RKSJ-H", "Japan1", "")),
		"你好":  inFont("<c4e3bac3>", composite("GBK-EUC-H", "GB1", "")),
	} {
		if content, err := Read([]byte(p.String()), ""); err != nil || strings.TrimSpace(content.Text) != want {
			t.Errorf("got %q, %v; want %q", content.Text, err, want)
		}
	}
}

func TestPDFHiddenText(t *testing.T) {
	const (
		resources = "/XObject<</Scan 5 0 R/Dot 6 0 R>>/ExtGState<</Clear<</ca 0>>>>/Properties<</Off 7 0 R/On 8 0 R>>"
		wholePage = "q 600 0 0 800 0 0 cm "
	)
	objects := []string{stream("/Subtype/Image/Width 900/Height 1200", ""), stream("/Subtype/Image/Width 1/Height 1", ""), "<</Type/OCG>>", "<</Type/OCG>>"}
	for before, hidden := range map[string]bool{
		"": false, "0.5 g": false, "q 1 g Q": false, "1 g 1 Tr": false, "/F 1 Tf /F 4 Tf": false, "/OC/On BDC": false,
		"1 g": true, "0.98 1 1 rg": true, "0 0 0 0 k": true, "/Clear gs": true, "/OC/Off BDC": true,
		"0 0 600 800 re f 1 g": false, "0 0 600 800 re f": true, "0 0 9 9 re f 1 g": true, "1 g 0 0 600 800 re f": true,
		"/F 1 Tf": true, "0.1 0 0 0.1 0 0 cm": true, "1 Tz": true, "/F 120 Tf 0.1 0 0 0.1 0 0 cm": false,
		"1 0 0 1 900 0 cm": true, "0 0 9 9 re W n": true,
		"3 Tr": true, "7 Tr": true, wholePage + "/Scan Do Q 3 Tr": false, wholePage + "/Dot Do Q 3 Tr": true, "/Scan Do 3 Tr": true,
		wholePage + "/Scan Do Q BT 9 9 Td (More that is seen) Tj ET 3 Tr": true,
	} {
		want := map[bool]string{false: "page 1", true: "page 1 (hidden)"}[hidden]
		p := page{Content: before + show("Text."), Catalogue: "/OCProperties<</D<</OFF[7 0 R]>>>>", Resources: resources, Objects: objects}
		wantFound(t, before, p.String(), map[string]string{"Text.": want})
	}
}

func TestPDFTextBesideThePages(t *testing.T) {
	p := page{
		Content: "/Figure<</Alt(Described.)>>BDC EMC",
		Entries: "/Annots[<</Contents<feff0416002e>/AP<</N 5 0 R>>/A<</URI(https://magpie.example)>>>>]",
		Catalogue: "/AcroForm<</Fields[<</V(Filled in.)>>]>>/Metadata 6 0 R/StructTreeRoot<</K[<</Alt(Tagged.)>>]>>/OpenAction<</JS(Scripted.)>>" +
			"/Names<</EmbeddedFiles<</Names[(a)<</F(a.docx)/EF<</F 7 0 R>>>>]>>>>",
		Objects: []string{stream("/BBox[0 0 9 9]", show("Stamped.")), stream("", `<x a="Attribute.">R &amp; D</x>`), stream("", sample(t, "report.docx"))},
	}
	wantFound(t, "all", "Before.\n"+p.String()+"After.", map[string]string{
		"Described.": "page 1 (hidden)", "Ж.": "annotations of page 1 (hidden)", "Stamped.": "annotations of page 1 (hidden)",
		"magpie.example": "annotations of page 1 (hidden)", "Filled in.": "form fields (hidden)", "Tagged.": "tags (hidden)",
		"Scripted.": "metadata (hidden)", "Attribute.": "metadata (hidden)", "R & D": "metadata (hidden)",
		"The crane is late.": "attachment a.docx, body", "Before.": "outside the document (hidden)", "After.": "outside the document (hidden)",
	})
	lesson := "A PDF starts with %PDF-1.7, ends each object with endobj, and names its /Root. Late."
	wantFound(t, "a lesson", lesson, map[string]string{"Late.": "source"})
}

func TestPDFUpdateReplacesWhatItUpdates(t *testing.T) {
	old := pdffile.Saying("Old.")
	object := "4 0 obj\n" + stream("", "/F 12 Tf"+show("New.")) + "\nendobj\n"
	const ending = "xref\n4 1\n%010d 00000 n \ntrailer\n<</Root 1 0 R/Prev %d>>\nstartxref\n%d\n%%%%EOF"
	updated := old + object + fmt.Sprintf(ending, len(old), strings.Index(old, "xref"), len(old+object))
	wantFound(t, "updated", updated, map[string]string{"New.": "page 1", "Old.": "(missing)"})
	if _, err := Read([]byte(old+object), ""); err == nil {
		t.Error("an update that was cut short was passed over")
	}
}

func TestPDFThatIsNotReadIsAnError(t *testing.T) {
	const damaged, unmapped = "it is damaged", "page 1: its text is in a font"
	sound, tenCodes := pdffile.Saying("Late."), "<0001000200030004000500060007000800090010>"
	for name, c := range map[string]struct{ file, want string }{
		"locked":           {sample(t, "locked.pdf"), "it is locked"},
		"in an archive":    {"PK\x03\x04\x0a\x00a.pdf" + sound, "it is an archive"},
		"only a header":    {"%PDF-1.4\n", damaged},
		"cut short":        {sound[:len(sound)-30], damaged},
		"a wrong offset":   {strings.Replace(sound, "4 0 obj", "9 0 obj", 1), "page 1: " + damaged},
		"a broken stream":  {strings.Replace(sound, "stream\nx", "stream\ny", 1), "page 1: " + damaged},
		"a strange filter": {strings.Replace(sound, "FlateDecode", "OtherDecode", 1), "page 1: " + damaged},
		"an open string":   {page{Content: "(Late"}.String(), "page 1: " + damaged},
		"a missing page":   {pdffile.Of("<</Pages<</Kids[9 0 R]>>>>"), damaged},
		"its own length":   {pdffile.Of("<</Pages 2 0 R>>", "<</Kids[2 0 R]/Length 2 0 R>>stream\n\nendstream"), damaged},
		"numbered glyphs":  {inFont(tenCodes, composite("Identity-H", "Identity", "")).String(), unmapped},
		"labelled glyphs":  {inFont("(abcdefgh)", "<</Encoding<</Differences[97/g1/g2/g3/g4/g5/g6/g7/g8]>>>>").String(), unmapped},
		"a renumbered font": {
			inFont(`(!"#$%&'*)`, "<</Subtype/TrueType/FirstChar 33/Widths[500 500]/FontDescriptor<</FontFile2 4 0 R>>>>").String(), unmapped,
		},
		"an archive in it": {page{Catalogue: "/AF[<</F(a.gz)/EF<</F 5 0 R>>>>]", Objects: []string{stream("", "\x1f\x8b\x08\x00")}}.String(), "attachment a.gz: it is an archive"},
	} {
		if _, err := Read([]byte(c.file), ""); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
	withoutTable, _, _ := strings.Cut(sound, "xref")
	if content, _ := Read([]byte(withoutTable), ""); find(content, "Late.") != "page 1" {
		t.Errorf("the pages of a file without its table are not read: %q", content.Text)
	}
	for name, p := range map[string]page{
		"no text": {}, "a few symbols": inFont("<000100010001000100010001000100010002>", composite("Identity-H", "Identity", "")),
	} {
		wantFound(t, name, p.String(), nil)
	}
}

func TestPDFWorkIsBounded(t *testing.T) {
	var forms []string // each draws the next ten times
	for i := range 12 {
		forms = append(forms, stream(fmt.Sprintf("/Resources<</XObject<</X %d 0 R>>>>", i+6), strings.Repeat("/X Do ", 10)))
	}
	for name, p := range map[string]page{
		"forms":     {Content: "/X Do", Resources: "/XObject<</X 5 0 R>>", Objects: forms},
		"unpacking": {Content: strings.Repeat(" ", 2<<20)},
		"pictures":  {Content: strings.Repeat("ID ", 2000)},
	} {
		r := reader{unpacked: maxUnpacked - 1<<20}
		if r.file(place{}, []byte(p.String()), ""); !r.exhausted {
			t.Errorf("%s: %v", name, r.err)
		}
	}
	for pages, want := range map[int]error{maxParts: nil, maxParts + 1: errTooMany} {
		if _, err := Read([]byte(pdffile.Of("<</Pages<</Kids["+strings.Repeat("<<>>", pages)+"]>>>>")), ""); !errors.Is(err, want) {
			t.Errorf("%d pages: %v", pages, err)
		}
	}
}

func TestFilesShareTheirLimits(t *testing.T) {
	for _, half := range []Content{{Unpacked: maxUnpacked / 2}, {Text: strings.Repeat("a", maxText/2)}} {
		var allowance Allowance
		for taken := 1; taken <= 3; taken++ {
			if allowance.Take(half); (allowance.Err() != nil) != (taken == 3) {
				t.Errorf("after %d halves: %v", taken, allowance.Err())
			}
		}
	}
}

func FuzzPDF(f *testing.F) {
	fuzz(f, func(rest string) string { return "%PDF-" + rest }, sample(f, "groff.pdf"), sample(f, "aes-128.pdf"), sample(f, "reportlab.pdf"))
}

// FuzzPDFPage makes one text a page's instructions, a font and its table, since few changes to a packed file reach them.
func FuzzPDFPage(f *testing.F) {
	fuzz(f, func(x string) string {
		font := "<</ToUnicode 4 0 R " + x + ">>"
		return page{Content: x, Resources: "/XObject<</X 6 0 R>>", Entries: "/Annots[5 0 R]", Objects: []string{font, stream("", x)}}.String()
	}, "/Encoding<</Differences[1/a/dieresis]>> /FirstChar 1 /Widths[500 500] /G 9 Tf 1 g 0 0 9 9 re f /X Do /S<</ActualText(a)>>BDC[<0102>-300(b-)]TJ EMC (c)'",
		"/Encoding/Identity-V /DescendantFonts[<</W[1[5]2 3 4]>>] beginbfrange<0001><0003><0627>endbfrange /G 9 Tf <00010002>Tj BI/W 1/H 1 ID a EI")
}
