package document

import (
	"archive/zip"
	"encoding/xml"
	"strconv"
	"strings"
)

// workbook holds what the sheets of an Excel file share.
type workbook struct {
	*officeFile
	// texts are those of cells, which a sheet gives by their number. They lie in all.
	texts []sharedText
	all   strings.Builder
	// hidingStyles has an entry for each style of a cell.
	hidingStyles []bool
}

type sharedText struct {
	start, end   int32
	hidden, used bool
}

func (o *officeFile) sheets() {
	const index = "xl/workbook.xml"
	w, links := workbook{officeFile: o}, o.links(index)
	w.readTexts(links["sharedStrings"])
	w.readStyles(links["styles"])
	o.each(o.byName[index], "sheet", func(element xml.StartElement) {
		entry, name := links[linkID(element)], "sheet "+attribute(element, "name")
		if o.take(entry, name) {
			state := attribute(element, "state")
			w.readSheet(entry, attribute(element, "name"), state != "" && state != "visible")
			o.markup(o.links(entry.Name)["comments"], "comments on "+name, true)
		}
	})
	o.begin(o.at.within("text in no cell"))
	for _, text := range w.texts {
		if !text.used {
			o.write(w.all.String()[text.start:text.end]+"\n", true)
		}
	}
}

func (w *workbook) readTexts(entry *zip.File) {
	if !w.take(entry, "") {
		return
	}
	var next sharedText
	runs := runReader{endLine: func() {}, write: func(text string, hidden bool) {
		w.all.WriteString(text)
		next.hidden = next.hidden || hidden
	}}
	finish := func() {
		next.end = int32(w.all.Len())
		w.texts, next = append(w.texts, next), sharedText{start: next.end}
	}
	w.walk(entry, func(token xml.Token) {
		runs.take(token)
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			finish()
		}
	})
	runs.finish()
	finish() // what stands after the last
}

func (w *workbook) readStyles(entry *zip.File) {
	var hidingFonts []bool
	var list string
	w.walk(entry, func(token xml.Token) {
		element, _ := token.(xml.StartElement)
		switch name := element.Name.Local; {
		case name == "fonts", name == "fills", name == "cellXfs", name == "cellStyles", name == "dxfs":
			list = name
		case list == "fonts" && name == "font":
			hidingFonts = append(hidingFonts, false)
		case list == "fonts" && len(hidingFonts) > 0 && hides(element):
			hidingFonts[len(hidingFonts)-1] = true
		case list == "cellXfs" && name == "xf":
			fill := attribute(element, "fillId") // white on a colour is the usual look of a heading
			w.hidingStyles = append(w.hidingStyles, isSet(hidingFonts, attribute(element, "fontId")) && (fill == "" || fill == "0"))
		}
	})
}

func isSet(flags []bool, number string) bool {
	i, err := strconv.Atoi(number)
	return err == nil && i >= 0 && i < len(flags) && flags[i]
}

// readSheet writes a line for each row, with a tab after each cell.
func (w *workbook) readSheet(entry *zip.File, name string, hidden bool) {
	w.write(name+"\n", hidden)
	runs := runReader{write: w.write, endLine: w.endLine, allHidden: hidden}
	var rowHidden, isShared, inValue bool
	w.walk(entry, func(token xml.Token) {
		switch t := token.(type) {
		case xml.StartElement:
			switch inValue = t.Name.Local == "v"; t.Name.Local {
			case "row":
				rowHidden = attribute(t, "hidden") != "" && !isOff(attribute(t, "hidden"))
			case "c":
				isShared = attribute(t, "t") == "s"
				runs.allHidden = hidden || rowHidden || isSet(w.hidingStyles, attribute(t, "s"))
			}
		case xml.EndElement:
			switch inValue = false; t.Name.Local {
			case "row":
				w.endLine()
				runs.allHidden = hidden
			case "c":
				w.write("\t", runs.allHidden)
			}
		case xml.CharData:
			if inValue {
				w.writeValue(string(t), isShared, runs.allHidden)
				return
			}
		}
		runs.take(token)
	})
	runs.finish()
}

func (w *workbook) writeValue(value string, isShared, hidden bool) {
	if i, err := strconv.Atoi(strings.TrimSpace(value)); isShared && err == nil && i >= 0 && i < len(w.texts) {
		text := &w.texts[i]
		value, hidden, text.used = w.all.String()[text.start:text.end], hidden || text.hidden, true
	}
	w.write(value, hidden)
}
