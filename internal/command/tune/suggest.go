package tune

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/policytext"
	"github.com/vouchgate/vouchgate/internal/command/report"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
)

//go:embed suggest.tmpl
var suggestTemplate string

// These bound the comments: the lines about what is left, and the names in one line.
const maxLeftLines, maxNames = 30, 3

// suggestion is a policy file in the making.
type suggestion struct {
	// Withheld counts the calls that need an item which is commented out.
	Calls, Refused, Lifted, Withheld int
	Items                            []*item
	Left                             []*left
	// Unlisted counts the calls that are left and have no line.
	Unlisted int
	// Observing is true if the policy that is amended stops nothing.
	Observing bool
}

// item is one refinement, with what it lifts.
type item struct {
	change
	Server, Tool, Path, To string
	Values                 []string
	// Shared counts the calls that need another item too.
	Lifts, Shared, Approved int
	sessions                map[journal.Digest]bool
	tools, rules            map[string]bool
	// Outside is true if outside text supplied a listed value.
	Outside bool
	// Unwatched is true if the change would let outside text order a call. InForce is false for such an
	// item, and for one that lifts nothing without such an item: they are commented out.
	Unwatched, InForce bool
}

// left is the calls of one tool for which nothing is suggested, for one reason.
type left struct {
	Tool, Rule string
	Reason     reason
	Calls      int
}

// Suggest returns a commented policy that would have lifted the refusals, and a line that sums
// it up. If base, which may be nil, was loaded from a file, the policy is that file with more refinements.
func (l *Ledger) Suggest(base *policy.Policy, options ...policy.LoadOption) (text, summary string, err error) {
	base = cmp.Or(base, new(policy.Policy))
	verdicts := l.weigh(base.Gate.Refine)
	s := &suggestion{Calls: l.calls, Refused: len(verdicts), Observing: base.Gate.Mode == gate.ModeObserve}
	s.gatherItems(verdicts)
	s.gatherLeft(verdicts)

	head, headErr := s.part("head")
	items, err := s.part("items")
	if err := cmp.Or(headErr, err); err != nil {
		return "", "", err
	}
	if base.File() != "" {
		text, err = policy.Amend(base.File(), items, options...)
	} else if text = "version: 1\n"; items != "" {
		text += "gate:\n  refine:\n    " + strings.ReplaceAll(strings.TrimSpace(items), "\n", "\n    ") + "\n"
		_, err = policy.Parse("the suggestion", []byte(text))
	}
	if err != nil {
		return "", "", err
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") { // JSON that is left as it was takes no comments
		text = withHead(text, head)
	}
	return text, s.summary(), nil
}

// withHead puts comments first, but below an editor's directive. At the end of a file they
// could be taken for lines of a rule pack.
func withHead(text, head string) string {
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "# yaml-language-server:") {
		return first + "\n" + head + rest
	}
	return head + text
}

func (s *suggestion) part(name string) (string, error) {
	var text strings.Builder
	funcs := template.FuncMap{"yaml": policytext.YAMLText, "quote": quote}
	err := report.Write(&text, suggestTemplate+`{{template "`+name+`" .}}`, s, funcs)
	return text.String(), err
}

// quote spells out the letters of a value that mixes scripts, or a look-alike would pass a review.
func quote(value string) string {
	isLatin := func(c rune) bool { return unicode.Is(unicode.Latin, c) }
	looksLatin := func(c rune) bool {
		return unicode.In(c, unicode.Cyrillic, unicode.Greek, unicode.Armenian, unicode.Cherokee)
	}
	if strings.ContainsFunc(value, isLatin) && strings.ContainsFunc(value, looksLatin) {
		return strconv.QuoteToASCII(value)
	}
	return strconv.Quote(value)
}

func (s *suggestion) summary() string {
	if s.Refused == 0 {
		return fmt.Sprintf("nothing to suggest: %s, and none was refused", printable.Count(s.Calls, "tool call"))
	}
	inForce := 0
	for _, it := range s.Items {
		if it.InForce {
			inForce++
		}
	}
	line := fmt.Sprintf("suggested %s for %d of %s", printable.Count(inForce, "change"), s.Lifted, printable.Count(s.Refused, "refused call"))
	if inForce < len(s.Items) {
		line += fmt.Sprintf(", and commented out %d as unsafe where the gate sees no request", len(s.Items)-inForce)
	}
	if len(s.Items) == 0 {
		return line + "; the comments say why"
	}
	return line + "; review before use"
}

// gatherItems joins the values of one argument in a list, and puts first what lifts most.
func (s *suggestion) gatherItems(verdicts []verdict) {
	items := map[change]*item{}
	var needs [][]*item // of each call
	for i := range verdicts {
		v := &verdicts[i]
		if v.left != "" {
			continue
		}
		needed := map[*item]bool{}
		for j, r := range v.remedies {
			if !r.present {
				it := itemFor(items, r.change)
				it.rules[v.objections[j].rule], needed[it] = true, true
				it.Outside = it.Outside || v.objections[j].Origin != decision.OriginUnseen
				it.Unwatched = it.Unwatched || r.unwatched
			}
		}
		for it := range needed {
			it.count(v.refusal, len(needed) > 1)
		}
		needs = append(needs, slices.Collect(maps.Keys(needed)))
	}
	for _, needed := range needs {
		s.putInForce(needed)
	}
	s.Items = slices.SortedFunc(maps.Values(items), func(a, b *item) int { return cmp.Or(b.Lifts-a.Lifts, a.compare(b.change)) })
}

// putInForce does so for the items that one call needs, unless any of them is unwatched.
func (s *suggestion) putInForce(needed []*item) {
	if slices.ContainsFunc(needed, func(it *item) bool { return it.Unwatched }) {
		s.Withheld++
		return
	}
	s.Lifted++
	for _, it := range needed {
		it.InForce = true
	}
}

func itemFor(items map[change]*item, c change) *item {
	key := c
	if c.form == value {
		key.to = ""
	}
	if items[key] == nil {
		items[key] = &item{
			change: key, Server: c.server, Tool: c.tool, Path: c.path, To: key.to,
			sessions: map[journal.Digest]bool{}, tools: map[string]bool{}, rules: map[string]bool{},
		}
	}
	it := items[key]
	if c.form == value && !slices.Contains(it.Values, c.to) {
		it.Values = append(it.Values, c.to)
	}
	return it
}

func (it *item) count(r *refusal, shared bool) {
	it.Lifts++
	it.sessions[r.session], it.tools[r.tool] = true, true
	if shared {
		it.Shared++
	}
	if r.answer == decision.AnswerApproved {
		it.Approved++
	}
}

// Form names the item's form for the template.
func (it *item) Form() string {
	return map[form]string{label: "label", role: "role", source: "source", stakes: "stakes", value: "values"}[it.form]
}

// Sessions counts those of the calls that it lifts.
func (it *item) Sessions() int { return len(it.sessions) }

// Tools names the first tools of those calls.
func (it *item) Tools() string { return firstNames(it.tools) }

// Rules names their first rules.
func (it *item) Rules() string { return firstNames(it.rules) }

func firstNames(set map[string]bool) string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(set))[:min(len(set), maxNames)] {
		names = append(names, policytext.YAMLText(name))
	}
	if len(set) > maxNames {
		names = append(names, "and others")
	}
	return strings.Join(names, ", ")
}

func (s *suggestion) gatherLeft(verdicts []verdict) {
	counts := map[left]int{}
	for i := range verdicts {
		if v := &verdicts[i]; v.left != "" {
			counts[left{Tool: v.tool, Rule: v.decidingRule(), Reason: v.left}]++
		}
	}
	for group, calls := range counts {
		group.Calls = calls
		s.Left = append(s.Left, &group)
	}
	slices.SortFunc(s.Left, func(a, b *left) int {
		return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Reason, b.Reason))
	})
	for _, group := range s.Left[min(len(s.Left), maxLeftLines):] {
		s.Unlisted += group.Calls
	}
	s.Left = s.Left[:min(len(s.Left), maxLeftLines)]
}

// decidingRule is that of the objection for which the call is left, or else of the strongest.
func (v *verdict) decidingRule() string {
	if len(v.objections) == 0 {
		return ""
	}
	return v.objections[max(0, slices.IndexFunc(v.remedies, func(r remedy) bool { return r.none == v.left }))].rule
}
