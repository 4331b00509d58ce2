package transcript

import (
	_ "embed"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed names.txt
var namesFile string

var lists = wordlist.Lazy[struct {
	SettingFields, SettingGroups, PartFields, MessageFields, ModelFields, ReturnedFields           wordlist.List
	OutwardWords, BoundWords, SettingWords, SwitchWords                                            wordlist.List
	Roles, TextParts, FileParts, StructureKeys, StructureGroups                                    wordlist.List
	SettingItems, CallItems, RanByOpenAI                                                           wordlist.List
	InertItems, EitherSideItems, GeminiPartFields, GeminiResultFields, GeminiWrappers, RanByGoogle wordlist.List
	BuiltInCalls, ClientTools                                                                      map[string]wordlist.List
}](namesFile)

// UnknownFieldError is the key of a field that could carry history or tools.
type UnknownFieldError string

func (e UnknownFieldError) Error() string {
	return "the field " + jsonx.Quote(string(e)) + " could carry history or tools"
}

// HiddenHistoryError names something that stands for turns which the provider has stored.
type HiddenHistoryError string

func (e HiddenHistoryError) Error() string { return string(e) + " stands for history" }

// IsHarmless reports whether a field that has no reader of its own carries no history and no tools.
func (reader *Reader) IsHarmless(key string, member jsontext.Value) bool {
	return slices.Contains(reader.Fields, key) || reachOf(key, member, 0) == reachesNothing
}

// ownFields checks something that the application wrote, which may have more fields than a part.
func (r *reading) ownFields(o *jsonx.Object, more wordlist.List) {
	for key, member := range o.All() {
		if !lists().PartFields.Has(key) && !more.Has(key) && !r.IsHarmless(key, member) {
			r.unknown(key, member)
		}
	}
}

// echoedFields checks the fields of something that the model wrote. Clients send back whatever
// their server added to it, so text in a field that is not known is read as a document.
func (r *reading) echoedFields(o *jsonx.Object) {
	for key, member := range o.All() {
		known := lists().PartFields.Has(key) || lists().MessageFields.Has(key) || lists().ModelFields.Has(key)
		if known || IsOff(member) || slices.Contains(r.Fields, key) {
			continue
		}
		switch reaches := reachOf(key, member, 0); {
		case key == "audio":
			r.hidden(`"audio" in a message`)
		case reaches == reachesAnything, lists().ReturnedFields.Has(key):
			r.document(member)
		case reaches == reachesOut:
			r.unknown(key, member)
		}
	}
}

func (r *reading) unknown(key string, member jsontext.Value) {
	if r.Strict {
		r.Fail(UnknownFieldError(key))
	} else {
		r.document(member)
	}
}

func (r *reading) hidden(what string) {
	if r.Strict {
		r.Fail(HiddenHistoryError(what))
	} else {
		r.add(Event{Kind: Document, Text: Unread, Source: "document"})
	}
}
