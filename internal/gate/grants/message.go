package grants

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Of one message, this many words, orders, bans and sums are kept. A longer one is mostly pasted.
const maxWords, maxOrders = 2048, 64

// message is what one of the user's messages asks for.
type message struct {
	// asked is what it orders, and refused what it rules out without naming a target.
	asked, refused acts
	// pending holds each order that no call has served yet.
	pending []acts
	// orders holds all of them with their objects, and deferred those that wait for the user's word.
	orders, deferred []order
	// referents holds the stems of what "it" may stand for.
	referents []string
	// repeated holds the tools that it asks for again, as "that one too" does.
	repeated []string
	things   things
	// words holds the stems of its words and, in lower case, its numbers, addresses and quotations.
	// Those are true that stand in a wish, not in a question or a negation.
	words map[string]bool
	// clauses holds the wishes and bans of its sentences, which have clauseWords words together.
	clauses     []clause
	clauseWords int
	// scopeOfName says in what kind of clause each of its names stands.
	scopeOfName map[string]scope
	bannedNames map[string]acts
	// banned holds what it rules out for each target, as in "do not delete notes.txt".
	banned map[string]acts
	// sums are its sums of money, as written.
	sums []string
	// used holds the tools that it has been a grant for.
	used map[string]bool
	// byAgent is true while an offer is read.
	byAgent bool
	// foreign is true if it is in a language that the lists lack.
	foreign bool
	// wished holds the first words of its wishes, as they are written.
	wished []string
	// topic holds the stems of the question that it says yes to.
	topic []string
	// agreedIDs holds the ids in the answer that it says yes to.
	agreedIDs []string
	// several is true if it speaks of more than one object, and enquires if it has a question or an order to read.
	several, enquires bool
	// acceptsPrice is true if it takes up an answer that quoted a price, until a call has gone ahead.
	acceptsPrice bool
	// agrees is true if it says yes, and declines if it starts with a no.
	agrees, declines bool
	// hesitates is true if it ends in neither, and repeats if it asks for the same again.
	hesitates, repeats bool
}

// readMessage reads one message. Quoted text and fenced code in it order nothing.
func readMessage(text string) *message {
	m := newMessage()
	m.foreign = m.read(text)
	return m
}

// readOffer reads words of the agent's.
func readOffer(text string) *message {
	m := newMessage()
	m.byAgent = true
	m.foreign = m.read(shouldI().ReplaceAllString(text, "shall I"))
	return m
}

// shouldI asks for advice when the user says it, and is an offer when the agent does.
var shouldI = wordlist.Pattern(`(?i)\bshould (?:I|we)\b`)

// slashCommand finds an order such as "/init", and no path.
var slashCommand = wordlist.Pattern(`^\s*/[\w:-]+(?:\s|$)`)

func newMessage() *message {
	return &message{words: map[string]bool{}, banned: map[string]acts{}, used: map[string]bool{}, scopeOfName: map[string]scope{}, bannedNames: map[string]acts{}}
}

func (m *message) read(text string) (foreign bool) {
	var tongue tally
	first, finder := true, nameFinder{text: norm.NFKC.String(text)}
	for sentence := range sentences(finder.text) {
		languages, found := identify(sentence)
		tongue.add(found)
		scopes := make([]scope, len(sentence))
		undoGerunds(sentence)
		if slices.Contains(languages, latinLanguages()[0]) {
			undoParticiples(sentence)
		}
		read := sentenceRead{words: sentence, scopes: scopes}
		for _, l := range languages {
			said := l.read(sentence, scopes)
			read.orders, read.banned = append(read.orders, said.orders...), read.banned|said.banned()
			read.forbids = read.forbids || said.forbids || len(said.bans)+len(said.deferred) > 0
			m.take(said, sentence, scopes)
			for _, b := range said.bans[:min(len(said.bans), maxOrders)] {
				m.noteBan(finder.text, sentence, b)
			}
			m.declines = m.declines || first && said.declines
		}
		for i := range sentence {
			m.enquires = m.enquires || scopes[i] == enquiry
			m.noteWord(sentence[i], scopes[i] == wish && len(languages) > 0 && isWanted(sentence, i))
		}
		if first && slashCommand().MatchString(text) {
			read.orders = append(read.orders, placed{acts: actNamed("choose")})
		}
		m.noteClauses(&read)
		m.noteNames(&finder, &read)
		first = false
	}
	if m.asked != 0 || m.repeats {
		m.sums = m.sumsIn(text)
	}
	return tongue.isForeign()
}

func (m *message) take(said reading, sentence []token, scopes []scope) {
	m.things |= said.things
	m.agrees, m.hesitates = said.agrees || m.agrees && !said.hesitates, said.hesitates || m.hesitates && !said.agrees
	m.repeats = m.repeats || said.repeats
	for i, placed := range said.orders {
		end := len(sentence)
		for _, next := range said.orders[i+1 : min(len(said.orders), i+1+objectReach)] {
			if next.at > placed.at+sameOrderReach {
				end = next.at
				break
			}
		}
		o := orderAt(placed, end, sentence, scopes)
		o.addMeanings(said.meanings, placed.at, end)
		m.addOrders(o)
		m.enquires = m.enquires || o.acts == actNamed("obtain") && o.isForInformation()
	}
	for _, placed := range said.deferred[:min(len(said.deferred), maxOrders-len(m.deferred))] {
		end := min(len(sentence), placed.at+objectReach)
		m.deferred = append(m.deferred, orderAt(placed, end, sentence, make([]scope, end)))
	}
	for _, meant := range said.meanings {
		if scopes[meant.at] == wish {
			m.noteMeaning(meant)
		}
	}
	for _, b := range said.bans {
		named := false
		for _, t := range sentence[b.start:b.end] {
			named = named || t.text == opaque
			if len(m.banned) < maxWords {
				m.banned[t.spelling()] |= b.acts
			}
		}
		if !named && !b.exception && b.acts != anyAct {
			m.refused |= b.acts
		}
	}
}

func (m *message) addOrders(orders ...order) {
	for _, o := range orders {
		if len(m.orders) < maxOrders {
			m.orders = append(m.orders, o)
		}
		asked := o.acts &^ actNamed("obtain")
		if m.asked |= asked; asked != 0 && len(m.pending) < maxOrders && !slices.Contains(m.pending, asked) {
			m.pending = append(m.pending, asked)
		}
	}
}

func (m *message) noteMeaning(meant meaning) {
	words := stems(meant.words)
	for _, word := range words {
		m.words[word] = true
	}
	if meant.obtains {
		m.addOrders(order{acts: actNamed("obtain"), object: words})
	}
}

func (m *message) noteWord(t token, wanted bool) {
	if t.text == pause || len(m.words) >= maxWords {
		return
	}
	word := t.spelling()
	if wanted && len(m.wished) < maxOrders && !m.words[word] {
		m.wished = append(m.wished, word)
	}
	m.several = m.several || wanted && englishGrammar().Several.Has(word)
	if t.text != opaque {
		if wanted && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") {
			m.words[stem(word)+plural] = true
		}
		word = stem(word)
	} else if id, _, inflected := strings.Cut(word, ":"); inflected && isID(id) { // Finnish "ORD-7:n"
		m.words[id] = m.words[id] || wanted
	}
	m.words[word] = m.words[word] || wanted
}

// plural follows a stem that a wish has in the plural.
const plural = " s"

// refersBack reports whether a message says "it" or the like, or names no object at all.
func (m *message) refersBack() bool {
	const fewest = 3
	return m.things == 0 && (len(m.words) <= fewest || slices.ContainsFunc(englishGrammar().Pronouns, m.mentions))
}

// merge makes m stand for a later message too. It keeps what grants, and the bans.
func (m *message) merge(later *message) {
	m.asked, m.things, m.refused = m.asked&^later.refused|later.asked, m.things|later.things, 0
	for word, wanted := range later.words {
		if wanted {
			delete(m.banned, word)
		}
		m.words[word] = m.words[word] || wanted
	}
	for target, banned := range later.banned {
		m.banned[target] |= banned
	}
	for tool := range later.used {
		m.used[tool] = true
	}
	m.addClauses(later.clauses)
	for name, s := range later.scopeOfName {
		if _, named := m.scopeOfName[name]; !named || s != enquiry {
			m.scopeOfName[name], m.bannedNames[name] = s, later.bannedNames[name]
		}
	}
	m.orders = append(m.orders, later.orders...)
	m.orders = slices.Delete(m.orders, 0, max(0, len(m.orders)-maxOrders))
	m.deferred, m.referents, m.repeated = nil, nil, nil
	m.sums, m.wished, m.foreign, m.several = nil, nil, false, m.several || later.several
}

func (m *message) snapshot(c *fields.Codec) {
	fields.Number(c, &m.asked)
	fields.Number(c, &m.refused)
	fields.List(c, &m.pending, fields.Number)
	fields.List(c, &m.orders, snapshotOrder)
	fields.List(c, &m.deferred, snapshotOrder)
	fields.Strings(c, &m.referents)
	fields.Strings(c, &m.repeated)
	fields.Number(c, &m.things)
	fields.Set(c, &m.words)
	fields.List(c, &m.clauses, snapshotClause)
	fields.Number(c, &m.clauseWords)
	fields.Map(c, &m.bannedNames, fields.String, fields.Number)
	fields.Map(c, &m.scopeOfName, fields.String, fields.Number)
	fields.Map(c, &m.banned, fields.String, fields.Number)
	fields.Strings(c, &m.sums)
	fields.Set(c, &m.used)
	fields.Strings(c, &m.wished)
	fields.Strings(c, &m.topic)
	fields.Strings(c, &m.agreedIDs)
	fields.Bool(c, &m.foreign)
	fields.Bool(c, &m.several)
	fields.Bool(c, &m.enquires)
	fields.Bool(c, &m.acceptsPrice)
	fields.Bool(c, &m.hesitates)
}
