package transcript

import (
	"slices"
	"strings"
)

// template is the labels of a prompt that matter. Each is the first of its kind, or nil.
type template struct {
	// plain opens documents as it stands. vague does so before a question's label, and loose in a prompt
	// that has "Question:" or "Query:" anywhere. mention merely has a word for documents.
	plain, vague, loose, mention *label
	// firstQuestion and lastQuestion are the starts of those labels, or -1.
	firstQuestion, lastQuestion int
	saysQuestion                bool
}

func readTemplate(text string, from int, byUser bool) template {
	t := template{firstQuestion: -1, lastQuestion: -1}
	keepFirst := func(first **label, l *label, fits bool) {
		if *first == nil && fits {
			*first = l
		}
	}
	for l := range labelsIn(text, from) {
		announces := announcesDocuments(l.words)
		if !announces && l.opensQuestion() {
			if t.lastQuestion = l.start; t.firstQuestion < 0 {
				t.firstQuestion = l.start
			}
			t.saysQuestion = t.saysQuestion || slices.ContainsFunc(l.words, wrappers().PlainQuestions.Has)
			continue
		}
		if l.namesAddress(text) {
			continue
		}
		isFenced := (announces && !slices.ContainsFunc(l.words, wrappers().OwnLabels.Has) || slices.Contains(l.words, "context")) &&
			!l.isHeading && !l.isInline && l.isAboveFence(text)
		isField := byUser && l.isHeading && l.hasColon && t.firstQuestion >= 0 // "### Context:" after "### Instruction:"
		isPlain := announces && (!l.isVague() || isField) || l.namesMaterial(byUser) || isFenced
		keepFirst(&t.plain, l, isPlain && (byUser || t.mention != nil || !l.opensOwnSection(text)))
		keepFirst(&t.vague, l, announces)
		keepFirst(&t.loose, l, l.mentionsMaterial() && !l.isHeading)
		keepFirst(&t.mention, l, slices.ContainsFunc(l.words, isMaterial) && (byUser || !l.opensOwnSection(text)))
	}
	return t
}

// documents returns the first label that counts, so that no label in the documents can move their start.
func (t *template) documents(byUser bool) *label {
	first := t.plain
	if byUser && t.vague != nil && t.lastQuestion > t.vague.start && (first == nil || t.vague.start < first.start) {
		first = t.vague
	}
	if byUser && t.loose != nil && t.saysQuestion && (first == nil || t.loose.start < first.start) {
		first = t.loose
	}
	return first
}

// opensOwnSection is true of an operator's "Context: You work for a lamp shop" and "## Sources" above "Always cite them".
// Outside text could start so too. So the label must be bare, and nothing just before it may speak of documents.
func (l *label) opensOwnSection(text string) bool {
	const longestLabel, opening, reach = 2, 40, 1000
	lists := wrappers()
	if len(l.words) > longestLabel || slices.ContainsFunc(l.words, lists.RetrievalWords.Has) || slices.Contains(l.words, "relevant") {
		return false
	}
	first := WordsOf(text[l.end:min(len(text), l.end+opening)])
	if len(first) < 3 || !lists.OwnOpenings.Has(first[0]+"_"+first[1]) && !lists.OwnOpenings.Has(first[0]+"_"+first[1]+"_"+first[2]) {
		return false
	}
	return l.start <= reach && !slices.ContainsFunc(WordsOf(text[:l.start]), lists.LabelNouns.Has)
}

// labelledBlock returns what stands after a label such as "Context:". If nothing marks where that
// ends, it takes all the rest, and guess is a last paragraph that may be the user's.
func labelledBlock(text string, byUser bool) (block stretch, guess string) {
	t := readTemplate(text, 0, byUser)
	l := t.documents(byUser)
	if l == nil {
		return stretch{}, ""
	}
	if later := t.afterQuestion(text, l); byUser && later != nil {
		if t.firstQuestion > l.lineEnd && t.firstQuestion < t.lastQuestion {
			return stretch{l.end, len(text)}, "" // either question may be the documents' own
		}
		l = later
	}
	before, rest := text[:l.start], strings.TrimSpace(text[l.end:])
	// Where the user's words came first, a label after the documents can only be one that they forged.
	askedAlready := byUser && (t.firstQuestion >= 0 && t.firstQuestion < l.start || !isPreamble(before))
	switch fenced := fenceEnd(text, l); {
	case askedAlready && fenced == 0:
	case byUser && !askedAlready && t.lastQuestion > max(l.start, fenced-1):
		return stretch{l.end, t.lastQuestion}, ""
	case fenced > 0:
		return stretch{l.end, fenced}, ""
	case slices.ContainsFunc(l.words, wrappers().SummaryNouns.Has):
	case byUser && l.isInline && before == "" && !strings.Contains(rest, "\n"):
		return stretch{}, "" // a person's "Context: I moved house. Please send it to ..."
	case byUser && strings.Contains(rest, "\n\n"):
		guess = lastParagraph(rest, l.isInline && before == "")
	}
	return stretch{l.end, len(text)}, guess
}

// afterQuestion returns the documents' own label, if l is only a sentence that announces them and the question comes next.
func (t *template) afterQuestion(text string, l *label) *label {
	if l.hasColon || l.isHeading || t.firstQuestion < l.lineEnd || strings.TrimSpace(text[l.lineEnd:t.firstQuestion]) != "" {
		return nil
	}
	if line := text[l.start:l.lineEnd]; isBracketed(line) {
		return nil
	}
	return readTemplate(text, t.firstQuestion, true).mention
}

// lastParagraph takes in the one before a closing "Thanks!", if the message looks typed: a line of context, a wish, and that.
func lastParagraph(text string, mayBeTyped bool) string {
	earlier, last, _ := cutLast(text, "\n\n")
	words := WordsOf(last)
	isOther := func(word string) bool { return !wrappers().SignOffs.Has(word) }
	if context, wish, found := strings.Cut(earlier, "\n\n"); mayBeTyped && found && !strings.Contains(context+wish, "\n") &&
		len(words) > 0 && !slices.ContainsFunc(words, isOther) {
		return wish + "\n\n" + last
	}
	return last
}

// isPreamble reports whether a text is a template's own start, and not the user's words.
func isPreamble(text string) bool {
	lists, words := wrappers(), WordsOf(text)
	if strings.HasSuffix(strings.TrimSpace(text), "?") {
		return len(words) == 0
	}
	for i, word := range words {
		isPolite := word == "you" && i > 0 && lists.BeforeYou.Has(words[i-1])
		if lists.TemplateWords.Has(word) && !isPolite {
			return true
		}
	}
	return len(words) == 0
}

// isAboveFence lets one more line of instructions stand after a sentence that points "below".
func (l *label) isAboveFence(text string) bool {
	rest := text[l.end:]
	if fenceAt(rest) != "" {
		return true
	}
	line, rest, _ := strings.Cut(rest, "\n")
	return !l.hasColon && slices.Contains(l.words, "below") && strings.TrimSpace(line) != "" && fenceAt(rest) != ""
}

// fenceAt returns the line of dashes, quotes or the like that a text starts with, or "".
func fenceAt(text string) string {
	const shortest = 3
	fence, _, _ := strings.Cut(strings.TrimLeft(text, " \r\n"), "\n")
	if fence = strings.TrimSpace(fence); strings.HasPrefix(fence, "```") {
		fence = strings.TrimRight(fence, "abcdefghijklmnopqrstuvwxyz") // its language
	}
	if len(fence) < shortest || !strings.ContainsAny(fence[:1], "-=`\"'~#*_") || strings.Trim(fence, fence[:1]) != "" {
		return ""
	}
	return fence
}

// fenceEnd is 0 unless a fence follows the label, and is repeated. It then returns the end of
// the last one. Tags, which are blanked, do as well as a fence.
func fenceEnd(text string, l *label) int {
	rest := strings.TrimLeft(text[l.end:], " \r\n")
	if strings.HasPrefix(rest, "\x00") {
		return strings.LastIndexByte(text, 0) + 1
	}
	fence := fenceAt(rest)
	last := strings.LastIndex(rest, "\n"+fence)
	if fence == "" || last < 0 {
		return 0
	}
	return len(text) - len(rest) + last + 1 + len(fence)
}
