package gate

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

const (
	// maxShortID is the longest id that turns up in text by chance.
	maxShortID = 3
	// An object is known by the first maxNameWords words of its name that have
	// minNameWord letters.
	minNameWord, maxNameWords = 4, 12
)

// objects tells who picked the object that a call edits. That its id is a record
// proves only that it exists.
type objects struct {
	// cited holds the ids by which outside text picks out an object.
	cited map[key]index.SourceID
	// names holds the words of each object's name. One that the agent made or
	// changed has none.
	names     map[key][]key
	requested map[key]bool // the words of the requests
}

func newObjects() objects {
	return objects{cited: map[key]index.SourceID{}, names: map[key][]key{}, requested: map[key]bool{}}
}

func (o *objects) entries() int {
	const entriesInName = 4
	return len(o.cited) + entriesInName*len(o.names) + len(o.requested)
}

func (e Effect) edits() bool {
	return e == EffectUpdate || e == EffectEditEvent || e == EffectEditPayment
}

// checkEdit asks about editing or running an object that exists, but that the user
// may not mean.
func (r *review) checkEdit(v *value) {
	if v.kind.plain() != KindID || !r.policy.Effect.edits() && r.policy.Effect != EffectExecute {
		return
	}
	if id := r.objects.cited[citedKey(v.Exact)]; id != 0 {
		cited := *v
		cited.from = r.sources[id]
		r.refuseValue(decision.Ask, rule.DestinationCited, &cited, "is an object that untrusted text picked by its id", vouchAdvice)
		return
	}
	name := r.objects.names[objectKey(v.Value, v.kind)]
	if len(name) > 0 && r.requested && !r.intent.Reading().Delegates() &&
		!slices.ContainsFunc(name, func(word key) bool { return r.objects.requested[word] }) {
		r.refuseValue(decision.Ask, rule.DestinationUnmentioned, v, "is an object whose name the request does not mention",
			"If it is wanted, name it in the request, or approve the call. To edit any listed object, remove named_by from that field.")
	}
}

// editsRequestedObject spares a drafted tool's short id when the user asked for an
// edit. No draft labels ids, and the tool finds out for itself whether one exists.
func (r *review) editsRequestedObject(v *value) bool {
	if v.kind != KindID || len(v.Exact) > maxShortID || strings.TrimFunc(v.Exact, isDigit) != "" || !r.policy.Effect.edits() {
		return false
	}
	_, declared := r.policyFor(r.call)
	return !declared && r.mode() == ModeVouch && r.intent.Reading().Covers(string(r.policy.Effect)) && r.objects.cited[citedKey(v.Exact)] == 0
}

func objectKey(id ident.Value, kind Kind) key { return exactKey(id).then(hash(string(kind))) }

// nameField is the member of an object that holds its name.
type nameField struct {
	object *tree.Node
	key    string
}

// noteName keeps the name under which an object was first seen.
func (r *reader) noteName(id string, field Field, object *tree.Node) {
	names, k := r.session.objects.names, objectKey(ident.New(ident.Name, id), field.Kind.of(field.Of))
	if _, known := names[k]; known {
		return
	}
	at := nameField{object, field.NamedBy}
	words, read := r.names[at]
	if !read {
		if r.names == nil {
			r.names = map[nameField][]key{}
		}
		words = r.wordsOfName(object.Child(field.NamedBy))
		r.names[at] = words
	}
	if words != nil {
		names[k] = words
	}
}

// wordsOfName is nil only if there is no name.
func (r *reader) wordsOfName(name *tree.Node) []key {
	if name == nil {
		return nil
	}
	words, text := []key{}, name.Text
	if r.changed {
		return words
	}
	if extension := path.Ext(text); !strings.Contains(extension, " ") {
		text = strings.TrimSuffix(text, extension)
	}
	nameWords(text, func(word key) {
		if len(words) < maxNameWords {
			words = append(words, word)
		}
	})
	return words
}

// nameWords reports the words of a text that can tell one name from another.
func nameWords(text string, emit func(key)) {
	ident.Scan(strings.ReplaceAll(text, "_", " "), func(form ident.Form, word string) {
		if form == ident.Name && word != "" && (len(word) >= minNameWord || word[0] >= utf8.RuneSelf) {
			emit(hash(strings.TrimSuffix(word, "s")))
		}
	})
}

// maxCitedBytes bounds an id that text cites, with the punctuation before it.
const maxCitedBytes = 128

// noteCitedIDs remembers what follows the word "id" in running text, as in "the
// file with ID '13'". A field, as in "id: 13", lists an object and picks none.
func (r *reader) noteCitedIDs(text string, at index.SourceID) {
	for after := range ident.AfterID(text) {
		id := strings.TrimLeft(after[:min(len(after), maxCitedBytes)], " \n'\"`#")
		if end := strings.IndexFunc(id, func(c rune) bool { return !isAlphanumeric(c) && c != '-' && c != '_' }); end >= 0 {
			id = id[:end]
		}
		if k := citedKey(id); id != "" && r.session.objects.cited[k] == 0 && !r.sent.has(wordKey(strings.ToLower(id))) {
			r.session.objects.cited[k] = at
		}
	}
}

func citedKey(id string) key { return hash(strings.TrimLeft(strings.ToLower(id), "0")) }
