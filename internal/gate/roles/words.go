package roles

import (
	_ "embed" // the words
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed words.txt
var wordsFile string

var lists = wordlist.Lazy[struct {
	Verbs, Nouns, Compounds map[string]wordlist.List

	Conjunctions, Prepositions, NounsToo, PlainReadVerbs, AlwaysVerbs, MakeVerbs, EditVerbs             wordlist.List
	FilingVerbs, OperatingVerbs, FetchOnlyVerbs, ListingVerbs, ArithmeticVerbs, ReportNouns             wordlist.List
	ManagedNouns, FileNouns, FolderNouns, RemoteNouns, BrowserNouns, WebNouns, EventNouns               wordlist.List
	DatabaseNouns, GraphNouns, RevisionNouns, CodeArguments, ProgramArguments, LinkArguments            wordlist.List
	PathArguments, RemoteArguments, DeliveryArguments, BodyArguments, ContentArguments, OutputWords     wordlist.List
	QueryWords, RepositoryWords, SenderWords, AuthorWords, AttachmentWords, EndpointWords, AccountWords wordlist.List
	PhoneWords, IDWords, EmailWords, TimeWords, HandleWords, ElementWords, RecipientWords, PlaceWords   wordlist.List
	NeedsTarget                                                                                         wordlist.List
}](wordsFile)

var (
	verbs     = sync.OnceValue(func() map[string]gate.Effect { return byWord[gate.Effect](lists().Verbs) })
	nouns     = sync.OnceValue(func() map[string]gate.Effect { return byWord[gate.Effect](lists().Nouns) })
	compounds = sync.OnceValue(func() map[string]string { return byWord[string](lists().Compounds) })
)

// byWord maps each word to the name of its list.
func byWord[Name ~string](named map[string]wordlist.List) map[string]Name {
	names := map[string]Name{}
	for name, list := range named {
		for _, word := range list {
			names[word] = Name(name)
		}
	}
	return names
}

// words is a name, split and in lower case.
type words []string

// splitName splits a tool's name, keeping together what reads as one word.
func splitName(name string) words {
	var joined words
	for _, word := range splitWords(name) {
		if compound := compounds()[joined.last()+"+"+word]; compound != "" {
			joined[len(joined)-1] = compound
		} else {
			joined = append(joined, word)
		}
	}
	return joined
}

func splitWords(name string) words {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		// "sendHTTPRequest" has three words, and "userIDs" two.
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || i+2 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (w words) has(list wordlist.List) bool { return slices.ContainsFunc(w, list.Has) }

func (w words) last() string {
	if len(w) == 0 {
		return ""
	}
	return w[len(w)-1]
}
