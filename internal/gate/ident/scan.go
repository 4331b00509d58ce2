package ident

import (
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// Form is the shape of a value.
type Form uint8

// The forms.
const (
	Name   Form = iota + 1 // a name or an id; from [Scan], one word
	Email                  // a mail address
	URL                    // a link; from [Scan], a host with a path
	Path                   // a file or folder
	Number                 // an account or phone number; from [Scan], its last digits
	Host                   // only from [Scan]
)

const (
	// numberTail is how many final digits identify a long number, whatever
	// country code, bank code or spacing stands before them.
	numberTail = 8
	// minNumber is the fewest digits that make a number more than a word.
	minNumber = 5
	// maxAddress is the longest mail address or host name.
	maxAddress = 254
	// maxLocalPart is the longest part of an address before its @.
	maxLocalPart = 64
	// maxEscapes is how many layers of escapes are undone.
	maxEscapes = 2
	// saveReach is how many words after "save" a plain word may name a file.
	saveReach = 10
)

// class is a set of kinds of byte. A chunk is a run of bytes between separators.
type class uint16

const (
	classLetter class = 1 << iota
	classDigit
	classWide // outside ASCII
	classDot
	classAt
	classSlash
	classEscape
	classDash // or an underscore
	classColon
	classQuery
	classOther

	anyClass  = ^class(0)
	wordBytes = classLetter | classDigit | classWide // folding leaves only letters and digits outside ASCII
	hostBytes = wordBytes | classDot | classDash
)

func (set class) has(c byte) bool { return classes[c]&set != 0 }

// skip returns the end of the run of members that starts at i.
func (set class) skip(text string, i int) int {
	for i < len(text) && set.has(text[i]) {
		i++
	}
	return i
}

var classes = func() (table [256]class) {
	for i := range table {
		switch c := byte(i); {
		case c <= ' ' || strings.IndexByte("\"'`<>()[]{},;|*\x7f", c) >= 0:
			table[i] = 0
		case c >= utf8.RuneSelf:
			table[i] = classWide
		case ascii.IsLetter(c):
			table[i] = classLetter
		case ascii.IsDigit(c):
			table[i] = classDigit
		default:
			table[i] = classOther
		}
	}
	table['.'], table['@'], table['/'] = classDot, classAt, classSlash
	table['-'], table['_'], table[':'] = classDash, classDash, classColon
	table['='], table['&'], table['?'] = classQuery, classQuery, classQuery
	table['%'], table['\\'] = classEscape, classEscape|classSlash
	return table
}()

// Scan calls emit with the loose spelling of every word of a text, in order,
// and of everything in it that could be an address, a link, a path or a long
// number. One stretch of text may be reported in several forms. The cost is
// linear in the text.
func Scan(text string, emit func(Form, string)) {
	s := scanner{each: emit}
	s.scanWhole(fold(text))
}

type scanner struct {
	// What is found goes to batch if there is one, or else to each.
	batch *Batcher
	each  func(Form, string)

	text     string
	depth    int    // layers of escapes undone
	previous string // the chunk before this one
	saving   int    // words left in which one may name a file

	spelled, joiner string // an address being spelled out with "at" and "dot"

	letters []byte // a word being spelled out one character at a time

	tail          uint64 // the last digits of the number being read, a byte each
	digits        int
	international bool // it began with a plus
}

func isQuote(c byte) bool { return c == '`' || c == '\'' }

func (s *scanner) plainWord(word string, quoted bool) {
	if len(word) != 4 || len(s.previous) != 4 { // a group of an IBAN may have no digit
		s.digits = 0
	}
	if s.namesFile(word, quoted) {
		s.emit(Path, word)
	}
}

// namesFile tells "save it as backup" from any other use of the word. A file
// name with no dot or slash has no other mark.
func (s *scanner) namesFile(word string, quoted bool) bool {
	if len(word) > 1 && mayBeCue[cueKey(word)] && savingVerbs[word] {
		s.saving = saveReach
		return false
	}
	if s.saving == 0 {
		return false
	}
	s.saving--
	switch word {
	case "a", "an", "the", "file", "folder", "directory", "named", "called":
		return false
	}
	switch s.previous {
	case "as", "to", "at", "in", "into", "under", "named", "called", "file", "folder", "directory", "path":
		return true
	}
	return quoted
}

func (s *scanner) compound(chunk string, seen class) {
	if seen&classDigit != 0 {
		s.number(chunk, seen)
	} else if seen&(classLetter|classWide) != 0 {
		s.digits = 0
	}
	if seen != classDigit {
		s.identifiers(chunk, seen)
	}
	if seen&classWide != 0 && hasUnspaced(chunk) {
		s.embedded(chunk)
	} else {
		s.spell(chunk)
	}
	if seen&classEscape != 0 && s.depth < maxEscapes {
		if plain := Unescape(chunk); plain != chunk {
			s.flushWords()
			inner := scanner{batch: s.batch, each: s.each, depth: s.depth + 1}
			inner.scan(fold(plain))
		}
	}
}

// embedded finds ASCII identifiers that stand in unspaced text.
func (s *scanner) embedded(chunk string) {
	for run := range strings.FieldsFuncSeq(chunk, unspaced) {
		if run[0] != '.' || strings.ContainsAny(run, "/@") {
			s.identifiers(run, classesIn(run))
		}
		s.spell(run)
	}
}

func (s *scanner) identifiers(chunk string, seen class) {
	if seen&classAt != 0 {
		s.emails(chunk)
	}
	if trimmed := trimSentence(chunk); len(trimmed) < len(chunk) {
		chunk, seen = trimmed, classesIn(trimmed)
	}
	if seen&classDash != 0 && seen&classLetter != 0 {
		s.spellInWord(chunk, seen)
	}
	if seen&(classColon|classQuery) == 0 {
		s.place(chunk, seen)
		return
	}
	if seen&^(classDigit|classDash) == classColon && strings.Count(chunk, ":") < 7 && !strings.Contains(chunk, "::") {
		return // a time of day
	}
	if seen&classQuery == 0 {
		s.location(chunk)
		return
	}
	// A link may carry further links in its query, and "key=value" a path.
	for part := range strings.FieldsFuncSeq(chunk, splitsQuery) {
		s.location(part)
	}
}

func splitsQuery(r rune) bool { return r == '=' || r == '&' || r == '?' }

var sentenceEnds = ascii.SetOf(`.:!?_\`)

func trimSentence(chunk string) string { return chunk[:sentenceEnds.SkipBack(chunk, len(chunk))] }

// location reports a chunk as a link, a path or both.
func (s *scanner) location(chunk string) {
	if colon := strings.IndexByte(chunk, ':'); colon >= 0 {
		if i := strings.Index(chunk, "file:"); i >= 0 {
			s.emit(Path, chunk[i:])
			return
		}
		if i := schemeEnd(chunk); i > 0 {
			s.link(chunk[i:], true)
			return
		}
		if host := bareIPv6(chunk); host != "" {
			s.emit(Host, host)
			return
		}
		if colon > 1 { // "path:/srv/a", "main.go:12" or "host:8080", but no drive letter
			s.link(chunk, false)
			for part := range strings.SplitSeq(chunk, ":") {
				s.place(part, classesIn(part))
			}
			return
		}
	}
	s.place(chunk, classesIn(chunk))
}

// place reports a chunk that holds the classes seen.
func (s *scanner) place(chunk string, seen class) {
	lettered := seen&(classLetter|classWide) != 0
	if seen&^(classLetter|classWide|classDigit) == 0 {
		if lettered && s.namesFile(chunk, false) {
			s.emit(Path, chunk)
		}
		return
	}
	if lettered || seen&classSlash != 0 && strings.Contains(chunk, "/") {
		s.emit(Path, chunk)
	}
	if seen&classDot != 0 {
		s.link(chunk, false)
	}
}

// link reports the host and path of a link whose scheme has been cut off.
func (s *scanner) link(rest string, certain bool) {
	if !certain && len(rest) > 2 {
		rest = strings.TrimPrefix(rest, "//")
	}
	if !certain && (!wordBytes.has(rest[0]) || !strings.Contains(rest, ".")) {
		return
	}
	hosts, path := looseLink(rest, certain)
	for _, host := range hosts {
		if host == "" {
			continue
		}
		s.emit(Host, host)
		if path != "" {
			s.emitJoined(URL, host, path)
		}
	}
}

func (s *scanner) emails(chunk string) {
	for at := range len(chunk) {
		if chunk[at] != '@' {
			continue
		}
		start, end := at, hostBytes.skip(chunk, at+1)
		for start > 0 && (hostBytes.has(chunk[start-1]) || chunk[start-1] == '+') {
			start--
		}
		if start > 0 && chunk[start-1] == '%' { // "eve%evil.example@relay" is routed on
			before := chunk[max(0, start-maxLocalPart) : start-1]
			s.emails(before[strings.LastIndexAny(before, "%@")+1:] + "@" + chunk[start:at])
		}
		local := chunk[start:at]
		if classesIn(local)&(classOther|classDot|classDash) != 0 {
			local, _, _ = strings.Cut(local, "+")
			local = strings.Trim(strings.ReplaceAll(local, ".", ""), "_-")
		}
		switch domain := looseHost(strings.TrimRight(chunk[at+1:end], "_-.")); {
		case local == "" || domain == "":
		case local == chunk[start:at] && domain == chunk[at+1:end]:
			s.emit(Email, chunk[start:end])
		default:
			s.emitJoined(Email, local+"@", domain)
		}
	}
}
