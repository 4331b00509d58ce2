package pdf

import (
	"slices"
	"strings"
)

// stepCost is what a step that reads no bytes, such as placing a glyph, counts as in bytes of work.
const stepCost = 16

// state is what the instruction q saves.
type state struct {
	transform    matrix
	clip         box
	fill, stroke paint

	font                                                     *font
	size, letterSpacing, wordSpacing, stretch, leading, rise float64
	mode                                                     int
}

// drawing follows the instructions of a page, or of a form: a drawing that pages can use.
type drawing struct {
	*reader
	*canvas
	resources value
	depth     int
	state
	saved []state

	// line is where the line of text starts, and pen where its next glyph goes.
	line, pen matrix
	path      box
	// pieces counts those of the path, and clips is set if it is to be the clip.
	pieces int
	clips  bool
	marks  []mark
	// inHiddenLayer is set for all of a form that is drawn in one.
	inHiddenLayer bool
	// mayShowText is set once it has used text or another form.
	mayShowText bool
}

// mark is a stretch of instructions that the file describes.
type mark struct {
	isHidden bool
	// replacement is what the file says that the glyphs from the first on mean.
	replacement value
	first       int
}

func (r *reader) newDrawing(c *canvas, resources value) *drawing {
	black := paint{isPlain: true, opacity: 1}
	start := state{transform: identity, clip: c.paper, fill: black, stroke: black, stretch: 1, font: r.fontOf(value{})}
	return &drawing{reader: r, canvas: c, resources: resources, state: start, line: identity, pen: identity, path: nowhere}
}

func (d *drawing) run(instructions string) {
	const mostOperands = 64
	d.spend(len(instructions) + stepCost)
	room := maxGlyphs
	p := parser{text: instructions, room: &room}
	var operands []value
	for v := p.next(); v.kind != end; v = p.next() {
		switch {
		case v.kind != keyword && len(operands) == mostOperands:
			operands = append(append(operands[:0], operands[mostOperands/2:]...), v)
		case v.kind != keyword, v.text == "true", v.text == "false":
			operands = append(operands, v)[:min(len(operands)+1, mostOperands)]
		default:
			if v.text == "ID" {
				d.inlinePicture(&p, dictionaryOf(operands))
			} else if !d.textOperator(v.text, operands) && !d.paintOperator(v.text, operands) {
				d.structureOperator(v.text, operands)
			}
			operands, room = operands[:0], maxGlyphs
		}
	}
	if p.isCut {
		d.fail(errDamaged)
	}
	for len(d.marks) > 0 {
		d.endMark()
	}
}

// operand counts from the last, which is 0. Viewers ignore those that are too many.
func operand(operands []value, fromLast int) value {
	if fromLast >= len(operands) {
		return value{}
	}
	return operands[len(operands)-1-fromLast]
}

func matrixIn(operands []value) (m matrix) {
	if len(operands) < len(m) {
		return identity
	}
	for i := range m {
		m[i] = operand(operands, len(m)-1-i).number
	}
	return m
}

func (d *drawing) resource(group string, key value) value { return d.get(d.resources, group, key.text) }

func (d *drawing) structureOperator(operator string, operands []value) {
	last := operand(operands, 0)
	switch operator {
	case "q":
		d.keepOpen(len(d.saved))
		d.saved = append(d.saved, d.state)
	case "Q":
		if n := len(d.saved); n > 0 {
			d.state, d.saved = d.saved[n-1], d.saved[:n-1]
		}
	case "cm":
		d.transform = matrixIn(operands).then(d.transform)
	case "gs":
		d.applySettings(d.resource("ExtGState", last))
	case "Do":
		d.mayShowText = true
		if object := d.resource("XObject", last); d.get(object, "Subtype").text == "Image" {
			d.picture(d.get(object, "Width").number * d.get(object, "Height").number)
		} else {
			d.form(object)
		}
	case "BMC", "BDC":
		d.beginMark(operand(operands, 1).text, last)
	case "EMC":
		if len(d.marks) > 0 {
			d.endMark()
		}
	}
}

// keepOpen counts the memory of what is begun and not ended. Honest files leave a few so.
func (d *drawing) keepOpen(already int) {
	if already > maxNesting {
		d.keep(stepCost)
	}
}

func (d *drawing) applySettings(settings value) {
	if opacity := d.get(settings, "ca"); opacity.kind == number {
		d.fill.opacity = opacity.number
	}
	if opacity := d.get(settings, "CA"); opacity.kind == number {
		d.stroke.opacity = opacity.number
	}
	if font := d.list(settings, "Font"); len(font) == 2 {
		d.font, d.size = d.fontOf(d.resolve(font[0])), d.resolve(font[1]).number
	}
}

func (d *drawing) form(form value) {
	if !form.isStream() || d.openForms[form.compound] {
		return
	} else if d.depth >= maxNesting {
		panic(limit{errTooDeep})
	}
	d.spend(4 * stepCost)
	inner := &drawing{reader: d.reader, canvas: d.canvas, resources: d.resources, depth: d.depth + 1, state: d.state, line: identity, pen: identity, path: nowhere}
	inner.transform = matrixOf(d.numbers(6, form, "Matrix")).then(d.transform)
	inner.clip = d.clip.within(inner.transform.boxOf(d.numbers(4, form, "BBox")))
	inner.inHiddenLayer = d.isInHiddenLayer() || d.isSwitchedOff(d.get(form, "OC")) || d.fill.opacity < leastOpacity
	if own := d.get(form, "Resources"); own.kind == dictionary {
		inner.resources = own
	}
	instructions, known := d.forms[form.compound]
	if known && instructions == "" { // such as a logo on every page
		d.cover(inner.clip, paint{})
		return
	} else if !known {
		instructions = d.unpack(form)
	}
	d.openForms[form.compound] = true
	inner.run(instructions)
	delete(d.openForms, form.compound)
	if !inner.mayShowText {
		instructions = ""
	}
	d.forms[form.compound] = instructions
}

func (d *drawing) isInHiddenLayer() bool {
	return d.inHiddenLayer || len(d.marks) > 0 && d.marks[len(d.marks)-1].isHidden
}

// isSwitchedOff reports a layer, or a set of layers, that is not shown when the file is opened.
func (r *reader) isSwitchedOff(layer value) bool {
	isOn := func(one value) bool { return !r.layersOff[r.resolve(one).compound] }
	if set := r.list(layer, "OCGs"); len(set) > 0 {
		return !slices.ContainsFunc(set, isOn)
	}
	return layer.kind == dictionary && !isOn(layer)
}

func (d *drawing) beginMark(tag string, properties value) {
	if properties.kind == name {
		properties = d.resource("Properties", properties)
	}
	d.keepOpen(len(d.marks))
	isHidden := d.isInHiddenLayer() || tag == "OC" && d.isSwitchedOff(properties)
	d.marks = append(d.marks, mark{isHidden, d.get(properties, "ActualText"), len(d.glyphs)})
	for _, key := range []string{"Alt", "E"} {
		d.describe(d.get(properties, key).text)
	}
}

func (d *drawing) describe(bytes string) {
	if bytes != "" {
		d.keep(1)
		d.spend(len(bytes))
		d.descriptions = append(d.descriptions, textOf(bytes))
	}
}

func (d *drawing) endMark() {
	m := d.marks[len(d.marks)-1]
	d.marks = d.marks[:len(d.marks)-1]
	if m.replacement.kind != literal {
		return
	} else if m.first == len(d.glyphs) {
		d.describe(m.replacement.text)
		return
	}
	d.spend(len(m.replacement.text) + stepCost*(len(d.glyphs)-m.first))
	replace(d.glyphs[m.first:], plainLetters(textOf(m.replacement.text)))
}

// inlinePicture passes over bytes that end at the word EI. Where the size is known, an EI within them does not count.
func (d *drawing) inlinePicture(p *parser, settings value) {
	either := func(short, long string) value {
		if v := settings.entry(short); v.kind != null {
			return v
		}
		return settings.entry(long)
	}
	width, height := max(either("W", "Width").integer(), 0), max(either("H", "Height").integer(), 0)
	d.picture(float64(width) * float64(height))
	from := p.at
	if least := (width*min(max(either("BPC", "BitsPerComponent").integer(), 1), 16) + 7) / 8; either("F", "Filter").kind == null && least < 1<<31 {
		from += least * height
	}
	for from < len(p.text) {
		found := strings.Index(p.text[from:], "EI")
		if found < 0 {
			break
		}
		from += found + len("EI")
		if ahead := p.text[from:min(len(p.text), from+10)]; ahead == "" || spaces[ahead[0]] && startsInstructions(ahead) {
			p.at = from
			return
		}
	}
	d.spend(len(p.text) - p.at)
	p.isCut = true
}

// startsInstructions tells them from a picture's bytes. A string or a comment may hold any.
func startsInstructions(text string) bool {
	for _, c := range []byte(text) {
		if c == '(' || c == '%' {
			break
		} else if c > '~' || c < ' ' && !spaces[c] {
			return false
		}
	}
	return true
}
