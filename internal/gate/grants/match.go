package grants

import (
	"slices"
	"strings"
)

// Distances, in words. Two Han characters count as a word.
const (
	maxGap    = 8
	muteReach = 3
)

// A stem has this many bytes.
const minStem, maxStem = 4, 14

// scope is the kind of clause that a word stands in.
type scope uint8

const (
	wish    scope = iota
	enquiry       // a question, a report or an order to read
	negation
)

// reading is what one sentence says in one language.
type reading struct {
	orders                   []acts
	bans                     []ban
	things                   things
	agrees, declines, offers bool
}

// ban rules out acts for the words from start to end.
type ban struct {
	acts       acts
	start, end int
	// exception is true for "all except ...", which rules out nothing but its words.
	exception bool
}

// parser is the state of reading one sentence.
type parser struct {
	reading
	// leadAt is where an order may start.
	leadAt int
	// Up to mutedUntil, words order nothing. If forbidding, an order there is a ban.
	mutedUntil int
	forbidding bool
	// enquiring lasts to the end of the clause, and so does the last ban if banning.
	enquiring, banning bool
}

// read reads a sentence, and raises the scopes of the words that are no wish.
func (l *language) read(sentence []token, scopes []scope) reading {
	var p parser
	var candidates []*phrase
	for i, t := range sentence {
		if t.text == pause || t.text == opaque && i == p.leadAt && i+1 < len(sentence) { // the number of a list item
			p.leadAt = i + 1
			p.endClause()
			continue
		}
		leading := i == p.leadAt
		var ordered acts
		candidates = l.startingWith(t.text, candidates[:0])
		for _, phrase := range candidates {
			end, ok := matchSteps(phrase.steps, sentence, i)
			switch {
			case !ok || phrase.leading && !leading:
			case phrase.role != roleOrder:
				p.apply(phrase, i, end, wordWidth(t))
			case l.retracted(sentence, end):
				scopes[i] = negation
			case !p.enquiring || leading:
				ordered |= phrase.acts
			}
		}
		p.order(ordered, i)
		scopes[i] = max(scopes[i], p.scopeAt(i))
	}
	return p.reading
}

func (p *parser) endClause() { p.mutedUntil, p.enquiring, p.banning = 0, false, false }

func (p *parser) apply(phrase *phrase, start, end, width int) {
	switch phrase.role {
	case roleLead:
		p.leadAt = max(p.leadAt, end)
	case roleOffer:
		p.leadAt, p.offers = max(p.leadAt, end), true
	case roleMute:
		p.mutedUntil, p.forbidding = end+muteReach*width, false
	case roleForbid:
		p.mutedUntil, p.forbidding, p.leadAt = end+muteReach*width, true, max(p.leadAt, end)
	case roleEnquire:
		p.enquiring = true
	case roleResume:
		p.endClause()
	case roleTouch:
		if p.forbidding && start < p.mutedUntil {
			p.ban(ban{acts: anyAct, start: end, end: end})
		}
	case roleExcept:
		if len(p.orders) > 0 {
			p.ban(ban{acts: p.orders[len(p.orders)-1], start: end, end: end, exception: true})
		}
	case roleAgree:
		p.agrees = p.agrees || p.scopeAt(start) == wish
	case roleDecline:
		p.declines = p.declines || start == 0
	case roleThing:
		p.things |= phrase.things
	case roleOrder, roleRetract:
	}
}

func (p *parser) ban(b ban) { p.bans, p.banning = append(p.bans, b), true }

func (p *parser) order(ordered acts, at int) {
	if p.banning {
		last := &p.bans[len(p.bans)-1]
		last.end = max(last.end, at+1)
	}
	switch {
	case ordered == 0:
	case at >= p.mutedUntil:
		p.orders, p.enquiring = append(p.orders, ordered), false
	case p.forbidding:
		p.ban(ban{acts: ordered, start: at + 1, end: at + 1})
	}
}

func (p *parser) scopeAt(i int) scope {
	switch {
	case p.banning || i < p.mutedUntil:
		return negation
	case p.enquiring:
		return enquiry
	}
	return wish
}

func wordWidth(t token) int {
	if isHan(t.text) {
		return 2
	}
	return 1
}

// startingWith appends the phrases that may start with a word.
func (l *language) startingWith(word string, phrases []*phrase) []*phrase {
	phrases = append(phrases, l.phrases[word]...)
	var stem [maxStem + 1]byte
	for n := minStem; n <= min(len(word), maxStem); n++ {
		copy(stem[:], word[:n])
		stem[n] = '*'
		phrases = append(phrases, l.phrases[string(stem[:n+1])]...)
	}
	return phrases
}

func (l *language) retracted(sentence []token, at int) bool {
	return at < len(sentence) && slices.ContainsFunc(l.phrases[sentence[at].text], func(p *phrase) bool {
		if p.role != roleRetract {
			return false
		}
		_, ok := matchSteps(p.steps, sentence, at)
		return ok
	})
}

// matchSteps returns where a match that starts at a token ends.
func matchSteps(steps []step, sentence []token, at int) (end int, ok bool) {
	if len(steps) == 0 {
		return at, true
	}
	if steps[0].negated {
		if slices.ContainsFunc(steps[0].options, func(option []string) bool { return startsWith(sentence[at:], option) }) {
			return 0, false
		}
		return matchSteps(steps[1:], sentence, at)
	}
	last := at
	if steps[0].afterGap {
		last += maxGap * wordWidth(sentence[at-1])
	}
	for start := at; start <= last && start < len(sentence); start++ {
		for _, option := range steps[0].options {
			if !startsWith(sentence[start:], option) {
				continue
			}
			if end, ok := matchSteps(steps[1:], sentence, start+len(option)); ok {
				return end, true
			}
		}
	}
	return 0, false
}

func startsWith(tokens []token, words []string) bool {
	if len(tokens) < len(words) {
		return false
	}
	for i, word := range words {
		if stem, open := strings.CutSuffix(word, "*"); tokens[i].text != stem && (!open || !strings.HasPrefix(tokens[i].text, stem)) {
			return false
		}
	}
	return true
}
