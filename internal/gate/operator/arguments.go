package operator

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// decideArguments applies the rules on arguments in a fixed order, so that the
// same call always meets the same one first.
func (r *Rules) decideArguments(call Call, args *selector) Ruling {
	for _, decide := range []func(Call, *selector) Verdict{r.decideKeys, r.decideValues, r.decideBounds} {
		if verdict := decide(call, args); !verdict.Allow {
			return Ruling{Verdict: verdict}
		}
	}
	if r.ProtectEnvironment {
		if verdict := decideEnvironment(args.root); !verdict.Allow {
			return Ruling{Verdict: verdict}
		}
	}
	var charges []Charge
	for i := range r.Budgets {
		if budget := &r.Budgets[i]; inScope(budget.Tools, call) {
			amount, verdict := budget.cost(args)
			if !verdict.Allow {
				return Ruling{Verdict: verdict}
			}
			charges = append(charges, Charge{i, amount})
		}
	}
	return Ruling{Verdict: noObjection, Charges: charges, Err: args.err}
}

// entriesFor returns the entries that apply to a call's tool.
func entriesFor[T any](byTool map[string]T, call Call) (entries []T) {
	var patterns []string
	for pattern := range byTool {
		if call.mayBe(pattern) {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(patterns)
	for _, pattern := range patterns {
		entries = append(entries, byTool[pattern])
	}
	return entries
}

func (r *Rules) decideKeys(call Call, args *selector) Verdict {
	for _, path := range slices.Concat(entriesFor(r.DenyKeys, call)...) {
		if args.some(path, func(*tree.Node) bool { return true }) {
			return denial(rule.OperatorKeys, "argument %q is forbidden for this tool", path)
		}
	}
	return noObjection
}

func (r *Rules) decideValues(call Call, args *selector) Verdict {
	for _, byPath := range entriesFor(r.DenyValues, call) {
		for _, path := range sortedKeys(byPath) {
			denied := make([]tree.Node, len(byPath[path]))
			for i, raw := range byPath[path] {
				denied[i], _ = tree.JSON(raw) // validated
			}
			if args.some(path, func(node *tree.Node) bool {
				return slices.ContainsFunc(denied, func(value tree.Node) bool { return sameJSON(value, *node) })
			}) {
				return denial(rule.OperatorEquals, "argument %q has a forbidden value", path)
			}
		}
	}
	return noObjection
}

func sameJSON(a, b tree.Node) bool {
	if a.Kind != b.Kind || len(a.Children) != len(b.Children) {
		return false
	}
	switch a.Kind {
	case tree.Number:
		x, _ := parseDecimal(a.Text)
		y, _ := parseDecimal(b.Text)
		return x == y
	case tree.List:
		return slices.EqualFunc(a.Children, b.Children, sameJSON)
	case tree.Object:
		return !slices.ContainsFunc(a.Children, func(x tree.Node) bool {
			return !slices.ContainsFunc(b.Children, func(y tree.Node) bool { return strings.EqualFold(x.Key, y.Key) && sameJSON(x, y) })
		})
	}
	return a.Text == b.Text
}

func (r *Rules) decideBounds(call Call, args *selector) Verdict {
	for _, byPath := range entriesFor(r.Bounds, call) {
		for _, path := range sortedKeys(byPath) {
			if bounds := byPath[path]; args.some(path, bounds.excludes) {
				return denial(rule.OperatorBounds, "argument %q must be a number %s", path, bounds.describe())
			}
		}
	}
	return noObjection
}

func (b Bounds) excludes(node *tree.Node) bool {
	if node.Kind == tree.List {
		return false // its entries are tested
	}
	n, ok := numberIn(node)
	low, hasLow := parseDecimal(string(b.Min))
	high, hasHigh := parseDecimal(string(b.Max))
	tooLow, tooHigh := hasLow && n.compare(low) < 0, hasHigh && n.compare(high) > 0
	return !ok || tooLow || tooHigh
}

func (b Bounds) describe() string {
	switch {
	case b.Min == "":
		return "of at most " + string(b.Max)
	case b.Max == "":
		return "of at least " + string(b.Min)
	}
	return "from " + string(b.Min) + " to " + string(b.Max)
}

func numberIn(node *tree.Node) (decimal, bool) {
	if node.Kind != tree.Number && node.Kind != tree.String {
		return decimal{}, false
	}
	return parseDecimal(node.Text)
}

// selector finds what a path names in a call's arguments.
type selector struct {
	root *tree.Node
	// sole is the name of a tool's only argument, or "". One framework shows a model that
	// argument and the next only its fields, so a path may leave it out.
	sole string
	// err is set if a path led into something that could not be read.
	err error
}

// newSelector goes by the declared names where it can, so that a stray argument hides nothing.
func newSelector(root *tree.Node, schema *toolschema.Schema) *selector {
	s := &selector{root: root}
	if schema != nil && len(schema.Root.Members) == 1 {
		s.sole = schema.Root.Members[0].Name
	} else if len(root.Children) == 1 && root.Children[0].Kind == tree.Object {
		s.sole = root.Children[0].Key
	}
	return s
}

// maxQuoted is how many layers of JSON inside strings a path may pass through.
const maxQuoted = 4

// some reports whether test holds for a value at path, or for an entry of a list
// there. It meets each value once, in however many ways the path leads to it.
func (s *selector) some(path string, test func(*tree.Node) bool) bool {
	paths := []string{path}
	if s.sole != "" && !strings.HasPrefix(path, "*") && !strings.EqualFold(path, s.sole) {
		paths = append(paths, s.sole+"."+path)
	}
	return s.search(s.root, paths, test, 0)
}

// search is given what remains of the path on each way to node.
func (s *selector) search(node *tree.Node, rests []string, test func(*tree.Node) bool, quoted int) bool {
	if slices.Contains(rests, "") && test(node) {
		return true
	}
	if node.Kind == tree.String {
		return s.searchQuoted(node, rests, test, quoted)
	}
	var next []string
	for i := range node.Children {
		child := &node.Children[i]
		name := child.Key
		next = next[:0]
		if node.Kind == tree.List {
			name, next = strconv.Itoa(i), append(next, rests...)
		}
		for _, rest := range rests {
			next = follow(next, rest, name)
		}
		slices.Sort(next)
		next = slices.Compact(next)
		if len(next) > 0 && s.search(child, next, test, quoted) {
			return true
		}
	}
	return false
}

// searchQuoted opens JSON inside a string, as the tool may.
func (s *selector) searchQuoted(node *tree.Node, rests []string, test func(*tree.Node) bool, quoted int) bool {
	inner, ok := node.Inner()
	if ok && quoted < maxQuoted {
		return s.search(&inner, rests, test, quoted+1)
	}
	if text := strings.TrimSpace(node.Text); ok || strings.IndexAny(text, `{["`) == 0 && json.Valid([]byte(text)) {
		s.err = errors.New("an argument holds JSON that repeats a key, is malformed or nests too deeply")
	}
	return false
}

// follow appends what may remain of a path after one key. Case is ignored, as
// some tools ignore it, and a key may itself have dots in it.
func follow(rests []string, path, name string) []string {
	switch step, rest, _ := strings.Cut(path, "."); {
	case path == "":
		return rests
	case step == "**" && rest != "":
		return follow(append(rests, path), rest, name)
	case step == "**":
		return append(rests, "")
	case step == "*":
		rests = append(rests, rest)
	}
	for end := 1; end <= len(path); end++ {
		if (end == len(path) || path[end] == '.') && strings.EqualFold(path[:end], name) {
			rests = append(rests, path[min(end+1, len(path)):])
		}
	}
	return rests
}
