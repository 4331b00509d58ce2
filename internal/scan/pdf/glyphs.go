package pdf

import (
	"math"
	"unicode/utf8"
)

// glyph is a shape in its place. Places are in points, turned so that its line runs to the right.
type glyph struct {
	// letters are what the file says that it means, and drawn what its font says.
	letters, drawn string
	// angle is that of its line, in degrees.
	angle                float64
	start, end, baseline float64
	size                 float64
	isHidden             bool
	// isUnpainted is set for one that would be seen if it had any paint.
	isUnpainted bool
	// unmapped is its code, if its letters are not known.
	unmapped string
	// continues is set if the letters of the glyph before it stand for this one too.
	continues bool
}

// Below these sizes in points, nobody can read a text.
const (
	tiniest   = 3
	narrowest = 0.5
)

func (d *drawing) textOperator(operator string, operands []value) (known bool) {
	last, before := operand(operands, 0), operand(operands, 1)
	switch operator {
	case "BT":
		d.startLine(identity)
	case "Tm":
		d.startLine(matrixIn(operands))
	case "TD":
		d.leading = -last.number
		fallthrough
	case "Td":
		d.startLine(d.line.movedBy(before.number, last.number))
	case "T*":
		d.startLine(d.line.movedBy(0, -d.leading))
	case "Tf":
		d.font, d.size = d.fontOf(d.resource("Font", before)), last.number
	case "Tc":
		d.letterSpacing = last.number
	case "Tw":
		d.wordSpacing = last.number
	case "Tz":
		d.stretch = last.number / 100
	case "TL":
		d.leading = last.number
	case "Ts":
		d.rise = last.number
	case "Tr":
		d.mode = last.integer()
	case `"`:
		d.wordSpacing, d.letterSpacing = operand(operands, 2).number, before.number
		fallthrough
	case "'":
		d.startLine(d.line.movedBy(0, -d.leading))
		fallthrough
	case "Tj", "TJ":
		for _, item := range d.list(last) {
			if item.kind == number {
				d.advance(-item.number * thousandth * d.size)
			} else {
				d.show(item.text)
			}
		}
	default:
		return false
	}
	return true
}

func (d *drawing) startLine(at matrix) { d.line, d.pen = at, at }

func (d *drawing) advance(distance float64) {
	if d.font.isVertical {
		d.pen = d.pen.movedBy(0, distance)
	} else {
		d.pen = d.pen.movedBy(distance*d.stretch, 0)
	}
}

func (d *drawing) show(text string) {
	d.mayShowText = true
	// The unit square of this matrix is that of a glyph.
	scale := matrix{d.size * d.stretch, 0, 0, d.size, 0, d.rise}
	if d.font.isVertical {
		scale = matrix{0, -d.size, d.size, 0, 0, 0}
	}
	m := scale.then(d.pen).then(d.transform)
	length := math.Hypot(m[0], m[1])
	g, along := glyph{}, point{1, 0}
	if length > 0 {
		g.angle = math.Round(math.Atan2(m[1], m[0]) * 180 / math.Pi)
		along.y, along.x = math.Sincos(g.angle * math.Pi / 180)
	}
	height := math.Abs(m[3]*along.x-m[2]*along.y) * d.font.height
	g.size = length * d.font.height
	isHidden := !(height >= tiniest && g.size >= narrowest) || d.isInHiddenLayer()
	for text != "" {
		code := text[:d.font.codeLength(text)]
		text = text[len(code):]
		s := d.shape(d.font, code)
		step := s.width*d.size + d.letterSpacing
		if d.font.isVertical {
			s.width, step = 1, d.letterSpacing-d.size
		} else if code == " " {
			step += d.wordSpacing
		}
		m = scale.then(d.pen).then(d.transform)
		g.start, g.baseline = m[4]*along.x+m[5]*along.y, m[5]*along.x-m[4]*along.y
		g.end = g.start + s.width*length
		g.letters, g.drawn, g.unmapped = s.letters, s.letters, s.unmapped
		middle := m.apply(s.width/2, d.font.height/4)
		g.isHidden = isHidden || !d.clip.holds(middle)
		g.isUnpainted = !g.isHidden && d.mode%4 == 3
		g.isHidden = g.isHidden || !d.showsAt(middle)
		d.place(g)
		d.advance(step)
	}
}

// showsAt reports whether the paint of text differs from what is behind it. The modes fill, outline, do both or do neither.
func (d *drawing) showsAt(p point) bool {
	ground, mode := d.groundAt(p), max(d.mode, 0)%4
	return (mode == 0 || mode == 2) && d.fill.showsOn(ground) || (mode == 1 || mode == 2) && d.stroke.showsOn(ground)
}

func (d *drawing) place(g glyph) {
	if len(d.glyphs) == maxGlyphs {
		panic(limit{errTooManyGlyphs})
	}
	d.spend(stepCost + len(g.letters))
	d.glyphs = append(d.glyphs, g)
}

// replace gives some glyphs the meaning that the file states for them. A meaning that says more than they show is hidden.
func replace(glyphs []glyph, meaning string) {
	const mostInALigature = 4
	for i := range glyphs {
		g := &glyphs[i]
		if g.letters, g.continues = "", i > 0; meaning != "" {
			g.unmapped = ""
		}
	}
	glyphs[0].letters = meaning
	if utf8.RuneCountInString(meaning) > mostInALigature*len(glyphs) {
		glyphs[0].isHidden, glyphs[0].isUnpainted = true, false
	}
}

// showRecognisedText takes unpainted text for visible where it is the words of a scanned page.
func (c *canvas) showRecognisedText() {
	unpainted := 0
	for i := range c.glyphs {
		if c.glyphs[i].isUnpainted {
			unpainted++
		}
	}
	if c.scanned < c.paper.area()/2 || unpainted <= len(c.glyphs)/2 {
		return
	}
	for i := range c.glyphs {
		c.glyphs[i].isHidden = c.glyphs[i].isHidden && !c.glyphs[i].isUnpainted
	}
}

// hasUnmappedText tells words whose letters are not known from symbols, which come alone or as a row of the same.
func (c *canvas) hasUnmappedText() bool {
	const fewestInWords, widestGap = 8, 3
	different, last := map[string]bool{}, 0
	for i := range c.glyphs {
		code := c.glyphs[i].unmapped
		if code == "" {
			continue
		} else if i-last > widestGap {
			clear(different)
		}
		if different[code], last = true, i; len(different) == fewestInWords {
			return true
		}
	}
	return false
}
