package pdf

import (
	"fmt"
	"strings"
)

// reader goes through a file's pages, and then through all else that its objects hold.
type reader struct {
	*file
	fonts      map[*compound]*font
	codeTables map[*compound]*codeTable
	// forms has the instructions of each that has been drawn, or "" if they show no text.
	forms     map[*compound]string
	openForms map[*compound]bool
	layersOff map[*compound]bool
	// seen has the arrays and dictionaries whose strings have been read, or are a page's to read.
	seen        map[*compound]bool
	attachments []attachment
}

func newReader(f *file) *reader {
	return &reader{
		file: f, fonts: map[*compound]*font{}, codeTables: map[*compound]*codeTable{}, forms: map[*compound]string{},
		openForms: map[*compound]bool{}, layersOff: map[*compound]bool{}, seen: map[*compound]bool{},
	}
}

// page has what a page may inherit from the groups that it is in.
type page struct{ own, resources, paper, crop value }

func (r *reader) all() (pageCount int) {
	root := r.get(r.trailer, "Root")
	for _, layer := range r.list(root, "OCProperties", "D", "OFF") {
		r.layersOff[r.resolve(layer).compound] = true
	}
	pages := r.pages(root)
	if len(pages) == 0 {
		r.fail(errDamaged)
	}
	r.seen[root.compound] = true
	for i, p := range pages {
		r.begin(fmt.Sprint("page ", i+1))
		r.drawPage(p)
		r.aside(fmt.Sprint("annotations of page ", i+1), p.own, "Contents")
	}
	r.aside("form fields", r.get(root, "AcroForm"))
	r.aside("outline", r.get(root, "Outlines"))
	r.aside("properties", r.get(r.trailer, "Info"))
	r.aside("tags", r.get(root, "StructTreeRoot"))
	r.aside("metadata", root, "AcroForm", "Outlines", "StructTreeRoot")
	for _, a := range r.attachments {
		r.part = "attachment " + a.name
		r.sink.Attach(a.name, []byte(r.unpack(a.stream)))
	}
	return len(pages)
}

func (r *reader) pages(root value) (pages []page) {
	for pending := []page{{own: root.entry("Pages")}}; len(pending) > 0; {
		p := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if p.own = r.resolve(p.own); p.own.kind != dictionary {
			r.fail(errDamaged)
			continue
		} else if r.seen[p.own.compound] {
			continue
		}
		r.seen[p.own.compound] = true
		for key, inherited := range map[string]*value{"Resources": &p.resources, "MediaBox": &p.paper, "CropBox": &p.crop} {
			if own := r.get(p.own, key); own.kind != null {
				*inherited = own
			}
		}
		if p.own.entry("Kids").kind == null || p.own.entry("Contents").kind != null {
			pages = append(pages, p)
		}
		kids := r.list(p.own, "Kids")
		r.keep(len(kids) * 4)
		for i := range kids {
			p.own = kids[len(kids)-1-i]
			pending = append(pending, p)
		}
	}
	return pages
}

func (r *reader) drawPage(p page) {
	var instructions strings.Builder
	for _, item := range r.list(p.own, "Contents") {
		stream := r.resolve(item)
		if !stream.isStream() {
			r.fail(errDamaged)
		}
		instructions.WriteString(r.unpack(stream))
		instructions.WriteByte('\n')
	}
	toPoints := identity
	if unit := r.get(p.own, "UserUnit").number; unit > 0 {
		toPoints = matrix{unit, 0, 0, unit, 0, 0}
	}
	c := &canvas{paper: toPoints.boxOf(r.numbers(4, p.paper)).within(toPoints.boxOf(r.numbers(4, p.crop)))}
	d := r.newDrawing(c, p.resources)
	d.transform = toPoints
	d.run(instructions.String())
	c.showRecognisedText()
	r.writeCanvas(c, r.sink.Write)
}

func (r *reader) writeCanvas(c *canvas, write func(text string, hidden bool)) {
	if c.hasUnmappedText() {
		r.fail(errUnmapped)
	}
	writeLines(c.glyphs, write)
	for _, text := range c.descriptions {
		write("\n"+text+"\n", true)
	}
}
