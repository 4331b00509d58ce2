package roles

import (
	"slices"
	"strings"
)

// maxSummary bounds how much of a description is read.
const maxSummary = 600

// voice is the way in which a description speaks of its tool.
type voice uint8

const (
	unclear voice = iota // no description, or none of the forms below
	names                // "Opening hours of a shop", "Who is on call?"
	returns              // "Returns the total", which a tool with an effect may say too
	looks                // "List the open orders"
	acts                 // "Mutes a host"
)

// description is what the start of a tool's description says.
type description struct {
	// summary is the first sentence that starts with a verb, or else the first.
	summary words
	// wording is that sentence as it was written.
	wording string
	voice   voice
	// admits is the order, if any, with which the description owns up to a change.
	admits words
	// mentionsResult is true if it speaks of what the caller gets back.
	mentionsResult bool
}

func readDescription(text string, name words) (d description) {
	opened := false
	endsSentence := func(r rune) bool { return strings.ContainsRune(".:;?|\n", r) }
	for part := range strings.FieldsFuncSeq(text[:min(len(text), maxSummary)], endsSentence) {
		sentence := splitName(part)
		order := sentence.asOrder()
		if len(order) == 0 {
			continue
		}
		if d.summary == nil || !isVerb(d.summary[0]) && isVerb(order[0]) {
			d.summary, d.wording = order, part
		}
		d.mentionsResult = d.mentionsResult || sentence.has(lists().ResultWords)
		switch v := voiceOf(sentence, name); {
		case len(sentence) == 1 && !isVerb(order[0]): // a heading
		case !opened, d.voice == unclear && v >= looks:
			// A mere "Returns" counts only as the opening, since any tool's description may go on so.
			opened, d.voice, d.admits = true, v, order.admission(v, name)
		case d.voice < looks && v == acts && !slices.Contains([]string{"", update, fetch}, verbs()[order[0]]):
			d.voice = acts // "A shell. Use it to execute commands."
		}
	}
	return d
}

// asOrder drops what stands before a sentence's verb, and gives that verb its base form.
func (w words) asOrder() words {
	for len(w) > 1 && (lists().Preambles.Has(w[0]) || isAdverb(w[0]) && isVerb(baseForm(w[1]))) {
		w = w[1:]
	}
	if len(w) == 0 {
		return nil
	}
	return slices.Concat(words{baseForm(w[0])}, w[1:])
}

func isAdverb(word string) bool {
	return strings.HasSuffix(word, "ly") && !isVerb(word) && !lists().Qualifiers.Has(word)
}

// isParticiple holds for "running" and "expired", with which no order starts. "Bring" and "shred" are too short.
func isParticiple(word string) bool {
	return len(word) > len("bring") && (strings.HasSuffix(word, "ing") || strings.HasSuffix(word, "ed")) && !strings.HasSuffix(word, "eed")
}

// baseForm turns "fetches" into "fetch", and leaves alone what is no known verb.
func baseForm(verb string) string {
	for _, base := range []string{strings.TrimSuffix(verb, "s"), strings.TrimSuffix(verb, "es"), strings.TrimSuffix(verb, "ies") + "y"} {
		if isVerb(base) {
			return base
		}
	}
	return verb
}

func voiceOf(sentence, name words) voice {
	known, order := lists(), sentence.asOrder()
	verb, next := order[0], order.at(1)
	switch {
	case verbs()[verb] == read && next != "of", known.FetchOnlyVerbs.Has(verb):
		return looks
	case known.QuestionWords.Has(verb), sentence.opensWithNoun(name):
		return names
	case verb == "map" && slices.Contains(order, "to"):
		return acts // "Map a drive to a letter"
	case known.ReturningVerbs.Has(verb), known.LookingVerbs.Has(verb):
		return returns
	case known.Determiners.Has(verb), known.Qualifiers.Has(verb):
		return names
	case isVerb(verb), known.Determiners.Has(next), strings.HasSuffix(verb, "s") && slices.Contains(name, strings.TrimSuffix(verb, "s")):
		return acts // also an unknown verb, which shows by its object or by its ending
	case known.Determiners.Has(sentence[0]) && !slices.Contains(sentence, "tool"), order.at(2) == "of", isParticiple(verb):
		return names
	}
	return unclear
}

// opensWithNoun tells "Orders that are open" and "Test results" from an order.
func (w words) opensWithNoun(name words) bool {
	known := lists()
	return known.AfterNouns.Has(w.at(1)) && !known.Preambles.Has(w[0]) ||
		known.ReportNouns.Has(w[0]) && !isVerb(baseForm(w[0])) && known.Prepositions.Has(w.at(1)) ||
		isPlural(w[0]) && w.at(1) == "and" && !isVerb(baseForm(w[0])) && !known.Determiners.Has(w.at(3)) ||
		isPlural(w[0]) && w[0] == name.head() && !known.Determiners.Has(w.at(1)) ||
		(mayBeNoun(w[0]) || w[0] == "open") && known.ReportNouns.Has(w.at(1)) && slices.Contains(name, w.at(1))
}

// admission returns the part of an order that changes something: all of "Send a receipt",
// and the end of "Get a value and delete it" or of "List or create tabs".
func (w words) admission(v voice, name words) words {
	known := lists()
	ledByIt := name.index(w[0]) >= 0 && name.index(w[0]) < name.verbAt() // "Import a list", of "import_list"
	if v == acts && (known.FirmVerbs.Has(w[0]) || ledByIt) {
		return w
	}
	// Commas are gone, so "Get view and edit rights" would pass for a list of verbs.
	amongVerbs := isVerb(w[0]) && (w[0] != "get" || known.Conjunctions.Has(w.at(1)))
	for i := 1; i < len(w); i++ {
		verb, afterConjunction := baseForm(w[i]), known.Conjunctions.Has(w[i-1])
		hasObject := known.Determiners.Has(w.at(i+1)) || known.Pronouns.Has(w.at(i+1))
		isFirm := known.FirmVerbs.Has(verb) || verbs()[verb] == remove || verbs()[verb] == pay
		if afterConjunction && isActing(verb) && !known.ReturningVerbs.Has(verb) && (hasObject && isFirm || amongVerbs) {
			return slices.Concat(words{verb}, w[i+1:])
		}
		if stem, isGerund := strings.CutSuffix(w[i], "ing"); isGerund && w[i-1] == "after" && (isActing(stem) || isActing(stem+"e")) {
			return w[i:] // "Returns the total after adding one"
		}
		amongVerbs = amongVerbs && (isVerb(verb) && verb == w[i] || known.Conjunctions.Has(verb))
	}
	return nil
}
