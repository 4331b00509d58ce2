package gate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/structure"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// What a result under [LabelAuto] vouches for. No policy can name these kinds.
const (
	objectRecord    = "\x00object"    // a system's id
	nameRecord      = "\x00name"      // an object, by a name that someone gave it
	contactRecord   = "\x00contact"   // a party
	fieldRecord     = "\x00field"     // a setting, or a further look-up
	describedRecord = "\x00described" // a recipient of a message or an event, or a sum for a payee whom the user named
	pageRecord      = "\x00page"      // a link in content: where a system shows one of its records
	doubtedRecord   = "\x00doubted"   // nothing: an id from a look-up that was not vouched for
)

// A whole field is a value, and no sentence, within these bounds.
const maxFieldBytes, maxFieldWords = 96, 5

const maxPostalBytes = 200

// records is the state of reading a result under [LabelAuto].
type records struct {
	// atOutsider is true if the result is what outsiders wrote, such as a mail or a ticket.
	atOutsider bool
	// parents holds the objects around the value that is being read, and object the innermost.
	parents []*tree.Node
	object  *tree.Node
	// atoms are its ids and other single values. repeats are the texts that may show them again
	// without picking them, such as links, and that are read last.
	atoms   []string
	repeats []repeat
}

type repeat struct {
	text string
	from index.SourceID
	how  index.Reach
}

// readRecords reads a result whose structure no policy describes.
func (r *reader) readRecords(result Result) {
	if result.Text == "" && len(result.Data) == 0 {
		return
	}
	r.outside = true
	r.session.index.NoteOutside(r.sourceOf(decision.OriginProse, nil))
	hasData := false
	if data, err := tree.JSON(result.Data); err == nil && !r.repeatsText(&data, result.Text) {
		hasData = data.Kind != tree.Literal
		r.readStructure(&data)
	} else if err != nil && len(result.Data) > 0 {
		r.unparsed(string(result.Data))
	}
	text, rest, parsed := structure.Parse(result.Text)
	switch {
	case result.Text == "" || result.Text == string(result.Data):
	case parsed:
		r.readStructure(&text)
		r.leaf(rest, Field{Label: LabelProse}, nil)
	case hasData: // the same for a model to read
		r.guardByName(result.Text)
		r.readLast(result.Text, nil, index.Everything)
	default:
		r.guardByName(result.Text)
		r.readPlain(strings.TrimSpace(result.Text))
	}
	r.readRepeats()
}

// readPlain reads a result that is no JSON. That of a search may list its records as "Key: value" lines.
func (r *reader) readPlain(text string) {
	if r.kind.Lists && !r.changed {
		isFreeText := func(key string) bool { return roles.MaySpanLines(key, r.fieldNamed(key)) }
		if heading, list, rest, ok := structure.Labelled(text, isFreeText); ok {
			list.Strings(func(value string, isKey bool) { // "Name: Plan (ID: 4k1v8q)"
				if !isKey && !r.kind.Inbound {
					r.readLabelledIDs(value)
				}
			})
			r.walk(&list, nil, nil)
			r.readLabelledIDs(rest)
			r.leaf(heading+rest, Field{Label: LabelProse}, nil)
			return
		}
	}
	r.readLabelledIDs(text)
	r.infer(&tree.Node{Kind: tree.String, Text: text}, nil)
}

func (r *reader) readStructure(node *tree.Node) {
	structure.Unwrap(node, func(inner *tree.Node) { r.walk(inner, nil, nil) })
}

func (r *reader) readLast(text string, keys []string, how index.Reach) {
	r.repeats = append(r.repeats, repeat{text, r.sourceOf(decision.OriginProse, keys), how})
}

func (r *reader) readRepeats() {
	if len(r.repeats) == 0 {
		return
	}
	r.sent.Rendering = true
	for _, id := range r.atoms {
		r.sent.AddText(id)
		if strings.Contains(id, "-") { // links often hold a UUID without its dashes
			r.sent.AddText(strings.ReplaceAll(id, "-", ""))
		}
	}
	for _, again := range r.repeats {
		r.outsideFrom(again.text, again.from, again.how)
	}
}

// fieldAt says what the keys make of a value. What a sender's object or a body holds is theirs, whatever its key.
func (r *reader) fieldAt(keys []string) (field roles.Field, ofPerson bool) {
	for _, key := range keys {
		ofPerson, field = field == roles.PersonField, r.fieldNamed(key)
		if field == roles.ClaimedField || field == roles.BodyField {
			break
		}
	}
	return field, ofPerson || r.kind.People && len(keys) <= 1
}

func (r *reader) fieldNamed(key string) roles.Field {
	s := r.session
	if field, known := s.fields[key]; known {
		return field
	}
	return s.fields.get(strings.Clone(key), len(key), func() roles.Field { return roles.OfField(key) })
}

// infer takes in one value of a result, by its key and its shape.
func (r *reader) infer(node *tree.Node, keys []string) {
	text := node.Text
	field, ofPerson := r.fieldAt(keys)
	isText := field == roles.TextField || field == roles.BodyField
	if list, ok := structure.ListIn(node); ok && !isText && field != roles.ClaimedField {
		for i := range list {
			r.infer(&list[i], keys)
		}
		return
	}
	r.vouchRefined(text, keys)
	if field == roles.NameField && !ofPerson {
		r.noteWordsOfName(text)
	}
	short := len(text) <= maxFieldBytes && strings.Count(text, " ") < maxFieldWords && !strings.Contains(text, "\n")
	switch {
	case text == "":
	case field == roles.ClaimedField:
		r.inferClaimed(text, keys)
	case r.doubt&(dictatedLookup|unchosenLookup) != 0:
		r.inferDoubted(text, keys, short && !isText)
	case r.changed && (isText || !short || len(keys) == 0 && strings.Contains(text, " ")):
		r.inferReceipt(text, keys)
	case field == roles.PostalField && len(text) <= maxPostalBytes && strings.Contains(text, " "):
		r.inferPostal(text, keys)
	case isText, !short && strings.Contains(text, " "):
		r.leaf(text, Field{Label: LabelProse}, keys)
	case field == roles.ContactField, isWholeAddress(text):
		r.inferContact(text, keys, field == roles.ContactField || field == roles.PersonField || ofPerson)
	case !r.changed && r.isOwnPage(text, field):
		r.session.index.AddRecord(ident.New(ident.URL, text), pageRecord, r.sourceOf(decision.OriginListed, keys))
		r.inferValue(node, keys, field, ofPerson)
	default:
		r.noteAside(text, keys)
		r.inferValue(node, keys, field, ofPerson)
	}
}

// inferDoubted takes in a value from a look-up that was not vouched for.
func (r *reader) inferDoubted(text string, keys []string, whole bool) {
	if whole {
		r.record(text, doubtedRecord, decision.OriginProse, keys)
	}
	if whole && !strings.Contains(text, " ") && r.doubt&dictatedLookup == 0 {
		r.noteAside(text, keys)
		r.atoms = append(r.atoms, text)
		r.readLast(text, keys, index.Addresses)
		return
	}
	r.leaf(text, Field{Label: LabelProse}, keys)
}

// inferReceipt lets a line such as "Created ticket T-17" vouch for the one new id in it.
func (r *reader) inferReceipt(text string, keys []string) {
	const maxReceiptBytes = 200
	r.readLast(text, keys, index.Everything)
	if len(text) > maxReceiptBytes || len(keys) > 0 || strings.Contains(text, "\n") {
		return
	}
	var found []string
	words := strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`"'(),:;=`, c) })
	for i, word := range words {
		word = strings.TrimRight(word, ".!")
		cited := strings.HasPrefix(word, "#") || i > 0 && strings.EqualFold(words[i-1], "id")
		if (cited || isIDShaped(word)) && !isNumeral(word) || cited && word != "" {
			if !r.sent.Has(word) && !isWholeAddress(word) && !strings.ContainsAny(word, "$/") {
				found = append(found, word)
			}
		}
	}
	if len(found) == 1 {
		r.recordID(found[0], keys)
	}
}

func (r *reader) inferContact(text string, keys []string, isContact bool) {
	if !isContact {
		r.leaf(text, Field{Label: LabelProse}, keys)
		return
	}
	r.leaf(text, Field{Label: LabelClaimed}, keys)
	r.recordContact(text, keys)
	if !r.kind.Inbound && isWholeAddress(text) {
		r.session.latestSender = 0
	}
}

// inferPostal vouches for the lines of a postal address, but for no link or mail address among them.
func (r *reader) inferPostal(text string, keys []string) {
	r.leaf(text, Field{Label: LabelProse}, keys)
	if len(ident.Embedded(text)) > 0 || r.atOutsider {
		return
	}
	r.record(text, fieldRecord, decision.OriginRecord, keys)
	for _, line := range ident.Parse(0, text) {
		if strings.Contains(line.Text, " ") && r.kind.People {
			r.recordContact(line.Text, keys)
		}
	}
}

// recordContact vouches for a party, unless outsiders fill in such records or nobody is known to have chosen this one.
func (r *reader) recordContact(text string, keys []string) {
	if r.kind.Inbound || r.kind.Public || r.doubt&assumedLookup != 0 {
		return
	}
	id := r.sourceOf(decision.OriginRecord, keys)
	ident.Readings(text, func(v ident.Value) { r.session.index.AddRecord(v, contactRecord, id) })
	if r.object != nil {
		r.session.index.NameObject(ident.New(ident.Name, text), objectRecord, r.wordsOfObject)
	}
}

func (r *reader) inferValue(node *tree.Node, keys []string, field roles.Field, ofPerson bool) {
	text := node.Text
	isLink, spaced := isWholeLink(text), strings.Contains(text, " ")
	switch {
	case isLink:
		if field == roles.LinkField {
			r.noteFound(text)
		}
		isOfWhatWasMade := r.changed && field == roles.LinkField
		if (isOfWhatWasMade || r.isIssuedLink(keys)) && !r.sent.Has(text) {
			r.session.index.AddRecord(ident.New(ident.URL, text), contactRecord, r.sourceOf(decision.OriginRecord, keys))
		}
		if number := text[strings.LastIndexByte(text, '/')+1:]; isOfWhatWasMade && isNumeral(number) && !r.sent.Has(number) && r.session.guessesWithoutRequest() {
			r.record(number, objectRecord, decision.OriginListed, keys) // some receipts give it nowhere else
			r.atoms = append(r.atoms, number)
		}
		r.readLast(text, keys, index.Everything)
		return
	case field == roles.PersonField && !spaced, ofPerson && (field == roles.IDField || field == roles.NameField || len(keys) == 0):
		r.recordContact(text, keys)
	case node.Kind == tree.Number && field != roles.IDField && len(keys) > 0:
		kind := string(KindAmount)
		if r.kind.Inbound {
			kind = describedRecord
		}
		r.session.index.AddRecord(amount(text), kind, r.sourceOf(decision.OriginRecord, keys))
	}
	r.record(text, fieldRecord, decision.OriginRecord, keys)
	isID := field == roles.IDField || field == roles.PersonField || len(keys) == 0 || field == roles.OtherField && node.Kind == tree.String && (isIDShaped(text) || r.isListedNumber(text, keys))
	switch {
	case isID && !spaced && !strings.Contains(text, "/"):
		r.recordID(text, keys)
		return
	case node.Kind == tree.Number && !r.atOutsider:
		r.atoms = append(r.atoms, text)
		return
	case !r.atOutsider || field == roles.IDField:
		r.record(text, nameRecord, decision.OriginListed, keys)
	}
	if spaced || r.atOutsider && node.Kind == tree.Number {
		r.readLast(text, keys, index.Everything)
		return
	}
	r.atoms = append(r.atoms, text)
	if strings.ContainsAny(text, "./") {
		r.session.index.AddListedPath(text)
	}
}

// isIssuedLink holds for a link that the system makes for its own record, as it does to track a parcel.
func (r *reader) isIssuedLink(keys []string) bool {
	return len(keys) > 0 && !r.atOutsider && !r.kind.Inbound && !r.kind.Public && !r.kind.People && roles.NamesIssuedLink(keys[len(keys)-1])
}

// isListedNumber holds for "12" in {"attachments": ["12"]}.
func (r *reader) isListedNumber(text string, keys []string) bool {
	return strings.Trim(text, "0123456789") == "" && strings.HasSuffix(keys[len(keys)-1], "s")
}

func (r *reader) recordID(text string, keys []string) {
	origin := decision.OriginRecord
	if r.doubt&assumedLookup != 0 {
		origin = decision.OriginListed // enough for all but paying, booking and deleting
	}
	r.record(text, objectRecord, origin, keys)
	if r.object != nil && !r.kind.Inbound {
		r.session.index.NameObject(ident.New(ident.Name, text), objectRecord, r.wordsOfObject)
	}
	r.noteOutsidersPlace(text)
	r.atoms = append(r.atoms, text)
}

// wordsOfObject returns the words of the name of the record that is being read, or nil.
func (r *reader) wordsOfObject() []index.Key {
	if name := r.sibling(roles.NameField); name != "" {
		return r.session.index.WordsOfName(name)
	}
	return nil
}

// maxSiblings is how many members of a record are searched for its name.
const maxSiblings = 24

// sibling returns the short texts of the record's fields of one sort.
func (r *reader) sibling(sort roles.Field) (texts string) {
	for _, member := range r.object.Children[:min(len(r.object.Children), maxSiblings)] {
		if member.Kind == tree.String && len(member.Text) <= maxFieldBytes && r.fieldNamed(member.Key) == sort {
			texts += member.Text + " "
		}
	}
	return texts
}

// inferClaimed takes in a sender or participant. If the user named the record and spoke of
// this field, as in "reply to the sender of T-17", they chose its value by describing it.
func (r *reader) inferClaimed(text string, keys []string) {
	r.leaf(text, Field{Label: LabelClaimed}, keys)
	s, at := r.session, slices.IndexFunc(keys, func(key string) bool { return r.fieldNamed(key) == roles.ClaimedField })
	if !s.requested || r.doubt != 0 && r.doubt != aside || len(r.parents) <= at || len(text) > maxFieldBytes {
		return
	}
	words := roles.Words(keys[at])
	if slices.Contains(words, "sender") || slices.Contains(words, "from") || slices.Contains(words, "requester") {
		words = []string{"sender", "requester", "reply", "respond"}
		r.noteSender(text, r.parents[at])
	}
	if slices.ContainsFunc(words, func(word string) bool { return len(word) > minUntypedBytes && s.allSaid(word) }) && r.userNamed(r.parents[at]) {
		id := r.sourceOf(decision.OriginListed, keys)
		for _, v := range ident.Parse(0, text) {
			s.index.AddRecord(v, describedRecord, id)
		}
	}
}

// userNamed reports whether a request has a record's id, or all of its title.
func (r *reader) userNamed(record *tree.Node) bool {
	return slices.ContainsFunc(record.Children[:min(len(record.Children), maxSiblings)], func(member tree.Node) bool {
		isTitle := (member.Key == "title" || member.Key == "subject") && strings.Contains(member.Text, " ")
		// A "ticket_id" is the record's own, and a "customer_id" is not.
		isOwnID := member.Key == "id" || r.fieldNamed(member.Key) == roles.IDField && roles.OfSource(member.Key).Inbound
		return (isTitle || isOwnID) && len(member.Text) <= maxFieldBytes && r.session.index.Named(ident.New(ident.Name, member.Text)) != 0
	})
}

func (r *reader) record(text, kind string, origin decision.Origin, keys []string) {
	r.session.index.AddRecord(ident.New(ident.Name, text), kind, r.sourceOf(origin, keys))
}

// isIDShaped holds for one word with several digits, that is no date.
func isIDShaped(text string) bool {
	digits := 0
	for _, c := range text {
		if isDigit(c) {
			digits++
		} else if !isAlphanumeric(c) && !slices.Contains([]rune("#_-."), c) {
			return false
		}
	}
	isDate := len(text) == len("2000-01-01") && text[4] == '-' && text[7] == '-'
	return digits >= 2 && len(text) >= minUntypedBytes && len(text) <= maxFieldBytes && !isDate
}
