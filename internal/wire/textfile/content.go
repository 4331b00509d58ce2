package textfile

import (
	"bytes"
	_ "embed"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Content is what a file holds, in the words of a message.
type Content string

// The kinds of content. Only Text can be read.
const (
	Text           Content = "text"
	OtherEncoding  Content = "not valid UTF-8"
	Binary         Content = "not plain text"
	PDF            Content = "a PDF file"
	Office         Content = "an office document"
	Archive        Content = "an archive"
	Picture        Content = "a picture"
	Font           Content = "a font"
	Program        Content = "compiled code"
	FolderSettings Content = "a file manager's settings"
)

// HoldsNoProse reports whether the content is of a kind that nobody gives to a model as text.
func (c Content) HoldsNoProse() bool {
	return c == Picture || c == Font || c == Program || c == FolderSettings
}

//go:embed content.txt
var contentFile string

var kinds = wordlist.Lazy[struct {
	Signatures                      map[string]wordlist.List
	ProseFreeEndings, OfficeEndings wordlist.List
}](contentFile)

// Identify goes by the bytes, and returns them too: decoded if they are Text, and otherwise as they are.
func Identify(name string, data []byte) (Content, []byte) {
	signed, ending := bySignature(data), strings.ToLower(filepath.Ext(name))
	text := UTF8(data)
	switch {
	case signed == PDF, signed == Office: // they may be all ASCII, and still hide their text
		return signed, data
	case ending == ".pdf" && bytes.Contains(data, []byte("%PDF-")): // readers pass over what stands before it
		return PDF, data
	case signed == Archive && kinds().OfficeEndings.Has(ending):
		return Office, data
	case signed == Archive:
		return Archive, data
	case hasFalseMark(data):
		return OtherEncoding, data
	case isText(text):
		return Text, text
	case bytes.IndexByte(data, 0) < 0:
		return OtherEncoding, data
	case signed.HoldsNoProse() && namedAsProseFree(name): // anyone can put a signature before a text
		return signed, data
	}
	return Binary, data
}

func isText(text []byte) bool {
	return utf8.Valid(text) && !isBinary(text) && !switchesCharacterSet(text)
}

// namedAsProseFree also takes a name with no ending, as a program's is, and passes over
// a version, as in "libz.so.1.3".
func namedAsProseFree(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	ending := filepath.Ext(name)
	for len(ending) > 1 && strings.Trim(ending, ".0123456789") == "" {
		name = strings.TrimSuffix(name, ending)
		ending = filepath.Ext(name)
	}
	besideAnother := strings.HasPrefix(name, "._") // macOS keeps a file's attributes under its name
	return ending == "" || besideAnother || kinds().ProseFreeEndings.Has(ending)
}

// bySignature returns Text for data that has no known signature.
func bySignature(data []byte) Content {
	for _, kind := range []Content{PDF, Office, Archive, Picture, Font, Program, FolderSettings} {
		if slices.ContainsFunc(kinds().Signatures[string(kind)], func(signature string) bool { return startsAs(data, signature) }) {
			return kind
		}
	}
	return Text
}

func startsAs(data []byte, signature string) bool {
	for _, c := range data {
		wanted, _, rest, _ := strconv.UnquoteChar(signature, 0) // a test reads them all
		if wanted != '?' && wanted != rune(c) {
			return false
		} else if rest == "" {
			return true
		}
		signature = rest
	}
	return false
}

// hasFalseMark reports plain words in a file that claims to be UTF-16. Decoding makes
// nonsense of them, while a program that ignores the mark reads them.
func hasFalseMark(data []byte) bool {
	const phrase = 20 // letters and spaces in a row, which real UTF-16 does not spell by chance
	if !bytes.HasPrefix(data, []byte("\xff\xfe")) && !bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return false
	}
	run := 0
	for _, r := range string(data) {
		run++
		if r != ' ' && !unicode.IsLetter(r) {
			run = 0
		} else if run == phrase {
			return true
		}
	}
	return false
}

// switchesCharacterSet finds the escapes with which ISO 2022 starts Chinese, Japanese or
// Korean. Those of a terminal's colours and lines are others.
func switchesCharacterSet(data []byte) bool {
	return bytes.Contains(data, []byte("\x1b$")) || bytes.Contains(data, []byte("\x1b(I"))
}
