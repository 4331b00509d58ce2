package mcp

import (
	"hash/maphash"
	"strings"
	"sync"
	"unicode"
)

const (
	// generation bounds a [memory], which holds the last two.
	generation = 1 << 15
	// maxSentWords and maxSentText bound what is remembered of one request, and of
	// one string in it.
	maxSentWords, maxSentText = 4096, 4096
)

var seed = maphash.MakeSeed()

// memory is a set of strings that forgets the oldest.
type memory struct {
	mu            sync.Mutex
	recent, older map[uint64]struct{}
}

func (m *memory) add(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recent == nil || len(m.recent) == generation {
		m.recent, m.older = make(map[uint64]struct{}), m.recent
	}
	m.recent[maphash.String(seed, text)] = struct{}{}
}

func (m *memory) has(text string) bool {
	key := maphash.String(seed, text)
	m.mu.Lock()
	defer m.mu.Unlock()
	_, isRecent := m.recent[key]
	_, isOlder := m.older[key]
	return isRecent || isOlder
}

// routeState is what a relay remembers for the sake of the routes.
type routeState struct {
	// sent holds the words in the client's arguments, and offered the URIs and
	// completions that the server put forward.
	sent, offered memory
	// outputs maps a tool's name to its [constrained] fields.
	outputs sync.Map
	// unlabelled holds the tools whose policy speaks of no field in their results.
	unlabelled sync.Map
	// described holds the asides that have been tracked.
	described memory
	// fetched holds the tasks whose result has come.
	fetched memory
}

func separates(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`=,;()[]{}<>", r) }

func plainWord(word string) string {
	return strings.TrimPrefix(strings.TrimRight(strings.ToLower(word), ".:!?/…"), "./")
}

// noteSent remembers the words of a request's arguments, and of a path its
// name and folders, since servers repeat them in logs, progress and questions.
func (s *routeState) noteSent(arguments []byte) {
	budget := maxSentWords
	walk(arguments, func(t token) {
		if t.isKey || t.value.Kind() != '"' || budget <= 0 {
			return
		}
		text := unquote(t.value)
		if len(text) <= maxSentText && strings.ContainsAny(text, `./\`) {
			s.sent.add(relative + strings.ReplaceAll(plainWord(text), `\`, "/"))
		}
		for word := range strings.FieldsFuncSeq(text[:min(len(text), maxSentText)], separates) {
			word = plainWord(word)
			s.sent.add(word[strings.LastIndexAny(word, `/\`)+1:])
			for ; word != ""; word = word[:max(strings.LastIndexAny(word, `/\`), 0)] {
				s.sent.add(word)
				budget--
			}
		}
	})
}

// withoutEchoes blanks the words of text that the client sent. An echo must
// change nothing, or a log of one edit would refuse the next.
func (s *routeState) withoutEchoes(text string) string {
	var kept strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, separates)
		if end < 0 {
			end = len(text)
		}
		if !s.echoes(plainWord(text[:end])) {
			kept.WriteString(text[:end])
		}
		rest := strings.TrimLeftFunc(text[end:], separates)
		kept.WriteString(text[end : len(text)-len(rest)])
		text = rest
	}
	return kept.String()
}

func (s *routeState) echoes(word string) bool {
	word = strings.TrimPrefix(word, "file://")
	return s.sent.has(word) || len(word) <= maxSentText && s.resolves(word)
}

// resolves reports whether word is a full path that ends in a relative one that
// was sent. Nothing in a hidden folder is, as that is where settings and keys lie.
func (s *routeState) resolves(word string) bool {
	word = strings.ReplaceAll(word, `\`, "/")
	if !strings.HasPrefix(word, "/") && strings.Index(word, ":/") != 1 {
		return false
	}
	for {
		_, rest, found := strings.Cut(word, "/")
		switch {
		case !found:
			return false
		case s.sent.has(relative + rest):
			return true
		case strings.HasPrefix(rest, "."):
			return false
		}
		word = rest
	}
}

// relative marks a whole argument that may be a relative path.
const relative = "\x00"
