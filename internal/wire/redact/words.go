package redact

import (
	"cmp"
	_ "embed" // the lists of words and programs
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var (
	//go:embed words.txt
	wordsFile string
	//go:embed programs.txt
	programsFile string
)

// class is a set of the classes of words.txt.
type class uint32

const (
	passwordWord class = 1 << iota
	secretWord
	lastWord
	doubtfulWord
	nounWord
	urlWord
	valueWord
	signInWord
	userWord

	// These matter only beside one of the above.
	noEnding
	beforeKey
	beforeCode
	beforeNumber
	beforePhrase
	beforeAnswer
	harmlessWord
	aboutWord
	commonWord
	isWord
	leadsToName
	genericWord
	secretFile
	dataEnding
	typingWord
	typeName

	cueWords = noEnding - 1
)

var classNames = map[string]class{
	"password": passwordWord, "secret": secretWord, "last": lastWord, "doubtful": doubtfulWord, "noun": nounWord,
	"in-url": urlWord, "value": valueWord, "sign-in": signInWord, "user": userWord, "no-ending": noEnding,
	"before-key": beforeKey, "before-code": beforeCode, "before-number": beforeNumber, "before-phrase": beforePhrase, "before-answer": beforeAnswer,
	"harmless": harmlessWord, "about": aboutWord, "common": commonWord, "is": isWord, "generic": genericWord,
	"leads-to-name": leadsToName, "secret-file": secretFile, "data-ending": dataEnding, "typing": typingWord, "type-name": typeName,
}

type vocabulary struct {
	classes           map[string]class
	endings, unspaced wordlist.List
	// programs maps the name of a program, or two words joined by "+", to where it takes a secret.
	programs map[string][]string
	// cues has the slot of every word that can start a rule. Most others are passed over without a look-up.
	cues [1 << 14]bool
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{classes: make(map[string]class, 512), programs: make(map[string][]string, 128)}
	for name, members := range wordlist.Entries(wordsFile) {
		for word := range strings.FieldsSeq(members) {
			v.add(name, word)
		}
	}
	for names, text := range wordlist.Entries(programsFile) {
		places := strings.Fields(text)
		for name := range strings.FieldsSeq(names) {
			v.programs[name] = places
			for word := range wordsOf(name) {
				v.cues[slot(word, len(word))] = true
			}
		}
	}
	return v
})

func (v *vocabulary) add(className, word string) {
	switch className {
	case "ending":
		v.endings = append(v.endings, word)
		for length := len(word); length <= longestSlot; length++ {
			v.cues[slot(word, length)] = true
		}
	case "unspaced":
		v.unspaced = append(v.unspaced, word)
	default:
		v.classes[word] |= classNames[className]
		if classNames[className]&cueWords != 0 {
			v.cues[slot(word, len(word))] = true
		}
	}
}

// longestSlot is the length from which words with the same ending share a slot.
const longestSlot = 15

// slot hashes a word's length and its last three letters, in either case.
func slot(word string, length int) uint32 {
	hash := uint32(min(length, longestSlot))
	for i := max(0, len(word)-3); i < len(word); i++ {
		hash = hash<<8 | uint32(word[i]|0x20)
	}
	return hash * 0x9e3779b1 >> 18
}

// mayBeCue is false only for a word that starts no rule.
func (v *vocabulary) mayBeCue(word string) bool {
	// The slot of a word beyond ASCII depends on its case.
	return v.cues[slot(word, len(word))] || !isASCII(word)
}

func isASCII(word string) bool {
	var all byte
	for i := range len(word) {
		all |= word[i]
	}
	return all < utf8.RuneSelf
}

// longestWord is above every entry of the lists.
const longestWord = 32

// folded holds a word in lower case, so that looking it up allocates nothing.
type folded [longestWord + utf8.UTFMax]byte

// of keeps the end of a word that is too long, since endings count.
func (f *folded) of(word string) []byte {
	lower := f[:0]
	for _, r := range word[max(0, len(word)-longestWord):] {
		if r < utf8.RuneSelf && !isUpper(byte(r)) {
			lower = append(lower, byte(r))
		} else if len(lower) <= longestWord {
			lower = utf8.AppendRune(lower, unicode.ToLower(r))
		}
	}
	return lower
}

func classOf(spelled string) class {
	var buffer folded
	v, word := words(), buffer.of(spelled)
	if known, ok := v.classes[string(word)]; ok {
		return known
	}
	for _, ending := range v.endings {
		if start := len(word) - len(ending); start >= 0 && word[start] == ending[0] && string(word[start:]) == ending {
			return cmp.Or(v.classes[ending], secretWord)
		}
	}
	return 0
}

// nextWord returns the first word of a name, and the rest. "newAPIKey2" has new, API and Key.
func nextWord(name string) (word, rest string) {
	start := 0
	for start < len(name) && !isLetter(name[start]) {
		start++
	}
	end := start
	for end < len(name) && isLetter(name[end]) {
		end++
		if end < len(name) && isUpper(name[end]) {
			endsCapitals := end+2 < len(name) && isLower(name[end+1]) && isLower(name[end+2])
			if isLower(name[end-1]) || endsCapitals {
				break
			}
		}
	}
	return name[start:end], name[end:]
}

// wordsOf yields the words of a name.
func wordsOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word, rest := nextWord(name); word != "" && yield(word); {
			word, rest = nextWord(rest)
		}
	}
}

// classesIn returns the classes of all the words of a name, as far as it is read.
func classesIn(name string) (all class) {
	for word := range wordsOf(name[max(0, len(name)-longestName):]) {
		all |= classOf(word)
	}
	return all
}

func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return isLower(c|0x20) || c >= utf8.RuneSelf }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

const (
	digits    = "0123456789"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters   = lowerCase + upperCase
)

// consistsOf reports a text that is not empty and has only these bytes.
func consistsOf(text, set string) bool { return text != "" && strings.TrimLeft(text, set) == "" }

// isAny reports whether a word is one of these, in any case.
func isAny(word string, candidates ...string) bool {
	for _, candidate := range candidates {
		if len(word) == len(candidate) && strings.EqualFold(word, candidate) {
			return true
		}
	}
	return false
}
