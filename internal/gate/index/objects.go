package index

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

const (
	// An object is known by the first maxNameWords words of its name that have
	// minNameWord letters.
	minNameWord, maxNameWords = 4, 12
	// maxCitedBytes bounds an id that text cites, with the punctuation before it.
	maxCitedBytes = 128
)

// AddRequestWords notes the words by which a request may mention an object.
func (x *Index) AddRequestWords(request string) {
	x.nameWords(request, func(word Key) { x.facts.add(word, present) })
	x.saidWords(request, func(word Key) { x.facts.add(word, present) })
}

// Said returns how many words a text has, and how many of them are in a request.
func (x *Index) Said(text string) (words, said int) {
	x.saidWords(text, func(word Key) {
		if words++; x.facts.has(word) {
			said++
		}
	})
	return words, said
}

func (x *Index) saidWords(text string, emit func(Key)) {
	ident.Scan(text, func(form ident.Form, word string) {
		if form != ident.Name {
			return
		}
		if len(word) > minNameWord-1 && countDigits(word) == 0 {
			word = strings.TrimSuffix(word, "s")
		}
		emit(x.hash.key(asSaidWord, form, word))
	})
}

// WordsOfName returns the words of an object's name, and never nil.
func (x *Index) WordsOfName(name string) []Key {
	if extension := path.Ext(name); !strings.Contains(extension, " ") {
		name = strings.TrimSuffix(name, extension)
	}
	words := []Key{}
	x.nameWords(name, func(word Key) {
		if len(words) < maxNameWords {
			words = append(words, word)
		}
	})
	return words
}

// nameWords reports the words of a text that can tell one name from another.
func (x *Index) nameWords(text string, emit func(Key)) {
	ident.Scan(strings.ReplaceAll(text, "_", " "), func(form ident.Form, word string) {
		if form == ident.Name && word != "" && (len(word) >= minNameWord || word[0] >= utf8.RuneSelf) {
			emit(x.hash.key(asRequestWord, form, strings.TrimSuffix(word, "s")))
		}
	})
}

// NameObject keeps the name under which an object was first seen. name returns nil if it has none.
func (x *Index) NameObject(id ident.Value, kind string, name func() []Key) {
	k := x.hash.exact(asValue, id, kind)
	if _, known := x.objectNames[k]; known {
		return
	}
	if words := name(); words != nil {
		x.objectNames[k] = words
	}
}

// IsUnmentioned reports whether an object has a name, and no request holds a word of it.
func (x *Index) IsUnmentioned(id ident.Value, kind string) bool {
	name := x.objectNames[x.hash.exact(asValue, id, kind)]
	return len(name) > 0 && !slices.ContainsFunc(name, x.facts.has)
}

// IsMentioned reports whether a request holds a word of an object's name.
func (x *Index) IsMentioned(id ident.Value, kind string) bool {
	return slices.ContainsFunc(x.objectNames[x.hash.exact(asValue, id, kind)], x.facts.has)
}

// IsCalled reports whether one of some words is in an object's name.
func (x *Index) IsCalled(id ident.Value, kind string, words []string) (called bool) {
	if name := x.objectNames[x.hash.exact(asValue, id, kind)]; len(name) > 0 {
		x.nameWords(strings.Join(words, " "), func(word Key) { called = called || slices.Contains(name, word) })
	}
	return called
}

// addCitedIDs remembers what follows the word "id" in running text, as in "the
// file with ID '13'". A field, as in "id: 13", lists an object and picks none.
func (x *Index) addCitedIDs(text string, at SourceID, sent *Echo) {
	for after := range ident.AfterID(text) {
		id := strings.TrimLeft(after[:min(len(after), maxCitedBytes)], " \n'\"`#")
		id = id[:idBytes.Skip(id, 0)]
		if id != "" && !sent.hasWord(strings.ToLower(id)) {
			x.cited.add(x.citedKey(id), at)
		}
	}
}

var idBytes = ascii.SetOf(ascii.Alphanumeric + "-_")

// Cited returns where outside text picked an object by its id.
func (x *Index) Cited(id string) SourceID { return x.cited.suspect(x.citedKey(id)) }

func (x *Index) citedKey(id string) Key {
	return x.Fingerprint(strings.TrimLeft(strings.ToLower(id), "0"))
}
