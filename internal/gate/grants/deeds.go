package grants

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// standing says what an English word of a wish is to the agent. Most are for it to act on.
type standing uint8

const (
	forAgent  standing = iota
	described          // what a thing would do, or what people do: "a button to reset it", "we deploy on Fridays"
	withheld           // left to the user, or to later: "I'll push", "no merging", "deploy tomorrow"
)

// standingsOf reads a sentence of the user's or, with byAgent, of an offer, in which "I" is the agent.
func standingsOf(sentence []token, byAgent bool) []standing {
	g, standings := englishGrammar(), make([]standing, len(sentence))
	is := func(list wordlist.List, i int) bool { return i >= 0 && i < len(sentence) && list.Has(sentence[i].text) }
	runsIt := slices.ContainsFunc(sentence, func(t token) bool { return g.Running.Has(t.text) }) &&
		!slices.ContainsFunc(sentence, func(t token) bool { return g.Later.Has(t.text) || t.text == "myself" })
	rest, start, byUser := forAgent, 0, false // of the clause in hand
	for i, t := range sentence {
		if t.text == pause || is(g.NewClause, i) || t.text == "and" && !byUser {
			rest, start, byUser = forAgent, i+1, false
			continue
		}
		standings[i] = rest
		switch {
		case is(g.Later, i):
			for j := start; j <= i; j++ {
				standings[j] = max(standings[j], withheld)
			}
			start = i + 1
		case rest != forAgent:
		case startsWithholding(sentence, i, byAgent):
			rest, byUser = withheld, t.text == "ll" || t.text == "will"
		case runsIt:
		case is(g.Artefacts, i) && is(g.Purposes, i+1):
			rest = described
		case is(g.Artefacts, i+1) && is(g.BeforeArtefact, i-1):
			standings[i] = described
		case !byAgent && is(g.Subjects, i-1) && !is(g.Modals, i-2), !byAgent && is(g.Habits, i-1):
			standings[i] = described
		}
	}
	return standings
}

func startsWithholding(sentence []token, at int, byAgent bool) bool {
	g, word, next := englishGrammar(), sentence[at].text, token{}
	if at+1 < len(sentence) {
		next = sentence[at+1]
	}
	switch word {
	case "ll", "will":
		return !byAgent && at > 0 && sentence[at-1].text == "i" && !g.Needing.Has(next.text)
	case "no":
		return g.RuledOutNouns.Has(next.text) || strings.HasSuffix(next.text, "ing")
	case "hold":
		return next.text == "off"
	}
	return g.Preventing.Has(word)
}

// isOnlyForNow holds for "don't push until the tests pass", which the agent can see come about.
func isOnlyForNow(sentence []token) bool {
	at := slices.IndexFunc(sentence, func(t token) bool { return t.text == "until" })
	return at >= 0 && at+1 < len(sentence) && slices.ContainsFunc(sentence[at+1:], func(t token) bool { return englishGrammar().Passing.Has(t.text) })
}
