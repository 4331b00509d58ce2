package grants

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxClauseWords bounds the words of one message that can grant. A ban counts wherever it stands.
const maxClauseWords = 4096

// clause is what one sentence wishes for, or what it rules out. A question has neither.
type clause struct {
	acts acts
	// words holds stems. One is true unless it only speaks of what exists or was done, as in "the release" and "I pushed".
	words   map[string]bool
	negated bool
}

// Stance is the user's latest word on a deed.
type Stance struct {
	Wanted, Forbidden bool
	// Age counts the messages since.
	Age int
}

// StanceOn looks for a sentence that has one of some cues, which spaces separate. A cue has
// parts that "+" joins, and the sentence must have them all: "delete|drop+table". The first
// part says what is to be done, so "the release" is not one for "release". "@delete" is an order
// for that act of acts.txt, in any language, "@any" is any order, any sentence has "@said",
// and "#version" is a version's number.
func (r *Requests) StanceOn(cues string) Stance {
	messages := r.read()
	for i, m := range slices.Backward(messages) {
		for j := range slices.Backward(m.clauses) {
			if c := &m.clauses[j]; c.hasAny(r.parsed(cues)) {
				return Stance{Wanted: !c.negated, Forbidden: c.negated, Age: len(messages) - 1 - i}
			}
		}
	}
	return Stance{}
}

// Raises reports whether a message has the words of a cue, even if only in a question.
func (r *Requests) Raises(text string) bool {
	parts := parseCue(strings.ToLower(text))
	return slices.ContainsFunc(r.read(), func(m *message) bool {
		for _, part := range parts {
			if !slices.ContainsFunc(part.words, m.mentions) {
				return false
			}
		}
		return true
	})
}

// cue holds, for each of its parts, the stems and acts that would do.
type cue []struct {
	words  []string
	acts   acts
	always bool
}

// parsed keeps the latest cues, since they are compared with every clause.
func (r *Requests) parsed(cues string) []cue {
	if cues != r.latestCues.text {
		r.latestCues.text, r.latestCues.parsed = cues, nil
		for text := range strings.FieldsSeq(strings.ToLower(cues)) {
			r.latestCues.parsed = append(r.latestCues.parsed, parseCue(text))
		}
	}
	return r.latestCues.parsed
}

func parseCue(text string) cue {
	parts := strings.Split(text, "+")
	c := make(cue, len(parts))
	for i, part := range parts {
		for option := range strings.SplitSeq(part, "|") {
			switch name, isAct := strings.CutPrefix(option, "@"); {
			case option == "@any":
				c[i].acts = anyAct
			case option == "@said":
				c[i].always = true
			case isAct:
				c[i].acts |= actNamed(name)
			default:
				c[i].words = append(c[i].words, option, stem(option))
			}
		}
	}
	return c
}

func (c *clause) hasAny(cues []cue) bool { return slices.ContainsFunc(cues, c.has) }

func (c *clause) has(wanted cue) bool {
	if c.negated && len(wanted) == 1 && wanted[0].acts == anyAct {
		return false // to rule out one thing takes back no other order
	}
	for i, part := range wanted {
		found := part.always || c.acts&part.acts != 0 || slices.ContainsFunc(part.words, func(word string) bool {
			isDeed, said := c.words[word]
			return said && (isDeed || i > 0)
		})
		if !found {
			return false
		}
	}
	return true
}

// sentenceRead is what all its languages make of a sentence.
type sentenceRead struct {
	words  []token
	scopes []scope
	orders []placed
	banned acts
	// forbids is false if what stands under a negation is only muted, as in "I can't push" and "how to push".
	forbids bool
}

// isVersion finds the "2.3.0" of "cut 2.3.0".
var isVersion = wordlist.Pattern(`^v?\d+\.\d+(?:\.\d+)?(?:-[\w.]+)?$`)

const anyVersion = "#version"

func (m *message) noteClauses(s *sentenceRead) {
	wished, ruledOut := &clause{}, &clause{acts: s.banned, negated: true}
	standings, forNow := standingsOf(s.words, m.byAgent), isOnlyForNow(s.words)
	clauseAt := func(i int) *clause {
		switch {
		case s.scopes[i] == enquiry, s.words[i].text == pause, standings[i] == described:
			return nil
		case s.scopes[i] == negation && forNow:
			return wished
		case standings[i] == withheld, s.scopes[i] == negation && s.forbids:
			return ruledOut
		case s.scopes[i] == wish:
			return wished
		}
		return nil
	}
	for _, o := range s.orders {
		if c := clauseAt(o.at); c != nil {
			c.acts |= o.acts
		}
	}
	for i, t := range s.words {
		if c := clauseAt(i); c != nil && (c.negated || m.clauseWords < maxClauseWords) {
			c.add(t, isWanted(s.words, i))
			m.clauseWords++
		}
	}
	for _, c := range []*clause{wished, ruledOut} { // a ban outweighs a wish in the same breath
		if c.words != nil {
			m.clauses = append(m.clauses, *c)
		}
	}
}

func (c *clause) add(t token, isDeed bool) {
	if c.words == nil {
		c.words = map[string]bool{}
	}
	word := t.spelling()
	if t.text != opaque {
		word = stem(word)
	} else if isVersion().MatchString(word) {
		c.words[anyVersion] = true
	}
	c.words[word] = c.words[word] || isDeed
}

// addClauses keeps the latest, if there are too many.
func (m *message) addClauses(later []clause) {
	m.clauses, m.clauseWords = append(m.clauses, later...), 0
	for i, c := range slices.Backward(m.clauses) {
		if m.clauseWords += len(c.words); m.clauseWords > maxClauseWords {
			m.clauses = slices.Delete(m.clauses, 0, i+1)
			break
		}
	}
}

// takeUp notes what an offer would do as wanted, or after a no as ruled out. The message's own words count for more.
func (m *message) takeUp(offered *message, declined bool) {
	own := m.clauses
	m.clauses = slices.DeleteFunc(slices.Clone(offered.clauses), func(c clause) bool { return c.negated })
	for i := range m.clauses {
		m.clauses[i].negated = declined
	}
	m.addClauses(own)
	for name, s := range offered.scopeOfName {
		if _, named := m.scopeOfName[name]; !named && !declined && s == wish && len(m.scopeOfName) < maxClauseWords {
			m.scopeOfName[name] = wish
		}
	}
}

// liftBans hears "ok, now you can" as a wish for what the message before ruled out.
func (m *message) liftBans(previous *message) {
	if m.asked != 0 || m.enquires || m.declines || !m.mentions("now") || !m.mentions("can") && !m.mentions("ahead") {
		return
	}
	lifted := slices.DeleteFunc(slices.Clone(previous.clauses), func(c clause) bool { return !c.negated })
	if len(lifted) == 1 { // of several, nobody knows which
		lifted[0].negated = false
		m.addClauses(lifted)
	}
}

func snapshotClause(c *fields.Codec, cl *clause) {
	fields.Number(c, &cl.acts)
	fields.Set(c, &cl.words)
	fields.Bool(c, &cl.negated)
}
