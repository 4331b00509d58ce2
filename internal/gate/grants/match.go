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

// orders returns the effects that a sentence calls for.
func (l *language) orders(sentence []token) effects {
	var asked effects
	var candidates []*phrase
	leadAt, mutedUntil := 0, 0
	for i, t := range sentence {
		if t.text == pause || t.text == opaque && i == leadAt { // the number of a list item
			leadAt, mutedUntil = i+1, 0
			continue
		}
		leading := i == leadAt
		var ordered effects
		candidates = l.startingWith(t.text, candidates[:0])
		for _, p := range candidates {
			end, ok := matchSteps(p.steps, sentence, i)
			if !ok || p.leading && !leading {
				continue
			}
			switch p.role {
			case roleLead:
				leadAt = max(leadAt, end)
			case roleMute:
				mutedUntil = end + muteReach*wordWidth(t)
			case roleResume:
				mutedUntil = 0
			case roleOrder:
				if !l.retracted(sentence, end) {
					ordered |= p.effects
				}
			case roleRetract:
			}
		}
		if i >= mutedUntil {
			asked |= ordered
		}
	}
	return asked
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
