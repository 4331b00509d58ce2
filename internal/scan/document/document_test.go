package document

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// sample returns a file that python-docx, XlsxWriter or python-pptx wrote.
func sample(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// zipped takes names and contents in turn.
func zipped(entries ...string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	entries = append(entries, "[Content_Types].xml", "<Types/>")
	for i := 0; i < len(entries); i += 2 {
		entry, _ := writer.Create(entries[i]) // a buffer does not fail
		_, _ = entry.Write([]byte(entries[i+1]))
	}
	_ = writer.Close()
	return archive.String()
}

// multipartOf takes each part with its headers.
func multipartOf(parts ...string) string {
	return "From: a@magpie.example\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\nBefore.\r\n--b\r\n" + strings.Join(parts, "\r\n--b\r\n") + "\r\n--b--\r\nAfter."
}

func attached(name, content string) string {
	return "Content-Disposition: attachment; filename=" + name + "\r\nContent-Transfer-Encoding: base64\r\n\r\n" + base64.StdEncoding.EncodeToString([]byte(content))
}

// find returns the part that holds a text, with " (hidden)" if it is.
func find(c Content, text string) string {
	at := strings.Index(c.Text, text)
	if at < 0 {
		return "(missing)"
	}
	name := ""
	for _, part := range c.Parts {
		if part.Start <= at {
			name = part.Name
		}
	}
	for _, span := range c.Hidden {
		if span.Start <= at && at < span.End {
			name += " (hidden)"
		}
	}
	return name
}

const letter = `{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Gothic;}}{\colortbl;\red255\green255\blue255;}
\f0 The cra{\*\bkmkstart x}{\b ne} is\~late, caf\'e9.\par {\f1 \'ca\'f0\'e0\'ed} {\f2 \'93\'8c\'8b\'9e} \u1046?\u-10179?\u-8704?!\par
{\v Vanished.}{\cf1 White.}\fs2 Tiny.\plain  Plain.{\*\annotation A comment.}{\pict\bin3 {{{}{\pict 89504e47}}`

func TestTextIsFoundInItsPart(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want map[string]string
	}{
		"Word": {sample(t, "report.docx"), map[string]string{
			"The crane is late.": "body", "Größe 東京": "body", "A header.": "header1", "A comment.": "comments (hidden)",
			"Vanished.": "body (hidden)", "White.": "body (hidden)", "Tiny.": "body (hidden)",
		}},
		"Word's corners": {zipped("word/document.xml", `<w:p><w:r><w:delText>Deleted.</w:delText></w:r><w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>Sh_x006F_wn.</w:t></w:r>`+
			`<wp:docPr descr="Described."/></w:p>`, "word/media/a.png", "Smuggled."), map[string]string{
			"Deleted.": "body (hidden)", "Shown.": "body", "Described.": "body (hidden)", "Smuggled.": "word/media/a.png",
		}},
		"Excel": {sample(t, "prices.xlsx"), map[string]string{
			"Crane\t12.5": "sheet Prices", "White.": "sheet Prices (hidden)", "Folded.": "sheet Prices (hidden)", "Plain.": "sheet Prices",
			"Vanished.": "sheet Old (hidden)", "A comment.": "comments on sheet Prices (hidden)",
		}},
		"PowerPoint": {sample(t, "talk.pptx"), map[string]string{
			"The crane": "slide 1", "Tiny.": "slide 1 (hidden)", "A note.": "notes of slide 1 (hidden)", "Vanished.": "slide 2 (hidden)",
			"Lifts\t\nNorth": "ppt/embeddings/Microsoft_Excel_Sheet1.xlsx, sheet Sheet1",
		}},
		"RTF": {letter, map[string]string{
			"The crane is late, café.\nКран 東京 Ж😀!": "body", "Vanished.": "body (hidden)", "White.": "body (hidden)", "Tiny.": "body (hidden)",
			"Plain.": "body", "A comment.": "comments and properties (hidden)", "89504e47": "(missing)",
		}},
		"mail": {multipartOf(
			"Content-Type: text/plain; charset=koi8-r\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n=EB=D2=\r\n=C1=CE",
			"Content-Type: message/rfc822\r\n\r\nSubject: =?shift_jis?b?k4yLng==?=\r\n\r\nForwarded.",
			"Content-Type: text/plain; charset=utf-16\r\n\r\nFalsely declared",
			attached("a.xlsx", sample(t, "prices.xlsx")), attached("a.png", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\xff"),
		), map[string]string{
			"a@magpie": "headers", "Кран": "part 1", "東京": "part 2, headers", "Forwarded.": "part 2", "Falsely declared": "part 3",
			"Plain.": "attachment a.xlsx, sheet Prices", "Before.": "outside the parts (hidden)", "After.": "outside the parts (hidden)",
		}},
		"mailbox": {"From a Mon\n" + multipartOf("\r\nOne.") + "\n\nFrom b Tue\nSubject: =?utf-8?q?Fol?=\n =?utf-8?q?ded?=\n: Nameless\n\nTwo.", map[string]string{"Folded": "message 2, headers", "Nameless": "message 2, headers", "One.": "message 1, part 1", "Two.": "message 2"}},
	} {
		content, err := Read([]byte(c.file), "")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for text, want := range c.want {
			if got := find(content, text); got != want {
				t.Errorf("%s: %q is in %q, want %q", name, text, got, want)
			}
		}
	}
}

func TestWhatIsNotReadIsAnError(t *testing.T) {
	for want, file := range map[string]string{
		"attachment a.gz: it is an archive":     multipartOf(attached("a.gz", "\x1f\x8b\x08\x00")),
		`part 1: its encoding "utf-7"`:          multipartOf("Content-Type: text/plain; charset=utf-7\r\n\r\n+AEk-"),
		"part 1: it is not valid UTF-8":         multipartOf("\r\ncaf\xe9"),
		`part 1: it is not valid in the encod`:  multipartOf("Content-Type: text/plain; charset=utf-8\r\n\r\ncaf\xe9"),
		"part 1: its transfer encoding is dam":  multipartOf("Content-Transfer-Encoding: base64\r\n\r\n!!"),
		"part 1: its transfer encoding is not":  multipartOf("Content-Transfer-Encoding: x-uuencode\r\n\r\nbegin"),
		"its parts are damaged":                 strings.TrimSuffix(multipartOf("\r\nOne."), "--b--\r\nAfter."),
		"word/document.xml: it is damaged":      zipped("word/document.xml", "<w:t>&nothing;</w:t>"),
		"word/embeddings/a.bin: it is an offic": zipped("word/embeddings/a.bin", "\xd0\xcf\x11\xe0\x00"),
		"it is damaged":                         zipped("a.xml", "<a/>")[:200],
		"it holds an embedded object":           `{\rtf1{\*\objdata 0105}}`,
		"its code page 7 is not known":          `{\rtf1\ansicpg7 a}`,
	} {
		if _, err := Read([]byte(file), ""); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAMailIsReadHoweverItWasSaved(t *testing.T) {
	sent := multipartOf("\r\nOne.", attached("a.txt", "Two."))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sent)
	for _, saved := range []string{wide, "\ufeff" + sent, strings.ReplaceAll(sent, "\n", ""), strings.ReplaceAll(sent, "\r", ""), strings.Replace(sent, "\r", "", 6)} {
		if content, err := Read([]byte(saved), ""); err != nil || find(content, "Two.") != "attachment a.txt" {
			t.Errorf("%q: %q, %v", saved, content.Text, err)
		}
	}
}

func TestOrdinaryTextIsNoMail(t *testing.T) {
	for _, text := range []string{"From: Ann\nSubject: Lunch\n\nAt one?", "Content-Type: application/json\n\n{}", "From here on, walk.\nContent-Type is a header."} {
		if Is([]byte(text)) {
			t.Errorf("%q was taken for a document", text)
		}
	}
}

func TestPartsAreCounted(t *testing.T) {
	for parts, want := range map[int]error{maxParts: nil, maxParts + 1: errTooMany} {
		file := multipartOf(strings.Split(strings.Repeat("\r\nText.|", parts-2), "|")...) // the message is a part too
		if _, err := Read([]byte(file), ""); !errors.Is(err, want) {
			t.Errorf("%d parts: %v", parts, err)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	for depth, want := range map[int]error{maxDepth: nil, maxDepth + 1: errTooDeep} {
		multipart := "\nText."
		for i := range depth {
			multipart = fmt.Sprintf("Content-Type: multipart/mixed; boundary=b%[1]d.\n\n--b%[1]d.\n%s\n--b%[1]d.--", i, multipart)
		}
		for _, inner := range []string{multipart, strings.Repeat("Content-Type: message/rfc822\n\n", depth) + "\nText."} {
			if _, err := Read([]byte("Subject: a\n"+inner), ""); !errors.Is(err, want) {
				t.Errorf("%d deep: %v", depth, err)
			}
		}
	}
}

func TestGroupsAreBounded(t *testing.T) {
	for depth, fails := range map[int]bool{maxGroups: false, maxGroups + 1: true} {
		if _, err := Read([]byte(`{\rtf1`+strings.Repeat("{", depth-1)), ""); (err != nil) != fails {
			t.Errorf("%d deep: %v", depth, err)
		}
	}
}

func TestUnpackingIsBounded(t *testing.T) {
	const content, types = "<a>Text.</a>", "<Types/>"
	for total, want := range map[int]error{maxUnpacked: nil, maxUnpacked + 1: errTooLarge} {
		r := reader{unpacked: total - len(content) - len(types)}
		if r.file(place{}, []byte(zipped("a.xml", content)), ""); !errors.Is(r.err, want) {
			t.Errorf("%d bytes: %v", total, r.err)
		}
	}
}

func TestTextIsBounded(t *testing.T) {
	r := new(reader)
	if r.write(strings.Repeat("a", maxText), false); r.err != nil {
		t.Error(r.err)
	}
	if r.write("a", false); !errors.Is(r.err, errTooMuchText) {
		t.Error(r.err)
	}
}

func fuzz(f *testing.F, wrap func(string) string, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		content, err := Read([]byte(wrap(input)), "")
		if err != nil && strings.Contains(err.Error(), "runtime error") {
			t.Fatal(err)
		}
		end := 0
		for _, span := range content.Hidden {
			if span.Start < end || span.End <= span.Start {
				t.Fatalf("the hidden stretches are out of order: %v", content.Hidden)
			}
			end = span.End
		}
		if end > len(content.Text) || !utf8.ValidString(content.Text) {
			t.Errorf("%q, hidden up to %d", content.Text, end)
		}
	})
}

func FuzzMail(f *testing.F) {
	fuzz(f, func(rest string) string { return "Mime-Version: 1.0\n" + rest }, multipartOf("\r\nOne.", attached("a.rtf", letter)))
}

func FuzzRTF(f *testing.F) { fuzz(f, func(rest string) string { return `{\rtf1` + rest }, letter) }

// FuzzOffice gives every entry the same markup, since few changes to an archive leave it readable.
func FuzzOffice(f *testing.F) {
	fuzz(f, func(x string) string {
		return zipped("word/document.xml", x, "xl/workbook.xml", x, "xl/_rels/workbook.xml.rels", x, "xl/a.xml", x, "xl/b.xml", x)
	}, `<Relationship Id="a" Target="a.xml"/><Relationship Type="sharedStrings" Target="b.xml"/><sheet r:id="a"/>`+
		`<si><r><rPr><sz val="1"/></rPr><t>a</t></r></si><row><c t="s" s="0"><v>0</v></c></row>`)
}
