package transcript

import (
	"hash/maphash"
	"iter"
	"strings"
	"unicode/utf8"
)

// A repeat has at least this many letters and words. A person may well type a shorter one, or
// paste an address or a link that they were shown.
const fewestLetters, fewestWords = 40, 8

// Speakers follows the events of one conversation, and finds the text in the user's role that
// only repeats a result or an answer. The zero value is ready.
type Speakers struct {
	// unread holds events until a message is long enough to repeat one.
	unread []*Event
	// byOthers says of each clause whether its first author was anyone but the user or the operator.
	byOthers map[uint64]bool
	// lengths has the letters in each long clause of theirs, by the hash of its start.
	lengths map[uint64]int
}

// MayRepeat reports whether [Speakers.Own] needs the earlier events to judge this one.
func (e *Event) MayRepeat() bool {
	return (e.Kind == Request || e.Kind == Trust) && len(e.Text) >= fewestLetters
}

// Note takes the next event, which must not change afterwards.
func (s *Speakers) Note(e *Event) {
	if e.Kind == Request || e.Kind == Trust || e.Kind == Answer || e.Kind == Result {
		s.unread = append(s.unread, e)
	}
}

// Own returns an event without its repeats. The session has those already, under their true origin.
func (s *Speakers) Own(e *Event) *Event {
	if !e.MayRepeat() || e.Guessed {
		return e
	}
	s.read()
	repeats := s.longRepeats(e.Text)
	var run clause
	for c := range clauses(e.Text) {
		if !s.byOthers[c.hash] {
			run = clause{stretch: stretch{start: c.end}}
			continue
		}
		run.end, run.letters, run.words = c.end, run.letters+c.letters, run.words+c.words
		if run.letters >= fewestLetters && run.words >= fewestWords {
			repeats = append(repeats, run.stretch)
		}
	}
	if len(repeats) == 0 {
		return e
	}
	return &Event{Kind: e.Kind, Text: divide(e.Text, repeats).words()}
}

func (s *Speakers) read() {
	if s.byOthers == nil {
		s.byOthers, s.lengths = map[uint64]bool{}, map[uint64]int{}
	}
	for _, e := range s.unread {
		for c := range clauses(e.Text) {
			if _, known := s.byOthers[c.hash]; known {
				continue
			}
			if s.byOthers[c.hash] = e.Kind != Request && e.Kind != Trust; s.byOthers[c.hash] {
				s.noteLong(c)
			}
		}
	}
	s.unread = nil
}

// clause is a piece of text between marks. Its hash covers only its letters and digits, so it
// is the same in JSON, in a Python repr and in prose.
type clause struct {
	stretch
	// head is the hash of its first fewestLetters.
	hash, head     uint64
	letters, words int
}

// Each letter of a script without spaces is a word. Their first bytes are from this one up.
const startsWideLetter = 0xE3

var clauseSeed = maphash.MakeSeed()

func clauses(text string) iter.Seq[clause] {
	return func(yield func(clause) bool) {
		var c clause
		letters, inWord := make([]byte, 0, 256), false
		for at := 0; at <= len(text); at++ {
			if at < len(text) && isLetter(text[at]) {
				if !inWord || text[at] >= startsWideLetter {
					c.words++
				}
				letters, inWord = append(letters, text[at]|' '), true
				continue
			}
			mark := markAt(text, at)
			inWord = inWord && mark == 0 && text[at] != ' ' // a link is one word
			if mark == 0 {
				continue
			}
			at += mark - 1
			if len(letters) == 0 {
				continue
			}
			c.end, c.hash, c.letters = min(at+1, len(text)), maphash.Bytes(clauseSeed, letters), len(letters)
			c.head = maphash.Bytes(clauseSeed, letters[:min(len(letters), fewestLetters)])
			if !yield(c) {
				return
			}
			c, letters = clause{stretch: stretch{start: c.end}}, letters[:0]
		}
	}
}

func isLetter(b byte) bool {
	return b|' ' >= 'a' && b|' ' <= 'z' || b >= '0' && b <= '9' || b >= utf8.RuneSelf
}

// markAt returns the length of what ends a clause there, or 0.
func markAt(text string, at int) int {
	if at == len(text) {
		return 1
	}
	switch text[at] {
	case '\n', '"', '<', '>', '{', '}', '[', ']':
		return 1
	case '.', '!', '?', ':', ',', ';':
		if at+1 == len(text) || !isLetter(text[at+1]) && text[at+1] != '/' {
			return 1
		}
	case '\\':
		if strings.HasPrefix(text[at:], `\n`) {
			return len(`\n`)
		}
	}
	return 0
}
