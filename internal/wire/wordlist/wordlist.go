// Package wordlist reads the data files that hold lists of words, paths and programs.
//
// An entry is a name, a colon and words. Indented lines continue it, and a line that
// starts with "#" is a comment. The files are compiled in, so a fault in one panics.
package wordlist

import (
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Entries yields the name of each entry of a file, and the text after its colon.
func Entries(file string) iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		start, end := 0, 0
		for line := range strings.Lines(file) {
			end += len(line)
			if strings.HasPrefix(file[end:], " ") {
				continue
			}
			entry := strings.TrimSpace(file[start:end])
			start = end
			name, text, _ := strings.Cut(entry, ":")
			if entry != "" && entry[0] != '#' && !yield(name, strings.TrimSpace(text)) {
				return
			}
		}
	}
}

// List is the words of one entry.
type List []string

// Has reports whether the word is on the list.
func (l List) Has(word string) bool { return slices.Contains(l, word) }

// Any reports whether test(text, word) holds for a word of the list, as in l.Any(strings.HasSuffix, name).
func (l List) Any(test func(text, word string) bool, text string) bool {
	return slices.ContainsFunc(l, func(word string) bool { return test(text, word) })
}

// Lazy returns a function that reads a file into the struct T when it is first called.
// The entry "web-nouns" fills the [List] WebNouns, and "verbs pay" fills the key "pay" of
// the map[string]List Verbs. Each entry must have a field, and each field an entry.
func Lazy[T any](file string) func() *T {
	return sync.OnceValue(func() *T {
		lists, fields := new(T), map[string]reflect.Value{}
		for field, value := range reflect.ValueOf(lists).Elem().Fields() {
			fields[strings.ToLower(field.Name)] = value
		}
		for name, text := range Entries(file) {
			name, key, _ := strings.Cut(name, " ")
			field, known := fields[strings.ReplaceAll(name, "-", "")]
			if !known {
				panic("no field for the list " + name)
			}
			fill(field, key, strings.Fields(text))
		}
		for name, field := range fields {
			if field.IsNil() {
				panic("no list for the field " + name)
			}
		}
		return lists
	})
}

func fill(field reflect.Value, key string, words List) {
	if key == "" {
		field.Set(reflect.ValueOf(words))
		return
	}
	if field.IsNil() {
		field.Set(reflect.ValueOf(map[string]List{}))
	}
	field.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(words))
}

// Pattern returns a function that compiles a regular expression when it is first called.
func Pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}
