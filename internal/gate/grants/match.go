package grants

import (
	"slices"
	"strings"
)

// Distances, in words. In a script that is read by character, two count as a word.
const (
	maxGap    = 8
	muteReach = 3
)

// A stem has at least minStem bytes, and is looked up by at most stemKey.
const minStem, stemKey = 2, 6

// clauseEnd, in a phrase, matches before a pause and at the end of the sentence.
const clauseEnd = "."

// scope is the kind of clause that a word stands in.
type scope uint8

const (
	wish    scope = iota
	enquiry       // a question, a report or an order to read
	negation
)

// reading is what one sentence says in one language.
type reading struct {
	// deferred holds the orders that wait for the user's word.
	orders, deferred            []placed
	meanings                    []meaning
	bans                        []ban
	things                      things
	agrees, declines, offers    bool
	hesitates, repeats, forbids bool
}

func (r *reading) banned() (all acts) {
	for _, b := range r.bans {
		all |= b.acts
	}
	return all
}

// meaning holds words that a phrase at some word stands for.
type meaning struct {
	words []string
	// obtains is true if the phrase also asks to have what they name.
	obtains bool
	at      int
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
	// Words before skipUntil do nothing, and a yes before agreeFrom is part of a hesitation.
	skipUntil, agreeFrom int
	// opensWithYes outweighs a first word that might decline, as in "no problem, go ahead".
	opensWithYes bool
	// Up to mutedUntil, words order nothing. If forbidding, an order there is a ban.
	mutedUntil int
	forbidding bool
	// enquiring lasts to the end of the clause, and so does the last ban if banning.
	enquiring, banning bool
	// What looks back reaches the word at clauseAt, and the orders from firstOrder.
	clauseAt, firstOrder int
	// reachesBack is true if a ban would cover the clause so far.
	reachesBack bool
	// excepted waits for the order that its words are left out of.
	excepted ban
	scopes   []scope
}

// read reads a sentence, and raises the scopes of the words that are no wish.
func (l *language) read(sentence []token, scopes []scope) reading {
	p := parser{scopes: scopes}
	var candidates []*phrase
	for i, t := range sentence {
		if t.text == pause || t.text == opaque && i == p.leadAt && i+1 < len(sentence) { // the number of a list item
			p.leadAt = i + 1
			p.endClause()
			if t.text == pause && (i == 0 || sentence[i-1].text != opaque) { // not within a list of names
				p.clauseAt = i + 1
			}
			continue
		}
		if i < p.skipUntil {
			continue
		}
		leading := i == p.leadAt || t.verb
		var ordered, banned acts
		last := i
		candidates = l.startingWith(t.text, candidates[:0])
		for _, phrase := range candidates {
			end, ok := matchSteps(phrase.steps, sentence, i)
			switch {
			case !ok || phrase.leading && !leading:
			case phrase.role == roleBan:
				banned, last = banned|phrase.acts, max(last, end)
			case phrase.role != roleOrder:
				p.apply(phrase, i, end, wordWidth(t))
			case l.retracted(sentence, end) && (!p.forbidding || i >= p.mutedUntil):
				scopes[i] = negation
			case !p.enquiring || leading:
				ordered |= phrase.acts
			}
		}
		if banned != 0 {
			p.bans = append(p.bans, ban{acts: banned, start: p.lookBack(i, negation), end: last})
			p.mutedUntil, p.forbidding, p.banning, ordered = last, false, false, 0
		}
		p.order(ordered, i)
		scopes[i] = max(scopes[i], p.scopeAt(i))
	}
	p.declines = p.declines && !p.opensWithYes
	return p.reading
}

func (p *parser) endClause() {
	p.mutedUntil, p.enquiring, p.banning, p.firstOrder = 0, false, false, len(p.orders)
}

// lookBack raises the scope of the clause so far, and returns its start. It takes no word twice.
func (p *parser) lookBack(at int, raised scope) (start int) {
	start, p.clauseAt = min(p.clauseAt, at), at
	for i := start; i <= at; i++ {
		p.scopes[i] = max(p.scopes[i], raised)
	}
	return start
}

// takeBack removes the orders of the clause so far.
func (p *parser) takeBack() (taken acts) {
	for _, order := range p.orders[p.firstOrder:] {
		taken |= order.acts
	}
	p.orders = p.orders[:p.firstOrder]
	return taken
}

func (p *parser) applyBefore(r role, at, end int) {
	switch r { //nolint:exhaustive // apply has the other roles
	case roleForbidBefore:
		if taken := p.takeBack(); taken != 0 {
			p.ban(ban{acts: taken, start: p.lookBack(at, negation), end: at})
		}
	case roleExceptBefore:
		if !p.excepted.exception {
			p.excepted = ban{start: p.lookBack(at, negation), exception: true}
		}
		p.excepted.end = end
	case roleEnquireBefore:
		p.takeBack()
		p.lookBack(at, enquiry)
	}
}

// forbid bans acts from a word on.
func (p *parser) forbid(banned acts, at, from int) {
	start := from
	if p.reachesBack {
		start = p.lookBack(at, negation)
	}
	p.ban(ban{acts: banned, start: start, end: from})
}

func (p *parser) apply(phrase *phrase, start, end, width int) {
	switch phrase.role {
	case roleLead:
		p.leadAt = max(p.leadAt, end)
	case roleOffer:
		p.leadAt, p.offers = max(p.leadAt, end), true
	case roleMute:
		p.mutedUntil, p.forbidding = end+muteReach*width, false
	case roleForbidBefore, roleExceptBefore, roleEnquireBefore:
		p.applyBefore(phrase.role, start, end)
	case roleForbid, roleForbidAround:
		p.reachesBack, p.forbids = phrase.role == roleForbidAround, true
		p.mutedUntil, p.forbidding, p.leadAt = end+muteReach*width, true, max(p.leadAt, end)
	case roleEnquire:
		p.enquiring = true
	case roleResume:
		p.endClause()
		p.clauseAt = start
	case roleTouch:
		if p.forbidding && start < p.mutedUntil {
			p.forbid(anyAct, start, end)
		}
	case roleShun:
		p.shun(phrase, start, end)
	case roleExcept:
		if len(p.orders) > 0 {
			p.ban(ban{acts: p.orders[len(p.orders)-1].acts, start: end, end: end, exception: true})
		}
	case roleSuggest:
		p.endClause()
		p.leadAt, p.skipUntil = max(p.leadAt, end), end
	case roleAgree, roleDecline, roleHesitate, roleUnsay, roleDefer, roleRepeat:
		p.applyReply(phrase.role, start, end)
	case roleThing:
		p.things |= phrase.things
	case roleMean:
		if len(p.meanings) < maxOrders {
			p.meanings = append(p.meanings, meaning{words: phrase.meanings, obtains: phrase.acts != 0, at: start})
		}
	case roleOrder, roleRetract, roleBan:
	}
}

func (p *parser) shun(phrase *phrase, start, end int) {
	p.ban(ban{acts: anyAct, start: end, end: end})
	p.mutedUntil, p.forbidding = end, false
	if phrase.steps[len(phrase.steps)-1].afterGap {
		p.bans[len(p.bans)-1].start, p.banning = start+1, false
	}
}

func (p *parser) applyReply(r role, start, end int) {
	switch r { //nolint:exhaustive // apply has the other roles
	case roleAgree:
		if p.scopeAt(start) == wish && start >= p.agreeFrom {
			p.agrees, p.hesitates, p.opensWithYes = true, false, p.opensWithYes || start == 0
		}
	case roleDecline:
		p.declines = p.declines || start == 0
	case roleRepeat:
		p.repeats = p.repeats || p.scopeAt(start) == wish
	default:
		p.agrees, p.hesitates, p.agreeFrom = false, true, max(p.agreeFrom, end)
		if r != roleHesitate && len(p.orders) > 0 {
			p.unsay(start, r == roleDefer)
		}
		p.mutedUntil, p.forbidding, p.skipUntil = end, false, end
		for i := start; i < end; i++ {
			p.scopes[i] = negation
		}
	}
}

// unsay takes back the last order, and the wish in its words.
func (p *parser) unsay(at int, deferred bool) {
	last := p.orders[len(p.orders)-1]
	p.orders = p.orders[:len(p.orders)-1]
	p.firstOrder = min(p.firstOrder, len(p.orders))
	if deferred {
		p.deferred = append(p.deferred, last)
	}
	for i := last.at; i < min(at, last.at+objectReach); i++ {
		p.scopes[i] = negation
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
	case ordered == actNamed("obtain") && at < p.mutedUntil: // "I don't need a receipt" bans nothing
	case at >= p.mutedUntil:
		p.orders, p.enquiring = append(p.orders, placed{ordered, at}), false
		if p.excepted.exception {
			p.excepted.acts = ordered
			p.bans, p.banning, p.excepted = append(p.bans, p.excepted), false, ban{}
		}
	case p.forbidding:
		p.forbid(ordered, at, at+1)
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
	if byCharacter(firstRune(t.text)) {
		return 2
	}
	return 1
}

// startingWith appends the phrases that may start with a word.
func (l *language) startingWith(word string, phrases []*phrase) []*phrase {
	phrases = append(phrases, l.phrases[word]...)
	for n := minStem; n <= min(len(word), stemKey); n++ {
		phrases = append(phrases, l.stems[word[:n]]...)
	}
	return phrases
}

func (l *language) retracted(sentence []token, at int) bool {
	return at < len(sentence) && slices.ContainsFunc(l.startingWith(sentence[at].text, nil), func(p *phrase) bool {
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
		if slices.ContainsFunc(steps[0].options, func(option []string) bool { return steps[0].width(option, sentence[at:]) >= 0 }) {
			return 0, false
		}
		return matchSteps(steps[1:], sentence, at)
	}
	last := at
	if steps[0].afterGap {
		last += maxGap * wordWidth(sentence[at-1])
	}
	for start := at; start <= last && start <= len(sentence); start++ {
		for _, option := range steps[0].options {
			width := steps[0].width(option, sentence[start:])
			if width < 0 {
				continue
			}
			if end, ok := matchSteps(steps[1:], sentence, start+width); ok {
				return end, true
			}
		}
	}
	return 0, false
}

// width returns how many of the first tokens an option takes, or -1.
func (s *step) width(option []string, tokens []token) int {
	switch {
	case option[0] == clauseEnd && (len(tokens) == 0 || tokens[0].text == pause):
		return 0
	case s.endings == nil && startsWith(tokens, option):
		return len(option)
	case s.endings == nil || len(tokens) == 0:
		return -1
	}
	longest := -1
	if rest, ok := strings.CutPrefix(tokens[0].text, option[0]); ok {
		for _, ending := range s.endings {
			if ending[0] == rest && startsWith(tokens[1:], ending[1:]) {
				longest = max(longest, len(ending))
			}
		}
	}
	return longest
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
