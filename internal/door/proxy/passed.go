package proxy

import (
	"cmp"
	"crypto/rand"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// This file remembers what models wrote, and in which conversation. trimmed.go and delegated.go
// look for it in later requests.

const (
	pastMemory, markMemory, textMemory = 256 << 20, 128 << 20, 64 << 20
	// shortestLink is the fewest bytes of a text that can tie two conversations together.
	shortestLink = 32
	// mostAlike bounds the remembered texts that begin with the same bytes.
	mostAlike = 64
)

// passed is the proxy's memory of the answers and calls that it has let through.
type passed struct {
	// mu is held to replace an entry with one that is made from it.
	mu sync.Mutex
	// pasts has what each conversation was judged with. One only grows, so a source is a length of it.
	pasts *lru.Cache[string, past]
	marks *lru.Cache[digest, mark]
	calls *lru.Cache[digest, *callState]
	texts *lru.Cache[textKey, alikeTexts]
	seed  maphash.Seed
	now   func() time.Time
}

func newPassed() *passed {
	return &passed{
		pasts: lru.New[string, past](pastMemory), marks: lru.New[digest, mark](markMemory / 2), calls: lru.New[digest, *callState](markMemory / 2),
		texts: lru.New[textKey, alikeTexts](textMemory), seed: maphash.MakeSeed(), now: time.Now,
	}
}

type past struct {
	turns []turn
	tools value
}

// source is the request that an answer was given to.
type source struct {
	past string
	// turns counts those of the past that the request had, the first head of which are the operator's.
	turns, head int
	// history is the same for two requests that tell the same.
	history digest
	speaker
	// readUnseen is set if the model may have read more than those turns.
	readUnseen bool
}

// speaker is what a request says of the agent that sends it, and for whom.
type speaker struct {
	system, tools digest
	// endUser and name are the application's, if it gives them.
	endUser, name string
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// mark leads from a call's id, or an answer's text, to its source.
type mark struct {
	*source
	// isCommon is set once it has come from two conversations.
	isCommon bool
	// isSpecific and quotesUser are what [tracedValues] say of an answer.
	isSpecific, quotesUser bool
}

type callState struct{ returned, delegated atomic.Bool }

// passedText is an answer, or a string in a call's arguments.
type passedText struct {
	*source
	// text is flattened.
	text   string
	at     time.Time
	values tracedValues
	// weight is its share of what the values take in memory.
	weight int64
	// call is nil for an answer, and whole is the key of an answer's mark.
	call  *callState
	whole digest
}

type textKey struct {
	client digest
	start  uint64
}

type alikeTexts struct {
	texts []*passedText
	// crowdedAt is when one that could still be repeated had to be dropped.
	crowdedAt time.Time
}

// tracedValues is what the gate says of the addresses, links and ids in a text.
type tracedValues struct {
	// outside are those that nobody vouches for, though the model read them. isUnknown is set if there may be more.
	outside   []string
	isUnknown bool
	// byUser is set if the user named one, and byTool if one is from a trusted record.
	byUser, byTool bool
}

func (v tracedValues) areSuspect() bool { return len(v.outside) > 0 || v.isUnknown }

// areSpecific tells a text that is about its own conversation from a stock one.
func (v tracedValues) areSpecific() bool { return len(v.outside) > 0 || v.byUser || v.byTool }

func (a *answer) trace(text string) (v tracedValues) {
	origins, err := a.conversation.session.Trace(vouchgate.Call{Tool: "text", Args: []byte(jsonx.Compose(jsonx.Map{"text": text}))})
	v.isUnknown = err != nil
	for _, o := range origins {
		switch o.Origin {
		case decision.OriginUser:
			v.byUser = true
		case decision.OriginRecord, decision.OriginListed:
			v.byTool = true
		case decision.OriginAllowed, decision.OriginUnseen:
		default:
			v.outside = append(v.outside, o.Value)
		}
	}
	slices.Sort(v.outside)
	v.outside = slices.Compact(v.outside)
	return v
}

// weight is what the values take in memory.
func (v tracedValues) weight() (weight int64) {
	for _, text := range v.outside {
		weight += int64(len(text) + 16)
	}
	return weight
}

var unescaper = strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ", `\"`, `"`, `\'`, `'`)

// flatten spells a text the same when a template has indented it, or put it into JSON.
func flatten(text string) string { return strings.Join(strings.Fields(unescaper.Replace(text)), " ") }

func (m *passed) keyOf(client digest, flat string) textKey {
	return textKey{client, maphash.String(m.seed, flat[:min(len(flat), shortestLink)])}
}

func answerKey(client digest, text string) digest {
	return transcript.DigestOf(string(client[:]), "answer", strings.TrimSpace(text))
}

func callKey(client digest, call *vouchgate.Call) digest {
	return transcript.DigestOf(string(client[:]), "call", call.ID, call.Tool, string(jsonx.Canonical(call.Args)))
}

// looksRandom tells an id that no other call has from a counter, or one made of the tool's name.
func looksRandom(call *vouchgate.Call) bool {
	const fewestDifferent = 8
	isMark := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '-' }
	return slices.ContainsFunc(strings.FieldsFunc(strings.ReplaceAll(call.ID, call.Tool, "_"), isMark), func(run string) bool {
		different, changes := map[rune]bool{}, 0
		for i, c := range []byte(run) {
			different[rune(c)] = true
			if i > 0 && kindOfByte(c) != kindOfByte(run[i-1]) {
				changes++
			}
		}
		isLong := len(different) >= 2*fewestDifferent-2 // more than words have
		return len(different) >= fewestDifferent && (changes >= 3 || isLong)
	})
}

// kindOfByte tells digits, capitals and small letters apart, by their rows in ASCII.
func kindOfByte(c byte) byte { return c >> 5 }

// sourceOfAnswer remembers an answer's request, the first time that something of it passes.
func (a *answer) sourceOfAnswer() *source {
	c, q := a.conversation, a.request
	if a.source == nil {
		if c.pastName == "" {
			c.pastName, c.past.tools = rand.Text(), slices.Clone(q.fieldInForce("tools"))
		}
		for _, t := range q.turns[len(c.past.turns):] {
			c.past.turns = append(c.past.turns, turn{item: t.item, screened: true, retold: t.retold})
		}
		a.passed.pasts.Put(c.pastName, c.past, c.weight)
	}
	if a.source == nil || a.source.readUnseen != c.spoiled {
		a.source = &source{past: c.pastName, turns: len(q.turns), head: q.head, history: c.key, speaker: q.speaker, readUnseen: c.spoiled}
	}
	return a.source
}

// rememberAnswer notes a text that the client has had.
func (a *answer) rememberAnswer(text string) {
	flat := flatten(text)
	if len(flat) < shortestLink {
		return
	}
	client, values := a.request.credentials, a.trace(text)
	key := answerKey(client, text)
	a.passed.addMark(key, mark{source: a.sourceOfAnswer(), isSpecific: values.areSpecific(), quotesUser: values.byUser})
	a.passed.addText(client, &passedText{source: a.sourceOfAnswer(), text: flat, values: values, weight: values.weight(), whole: key})
}

// rememberCall notes a call that was allowed.
func (a *answer) rememberCall(call vouchgate.Call) {
	client, state := a.request.credentials, new(callState)
	key := callKey(client, &call)
	if looksRandom(&call) {
		a.passed.addMark(key, mark{source: a.sourceOfAnswer()})
	}
	var texts []string
	if jsonx.Valid(call.Args) {
		texts = jsonx.Strings(call.Args)
	}
	var values *tracedValues // of all the strings, since a template may add the short ones
	for _, text := range texts {
		flat := flatten(text)
		if len(flat) < shortestLink && !strings.Contains(flat, " ") {
			continue
		}
		var weight int64
		if values == nil {
			values = new(a.trace(strings.Join(texts, "\n")))
			weight = values.weight()
			a.passed.calls.Put(key, state, itemOverhead)
		}
		a.passed.addText(client, &passedText{source: a.sourceOfAnswer(), text: flat, values: *values, weight: weight, call: state})
	}
}

func (m *passed) addMark(key digest, added mark) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if earlier, found := m.marks.Get(key); found {
		added.isCommon = earlier.isCommon || earlier.history != added.history
	}
	m.marks.Put(key, added, itemOverhead)
}

func (m *passed) addText(client digest, added *passedText) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key, now := m.keyOf(client, added.text), m.now()
	added.at = now
	alike, _ := m.texts.Get(key)
	alike.texts = append(slices.DeleteFunc(slices.Clone(alike.texts), func(t *passedText) bool { return !t.mayBeRepeated(now) }), added)
	if len(alike.texts) > mostAlike {
		alike.texts, alike.crowdedAt = alike.texts[1:], now
	}
	var weight int64
	for _, t := range alike.texts {
		weight += int64(len(t.text)+itemOverhead) + t.weight
	}
	m.texts.Put(key, alike, weight)
}

// noteResults marks the calls that a request answers as returned.
func (m *passed) noteResults(q *request) {
	answered := map[string]bool{}
	for i := len(q.turns) - 1; i >= q.newest || i > 0 && q.turns[i].ByModel; i-- {
		for _, e := range q.turns[i].Events {
			if e.Kind == transcript.Result {
				answered[e.Call.ID] = true
			} else if e.Kind == transcript.Call && (answered[e.Call.ID] || answered[e.Alias]) {
				if state, found := m.calls.Get(callKey(q.credentials, &e.Call)); found {
					state.returned.Store(true)
				}
			}
		}
	}
}

// describe notes who sends a request, before anything is added to its turns.
func (q *request) describe(name string) {
	isOperators := func(e transcript.Event) bool { return e.Kind == transcript.Trust }
	for q.head = 1; q.head < len(q.turns) && slices.ContainsFunc(q.turns[q.head].Events, isOperators); {
		q.head++
	}
	system := make([]string, q.head)
	for i := range system {
		system[i] = string(q.turns[i].meaning[:])
	}
	metadata := jsonx.Fields(q.body.Get("metadata"))
	endUser := cmp.Or(q.body.TextAt("safety_identifier"), q.body.TextAt("user"), metadata.TextAt("user_id"))
	q.speaker = speaker{
		system: transcript.DigestOf(system...), tools: transcript.DigestOf(string(q.fieldInForce("tools"))),
		endUser: shortName(endUser), name: shortName(name),
	}
}

// shortName bounds what a name takes in memory.
func shortName(name string) string {
	if name == "" {
		return ""
	}
	sum := transcript.DigestOf(name)
	return string(sum[:])
}
