package pdf

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

type attachment struct {
	name   string
	stream value
}

// aside writes, as hidden text, the strings that can be reached from a dictionary and have not been
// read. It takes any key that is not known to hold none, since a file may make up its own.
func (r *reader) aside(part string, start value, except ...string) {
	r.part, r.seen[start.compound] = part, true
	written := map[string]bool{"": true}
	write := func(text string) {
		r.spend(len(text))
		if text = strings.TrimSpace(text); written[text] {
			return
		} else if len(written) == 1 {
			r.begin(part)
		}
		written[text] = true
		r.sink.Write(text+"\n\n", true)
	}
	for pending := r.members(start, except...); len(pending) > 0; {
		m := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		v := r.resolve(m.value)
		if v.kind == literal {
			r.spend(len(v.text))
			write(withoutMarkup(m.key, textOf(v.text)))
		}
		if v.compound == nil || r.seen[v.compound] {
			continue
		}
		r.seen[v.compound] = true
		for i, item := range slices.Backward(v.items) {
			if m.key != "Names" || i%2 == 1 { // the others are labels
				pending = append(pending, member{m.key, item})
			}
		}
		if v.isStream() && lists().KeysOfTextFiles.Has(m.key) {
			write(withoutMarkup(m.key, textOf(r.unpack(v))))
		} else if v.isStream() && r.get(v, "BBox").kind == array {
			write(r.appearance(v))
		}
		r.noteAttachments(v)
		pending = append(pending, r.members(v)...)
	}
}

// members returns those that may hold text, the last first.
func (r *reader) members(v value, except ...string) (members []member) {
	if v.kind != dictionary {
		return nil
	}
	if v.entry("ByteRange").kind != null && v.entry("Rect").kind == null { // a signature
		except = append(except, "Contents")
	} else if r.get(v, "S").text == "GoTo" {
		except = append(except, "D")
	}
	for _, m := range slices.Backward(v.entries) {
		if !lists().KeysWithoutText.Has(m.key) && !slices.Contains(except, m.key) {
			members = append(members, m)
		}
	}
	return members
}

func (r *reader) noteAttachments(v value) {
	for _, key := range []string{"F", "UF", "DOS", "Mac", "Unix"} {
		if stream := r.get(v, "EF", key); stream.isStream() && !r.seen[stream.compound] {
			r.seen[stream.compound] = true
			name := cmp.Or(r.get(v, "UF").text, r.get(v, "F").text)
			r.attachments = append(r.attachments, attachment{textOf(name[:min(len(name), maxLetters)]), stream})
		}
	}
}

// appearance returns the text that an annotation or a form field draws.
func (r *reader) appearance(form value) string {
	c := &canvas{paper: everywhere}
	r.newDrawing(c, r.get(r.trailer, "Root", "AcroForm", "DR")).form(form)
	var text strings.Builder
	r.writeCanvas(c, func(piece string, _ bool) { text.WriteString(piece) })
	return text.String()
}

// withoutMarkup returns the texts and attributes of XML, and any other text as it is.
func withoutMarkup(key, markup string) string {
	if !lists().KeysOfTextFiles.Has(key) || !strings.HasPrefix(strings.TrimSpace(markup), "<") {
		return markup
	}
	var text strings.Builder
	add := func(piece string) {
		if piece = strings.TrimSpace(piece); piece != "" {
			text.WriteString(piece + "\n")
		}
	}
	decoder := xml.NewDecoder(strings.NewReader(markup))
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return strings.ToValidUTF8(text.String(), "\ufffd")
		} else if err != nil {
			return markup
		}
		switch t := token.(type) {
		case xml.CharData:
			add(string(t))
		case xml.Comment:
			add(string(t))
		case xml.StartElement:
			for _, a := range t.Attr {
				if a.Name.Space != "xmlns" && a.Name.Local != "xmlns" && a.Name.Local != "style" {
					add(a.Value)
				}
			}
		}
	}
}
