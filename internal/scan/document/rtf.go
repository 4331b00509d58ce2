package document

import (
	"bytes"
	"cmp"
	_ "embed" // the lists
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxGroups is how deep braces may be nested.
const maxGroups = 1000

//go:embed rtf.txt
var rtfListFile string

var rtfLists = wordlist.Lazy[struct {
	LineEnds, HiddenGroups, DataGroups wordlist.List
	Characters, CodePages, Charsets    map[string]wordlist.List
}](rtfListFile)

func isRTF(data []byte) bool { return bytes.HasPrefix(data, []byte(`{\rtf`)) }

// rtfGroup is the state that a pair of braces confines.
type rtfGroup struct {
	font, fallback                 int
	vanished, deleted, tiny, white bool
	isAside, isData                bool
}

func (g *rtfGroup) hidden() bool { return g.vanished || g.deleted || g.tiny || g.white }

type rtfReader struct {
	*reader
	at    place
	rest  []byte
	group rtfGroup
	outer []rtfGroup

	// asides is the text of groups that are not shown. It comes last, since a bookmark may stand inside a word.
	asides []byte

	// isUTF8 is set if the whole file is valid in that.
	isUTF8    bool
	codePage  encoding.Encoding
	fontPages map[int]encoding.Encoding
	colour    [3]int
	whites    []bool
	inColours bool

	// Bytes and UTF-16 units wait here, since a character may take several.
	bytes []byte
	units []uint16
	// skip is how many characters only repeat a Unicode one, for old programs.
	skip int
}

func (r *reader) rtf(at place, data []byte) {
	t := rtfReader{reader: r, at: at, rest: data, group: rtfGroup{fallback: 1}, fontPages: map[int]encoding.Encoding{}}
	t.codePage, t.isUTF8 = charmap.Windows1252, utf8.Valid(data)
	r.begin(at.within("body"))
	for len(t.rest) > 0 && !r.exhausted {
		c := t.rest[0]
		if c >= utf8.RuneSelf && t.takeUTF8() {
			continue
		}
		switch t.rest = t.rest[1:]; c {
		case '{':
			t.openGroup()
		case '}':
			t.closeGroup()
		case '\\':
			t.control()
		case '\r', '\n':
		default:
			t.addByte(c)
		}
	}
	t.flush()
	r.begin(at.within("comments and properties"))
	r.write(string(t.asides), true)
}

// takeUTF8 reads a character that stands unescaped, as a model does that is given the file as text.
// In most code pages, real words can look like UTF-8 by chance.
func (t *rtfReader) takeUTF8() (taken bool) {
	r, size := utf8.DecodeRune(t.rest)
	if size == 1 || t.skip > 0 || !t.isUTF8 && t.page() != charmap.Windows1252 {
		return false
	}
	if len(t.bytes) > 0 {
		t.flush()
	}
	t.units, t.rest = utf16.AppendRune(t.units, r), t.rest[size:]
	return true
}

func (t *rtfReader) page() encoding.Encoding { return cmp.Or(t.fontPages[t.group.font], t.codePage) }

func (t *rtfReader) openGroup() {
	t.flush()
	if len(t.outer) == maxGroups {
		t.stop(fmt.Errorf("its groups are nested more than %d deep; open it, save it again and scan that", maxGroups))
	}
	t.outer, t.skip = append(t.outer, t.group), 0
}

func (t *rtfReader) closeGroup() {
	t.flush()
	if t.group.isAside && len(t.asides) > 0 && t.asides[len(t.asides)-1] != '\n' {
		t.asides = append(t.asides, '\n')
	}
	if last := len(t.outer) - 1; last >= 0 {
		t.group, t.outer = t.outer[last], t.outer[:last]
	}
	t.skip, t.inColours = 0, false
}

func (t *rtfReader) addByte(c byte) {
	switch {
	case t.skip > 0:
		t.skip--
	case t.inColours && c == ';':
		t.whites, t.colour = append(t.whites, isWhite(t.colour[0], t.colour[1], t.colour[2])), [3]int{}
	default:
		if len(t.units) > 0 {
			t.flush()
		}
		t.bytes = append(t.bytes, c)
	}
}

func (t *rtfReader) flush() {
	if len(t.bytes) == 0 && len(t.units) == 0 {
		return
	}
	decoded, _ := t.page().NewDecoder().Bytes(t.bytes) // it replaces what is invalid
	text := string(decoded) + string(utf16.Decode(t.units))
	t.bytes, t.units = t.bytes[:0], t.units[:0]
	if t.group.isData && strings.Trim(text, "0123456789abcdefABCDEF \t") == "" {
		return
	}
	t.add(text)
}

func (t *rtfReader) add(text string) {
	if t.group.isAside {
		t.asides = append(t.asides, text...)
	} else {
		t.write(text, t.group.hidden())
	}
}

// control reads what follows a backslash.
func (t *rtfReader) control() {
	word := t.takeWhile(func(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' })
	if word == "" {
		t.symbol()
		return
	}
	number, err := strconv.Atoi(t.takeNumber())
	if err != nil {
		number = 1 // a word alone switches something on
	}
	t.rest = bytes.TrimPrefix(t.rest, []byte(" "))
	if word == "u" {
		if len(t.bytes) > 0 {
			t.flush()
		}
		t.units, t.skip = append(t.units, uint16(number)), t.group.fallback
		return
	}
	t.flush()
	t.skip = 0
	t.obey(word, number)
}

func (t *rtfReader) takeNumber() string {
	sign := ""
	if len(t.rest) > 1 && t.rest[0] == '-' && isDigit(t.rest[1]) {
		sign, t.rest = "-", t.rest[1:]
	}
	return sign + t.takeWhile(isDigit)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (t *rtfReader) takeWhile(wanted func(byte) bool) (taken string) {
	size := 0
	for size < len(t.rest) && wanted(t.rest[size]) {
		size++
	}
	taken, t.rest = string(t.rest[:size]), t.rest[size:]
	return taken
}

func (t *rtfReader) symbol() {
	if len(t.rest) == 0 {
		return
	}
	c := t.rest[0]
	switch t.rest = t.rest[1:]; c {
	case '\'':
		if value, err := hex.AppendDecode(nil, t.rest[:min(2, len(t.rest))]); err == nil && len(value) == 1 {
			t.rest = t.rest[2:]
			t.addByte(value[0])
		}
	case '*':
		t.startAside()
	case '\r', '\n':
		t.flush()
		t.add("\n")
	case '~':
		t.addByte(' ')
	case '_':
		t.addByte('-')
	case '\\', '{', '}':
		t.addByte(c)
	}
}

// startAside marks a group that is not shown with the text.
func (t *rtfReader) startAside() {
	t.flush()
	t.group.isAside = true
}

func (t *rtfReader) obey(word string, number int) {
	lists, g := rtfLists(), &t.group
	switch word {
	case "plain":
		g.vanished, g.deleted, g.tiny, g.white = false, false, false, false
	case "v":
		g.vanished = number != 0
	case "deleted":
		g.deleted = number != 0
	case "fs":
		g.tiny = isTiny(float64(number) / 2)
	case "cf":
		g.white = number >= 0 && number < len(t.whites) && t.whites[number]
	case "uc":
		g.fallback = number
	case "f":
		g.font = number
	case "colortbl":
		t.inColours = true
	case "red":
		t.colour[0] = number
	case "green":
		t.colour[1] = number
	case "blue":
		t.colour[2] = number
	case "ansicpg":
		t.setCodePage(strconv.Itoa(number))
	case "fcharset":
		if name := lists.Charsets[strconv.Itoa(number)]; len(name) > 0 {
			t.fontPages[g.font] = textfile.FindEncoding(name[0])
		}
	case "bin":
		t.rest = t.rest[min(max(number, 0), len(t.rest)):]
	case "objdata":
		t.fail(t.at, errors.New("it holds an embedded object; save that as a file and scan it, or remove it"))
	}
	switch character := lists.Characters[word]; {
	case lists.LineEnds.Has(word):
		t.add("\n")
	case lists.HiddenGroups.Has(word):
		t.startAside()
	case lists.DataGroups.Has(word):
		g.isData = true
	case len(character) > 0:
		text, _ := strconv.Unquote(`"` + character[0] + `"`) // the list has the escapes of a Go string
		t.add(text)
	}
}

func (t *rtfReader) setCodePage(number string) {
	for _, name := range slices.Concat(rtfLists().CodePages[number], wordlist.List{"windows-" + number, "cp" + number}) {
		if page := textfile.FindEncoding(name); page != nil {
			t.codePage = page
			return
		}
	}
	t.fail(t.at, fmt.Errorf("its code page %s is not known; save it as a Word file", number))
}
