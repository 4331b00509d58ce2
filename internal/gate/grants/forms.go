package grants

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// undoGerunds turns "mind closing" into "to close", so that the lists need only one form of a verb.
func undoGerunds(sentence []token) {
	for i := 1; i < len(sentence); i++ {
		base, isGerund := strings.CutSuffix(sentence[i].text, "ing")
		if !isGerund || len(base) < 2 || !englishGrammar().BeforeGerund.Has(sentence[i-1].text) {
			continue
		}
		if verb := verbFrom(base); verb != "" {
			sentence[i-1].text, sentence[i].text = "to", verb
		}
	}
}

// undoParticiples turns the last word of "I want it closed" into an order.
func undoParticiples(sentence []token) {
	grammar := englishGrammar()
	for i := 1; i < len(sentence); i++ {
		base, isParticiple := strings.CutSuffix(sentence[i].text, "ed")
		if !isParticiple || len(base) < 2 || !isWantedParticiple(sentence, i) || grammar.Definite.Has(sentence[i-1].text) {
			continue
		}
		if next := i + 1; next < len(sentence) && sentence[next].text != pause &&
			!grammar.Prepositions.Has(sentence[next].text) && !grammar.AfterParticiple.Has(sentence[next].text) {
			continue // it describes what follows
		}
		// Farther from its cue it may describe what came before, as in "I need the report that Ana shared".
		if verb := verbFrom(base); verb != "" && hasCloseCue(sentence, i) {
			sentence[i].text, sentence[i].verb = verb, true
		}
	}
}

func hasCloseCue(sentence []token, at int) bool {
	const reach = 4
	grammar := englishGrammar()
	for i := at - 1; i >= max(0, at-reach) && !grammar.Prepositions.Has(sentence[i].text); i-- {
		if grammar.Passive.Has(sentence[i].text) || isCausativeHave(sentence, i) {
			// "I need the file attached to that mail" wants no attaching.
			return i == at-1 || at+1 == len(sentence) || !isContent(sentence[at-1]) || !grammar.Describing.Has(sentence[at+1].text)
		}
	}
	return false
}

// verbFrom returns the English verb that a form without its ending comes from, if the list has it.
func verbFrom(base string) string {
	for _, verb := range []string{base + "e", base, base[:len(base)-1]} {
		if slices.ContainsFunc(latinLanguages()[0].phrases[verb], func(p *phrase) bool { return p.role == roleOrder }) {
			return verb
		}
	}
	return ""
}

func stems(words []string) (stemmed []string) {
	for _, word := range words {
		stemmed = append(stemmed, stem(word))
	}
	return stemmed
}

func stem(word string) string {
	if !isASCII(word) {
		return word
	}
	return english.Stem(word, true)
}

// isWanted tells "have it locked" from "I locked it", and "an exchange" from "my exchange".
func isWanted(sentence []token, i int) bool {
	grammar := englishGrammar()
	switch word := sentence[i].text; {
	case strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed"):
		return isWantedParticiple(sentence, i)
	case follows(sentence, i, grammar.Definite, 1) && !sentence[i].verb:
		return follows(sentence, i, grammar.Proceeding, muteReach)
	}
	return true
}

func isWantedParticiple(sentence []token, at int) bool {
	grammar := englishGrammar()
	if follows(sentence, at, grammar.Reporting, 1) {
		return follows(sentence, at, grammar.Ensuring, maxGap)
	}
	for i := max(0, at-maxGap); i < at; i++ {
		if grammar.Passive.Has(sentence[i].text) || isCausativeHave(sentence, i) {
			return true
		}
	}
	return false
}

// isCausativeHave tells "can I have it moved" and "have it moved" from "I have moved" and "have the parcels moved?".
func isCausativeHave(sentence []token, at int) bool {
	switch {
	case sentence[at].text != "have" || at+1 == len(sentence):
		return false
	case at == 0:
		return sentence[1].text == "it" || sentence[1].text == "them"
	}
	return follows(sentence, at, englishGrammar().BeforeHave, 2)
}

func follows(sentence []token, at int, cues wordlist.List, reach int) bool {
	return slices.ContainsFunc(sentence[max(0, at-reach):at], func(t token) bool { return cues.Has(t.text) })
}
