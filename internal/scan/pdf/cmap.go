package pdf

// codeTable is what the standard calls a CMap: how a string falls into codes, and what each stands for.
type codeTable struct {
	// lengths has the length of a code by its first byte, or 0.
	lengths [256]uint8
	letters map[uint32]string
	// numbers has the glyph's number in its font or collection.
	numbers map[uint32]uint32
	// base names the predefined table that this one adds to.
	base string
}

// noTable is never written to.
var noTable codeTable

func (r *reader) codeTable(stream value) *codeTable {
	if !stream.isStream() {
		return &noTable
	} else if known := r.codeTables[stream.compound]; known != nil {
		return known
	}
	t := &codeTable{letters: map[uint32]string{}, numbers: map[uint32]uint32{}, base: r.get(stream, "UseCMap").text}
	r.codeTables[stream.compound] = t
	p := parser{text: r.unpack(stream), room: &r.room}
	var section string
	var row []value
	for v := p.next(); v.kind != end; v = p.next() {
		if v.kind != keyword {
			row = r.addRow(t, section, append(row, v))
			continue
		}
		if v.text == "usecmap" && len(row) > 0 {
			t.base = row[0].text
		}
		section, row = v.text, row[:0]
	}
	return t
}

// addRow takes a row once it is whole, and returns what is left of it.
func (r *reader) addRow(t *codeTable, section string, row []value) []value {
	switch section {
	case "begincodespacerange":
		if len(row) < 2 {
			return row
		} else if low, high := row[0].text, row[1].text; low != "" && high != "" {
			r.spend(len(t.lengths))
			for first := int(low[0]); first <= int(high[0]); first++ {
				t.lengths[first] = uint8(min(len(low), 4))
			}
		}
	case "beginbfchar", "begincidchar":
		if len(row) < 2 {
			return row
		}
		r.addRange(t, row[0], row[0], row[1])
	case "beginbfrange", "begincidrange":
		if len(row) < 3 {
			return row
		}
		r.addRange(t, row[0], row[1], row[2])
	default:
		return append(row[:0], row[len(row)-1])
	}
	return row[:0]
}

func (r *reader) addRange(t *codeTable, low, high, target value) {
	first, last := bigEndian(low.text), bigEndian(high.text)
	if last < first {
		return
	}
	count := min(last-first, 0xffff) + 1
	r.keep(int(count))
	for step := range count {
		switch target.kind {
		case number:
			t.numbers[first+step] = uint32(max(target.integer(), 0)) + step
		case name:
			t.letters[first+step] = lettersOfGlyph(target.text)
		case array:
			if int(step) < len(target.items) {
				t.letters[first+step] = r.lettersAfter(target.items[step].text, 0)
			}
		default:
			t.letters[first+step] = r.lettersAfter(target.text, step)
		}
	}
}

// lettersAfter returns a text in UTF-16 with its last character moved on by some steps.
func (r *reader) lettersAfter(bytes string, steps uint32) string {
	r.spend(len(bytes))
	letters := []rune(fromUTF16(bytes))
	if len(letters) > 0 {
		letters[len(letters)-1] += rune(steps)
	}
	return string(letters)
}
