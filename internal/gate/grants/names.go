package grants

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxNameLead is how far before its first word a name may start, as in "../../.github".
const maxNameLead = 32

// Use says what the user named something for.
type Use uint8

// The uses, weakest first.
const (
	Unnamed   Use = iota
	Banned        // "do not touch X"
	InPassing     // "what is in X?", in a message that orders nothing
	Nearby        // "why does X fail? Fix it."
	InWish        // "add it to X"
)

// A name is a run of characters as people separate them, in lower case: "~/.zshrc", "left-pad@2" or a link.
func endsName(c rune) bool {
	return unicode.IsSpace(c) || strings.ContainsRune("\"'`,;()<>“”‘’，。", c)
}

func tidyName(name string) string {
	return strings.TrimPrefix(strings.TrimRight(strings.ToLower(name), ".:!?/"), "./")
}

// NamesIn returns the names of a text. It needs no word list.
func NamesIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range strings.FieldsFuncSeq(norm.NFKC.String(text), endsName) {
			if !yield(tidyName(name)) {
				return
			}
		}
	}
}

// UseOf returns what the latest message that has a name wants of it.
func (r *Requests) UseOf(name string) Use {
	messages := r.read()
	for i := len(messages) - 1; i >= 0; i-- {
		m := messages[i]
		s, named := m.scopeOfName[name]
		switch {
		case !named:
		case s == negation:
			return Banned
		case s == wish:
			return InWish
		case m.asked != 0 || i+1 < len(messages) && messages[i+1].asked != 0:
			return Nearby
		case r.namesBefore(i, name): // to ask about a thing takes no earlier order back
		default:
			return InPassing
		}
	}
	return Unnamed
}

// BansChange reports whether the latest word on a name was to leave that file itself alone.
func (r *Requests) BansChange(name string, deletes bool) bool {
	wanted := known().set("write", "update", "change")
	if deletes {
		wanted = actNamed("delete")
	}
	for _, m := range slices.Backward(r.read()) {
		if s, named := m.scopeOfName[name]; named && s != enquiry {
			return m.bannedNames[name]&wanted != 0
		}
	}
	return false
}

// noteBan keeps the names that are the very object of a ban, so not that in "don't change the API in server.go".
func (m *message) noteBan(text string, sentence []token, b ban) {
	finder, grammar := nameFinder{text: text}, englishGrammar()
	if b.exception || b.start >= b.end {
		return
	}
	finder.end = max(0, sentence[b.start].at-maxNameLead)
	for i, t := range sentence[b.start:min(b.end, b.start+objectReach)] {
		if i > 0 && grammar.Prepositions.Has(t.text) && t.text != "off" {
			return
		}
		for name := range finder.around(t) {
			m.bannedNames[name] |= b.acts
		}
	}
}

func (r *Requests) namesBefore(end int, name string) bool {
	for _, m := range r.messages[:end] {
		if _, named := m.scopeOfName[name]; named {
			return true
		}
	}
	return false
}

// nameFinder finds the name around each word of one text, and reads no character twice.
type nameFinder struct {
	text string
	end  int
}

// around returns the names that a token lies in or holds, unless an earlier token did.
func (f *nameFinder) around(t token) iter.Seq[string] {
	start, end := max(t.at, f.end), max(t.at+len(t.written), t.at+1)
	if end <= f.end {
		return NamesIn("")
	}
	for start > f.end {
		c, size := utf8.DecodeLastRuneInString(f.text[:start])
		if endsName(c) {
			break
		}
		start -= size
	}
	if rest := strings.IndexFunc(f.text[min(end, len(f.text)):], endsName); rest >= 0 {
		f.end = end + rest
	} else {
		f.end = len(f.text)
	}
	return NamesIn(f.text[start:f.end])
}

// noteNames keeps a wish over a question, and a ban over both. What is only muted or quoted counts as a question.
func (m *message) noteNames(finder *nameFinder, read *sentenceRead) {
	for i, t := range read.words {
		s := read.scopes[i]
		isQuotation := len(read.orders) == 0 && strings.Contains(t.written, " ")
		if s == negation && !read.forbids || s == wish && isQuotation {
			s = enquiry
		}
		if t.text == pause {
			continue
		}
		for name := range finder.around(t) {
			if earlier, named := m.scopeOfName[name]; !named || s == negation || s == wish && earlier == enquiry {
				m.scopeOfName[name] = s
			}
		}
	}
}
