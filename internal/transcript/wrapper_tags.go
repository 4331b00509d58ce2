package transcript

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed wrappers.txt
var wrappersFile string

var wrappers = wordlist.Lazy[struct {
	DocumentTags, VagueTags, OutsideWords, OwnTags, OwnWords, OtherTags, BeforeMention, AfterMention wordlist.List
	FieldTags, OwnLabels, SummaryNouns                                                               wordlist.List
	MaterialNouns, RetrievalWords, PastedWords, BeforeSource, PlainQuestions                         wordlist.List
	OwnOpenings, BeforeYou, SignOffs, BeginWords                                                     wordlist.List
	LabelNouns, LabelWords, VagueLabels, QuestionNouns, QuestionWords, TemplateWords                 wordlist.List
}](wrappersFile)

const maxTagName = 48

var tagBytes = ascii.SetOf(ascii.Alphanumeric + "_-:")

// usualTags returns what stands in tags such as <context>: for each name, all from its first
// opening tag to its last closing one. Outside text can lengthen a stretch, and never shorten one.
func usualTags(text string) (found []stretch) {
	if !strings.Contains(text, "</") {
		return nil
	}
	byName := map[string]*stretch{}
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '<')
		if next < 0 {
			break
		}
		start := at + next
		at = start + 1
		name, closes, end := tagAt(text, start)
		switch known, seen := byName[name]; {
		case name == "":
		case closes && known != nil:
			known.end = end
		case closes, seen:
		case !holdsOutsideText(name):
			byName[name] = nil
		case !isMention(text[:start], text[end:]):
			byName[name] = &stretch{start: start}
		}
	}
	for name, s := range byName {
		if s != nil && s.end > 0 && !isField(name, text[s.start:s.end]) {
			found = append(found, *s)
		}
	}
	return found
}

// tagAt returns no name if the "<" at start begins no tag. An opening tag ends before its attributes.
func tagAt(text string, start int) (name string, closes bool, end int) {
	from := start + 1
	if closes = strings.HasPrefix(text[from:], "/"); closes {
		from++
	}
	end = tagBytes.Skip(text[:min(len(text), from+maxTagName)], from)
	switch name = text[from:end]; {
	case strings.HasPrefix(text[end:], ">"):
		return name, closes, end + 1
	case !closes && end < len(text) && text[end] <= ' ':
		return name, false, end
	}
	return "", false, 0
}

func holdsOutsideText(tag string) bool {
	lists, words := wrappers(), WordsOf(tag)
	if len(words) == 0 || lists.OtherTags.Has(tag) {
		return len(words) > 0
	}
	last, before := words[len(words)-1], words[:len(words)-1]
	noun := strings.TrimSuffix(last, "s")
	if lists.DocumentTags.Has(last) {
		noun = last
	}
	switch {
	case !lists.DocumentTags.Has(noun), lists.OwnTags.Has(noun) && slices.ContainsFunc(before, lists.OwnWords.Has):
		return false
	case lists.VagueTags.Has(noun):
		return slices.ContainsFunc(before, lists.OutsideWords.Has) || lists.OtherTags.Has(last)
	}
	return true
}

// isMention needs the word before the tag too, since outside text chooses the word after it.
func isMention(before, after string) bool {
	const reach = 16
	if strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`") {
		return true
	}
	last, next := WordsOf(before[max(0, len(before)-reach):]), WordsOf(after[:min(len(after), reach)])
	follows := strings.HasPrefix(after, "</") || strings.HasPrefix(after, ",") || strings.HasPrefix(after, ".") ||
		strings.HasPrefix(after, " ") && len(next) > 0 && wrappers().AfterMention.Has(next[0])
	return follows && strings.HasSuffix(before, " ") && len(last) > 0 && wrappers().BeforeMention.Has(last[len(last)-1])
}

// isField is true of <email>dana@example.com</email>. A <document> is outside text however short it is.
func isField(name, content string) bool {
	words := WordsOf(name)
	return len(words) > 0 && wrappers().FieldTags.Has(words[len(words)-1]) && holdsOneValue(content)
}

func holdsOneValue(tagged string) bool {
	const longestValue = 100
	return len(tagged) <= longestValue && !strings.ContainsFunc(tagged, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII })
}
