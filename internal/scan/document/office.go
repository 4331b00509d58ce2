package document

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

var (
	errDamaged     = errors.New("it is damaged; open it, save it again and scan that")
	errOtherOffice = errors.New("it is an office document that has a password, or is in a format that is not read; " +
		"save it as DOCX, XLSX, PPTX or PDF without a password, and scan that")
)

// isOffice reports a Word, Excel or PowerPoint file in their zipped format, also if it is cut short.
func isOffice(data []byte) bool {
	first := firstEntry(data)
	return first != "" && (officeLists().FirstEntries.Any(strings.HasPrefix, first) || bytes.Contains(data, []byte("[Content_Types].xml")))
}

// isOtherOffice reports OpenDocument and EPUB, and the container of the old Office formats and of files with a password.
func isOtherOffice(data []byte) bool {
	return strings.HasPrefix(firstEntry(data), "mimetype") || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0"))
}

// firstEntry returns the bytes that start with the name of a zip archive's first entry, or "".
func firstEntry(data []byte) string {
	const nameAt, enough = 30, 64
	if len(data) <= nameAt || !bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return ""
	}
	return string(data[nameAt:min(len(data), nameAt+enough)])
}

// officeFile is an archive that is being read.
type officeFile struct {
	*reader
	at     place
	byName map[string]*zip.File
	done   map[*zip.File]bool
}

// office reads the parts that it can name in their order, and then every other entry, so that none hides text.
func (r *reader) office(at place, data []byte) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		r.fail(at, errDamaged)
		return
	}
	o := &officeFile{reader: r, at: at, byName: map[string]*zip.File{}, done: map[*zip.File]bool{}}
	for _, entry := range archive.File {
		if !r.open(at.within("")) {
			return
		}
		o.byName[entry.Name] = entry
	}
	if o.byName["[Content_Types].xml"] == nil {
		r.fail(at, errors.New("it is an archive; unpack it and scan the files"))
		return
	}
	o.markup(o.byName["word/document.xml"], "body", false)
	o.slides()
	o.sheets()
	for _, entry := range archive.File {
		o.other(entry)
	}
}

func (o *officeFile) other(entry *zip.File) {
	name := strings.ToLower(entry.Name)
	folder, base := path.Split(name)
	switch {
	case o.done[entry], base == "":
	case strings.HasSuffix(base, ".xml"), strings.HasSuffix(base, ".rels"), strings.HasSuffix(base, ".vml"):
		shown := strings.TrimSuffix(strings.TrimPrefix(entry.Name, "word/"), ".xml")
		o.markup(entry, shown, officeLists().HiddenParts.Any(strings.Contains, name))
	default:
		data := o.unpack(entry)
		if holdsNoProse := officeLists().ProseFreeFolders.Has(path.Base(folder)); !holdsNoProse || isUnicode(data) || Is(data) {
			o.file(o.at.within(entry.Name), data, "")
		}
	}
}

// unpack returns nil for an entry that is missing or cannot be read.
func (o *officeFile) unpack(entry *zip.File) []byte {
	if entry == nil || !o.spend(int(min(entry.UncompressedSize64, maxUnpacked+1))) {
		return nil
	}
	var data []byte
	stream, err := entry.Open()
	if err == nil {
		data, err = io.ReadAll(stream) // which fails past the declared size
	}
	if err != nil {
		o.fail(o.at.within(entry.Name), errDamaged)
		return nil
	}
	return data
}

// walk visits the elements and texts of an entry.
func (o *officeFile) walk(entry *zip.File, visit func(xml.Token)) {
	markup := textfile.UTF8(o.unpack(entry))
	o.spend(textfile.MarkupCost(markup))
	decoder := xml.NewDecoder(bytes.NewReader(markup))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // the format allows only Unicode
	for !o.exhausted {
		token, err := decoder.RawToken()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				o.fail(o.at.within(entry.Name), errDamaged)
			}
			return
		}
		visit(token)
	}
}

// each visits the elements of one name.
func (o *officeFile) each(entry *zip.File, name string, visit func(xml.StartElement)) {
	o.walk(entry, func(token xml.Token) {
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == name {
			visit(element)
		}
	})
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// linkID returns the attribute that refers to another entry. Unlike an element's own id, it has a prefix.
func linkID(element xml.StartElement) string {
	for _, a := range element.Attr {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return a.Value
		}
	}
	return ""
}

// links returns the entries that one refers to, by the id of the link and by the last word of its type.
func (o *officeFile) links(name string) map[string]*zip.File {
	folder, base := path.Split(name)
	links := map[string]*zip.File{}
	o.each(o.byName[folder+"_rels/"+base+".rels"], "Relationship", func(link xml.StartElement) {
		target, absolute := strings.CutPrefix(attribute(link, "Target"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		links[attribute(link, "Id")], links[path.Base(attribute(link, "Type"))] = o.byName[target], o.byName[target]
	})
	return links
}

func (o *officeFile) slides() {
	const presentation = "ppt/presentation.xml"
	links, number := o.links(presentation), 0
	o.each(o.byName[presentation], "sldId", func(element xml.StartElement) {
		slide := links[linkID(element)]
		if slide == nil || o.done[slide] {
			return
		}
		number++
		o.markup(slide, fmt.Sprint("slide ", number), false)
		beside := o.links(slide.Name)
		o.markup(beside["notesSlide"], fmt.Sprint("notes of slide ", number), true)
		o.markup(beside["comments"], fmt.Sprint("comments on slide ", number), true)
	})
}

// take starts the part of an entry, and reports false if there is none or it has been read.
func (o *officeFile) take(entry *zip.File, name string) bool {
	if entry == nil || o.done[entry] {
		return false
	}
	o.done[entry] = true
	o.begin(o.at.within(name))
	return true
}

// markup writes all the text of an entry.
func (o *officeFile) markup(entry *zip.File, name string, hidden bool) {
	if o.take(entry, name) {
		text := runReader{write: o.write, endLine: o.endLine, allHidden: hidden}
		o.walk(entry, text.take)
		text.finish()
	}
}
