package pdf

import (
	"math"
	"slices"
)

// paint is what fills or outlines a shape.
type paint struct {
	// isPlain is false for a picture, a pattern or a special ink, whose colour is not known.
	isPlain          bool
	red, green, blue float64
	opacity          float64
	// hasOwnScale is set while colours are given as amounts of ink, or by number.
	hasOwnScale bool
}

// Below these, text cannot be told from what is behind it.
const (
	leastContrast = 1.0 / 16
	leastOpacity  = 1.0 / 16
)

func (p paint) showsOn(ground paint) bool {
	contrast := max(math.Abs(p.red-ground.red), math.Abs(p.green-ground.green), math.Abs(p.blue-ground.blue))
	return p.opacity >= leastOpacity && (!p.isPlain || !ground.isPlain || contrast >= leastContrast)
}

// set takes a grey, or red, green and blue, or the four inks of print.
func (p *paint) set(operands []value) {
	part := func(i int) float64 { return min(max(operands[i].number, 0), 1) }
	p.isPlain = !p.hasOwnScale && operand(operands, 0).kind == number
	switch len(operands) {
	case 1:
		p.red, p.green, p.blue = part(0), part(0), part(0)
	case 3:
		p.red, p.green, p.blue = part(0), part(1), part(2)
	case 4:
		light := 1 - part(3)
		p.red, p.green, p.blue = light*(1-part(0)), light*(1-part(1)), light*(1-part(2))
	default:
		p.isPlain = false
	}
}

// canvas is what has been drawn on a page.
type canvas struct {
	paper  box
	glyphs []glyph
	// descriptions are texts that the instructions hold and do not draw.
	descriptions []string
	// grounds are the latest areas that were painted.
	grounds []ground
	// scanned is the area of the pictures that are fine enough to show text.
	scanned float64
}

type ground struct {
	box
	paint paint
}

// rememberedGrounds bounds the work of finding what is behind a text.
const rememberedGrounds = 256

func (c *canvas) cover(area box, p paint) {
	const thinnest = 3 // points; less is a line
	if area.right-area.left < thinnest || area.top-area.bottom < thinnest {
		return
	}
	if len(c.grounds) == 2*rememberedGrounds { // the first is often the page's own colour
		c.grounds = slices.Delete(c.grounds, 1, rememberedGrounds)
	}
	c.grounds = append(c.grounds, ground{area, p})
}

func (d *drawing) groundAt(p point) paint {
	d.spend(len(d.grounds) / stepCost)
	for i := len(d.grounds) - 1; i >= 0; i-- {
		if d.grounds[i].holds(p) {
			return d.grounds[i].paint
		}
	}
	return paint{isPlain: true, red: 1, green: 1, blue: 1}
}

func (d *drawing) picture(pixels float64) {
	const fewestOfAScan = 10_000
	area := d.transform.boxOf([]float64{0, 0, 1, 1}).within(d.clip)
	if d.cover(area, paint{}); pixels >= fewestOfAScan {
		d.scanned += area.area()
	}
}

func (d *drawing) paintOperator(operator string, operands []value) (known bool) {
	at := func(fromLast int) float64 { return operand(operands, fromLast).number }
	target := &d.fill
	if operator[0] < 'a' {
		target = &d.stroke
	}
	switch operator {
	case "g", "rg", "k", "G", "RG", "K":
		target.hasOwnScale = false
		target.set(operands)
	case "cs", "CS":
		*target = paint{opacity: target.opacity, hasOwnScale: d.hasOwnScale(operand(operands, 0))}
		target.isPlain = !target.hasOwnScale
	case "sc", "scn", "SC", "SCN":
		target.set(operands)
		d.pattern(operand(operands, 0))
	case "m", "l", "c", "v", "y":
		d.path = d.path.with(d.transform.apply(at(1), at(0)))
		if operator == "m" {
			d.pieces++
		}
	case "re":
		corners := d.transform.boxOf([]float64{at(3), at(2), at(3) + at(1), at(2) + at(0)})
		d.path, d.pieces = d.path.with(point{corners.left, corners.bottom}).with(point{corners.right, corners.top}), d.pieces+1
	case "W", "W*":
		d.clips = true
	case "sh":
		d.cover(d.clip, paint{})
	case "f", "F", "f*", "B", "B*", "b", "b*":
		d.fillPath()
		d.endPath()
	case "S", "s", "n":
		d.endPath()
	default:
		return false
	}
	return true
}

func (d *drawing) hasOwnScale(space value) bool {
	family := space.text
	if parts := d.list(d.resource("ColorSpace", space)); len(parts) > 0 {
		family = d.resolve(parts[0]).text
	}
	return family == "Separation" || family == "DeviceN" || family == "Indexed" || family == "Lab" || family == "Pattern"
}

// pattern reads the text of a repeated tile once.
func (d *drawing) pattern(key value) {
	if key.kind != name {
		return
	}
	tile := d.resource("Pattern", key)
	if _, known := d.forms[tile.compound]; !known {
		d.form(tile)
	}
}

func (d *drawing) fillPath() {
	colour := d.fill
	if d.pieces > 1 || colour.opacity < 1 { // it may have holes, or let the ground through
		colour.isPlain = colour.isPlain && !colour.showsOn(d.groundAt(point{d.path.left, d.path.bottom}))
	}
	if colour.opacity >= leastOpacity && !d.isInHiddenLayer() {
		d.cover(d.path.within(d.clip), colour)
	}
}

func (d *drawing) endPath() {
	if d.clips {
		d.clip = d.clip.within(d.path)
	}
	d.path, d.pieces, d.clips = nowhere, 0, false
}
