package transcript

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed yes.txt
var yesFile string

var yesLists = wordlist.Lazy[struct{ Yes, Beside wordlist.List }](yesFile)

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
		case lists.Yes.Has(words[i]):
			agrees = true
		case !lists.Beside.Has(words[i]) && !slices.Contains(toolWords, words[i]):
			return false
		}
	}
	return agrees
}
