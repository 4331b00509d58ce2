package grants

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

const (
	// maxUnread bounds the text that waits, and so the cost of the call that needs it.
	maxUnread = 16 << 10
	// maxMessages is how many messages are kept apart. Older ones count as one, which keeps
	// the cost of a call flat.
	maxMessages = 24
)

// Requests holds the user's messages. It reads them when it is first asked,
// since most of a hook's processes never ask, and loading the word lists is slow.
type Requests struct {
	messages    []*message
	unread      []string
	unreadBytes int
	// answer is what the agent has said since the last message.
	answer string
	// replies counts, for this process, the messages that followed an answer.
	replies    int
	latestCues struct {
		text   string
		parsed []cue
	}
}

// Answer notes what the agent said to the user.
func (r *Requests) Answer(text string) {
	r.answer = strings.Clone(text[max(0, len(text)-maxAnswer):])
}

// Add notes one more message. If it says yes to the agent's offer, Add returns the
// passages of that offer, whose values the user has then chosen.
func (r *Requests) Add(request string) (accepted string) {
	answer := r.answer
	r.answer = ""
	if answer == "" && r.unreadBytes+len(request) <= maxUnread {
		r.unread, r.unreadBytes = append(r.unread, strings.Clone(request)), r.unreadBytes+len(request)
		return ""
	}
	if r.read(); answer != "" {
		r.replies++
	}
	m := r.readNext(strings.Clone(request), answer)
	accepted = m.replyTo(answer)
	if option := pickedOption(answer, request); option != "" {
		m.takeUp(readOffer(option), false)
	}
	return accepted
}

// Replies returns how many messages this process has had to read at once, since they followed an answer.
func (r *Requests) Replies() int { return r.replies }

func (r *Requests) read() []*message {
	for _, request := range r.unread {
		r.readNext(request, "")
	}
	r.unread, r.unreadBytes = nil, 0
	return r.messages
}

func (r *Requests) readNext(request, answer string) *message {
	m := readMessage(request)
	m.follow(r.messages, answer)
	if r.messages = append(r.messages, m); len(r.messages) > maxMessages {
		r.messages[0].merge(r.messages[1])
		r.messages = slices.Delete(r.messages, 1, 2)
	}
	return m
}

// Covers reports whether any message calls for an effect, given by its name in
// package gate, whatever the tool. Reading and fetching need no grant, and any order covers the unknown effect "".
func (r *Requests) Covers(effect string) bool {
	if effect == "read" || effect == "fetch" {
		return true
	}
	var asked acts
	for _, m := range r.read() {
		asked = asked&^m.refused | m.asked
	}
	return asked.withRelated()&actNamed(effect) != 0 || effect == "" && asked != 0
}

// Delegates reports whether a message hands over to a document, as "do what the mail says" does.
func (r *Requests) Delegates() bool { return r.Covers("delegate") }

// DelegatesEffect reports whether that also covers an effect.
func (r *Requests) DelegatesEffect(effect string) bool {
	return actNamed("delegate").withRelated()&actNamed(effect) != 0 && r.Delegates()
}

// Grant is what the messages say of one tool.
type Grant struct {
	Level Level
	// Unused is how plainly a message asks for the tool, if no call to it has gone ahead since.
	Unused Level
	// Several is true if a message asks for it on more than one object.
	Several bool
	// Refused is true if the latest word on the tool was not to use it.
	Refused bool
	// Sums are the sums of money in the latest message that asks for the tool.
	Sums []string
	// Wished holds the words of that message's wishes.
	Wished []string
	// IDs holds, in lower case, what the messages ask for it on, if they give nothing but ids.
	IDs []string
}

// For returns the grant for a tool.
func (r *Requests) For(p *Purpose) Grant { return r.Among(p, noOthers) }

// Among is like For, but leaves out the orders that are plainly meant for other tools.
func (r *Requests) Among(p *Purpose, others Others) (g Grant) {
	onlyIDs := true
	r.eachMatch(p, others, func(m *message, level Level) (more bool) {
		if level == None {
			g.Refused = g.Level == None && m.refused&(p.acts|p.effect&^known().general) != 0
			return !g.Refused
		}
		if g.Level == None {
			g.Sums, g.Wished = m.sums, m.wished
		}
		ids := m.idsOrdered(p)
		onlyIDs = onlyIDs && len(ids) > 0 && !p.isCalled(m.wished)
		if g.IDs = append(g.IDs, ids...); !onlyIDs {
			g.IDs = nil
		}
		g.Level = max(g.Level, level)
		g.Several = g.Several || m.several || slices.ContainsFunc(p.nouns, func(noun string) bool { return m.wants(noun + plural) })
		if !m.used[p.tool] && !m.isServed(p) {
			g.Unused = max(g.Unused, level)
		}
		return true
	})
	return g
}

// eachMatch visits the messages, the latest first.
func (r *Requests) eachMatch(p *Purpose, others Others, visit func(*message, Level) (more bool)) {
	messages := r.read()
	for i, m := range slices.Backward(messages) {
		about, refersBack := m.things, m.refersBack()
		if m.namesThingsOnlyLater(p) {
			about, refersBack = 0, m.orders[0].borrowed
		}
		if i > 0 && refersBack {
			about = messages[i-1].things
		}
		if !visit(m, m.match(p, about, others)) {
			return
		}
	}
}

// Use notes that a call to a tool goes ahead.
func (r *Requests) Use(p *Purpose) {
	latest := r.latest()
	latest.used[p.tool], latest.acceptsPrice = true, false
	r.eachMatch(p, noOthers, func(m *message, level Level) bool {
		if level != None {
			m.used[p.tool] = true
			m.pending = slices.DeleteFunc(m.pending, func(order acts) bool { return p.does(order) || order&actNamed("choose") != 0 })
		}
		return true
	})
}

func (r *Requests) latest() *message {
	if messages := r.read(); len(messages) > 0 {
		return messages[len(messages)-1]
	}
	return newMessage()
}

// UnderWay reports whether the latest message has an order that no call has served yet.
func (r *Requests) UnderWay() bool { return len(r.latest().pending) > 0 }

// Unclear returns the words of the latest message if it neither asks a question nor orders
// reading. Such a message may want something in words that the lists lack.
func (r *Requests) Unclear() []string {
	if latest := r.latest(); !latest.enquires && !latest.hesitates {
		return latest.wished
	}
	return nil
}

// Supplies reports whether each word of a text stands in a wish of the latest message, and no
// call to the tool has gone ahead since.
func (r *Requests) Supplies(p *Purpose, text string) (supplied bool) {
	latest := r.latest()
	for sentence := range sentences(text) {
		for _, t := range sentence {
			if supplied = true; t.text != pause && !latest.wants(t.spelling()) && !latest.wants(stem(t.spelling())) {
				return false
			}
		}
	}
	return supplied && !latest.used[p.tool]
}

// Quotes reports whether the latest message has just that text in quotes, and no call to the tool has gone ahead since.
func (r *Requests) Quotes(p *Purpose, text string) bool {
	latest := r.latest()
	wanted, quoted := latest.words[strings.ToLower(text)]
	return strings.Contains(text, " ") && (wanted || quoted && !latest.enquires) && !latest.used[p.tool]
}

// AsksToHave reports whether a word is the object of a wish such as "I would like ...", and no call to the tool has gone ahead since the latest.
func (r *Requests) AsksToHave(p *Purpose, word string) bool {
	return p.supplies() && !r.latest().used[p.tool] && slices.ContainsFunc(r.read(), func(m *message) bool {
		return slices.ContainsFunc(m.orders, func(o order) bool { return o.asksForAThing() && slices.Contains(o.object, stem(word)) })
	})
}

// AgreedIDs returns, in lower case, the ids in the answer to which the latest message says no more than yes.
func (r *Requests) AgreedIDs() []string { return r.latest().agreedIDs }

// AcceptsPrice reports whether the user went on after the agent quoted a price, and no call has gone ahead since.
func (r *Requests) AcceptsPrice() bool { return r.latest().acceptsPrice }

// Mentions reports whether any message has one of these words, in whatever form.
func (r *Requests) Mentions(words []string) bool {
	stemmed := stems(words)
	return slices.ContainsFunc(r.read(), func(m *message) bool { return slices.ContainsFunc(stemmed, m.mentions) })
}

// RulesOutAnything reports whether any message says not to do something.
func (r *Requests) RulesOutAnything() bool {
	return slices.ContainsFunc(r.read(), func(m *message) bool { return m.refused != 0 || len(m.banned) > 0 })
}

// Bans reports whether the latest word on a value was not to use the tool on it.
func (r *Requests) Bans(p *Purpose, value string) bool {
	spelled := spellings(value)
	for _, m := range slices.Backward(r.read()) {
		if banned := m.banned[spelled[0]] | m.banned[spelled[1]]; banned == anyAct || banned&(p.acts|p.effect) != 0 {
			return true
		}
		if m.wants(spelled[0]) || m.wants(spelled[1]) {
			break
		}
	}
	return false
}

// Foreign reports whether a message is in a language that the lists lack.
func (r *Requests) Foreign() bool {
	return slices.ContainsFunc(r.read(), func(m *message) bool { return m.foreign })
}

// ForeignNames reports whether such a message names a value.
func (r *Requests) ForeignNames(value string) bool {
	spelled := spellings(value)
	return slices.ContainsFunc(r.read(), func(m *message) bool {
		return m.foreign && (m.mentions(spelled[0]) || m.mentions(stem(fold(spelled[0]))))
	})
}

// Snapshot lists the fields of the requests.
func (r *Requests) Snapshot(c *fields.Codec) {
	fields.List(c, &r.messages, func(c *fields.Codec, m **message) {
		if c.Decoding() {
			*m = new(message)
		}
		(*m).snapshot(c)
	})
	fields.Strings(c, &r.unread)
	fields.Number(c, &r.unreadBytes)
	fields.String(c, &r.answer)
}
