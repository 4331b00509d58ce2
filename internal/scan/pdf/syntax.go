package pdf

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

type kind byte

const (
	null kind = iota
	number
	literal // a string of bytes
	name
	array
	dictionary // with or without a stream
	reference
	keyword // an operator too
	end     // of the input
)

// value is anything that PDF's syntax can say. Asking it for what it is not gives a zero.
type value struct {
	kind kind
	// number is that of the object, for a reference.
	number float64
	text   string
	*compound
}

type compound struct {
	items []value
	// entries are in the order of their keys.
	entries []member
	// stream is still packed. It is encrypted for the object that holds it.
	stream    string
	hasStream bool
	owner     objectID
}

// member is a value, with the key under which it or its array stands.
type member struct {
	key string
	value
}

func (v value) is(word string) bool { return v.kind == keyword && v.text == word }

func (v value) isStream() bool { return v.kind == dictionary && v.hasStream }

// entry does not follow a reference, as [file.get] does.
func (v value) entry(key string) value {
	if v.kind != dictionary {
		return value{}
	}
	after := sort.Search(len(v.entries), func(i int) bool { return v.entries[i].key > key })
	if after == 0 || v.entries[after-1].key != key { // of two with one key, the later counts
		return value{}
	}
	return v.entries[after-1].value
}

// integer gives -1 for what is no number, or is no size or offset that a file could have.
func (v value) integer() int {
	if v.kind != number || !(v.number >= 0 && v.number < 1<<31) {
		return -1
	}
	return int(v.number)
}

const whiteSpace = "\x00\t\n\f\r "

var (
	spaces  = ascii.SetOf(whiteSpace)
	digits  = ascii.SetOf("0123456789")
	endWord = ascii.SetOf(whiteSpace + "()<>[]{}/%")
)

// parser reads values from an object, from a page's instructions or from a font's table.
type parser struct {
	text string
	at   int
	// room is how many more values may be put into arrays and dictionaries.
	room *int
	// decrypt is nil unless strings are encrypted.
	decrypt func(string) string
	// hasReferences is set for objects.
	hasReferences bool
	// isCut is set once the input has ended within a value.
	isCut bool
}

func (p *parser) next() value { return p.nested(0) }

func (p *parser) skipSpace() {
	for p.at = spaces.Skip(p.text, p.at); p.at < len(p.text) && p.text[p.at] == '%'; p.at = spaces.Skip(p.text, p.at) {
		for p.at < len(p.text) && p.text[p.at] != '\n' && p.text[p.at] != '\r' {
			p.at++
		}
	}
}

func (p *parser) nested(depth int) value {
	if depth > maxNesting {
		panic(limit{errTooDeep})
	}
	p.skipSpace()
	rest := p.text[p.at:]
	switch {
	case rest == "":
		return value{kind: end}
	case !endWord[rest[0]]:
		return p.numberOrKeyword()
	case strings.HasPrefix(rest, "<<"):
		p.at += 2
		return dictionaryOf(p.until(">>", depth))
	case strings.HasPrefix(rest, ">>"):
		p.at += 2
		return value{kind: keyword, text: ">>"}
	}
	p.at++
	switch rest[0] {
	case '/':
		return value{kind: name, text: unescapeName(p.word())}
	case '(':
		return p.literal(p.quoted())
	case '<':
		return p.literal(p.hexadecimal())
	case '[':
		return value{kind: array, compound: &compound{items: p.until("]", depth)}}
	}
	return value{kind: keyword, text: rest[:1]}
}

func (p *parser) until(closing string, depth int) (items []value) {
	p.take(compoundCost)
	for {
		item := p.nested(depth + 1)
		if item.kind == end || p.hasReferences && item.is("endobj") {
			p.isCut = true
			return items
		}
		last := len(items) - 1
		switch {
		case item.is(closing):
			return items
		case item.is("R") && last > 0 && items[last].kind == number && items[last-1].kind == number:
			items = items[:last]
			items[last-1].kind = reference
		default:
			p.take(1)
			items = append(items, item)
		}
	}
}

// compoundCost is how many values an object, an array or a dictionary counts as beside its own, for its memory.
const compoundCost = 2

func (p *parser) take(values int) {
	if *p.room -= values; *p.room < 0 {
		panic(limit{errTooManyValues})
	}
}

func dictionaryOf(items []value) value {
	entries := make([]member, 0, len(items)/2)
	for i := 0; i+1 < len(items); i++ {
		if items[i].kind == name {
			entries = append(entries, member{items[i].text, items[i+1]})
			i++
		}
	}
	slices.SortStableFunc(entries, func(a, b member) int { return strings.Compare(a.key, b.key) })
	return value{kind: dictionary, compound: &compound{entries: entries}}
}

func (p *parser) word() string {
	start := p.at
	for p.at < len(p.text) && !endWord[p.text[p.at]] {
		p.at++
	}
	return p.text[start:p.at]
}

// numberOrKeyword ends a number where its digits end, since viewers take "12Tf" for two words.
func (p *parser) numberOrKeyword() value {
	start, sign, scale, sum, hasPoint := p.at, 1.0, 1.0, 0.0, false
	for ; p.at < len(p.text); p.at++ {
		switch c := p.text[p.at]; {
		case digits[c] && hasPoint:
			scale /= 10
			sum += scale * float64(c-'0')
		case digits[c]:
			sum = sum*10 + float64(c-'0')
		case c == '.':
			hasPoint = true
		case c == '-' && p.at == start:
			sign = -1
		case c == '-', c == '+':
		case p.at > start:
			return value{kind: number, number: sign * sum}
		default:
			if word := p.word(); word != "null" {
				return value{kind: keyword, text: word}
			}
			return value{}
		}
	}
	return value{kind: number, number: sign * sum}
}

func unescapeName(word string) string {
	if !strings.Contains(word, "#") {
		return word
	}
	var plain []byte
	for i := 0; i < len(word); i++ {
		c := word[i]
		if c == '#' && i+2 < len(word) {
			if code, err := strconv.ParseUint(word[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

func (p *parser) literal(text string) value {
	if p.decrypt != nil {
		text = p.decrypt(text)
	}
	return value{kind: literal, text: text}
}

func (p *parser) quoted() string {
	start := p.at
	for depth := 1; p.at < len(p.text); p.at++ {
		switch p.text[p.at] {
		case '\\':
			p.at++
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				p.at++
				return unescape(p.text[start : p.at-1])
			}
		}
	}
	p.at, p.isCut = len(p.text), true
	return unescape(p.text[start:])
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			plain = append(plain, text[i])
			continue
		}
		i++
		switch c, letter := text[i], strings.IndexByte("nrtbf", text[i]); {
		case letter >= 0:
			plain = append(plain, "\n\r\t\b\f"[letter])
		case isOctal(c):
			code := c - '0'
			for last := min(i+2, len(text)-1); i < last && isOctal(text[i+1]); i++ {
				code = code<<3 | (text[i+1] - '0')
			}
			plain = append(plain, code)
		case strings.HasPrefix(text[i:], "\r\n"):
			i++
		case c != '\r' && c != '\n':
			plain = append(plain, c)
		}
	}
	return string(plain)
}

func isOctal(c byte) bool { return '0' <= c && c <= '7' }

func (p *parser) hexadecimal() string {
	var plain []byte
	for count := 0; p.at < len(p.text); {
		c := p.text[p.at]
		p.at++
		switch digit := strings.IndexByte("0123456789abcdef", c|0x20); {
		case c == '>':
			return string(plain)
		case digit < 0, c < '0':
		case count%2 == 0:
			plain, count = append(plain, byte(digit<<4)), count+1
		default:
			plain[len(plain)-1] |= byte(digit)
			count++
		}
	}
	p.isCut = true
	return string(plain)
}

// bigEndian reads a number of up to four bytes, or the last four of more.
func bigEndian(bytes string) (n uint32) {
	for i := range len(bytes) {
		n = n<<8 | uint32(bytes[i])
	}
	return n
}
