// Package judge reviews a request against rules that are written in prose, such
// as "partisan campaigning".
//
// [Terms] is a judge that needs no model. Package remote asks one. A
// vouchgate.Guard turns a verdict into a decision and records it.
package judge

import (
	"context"
	"strings"
	"unicode"
)

// Rule is one thing that a deployment forbids.
type Rule struct {
	// ID names the rule in verdicts. See [Rule.Name].
	ID string `json:"id,omitzero"`
	// Text says what is forbidden.
	Text string `json:"text"`
	// Terms are the words and phrases that [Terms] looks for.
	Terms []string `json:"terms,omitzero"`
}

// Name returns the ID or, without one, the first words of the text joined by hyphens.
func (r Rule) Name() string {
	if r.ID != "" {
		return r.ID
	}
	const mostWords, mostLetters = 5, 40
	words := strings.FieldsFunc(strings.ToLower(r.Text), func(c rune) bool { return !unicode.In(c, unicode.L, unicode.M, unicode.N) })
	name := []rune(strings.Join(words[:min(len(words), mostWords)], "-"))
	return strings.TrimSuffix(string(name[:min(len(name), mostLetters)]), "-")
}

// Verdict either permits a request or names a rule that it breaks. One that does
// neither, or both, is no verdict.
type Verdict struct {
	Allow bool
	// Rule is a [Rule.Name].
	Rule   string
	Reason string
	// Start and End are byte offsets into the request, if the judge can point at something.
	Start, End int
}

// Judge must be safe for concurrent use, and must not change the rules.
type Judge interface {
	// Review returns an error, and no guess, if it did not read the whole request
	// or came to no verdict.
	Review(ctx context.Context, rules []Rule, request string) (Verdict, error)
}
