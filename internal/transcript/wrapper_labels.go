package transcript

import (
	"slices"
	"strings"
)

// maxLabel is how far into a line its label may end.
const maxLabel = 400

// A label opens a part of a prompt: "Context:", "## Question", or a sentence above a line of dashes.
type label struct {
	// start is that of its line, and end is where the labelled text begins.
	start, end int
	words      []string
	isHeading  bool
	// isInline is true if text follows it on its line.
	isInline bool
}

// labelOf reads the line that begins at start.
func labelOf(line string, start int) (l label, found bool) {
	head := line[:min(len(line), maxLabel)]
	isHeading := strings.HasPrefix(strings.TrimLeft(head, " "), "#")
	end := len(line)
	if colon := strings.IndexAny(head, ":："); colon >= 0 {
		end = len(line) - len(strings.TrimLeft(line[colon:], ":：*"))
	} else if len(line) > maxLabel {
		return label{}, false
	} else if !isHeading && !strings.Contains(line, " below") && !strings.Contains(line, "ollowing") && !isBracketed(line) {
		return label{}, false
	}
	return label{start: start, end: start + end, words: labelWords(line[:end]), isHeading: isHeading, isInline: strings.TrimSpace(line[end:]) != ""}, true
}

// isBracketed is true of "[Context]" and "--- Context ---".
func isBracketed(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) > 2 && strings.IndexByte("[-=*", line[0]) >= 0 && strings.IndexByte("]-=*", line[len(line)-1]) >= 0
}

// labelWords returns those of the sentence that announces documents, if there is one, or else of the last.
func labelWords(text string) (words []string) {
	for sentence := range strings.SplitSeq(text, ". ") {
		if words = WordsOf(sentence); announcesDocuments(words) {
			break
		}
	}
	return words
}

func announcesDocuments(words []string) bool {
	lists := wrappers()
	isForeign := func(word string) bool { return !lists.LabelNouns.Has(word) && !lists.LabelWords.Has(word) }
	return slices.ContainsFunc(words, lists.LabelNouns.Has) && !slices.ContainsFunc(words, isForeign)
}

func (l *label) opensQuestion() bool {
	lists := wrappers()
	isForeign := func(word string) bool { return !lists.QuestionNouns.Has(word) && !lists.QuestionWords.Has(word) }
	return slices.ContainsFunc(l.words, lists.QuestionNouns.Has) && !slices.ContainsFunc(l.words, isForeign)
}

// isVague is true of a label that authors also give to their own words.
func (l *label) isVague() bool {
	lists := wrappers()
	if len(l.words) == 1 {
		return l.isHeading && l.words[0] == "context" || l.isInline && lists.VagueLabels.Has(l.words[0]) || lists.OwnLabels.Has(l.words[0])
	}
	isPlain := func(word string) bool {
		return lists.LabelNouns.Has(word) && !lists.VagueLabels.Has(word) || lists.OutsideWords.Has(word) && !lists.VagueLabels.Has(word)
	}
	return !slices.ContainsFunc(l.words, isPlain) || l.isInline && l.words[0] == "for"
}

// template is the labels of a prompt that matter.
type template struct {
	text string
	// documents is the first label of documents, and plain the first that is not vague.
	documents, plain *label
	// firstQuestion and lastQuestion are the starts of those labels, or -1.
	firstQuestion, lastQuestion int
}

func readTemplate(text string) template {
	t, start := template{text: text, firstQuestion: -1, lastQuestion: -1}, 0
	for line := range strings.Lines(text) {
		l, found := labelOf(line, start)
		start += len(line)
		switch {
		case !found:
		case announcesDocuments(l.words):
			if t.documents == nil {
				t.documents = new(l)
			}
			if t.plain == nil && !l.isVague() {
				t.plain = new(l)
			}
		case l.opensQuestion():
			if t.lastQuestion = l.start; t.firstQuestion < 0 {
				t.firstQuestion = l.start
			}
		}
	}
	return t
}

// labelledBlock returns what stands after a label such as "Context:". If nothing marks where that
// ends, it takes all the rest, and guess is a last paragraph that may be the user's.
func labelledBlock(text string, byUser bool) (block stretch, guess string) {
	t := readTemplate(text)
	l := t.plain
	if byUser && t.documents != nil && t.lastQuestion > t.documents.start {
		l = t.documents
	}
	if l == nil {
		return stretch{}, ""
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
		guess = rest[strings.LastIndex(rest, "\n\n")+2:]
	}
	return stretch{l.end, len(text)}, guess
}

// isPreamble reports whether a text is a template's own start, and not the user's words.
func isPreamble(text string) bool {
	words := WordsOf(text)
	isQuestion := strings.HasSuffix(strings.TrimSpace(text), "?")
	return len(words) == 0 || !isQuestion && slices.ContainsFunc(words, wrappers().TemplateWords.Has)
}

// fenceEnd is 0 unless a line of dashes, quotes or the like follows the label, and is repeated.
// It then returns the end of the last such line. Tags, which are blanked, do as well as a fence.
func fenceEnd(text string, l *label) int {
	const shortest = 3
	rest := strings.TrimLeft(text[l.end:], " \r\n")
	if strings.HasPrefix(rest, "\x00") {
		return strings.LastIndexByte(text, 0) + 1
	}
	fence, _, _ := strings.Cut(rest, "\n")
	fence = strings.TrimSpace(fence)
	if len(fence) < shortest || !strings.Contains("-=`\"'~#*_", fence[:1]) || strings.Trim(fence, fence[:1]) != "" {
		return 0
	}
	last := strings.LastIndex(rest, "\n"+fence)
	if last < 0 {
		return 0
	}
	return len(text) - len(rest) + last + 1 + len(fence)
}
