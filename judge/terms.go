package judge

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// maxTermWords counts each character of a script without spaces as a word.
const maxTermWords = 32

// Terms finds a conflict where one of a rule's terms stands in the request as whole
// words. Case, accents, look-alike letters and encodings such as base64 make no
// difference. It knows no synonyms or inflections, and cannot tell mention from use.
type Terms struct{}

// term is one spelling to look for.
type term struct {
	words      []word
	text, rule string
}

// Review implements [Judge]. A rule without terms is an error.
func (Terms) Review(ctx context.Context, rules []Rule, request string) (Verdict, error) {
	byLastWord, err := indexTerms(rules)
	if err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Allow: true}
	err = unmask.Walk(request, func(view *unmask.View) (none unmask.Hints) {
		if !verdict.Allow {
			return none
		}
		if found, at := findTerm(byLastWord, view.Text); found != nil {
			at, _ = view.Original(at)
			verdict = Verdict{Rule: found.rule, Reason: fmt.Sprintf("holds the term %q", found.text), Start: at.Start, End: at.End}
		}
		return none
	})
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return Verdict{}, err
	}
	return verdict, nil
}

func indexTerms(rules []Rule) (map[string][]term, error) {
	byLastWord := map[string][]term{}
	for _, rule := range rules {
		t := term{rule: rule.Name()}
		if len(rule.Terms) == 0 {
			return nil, fmt.Errorf("the rule %q has no terms to look for: list some, or use a judge that asks a model", t.rule)
		}
		for _, t.text = range rule.Terms {
			t.words = slices.Collect(words(t.text))
			if len(t.words) == 0 || len(t.words) > maxTermWords {
				return nil, fmt.Errorf("the term %.40q has %d words: give it 1 to %d", t.text, len(t.words), maxTermWords)
			}
			last := t.words[len(t.words)-1].folded
			byLastWord[last] = append(byLastWord[last], t)
		}
	}
	return byLastWord, nil
}

func findTerm(byLastWord map[string][]term, text string) (*term, unmask.Span) {
	var recent []word
	for w := range words(text) {
		if len(recent) == 2*maxTermWords {
			recent = slices.Delete(recent, 0, maxTermWords)
		}
		recent = append(recent, w)
		for _, t := range byLastWord[w.folded] {
			if first := len(recent) - len(t.words); first >= 0 && slices.EqualFunc(recent[first:], t.words, word.reads) {
				return &t, unmask.Span{Start: recent[first].start, End: w.start + len(w.written)}
			}
		}
	}
	return nil, unmask.Span{}
}

type word struct {
	folded, written string
	start           int
}

// reads takes words that are plainly spelled at face value, since folding makes
// "tall" and "tail" the same.
func (w word) reads(as word) bool {
	if w.isPlain() && as.isPlain() {
		return strings.EqualFold(w.written, as.written)
	}
	return w.folded == as.folded
}

func (w word) isPlain() bool {
	return strings.Trim(strings.ToLower(w.written), "abcdefghijklmnopqrstuvwxyz") == "" || strings.Trim(w.written, "0123456789") == ""
}

func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		var letters []rune
		var at unmask.Span
		flush := func() bool {
			finished := letters
			letters = letters[:0]
			return len(finished) == 0 || yield(word{string(finished), text[at.Start:at.End], at.Start})
		}
		for next := 0; next < len(text); {
			i := next
			c, size := fold.Next(text, i)
			next += size
			joins := c.Kind() == fold.Letter || c.Kind() == fold.Ligature
			if c.Kind() == fold.Invisible {
				continue
			}
			if !joins && !flush() {
				return
			}
			if len(letters) == 0 {
				at.Start = i
			}
			letters, at.End = appendLetters(letters, c), next
			if !joins && !flush() {
				return
			}
		}
		flush()
	}
}

func appendLetters(letters []rune, c fold.Char) []rune {
	switch c.Kind() {
	case fold.Letter, fold.Unspaced:
		letters = append(letters, rune(c.Value()))
	case fold.Ligature:
		for packed := c.Value(); packed != 0; packed >>= 8 {
			letters = append(letters, rune(packed&0xff))
		}
	}
	return letters
}
