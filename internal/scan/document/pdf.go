package document

import "github.com/vouchgate/vouchgate/internal/scan/pdf"

// pdfFile takes what package pdf finds, under the limits of the file that holds it.
type pdfFile struct {
	*reader
	at place
}

func (r *reader) pdf(at place, data []byte) { pdf.Read(data, pdfFile{r, at}) }

func (p pdfFile) Begin(part string) bool {
	p.begin(p.at.within(part))
	return p.open(p.at.within(part))
}

func (p pdfFile) Write(text string, hidden bool) { p.write(text, hidden) }

func (p pdfFile) Attach(name string, data []byte) {
	if at := p.at.within("attachment " + name); p.open(at) {
		p.file(at, data, "")
	}
}

func (p pdfFile) Spend(size int) (left int) {
	if !p.spend(size) {
		return -1
	}
	return maxUnpacked - p.unpacked
}

func (p pdfFile) Fail(part string, err error) { p.fail(p.at.within(part), err) }
