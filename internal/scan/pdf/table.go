package pdf

import (
	"maps"
	"slices"
	"strings"
)

// open reads the table of objects, and reports whether there is anything to read. Offsets count from the header.
func (f *file) open(data string, headerAt int) bool {
	f.data = data[headerAt:]
	whole := f.readTables()
	if !whole && headerAt > 0 { // or, as some programs write them, from the start
		f.data = data
		whole = f.readTables()
	}
	if !whole {
		f.fail(errDamaged)
		f.searchObjects()
	}
	if settings := f.get(f.trailer, "Encrypt"); settings.kind == dictionary {
		if f.cipher = f.unlock(settings); f.cipher == nil {
			f.fail(errLocked)
			return false
		}
	}
	for _, o := range f.objects { // what was loaded so far lacked the key, or a part of the table
		*o = object{offset: o.offset, container: o.container}
	}
	if !whole {
		f.searchContainers()
	}
	return true
}

// readTables goes from the newest table to the oldest, so an update replaces what it updates.
func (f *file) readTables() (whole bool) {
	const pointer = "startxref"
	f.objects, f.trailer = map[int]*object{}, value{}
	last := strings.LastIndex(f.data, pointer)
	if last < 0 || strings.Contains(f.data[last:], "endobj") { // an update that was cut short
		return false
	}
	seen := map[int]bool{}
	for pending := []int{f.parserAt(f.data, last+len(pointer)).next().integer()}; len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		trailer := f.readTable(pending[0])
		if trailer.kind != dictionary {
			return false
		} else if f.trailer.kind == null {
			f.trailer = trailer
		}
		if older := trailer.entry("Prev").integer(); older > 0 {
			pending = append(pending, older)
		}
	}
	return f.trailer.entry("Root").kind != null
}

func (f *file) note(number int, o object) {
	if f.keep(1 + compoundCost); f.objects[number] == nil {
		f.objects[number] = &o
	}
}

// readTable returns the trailer, or null.
func (f *file) readTable(offset int) (trailer value) {
	p := f.parserAt(f.data, offset)
	start := p.at
	defer func() { f.spend(p.at - start) }()
	if !p.next().is("xref") {
		return f.readPackedTable(offset)
	}
	var freed []int
	for first := p.next(); !first.is("trailer"); first = p.next() {
		count := p.next().integer()
		if first.integer() < 0 || count < 0 {
			return value{}
		}
		for i := range count {
			at, _, use := p.next().integer(), p.next(), p.next()
			switch {
			case use.is("n") && at > 0:
				f.note(first.integer()+i, object{offset: at})
			case use.is("n"), use.is("f"):
				freed = append(freed, first.integer()+i)
			default:
				return value{}
			}
		}
	}
	trailer = p.next()
	// A table for old viewers calls free what a second one lists.
	if second := trailer.entry("XRefStm").integer(); second > 0 && f.readPackedTable(second).kind == null {
		return value{}
	}
	for _, number := range freed {
		f.note(number, object{})
	}
	return trailer
}

func (f *file) readPackedTable(offset int) (trailer value) {
	_, stream, _ := f.objectAt(offset)
	widths := f.list(stream.entry("W"))
	if !stream.isStream() || len(widths) != 3 {
		return value{}
	}
	use, place, rest := widths[0].integer(), widths[1].integer(), widths[2].integer()
	if use < 0 || place <= 0 || rest < 0 {
		return value{}
	}
	rows, ranges := f.unpack(stream), f.list(stream.entry("Index"))
	if ranges == nil {
		ranges = []value{{kind: number}, stream.entry("Size")}
	}
	for ; len(ranges) >= 2; ranges = ranges[2:] {
		for i := range ranges[1].integer() {
			if len(rows) < use+place+rest {
				return value{}
			}
			var o object
			switch at, how := int(bigEndian(rows[use:use+place])), bigEndian(rows[:use]); {
			case use == 0, how == 1:
				o.offset = at
			case how == 2:
				o.container = at
			}
			f.note(ranges[0].integer()+i, o)
			rows = rows[use+place+rest:]
		}
	}
	return stream
}

// searchObjects does without a table, so that an attack in a damaged file is still named.
func (f *file) searchObjects() {
	f.objects, f.trailer = map[int]*object{}, value{}
	for at := 0; ; {
		found := strings.Index(f.data[at:], " obj")
		if found < 0 {
			break
		}
		start := digits.SkipBack(f.data, spaces.SkipBack(f.data, digits.SkipBack(f.data, at+found)))
		id, v, after := f.objectAt(start)
		at = max(at+found+1, after)
		if id.number >= 0 {
			f.keep(1 + compoundCost)
			f.objects[id.number] = &object{offset: start}
		}
		if v.entry("Root").kind != null {
			f.trailer = v
		} else if v.entry("Type").text == "Catalog" && f.trailer.kind == null {
			f.trailer = dictionaryOf([]value{{kind: name, text: "Root"}, referenceTo(id.number)})
		}
	}
	if at := strings.LastIndex(f.data, "trailer"); at >= 0 {
		if trailer := f.parserAt(f.data, at+len("trailer")).next(); trailer.entry("Root").kind != null {
			f.trailer = trailer
		}
	}
}

func (f *file) searchContainers() {
	for _, container := range slices.Sorted(maps.Keys(f.objects)) {
		if f.get(referenceTo(container), "Type").text == "ObjStm" {
			for number := range f.membersOf(container) {
				f.note(number, object{container: container})
			}
		}
	}
}
