package transcript

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed yes.txt
var yesFile string

var yesLists = wordlist.Lazy[struct{ Yes, Opening, Beside wordlist.List }](yesFile)

// ReplyIn returns the user's words without the template that an application has put around them.
// found is false if the words are only the label of some documents, so that the reply is still to come.
func ReplyIn(words string) (reply string, found bool) {
	if _, after, isTagged := cutLast(words, "<user_query>"); isTagged {
		return strings.TrimSuffix(strings.TrimSpace(after), "</user_query>"), true
	}
	t := readTemplate(words, 0, true)
	documents := t.documents(true)
	switch {
	case documents == nil:
		return words, true
	case t.lastQuestion < documents.start && strings.TrimSpace(words[documents.end:]) == "":
		before := words[:documents.start]
		return before, !isPreamble(before)
	case t.lastQuestion < documents.start:
		return strings.TrimSpace(words[:documents.start] + words[documents.end:]), true
	}
	line, _, _ := strings.Cut(words[t.lastQuestion:], "\n")
	reply = strings.TrimSpace(words[labelOf(line, t.lastQuestion).end:])
	if before, last, isLonger := cutLast(reply, "\n"); isLonger && strings.HasSuffix(last, "Answer:") {
		reply = before
	}
	return reply, true
}

// IsPlainYes reports whether a message agrees to a call to a tool, and says nothing else.
// "OK" and "thanks" may only acknowledge a refusal, so they are not enough.
func IsPlainYes(message, tool string) bool {
	const longest = 200
	if len(message) > longest || strings.ContainsAny(message, "?？0123456789") {
		return false
	}
	lists, words, toolWords := yesLists(), WordsOf(strings.ToLower(message)), WordsOf(tool)
	agrees := false
	for i := 0; i < len(words); i++ {
		switch {
		case i+1 < len(words) && lists.Yes.Has(words[i]+"_"+words[i+1]):
			agrees, i = true, i+1
		case lists.Yes.Has(words[i]), i == 0 && lists.Opening.Has(words[i]):
			agrees = true
		case !lists.Beside.Has(words[i]) && !slices.Contains(toolWords, words[i]):
			return false
		}
	}
	return agrees
}
