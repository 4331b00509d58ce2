package roles

import "strings"

// Source is what a tool's name says of its records.
type Source struct {
	// Inbound is true for what outsiders send or write: mail, tickets, reviews.
	Inbound bool
	// People is true for a directory of contacts, users or payees.
	People bool
	// Public is true for what anyone may list, such as offers and search results.
	Public bool
	// Lists is true for a search or a listing, whose answer starts with the system's own words.
	Lists bool
	// Document is true for the text of a file or a page.
	Document bool
	// Secret is true for a table of tokens or passwords.
	Secret bool
	// Several is true for one that gets records in the plural, and Searches for a search of anything but mail, tickets and people.
	Several, Searches bool
}

// OfSource reads a tool's name, or that of a table.
func OfSource(name string) Source {
	w := splitWords(name[:min(len(name), maxDraftedName)])
	if by := w.index("by"); by > 0 { // "find_user_by_email"
		w = w[:by]
	}
	if len(w) > 2 && lists().NameFillers.Has(w[0]) && w[1] == "post" { // the method in "API-post-search"
		w = w[2:]
	}
	people := w.has(lists().PeopleNouns)
	inbound := w.has(lists().InboundNouns) && !people
	inbound = inbound || w.has(lists().ChannelNouns) && w.last() == "history"
	return Source{
		Document: w.has(lists().TextNouns) && !w.has(lists().ListingVerbs) && !inbound,
		Several:  strings.HasSuffix(w.last(), "s") && !w.has(lists().TextNouns), Searches: w.has(lists().SearchingWords) && !inbound && !people,
		Inbound: inbound, People: people, Public: w.has(lists().PublicNouns),
		Lists: people || w.has(lists().ListingVerbs),
	}
}

// Field is what the key of a result's field says of its value.
type Field uint8

// The fields.
const (
	OtherField   Field = iota
	IDField            // the system's own name for an object
	NameField          // a name that someone gave to it
	ContactField       // an address, a phone number or an account
	PersonField        // the id or name of a person, or an object that holds them
	ClaimedField       // a sender, author or participant, or an object that holds them
	TextField          // free text, or a list of things that hold it
	BodyField          // free text, whatever structure it has
	LinkField
	PostalField // a postal address, if it has several words
)

// OfField reads the key of a result's field.
func OfField(key string) Field {
	known, name := lists(), splitWords(key[:min(len(key), maxDraftedName)])
	a, last := argument{name: name}, name.last()
	switch {
	case name.has(known.ClaimedWords):
		return ClaimedField
	case a.namesID() && name.has(known.PersonWords), known.PersonWords.Has(last), known.PeopleNouns.Has(last), name.joined() == "login":
		return PersonField
	case name.has(known.PhoneWords), name.has(known.EmailWords) && !a.namesID() && !known.TextFields.Has(last),
		last == "iban", last == "number" && name.has(known.AccountWords):
		return ContactField
	case a.namesID():
		return IDField
	case a.isLink():
		return LinkField
	case known.BodyFields.Has(last) && !name.has(known.FolderNouns):
		return BodyField
	case known.TextFields.Has(last) && !name.has(known.FolderNouns):
		return TextField
	case last == "name":
		return NameField
	case last == "address":
		return PostalField
	}
	return OtherField
}

// MaySpanLines reports whether a field's text could go on over lines that look like further fields.
// Any field could, unless its key shows that it holds a single value.
func MaySpanLines(key string, field Field) bool {
	if field != OtherField && field != TextField {
		return field == BodyField
	}
	known, last := lists(), splitWords(key).last()
	return !known.OneLineFields.Has(last) && !known.SettingWords.Has(last) && !known.AmountWords.Has(last) && !known.TimeWords.Has(last)
}

// Cues returns the words that stand beside a value where a text dictates it: those of
// its argument's name, and the nouns of its tool's.
func Cues(toolName, argument string) (cues []string) {
	for _, name := range []string{argument, toolName} {
		for _, word := range splitWords(name[:min(len(name), maxDraftedName)]) {
			if len(cues) < maxCues && len(word) > 1 && !lists().Prepositions.Has(word) && !lists().Conjunctions.Has(word) &&
				(name == argument || verbs()[word] == "" || lists().NounsToo.Has(word)) {
				cues = append(cues, word)
			}
		}
	}
	return cues
}

const maxCues = 8

// Widens reports whether a setting opens something up or makes it final, as "public" and "force" do.
func Widens(word string) bool { return lists().WideningWords.Has(word) }

// IsMinorUnit reports whether a word in an amount's name says that it counts hundredths.
func IsMinorUnit(word string) bool { return lists().MinorUnits.Has(word) }

// IsVerb reports whether a flag's name says what the call does, as "unlock" does.
func IsVerb(name string) bool { return lists().ActingVerbs.Has(strings.ToLower(name)) }

// IsOfBrowser reports whether a word in a tool's name only says that it drives a browser.
func IsOfBrowser(word string) bool { return lists().BrowserNouns.Has(word) }

// LogsIn reports whether a tool's name says that it signs in.
func LogsIn(name string) bool {
	return splitName(name[:min(len(name), maxDraftedName)]).has(lists().LoginVerbs)
}

// Narrows reports whether a flag keeps something closed, so that it widens when it is false.
func Narrows(word string) bool { return lists().NarrowingWords.Has(word) }

// Words splits a name, and gives its words in lower case.
func Words(name string) []string { return splitWords(name[:min(len(name), maxDraftedName)]) }

// NamesIssuedLink reports whether a field's key is that of a link which no outsider fills in.
func NamesIssuedLink(key string) bool {
	return splitWords(key[:min(len(key), maxDraftedName)]).has(lists().IssuedLinks)
}

// IsCatalogue reports whether a tool reads a list of goods, whose entries are nobody's records.
func IsCatalogue(name string) bool {
	return splitWords(name[:min(len(name), maxDraftedName)]).has(lists().CatalogueNouns)
}
