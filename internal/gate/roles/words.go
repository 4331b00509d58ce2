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
	Verbs, Nouns, Compounds, Abbreviations, LookUps, NotLowWith map[string]wordlist.List

	NeedsTarget, Conjunctions, Prepositions, NounsToo, PlainReadVerbs, AlwaysVerbs, MakeVerbs, EditVerbs          wordlist.List
	FilingVerbs, OperatingVerbs, FetchOnlyVerbs, ListingVerbs, ArithmeticVerbs, ReportNouns, ManagedNouns         wordlist.List
	FileNouns, FolderNouns, RemoteNouns, BrowserNouns, WebNouns, EventNouns, DatabaseNouns, GraphNouns            wordlist.List
	RevisionNouns, CodeArguments, ProgramArguments, LinkArguments, PathArguments, RemoteArguments                 wordlist.List
	DeliveryArguments, BodyArguments, OutputWords, QueryWords, RepositoryWords, SenderWords, AuthorWords          wordlist.List
	AttachmentWords, EndpointWords, AccountWords, PhoneWords, IDWords, EmailWords, TimeWords, HandleWords         wordlist.List
	ElementWords, RecipientWords, ContentArguments, PlaceWords, PersonWords, PackageWords, AmountWords            wordlist.List
	CountWords, MinorUnits, SettingWords, PostalWords, ActionArguments, ActorArguments, OneTimeWords, CodedNouns  wordlist.List
	ProgramTextArguments, NewWords, WideningWords, TextEffects, GivingEffects, Methods, ActingVerbs               wordlist.List
	Preambles, IdleWords, IdleCompanions, HandingVerbs, Colleagues, HandoverWords, MoneyNouns, LowVerbs           wordlist.List
	LowNouns, ListNouns, UnlistingVerbs, AdjustingVerbs, GuardedNouns, LoginVerbs, ConfirmingVerbs                wordlist.List
	DiskNouns, SQLNouns, TextNouns, OpeningVerbs, InboundNouns, PeopleNouns, ClaimedWords, TextFields             wordlist.List
	BodyFields, OneLineFields, PublicNouns, NarrowingWords, OtherVerbs, LookingVerbs, TwoWayVerbs, RenderingVerbs wordlist.List
	ReturningVerbs, FirmVerbs, JoiningVerbs, UnmistakableReadVerbs, ReportHeads, Qualifiers, SwitchWords          wordlist.List
	Determiners, Pronouns, QuestionWords, AskingVerbs, AfterNouns, ResultWords, PayloadArguments, SelectingWords  wordlist.List
	StateWords, NetworkNouns, SiteArguments, FilterWords, DirectoryNouns, HandoverNouns, ProseVerbs               wordlist.List
	SometimesNouns, NameFillers, WorkNouns, ForwardingWords, InstallingVerbs, SchemaNouns, ReadOnlyWords          wordlist.List
	SourcePrepositions, SurveyingVerbs, SiteNouns, PhraseOpeners, LeadingWords, PatternWords                      wordlist.List
	IssuedLinks, CatalogueNouns, DelegatingVerbs, Helpers, TaskArguments                                          wordlist.List
	CopyingVerbs, RepositoryNouns, UploadingWords, SecretNouns, KeepingVerbs, StandingNouns, AssigneeWords        wordlist.List
	RemoteWords, GroupingNouns, ChannelNouns, OpenNouns, VariableNouns, DocumentExtensions                        wordlist.List
	OpenWords, AudienceWords, TypingVerbs, PointingVerbs, ThreadingArguments, SearchingWords                      wordlist.List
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
			joined = append(joined, splitRunTogether(word)...)
		}
	}
	return joined
}

// splitRunTogether splits "listfiles" and "websearch". Both halves must be known, or
// "listen" and "blocklist" would read.
func splitRunTogether(word string) words {
	known := lists()
	isNoun := func(part string) bool {
		return nouns()[part] != "" || known.ReportNouns.Has(part) || known.DiskNouns.Has(part) || known.WebNouns.Has(part) ||
			known.PeopleNouns.Has(part) || known.InboundNouns.Has(part)
	}
	for _, verb := range known.JoiningVerbs {
		if noun, ok := strings.CutPrefix(word, verb); ok && isNoun(noun) {
			return words{verb, noun}
		}
		if noun, ok := strings.CutSuffix(word, verb); ok && isNoun(noun) {
			return words{noun, verb}
		}
	}
	return words{word}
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

// at returns "" for a place outside the name.
func (w words) at(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

func (w words) first() string { return w.at(0) }

func (w words) last() string { return w.at(len(w) - 1) }

func isPlural(word string) bool {
	return len(word) > 3 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us")
}
