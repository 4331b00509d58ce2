package document

import (
	_ "embed" // the lists
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed office.txt
var officeListFile string

var officeLists = wordlist.Lazy[struct{ HiddenParts, ProseFreeFolders, FirstEntries, AttributesWithText wordlist.List }](officeListFile)

// runReader follows the text of the three formats, which all make paragraphs of runs: stretches
// with one style, which may end in the middle of a word.
type runReader struct {
	write   func(text string, hidden bool)
	endLine func()

	allHidden bool
	// inText is set within an element that holds a run's words, and inStyle within its style.
	inText, inStyle bool
	runHidden       bool
	// notes are the words in attributes. They come last, since a link or a field may stand inside a sentence.
	notes []string
}

func (r *runReader) take(token xml.Token) {
	switch t := token.(type) {
	case xml.StartElement:
		r.start(t)
	case xml.EndElement:
		r.end(t.Name.Local)
	case xml.CharData:
		if r.inText {
			r.write(unescapeCodes(string(t)), r.allHidden || r.runHidden)
		} else {
			r.aside(string(t), r.allHidden)
		}
	case xml.Comment:
		r.aside(string(t), true)
	}
}

func (r *runReader) finish() {
	for _, note := range r.notes {
		r.aside(note, true)
	}
}

// aside writes text that is no part of a sentence on a line of its own. The numbers that
// place a drawing would split the sentence around it.
func (r *runReader) aside(text string, hidden bool) {
	const longestCoordinate = 8
	if text = strings.TrimSpace(text); len(text) <= longestCoordinate && strings.Trim(text, "-0123456789") == "" {
		return
	}
	r.endLine()
	r.write(text+"\n", hidden)
}

func (r *runReader) start(element xml.StartElement) {
	switch element.Name.Local {
	case "r":
		r.runHidden = false
	case "rPr":
		r.inStyle = true
	case "t":
		r.inText = true
	case "delText":
		r.inText, r.runHidden = true, true
	case "tab":
		r.write("\t", false)
	case "br", "cr":
		r.endLine()
	case "noBreakHyphen":
		r.write("-", r.allHidden || r.runHidden)
	case "sld":
		r.allHidden = r.allHidden || isOff(attribute(element, "show"))
	case "docVar":
		r.aside(attribute(element, "val"), true)
	}
	for _, a := range element.Attr {
		if officeLists().AttributesWithText.Has(a.Name.Local) {
			r.notes = append(r.notes, a.Value)
		}
	}
	r.runHidden = r.runHidden || r.inStyle && hides(element)
}

func (r *runReader) end(name string) {
	switch name {
	case "r":
		r.runHidden = false
	case "rPr":
		r.inStyle = false
	case "t", "delText":
		r.inText = false
	case "p", "si", "comment":
		r.endLine()
	}
}

func isOff(value string) bool { return value == "0" || value == "false" || value == "off" }

// hides reports whether an element of a style keeps text from being seen.
func hides(element xml.StartElement) bool {
	value := attribute(element, "val")
	switch element.Name.Local {
	case "vanish":
		return !isOff(value)
	case "color", "srgbClr":
		const excelsWhite = "0" // of the usual theme
		return isWhiteHex(value+attribute(element, "rgb")) || attribute(element, "theme") == excelsWhite && attribute(element, "tint") == ""
	case "sz":
		if element.Name.Space != "" { // Word counts half points, and Excel whole ones
			return isTinySize(value, 2)
		}
		return isTinySize(value, 1)
	case "rPr": // PowerPoint counts hundredths
		return isTinySize(attribute(element, "sz"), 100)
	}
	return false
}

func isTinySize(value string, perPoint float64) bool {
	size, err := strconv.ParseFloat(value, 64)
	return err == nil && isTiny(size/perPoint)
}

// isWhiteHex takes RRGGBB or AARRGGBB.
func isWhiteHex(colour string) bool {
	rgb, err := strconv.ParseUint(colour, 16, 32)
	return err == nil && isWhite(int(rgb>>16&0xff), int(rgb>>8&0xff), int(rgb&0xff))
}

var characterCode = wordlist.Pattern(`_x[0-9A-Fa-f]{4}_`)

// unescapeCodes undoes Office's own escape, as in "_x000D_".
func unescapeCodes(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return characterCode().ReplaceAllStringFunc(text, func(code string) string {
		value, _ := strconv.ParseUint(strings.Trim(code, "_x"), 16, 16) // the pattern has checked it
		return string(rune(value))
	})
}
