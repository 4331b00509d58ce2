package transcript

import (
	"iter"
	"slices"
	"strings"
)

// maxSentence is how much of a sentence's end is read as a label.
const maxSentence = 400

// A label opens a part of a prompt: "Context:", "## Question", or a sentence that points to what follows.
type label struct {
	// start and lineEnd are those of its line, and end is where the labelled text begins.
	start, end, lineEnd int
	words               []string
	// isInline is true if text follows it on its line.
	isHeading, hasColon, isInline bool
}

// labelsIn reads the lines from an offset on. One line may have a label at its start, and another at its end.
func labelsIn(text string, start int) iter.Seq[*label] {
	return func(yield func(*label) bool) {
		for line := range strings.Lines(text[start:]) {
			l := labelOf(line, start)
			start += len(line)
			if l == nil {
				continue
			} else if !yield(l) {
				return
			}
			rest := strings.TrimSpace(text[l.end:start])
			if _, last, found := cutLast(rest, ". "); found && strings.HasSuffix(last, ":") {
				if !yield(&label{start: l.start, end: start, lineEnd: start, words: labelWords(last), hasColon: true}) {
					return
				}
			}
		}
	}
}

// cutLast returns all of the text as after if it has no separator.
func cutLast(text, separator string) (before, after string, found bool) {
	if at := strings.LastIndex(text, separator); at >= 0 {
		return text[:at], text[at+len(separator):], true
	}
	return "", text, false
}

// labelOf reads the line that begins at start, and returns nil if it has no label.
func labelOf(line string, start int) *label {
	l := label{start: start, lineEnd: start + len(line), isHeading: strings.HasPrefix(strings.TrimLeft(line, " "), "#")}
	end := len(line)
	if colon := strings.IndexAny(line, ":："); colon >= 0 {
		end, l.hasColon = len(line)-len(strings.TrimLeft(line[colon:], ":：*")), true
	} else if !l.isHeading && !strings.Contains(line, " below") && !strings.Contains(line, "ollowing") && !isBracketed(line) {
		return nil
	}
	l.end, l.words, l.isInline = start+end, labelWords(line[:end]), strings.TrimSpace(line[end:]) != ""
	return new(l)
}

// isBracketed is true of "[Context]" and "--- Context ---".
func isBracketed(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) > 2 && strings.IndexByte("[-=*", line[0]) >= 0 && strings.IndexByte("]-=*", line[len(line)-1]) >= 0
}

// labelWords returns those of the sentence that announces documents, or else of the last that mentions any, or else of the last.
func labelWords(text string) (words []string) {
	for sentence := range strings.SplitSeq(text, ". ") {
		if before, aside, found := strings.Cut(sentence, " ("); found {
			_, after, _ := cutLast(aside, ")")
			sentence = before + " " + after
		}
		next := WordsOf(sentence[max(len(sentence)-maxSentence, 0):])
		if !announcesDocuments(next) {
			next = withoutSource(next)
		}
		if announcesDocuments(next) {
			return next
		} else if slices.ContainsFunc(next, isMaterial) || !slices.ContainsFunc(words, isMaterial) {
			words = next
		}
	}
	return words
}

// withoutSource shortens "Relevant excerpts from the handbook" to its first two words.
func withoutSource(words []string) []string {
	lists := wrappers()
	for i := 2; i < len(words); i++ {
		if lists.BeforeSource.Has(words[i]) && isMaterial(words[i-1]) && lists.OutsideWords.Has(words[i-2]) {
			return words[:i]
		}
	}
	return words
}

func isMaterial(word string) bool {
	return wrappers().LabelNouns.Has(word) || wrappers().MaterialNouns.Has(word)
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

// mentionsMaterial is true of "Facts:" and "Use this part of a long document:", and not of "Customer information:".
func (l *label) mentionsMaterial() bool {
	lists := wrappers()
	isOwn := slices.ContainsFunc(l.words, lists.OwnTags.Has) && slices.ContainsFunc(l.words, lists.OwnWords.Has)
	return !l.isInline && !isOwn && slices.ContainsFunc(l.words, isMaterial)
}

// namesMaterial is true of a label that also says where the text is from, as "Page content:" does.
// An operator gives such names to its own notes too, so there it needs a word that speaks of retrieval.
func (l *label) namesMaterial(byUser bool) bool {
	lists := wrappers()
	isForeign := func(word string) bool {
		return !isMaterial(word) && !lists.LabelWords.Has(word) && !lists.OutsideWords.Has(word)
	}
	if !l.mentionsMaterial() || len(l.words) < 2 || !l.hasColon && !l.isHeading || slices.ContainsFunc(l.words, isForeign) {
		return false
	}
	before := l.words[:len(l.words)-1]
	if !byUser && l.isHeading { // a section may well be about such text
		return slices.Contains(before, "retrieved")
	}
	return slices.ContainsFunc(before, lists.RetrievalWords.Has) || byUser && slices.ContainsFunc(before, lists.PastedWords.Has)
}

// namesAddress is true of "Customer email:" above a line that is an address.
func (l *label) namesAddress(text string) bool {
	if l.isInline || len(l.words) == 0 || l.words[len(l.words)-1] != "email" {
		return false
	}
	line, _, _ := strings.Cut(text[l.lineEnd:], "\n")
	return strings.Contains(line, "@") && holdsOneValue(strings.TrimSpace(line))
}
