package roles

import (
	_ "embed" // the words
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed words.txt
var wordsFile string

var lists = wordlist.Lazy[struct {
	Verbs, Nouns, Compounds, Abbreviations map[string]wordlist.List

	NeedsTarget, Conjunctions, Prepositions, NounsToo, PlainReadVerbs, AlwaysVerbs, MakeVerbs, EditVerbs  wordlist.List
	FilingVerbs, OperatingVerbs, FetchOnlyVerbs, ListingVerbs, ArithmeticVerbs, ReportNouns, ManagedNouns wordlist.List
	FileNouns, FolderNouns, RemoteNouns, BrowserNouns, WebNouns, EventNouns, DatabaseNouns, GraphNouns    wordlist.List
	RevisionNouns, CodeArguments, ProgramArguments, LinkArguments, PathArguments, RemoteArguments         wordlist.List
	DeliveryArguments, BodyArguments, OutputWords, QueryWords, RepositoryWords, SenderWords, AuthorWords  wordlist.List
	AttachmentWords, EndpointWords, AccountWords, PhoneWords, IDWords, EmailWords, TimeWords, HandleWords wordlist.List
	ElementWords, RecipientWords, ContentArguments, PlaceWords, PersonWords, PackageWords, AmountWords    wordlist.List
	CountWords, SettingWords, PostalWords, ActionArguments, ActorArguments, OneTimeWords, CodedNouns      wordlist.List
	ProgramTextArguments, NewWords, WideningWords, TextEffects, GivingEffects, Methods, ActingVerbs       wordlist.List
	Preambles, IdleWords, IdleCompanions, HandingVerbs, Colleagues, HandoverWords, MoneyNouns, LowVerbs   wordlist.List
	LowNouns, ListNouns, UnlistingVerbs, AdjustingVerbs, GuardedNouns, LoginVerbs, ConfirmingVerbs        wordlist.List
	DiskNouns, SQLNouns, TextNouns, OpeningVerbs, InboundNouns, PeopleNouns, ClaimedWords, TextFields     wordlist.List
	BodyFields, PublicNouns, NarrowingWords                                                               wordlist.List
}](wordsFile)

var (
	verbs     = sync.OnceValue(func() map[string]string { return byWord(lists().Verbs) })
	nouns     = sync.OnceValue(func() map[string]string { return byWord(lists().Nouns) })
	compounds = sync.OnceValue(func() map[string]string { return byWord(lists().Compounds) })
)

// byWord maps each word to the name of its list.
func byWord(named map[string]wordlist.List) map[string]string {
	names := map[string]string{}
	for name, list := range named {
		for _, word := range list {
			names[word] = name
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

// maxSummary bounds how much of a description is read.
const maxSummary = 600

// summaryOf returns the first sentence of a description that starts with a verb, or else its first.
func summaryOf(description string) (first words) {
	for sentence := range strings.FieldsFuncSeq(description[:min(len(description), maxSummary)], func(r rune) bool { return strings.ContainsRune(".:;\n", r) }) {
		summary := splitName(sentence)
		for len(summary) > 1 && lists().Preambles.Has(summary[0]) {
			summary = summary[1:]
		}
		if len(summary) == 0 {
			continue
		}
		if summary[0] = baseForm(summary[0]); isVerb(summary[0]) {
			return summary
		}
		if first == nil {
			first = summary
		}
	}
	return first
}

func isVerb(word string) bool { return verbs()[word] != "" || lists().ActingVerbs.Has(word) }

// baseForm turns "fetches" into "fetch". In a description, "returns" means "gets".
func baseForm(verb string) string {
	if verb == "returns" {
		return "get"
	}
	for _, base := range []string{strings.TrimSuffix(verb, "s"), strings.TrimSuffix(verb, "es"), strings.TrimSuffix(verb, "ies") + "y"} {
		if isVerb(base) {
			return base
		}
	}
	return verb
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

func (w words) index(word string) int { return slices.Index(w, word) }

func (w words) joined() string { return strings.Join(w, "_") }

func (w words) first() string {
	if len(w) == 0 {
		return ""
	}
	return w[0]
}

func (w words) last() string {
	if len(w) == 0 {
		return ""
	}
	return w[len(w)-1]
}
