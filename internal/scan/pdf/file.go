package pdf

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/filter"
)

// file finds objects, and unpacks their streams.
type file struct {
	sink Sink
	// part is the one that is being read.
	part string
	room int
	// isQuoted is set for a text, such as a lesson or a test, that only holds a PDF and need not hold a sound one.
	isQuoted bool

	data    string
	trailer value
	objects map[int]*object
	cipher  *decryption
	// loading counts the objects that wait for one another.
	loading int
}

type objectID struct{ number, generation int }

// object is an entry of the file's table. It stands at an offset or, if that is 0, in another object's stream.
type object struct {
	offset, container int
	isLoaded          bool
	value             value
	// members are those of a stream of objects, once it has been unpacked.
	members map[int]value
}

func (f *file) begin(part string) {
	if f.part = part; !f.sink.Begin(part) {
		panic(limit{})
	}
}

func (f *file) fail(err error) {
	if !f.isQuoted || !errors.Is(err, errDamaged) {
		f.sink.Fail(f.part, err)
	}
}

func (f *file) spend(size int) (left int) {
	if left = f.sink.Spend(size); left < 0 {
		panic(limit{})
	}
	return left
}

// keep counts values that stay in memory.
func (f *file) keep(values int) { (&parser{room: &f.room}).take(values) }

// get follows keys from dictionary to dictionary.
func (f *file) get(v value, keys ...string) value {
	v = f.resolve(v)
	for _, key := range keys {
		v = f.resolve(v.entry(key))
	}
	return v
}

// list returns the items of an array, or any other value as the only one. Going through them counts as work.
func (f *file) list(v value, keys ...string) []value {
	switch v = f.get(v, keys...); v.kind {
	case null:
		return nil
	case array:
		f.spend(len(v.items) * stepCost / 4)
		return v.items
	default:
		return []value{v}
	}
}

// numbers returns nil unless an array has as many as that.
func (f *file) numbers(count int, v value, keys ...string) (numbers []float64) {
	if items := f.list(v, keys...); len(items) >= count {
		for _, item := range items[:count] {
			numbers = append(numbers, f.resolve(item).number)
		}
	}
	return numbers
}

func (f *file) resolve(v value) value {
	if v.kind != reference {
		return v
	}
	o := f.objects[int(v.number)]
	if o == nil {
		return value{}
	}
	if !o.isLoaded {
		o.isLoaded = true // so one that needs itself is null
		if f.loading++; f.loading > maxNesting {
			panic(limit{errTooDeep})
		}
		o.value = f.resolve(f.load(int(v.number), o))
		f.loading--
	}
	return o.value
}

func referenceTo(number int) value { return value{kind: reference, number: float64(number)} }

func (f *file) load(number int, o *object) (v value) {
	found := true
	switch {
	case o.offset > 0:
		var id objectID
		id, v, _ = f.objectAt(o.offset)
		found = id.number == number
	case o.container > 0:
		v, found = f.membersOf(o.container)[number]
	}
	if !found {
		f.fail(errDamaged)
	}
	return v
}

func (f *file) parserAt(text string, offset int) *parser {
	return &parser{text: text, at: min(max(offset, 0), len(text)), room: &f.room, hasReferences: true}
}

// objectAt reads "1 0 obj" and what follows. The number is -1 if there is no object.
func (f *file) objectAt(offset int) (id objectID, v value, after int) {
	p := f.parserAt(f.data, offset)
	start := p.at
	defer func() { f.spend(p.at - start) }()
	id = objectID{p.next().integer(), p.next().integer()}
	if p.skipSpace(); id.generation < 0 || !strings.HasPrefix(f.data[p.at:], "obj") {
		return objectID{number: -1}, value{}, p.at
	}
	p.at += len("obj")
	if f.cipher != nil {
		p.decrypt = func(text string) string { return f.cipher.decrypt(f.cipher.ofStrings, id, text) }
	}
	v = p.whole()
	if p.isCut {
		f.fail(errDamaged)
	}
	if p.skipSpace(); v.kind != dictionary || !strings.HasPrefix(f.data[p.at:], "stream") {
		return id, v, p.at
	}
	rest := strings.TrimPrefix(strings.TrimPrefix(f.data[p.at+len("stream"):], "\r"), "\n")
	v.stream, v.hasStream, v.owner = rest[:f.streamLength(v, rest)], true, id
	return id, v, len(f.data) - len(rest) + len(v.stream)
}

// whole reads an object's value, which may be a bare reference.
func (p *parser) whole() value {
	v := p.next()
	if v.kind == number {
		const longest = len(" 65535 R ")
		ahead := parser{text: p.text[p.at:min(len(p.text), p.at+longest)], room: p.room}
		if ahead.next().kind == number && ahead.next().is("R") {
			v.kind = reference
		}
	}
	return v
}

// streamLength goes by the word that ends a stream where its stated length is wrong, as viewers do.
func (f *file) streamLength(stream value, rest string) int {
	const closing, slack = "endstream", 32
	if stated := f.get(stream, "Length").integer(); stated >= 0 && stated <= len(rest) {
		if after := rest[stated:min(len(rest), stated+slack)]; strings.HasPrefix(strings.TrimLeft(after, whiteSpace), closing) {
			return stated
		}
	}
	before, _, found := strings.Cut(rest, closing)
	if f.spend(len(before)); !found {
		f.fail(errDamaged)
	}
	return len(strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r"))
}

func (f *file) membersOf(container int) map[int]value {
	stream, o := f.resolve(referenceTo(container)), f.objects[container]
	if !stream.isStream() {
		return nil
	} else if o.members != nil {
		return o.members
	}
	o.members = map[int]value{}
	text, first := f.unpack(stream), f.get(stream, "First").integer()
	index := f.parserAt(text[:min(max(first, 0), len(text))], 0)
	for range f.get(stream, "N").integer() {
		number, offset := index.next().integer(), index.next().integer()
		if offset < 0 {
			break
		}
		p := f.parserAt(text, first+offset)
		start := p.at
		f.keep(1)
		o.members[number] = p.whole()
		if f.spend(p.at - start); p.isCut {
			f.fail(errDamaged)
		}
	}
	return o.members
}

func shortFilters() map[string]string {
	return map[string]string{"Fl": filter.Flate, "LZW": filter.LZW, "A85": filter.ASCII85, "AHx": filter.ASCIIHex, "RL": filter.RunLength}
}

// unpack returns the content of a stream, and "" for anything else.
func (f *file) unpack(stream value) string {
	if !stream.isStream() {
		return ""
	}
	text, filters, settings := stream.stream, f.list(stream, "Filter"), f.list(stream, "DecodeParms")
	f.spend(len(text))
	if f.cipher != nil {
		text = f.cipher.decrypt(f.streamMethod(stream), stream.owner, text)
	}
	for i, item := range filters {
		var setting value
		if i < len(settings) {
			setting = settings[i]
		}
		if packing := f.resolve(item).text; packing != "Crypt" && text != "" {
			text = f.undo(packing, setting, text)
		}
	}
	return text
}

func (f *file) undo(packing string, setting value, packed string) string {
	const setUp = 1024 // about what starting a filter costs
	numbers := map[string]int{}
	for _, key := range []string{"Predictor", "Colors", "BitsPerComponent", "Columns", "EarlyChange"} {
		if n := f.get(setting, key).integer(); n >= 0 {
			numbers[key] = n
		}
	}
	packing = cmp.Or(shortFilters()[packing], packing)
	row := float64(numbers["Columns"]) * float64(max(numbers["Colors"], 1)) // which it reserves before it reads
	left := f.spend(setUp + int(min(row, 1<<30)))
	decoder, err := filter.NewFilter(packing, numbers, int64(left)+1)
	if err != nil || !slices.Contains(filter.List(), packing) { // the others are for pictures
		f.fail(errDamaged)
		return ""
	}
	var text strings.Builder
	plain, err := decoder.Decode(strings.NewReader(packed))
	if buffer, _ := plain.(*bytes.Buffer); err == nil || buffer != nil { // what came before a fault is still read
		_, _ = io.Copy(&text, plain) // both are in memory
	}
	if errors.Is(err, filter.ErrDecodeLimitExceeded) {
		f.spend(left + 1)
	} else if err != nil {
		f.fail(errDamaged)
		const bestRatio = 1032 // of Flate; the filter does not say how far it got
		f.spend(min(len(packed)*bestRatio, left/2))
	}
	f.spend(text.Len())
	return text.String()
}
