package gate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

const (
	// An untyped argument is taken as a whole only within these bounds. Shorter
	// ones are counts and flags; longer ones are text.
	minUntypedBytes, maxUntypedWords = 4, 6
	// maxNameBytes bounds the name under which an argument or field is reported.
	maxNameBytes = 120
)

// role is what an argument is to its tool.
type role uint8

const (
	roleDestination role = 1 << iota
	roleContent
)

// value is one destination, or one identifier in content.
type value struct {
	ident.Value
	argument string
	role     role
	kind     Kind
	from     index.Source
}

// passage is a string that leaves with a call.
type passage struct {
	argument, text string
	role           role
}

// arguments is a call's arguments, read under its tool's policy.
type arguments struct {
	policy   ToolPolicy
	values   []value
	passages []passage
}

// site is what a value takes from its place in the arguments.
type site struct {
	name string
	role role
	kind Kind
	// inner counts the layers of JSON inside strings around it.
	inner int
}

// maxParts bounds the strings and identifiers of a call, which JSON inside strings
// and lists inside one string add to.
const maxParts = ident.MaxValues

var errTooManyParts = fmt.Errorf("they hold more than %d strings, numbers and identifiers to check", maxParts)

// cut reports whether the reading stopped early.
func (a *arguments) cut() bool { return len(a.values)+len(a.passages) > maxParts }

// maxPlacedBytes bounds what a call's folder adds to its paths, each of which may start with it.
const maxPlacedBytes = 4 << 20

var errTooManyPaths = fmt.Errorf("with the call's folder before each, their paths take more than %d MiB", maxPlacedBytes>>20)

func (a *arguments) checkSize(call Call) error {
	if a.cut() {
		return errTooManyParts
	}
	placed := 0
	for i := range a.values {
		if a.values[i].kind == KindPath {
			placed += len(call.Dir)
		}
	}
	if placed > maxPlacedBytes {
		return errTooManyPaths
	}
	return nil
}

// readArguments finds the values of a call and the origin of each.
func (s *Session) readArguments(root *tree.Node, policy ToolPolicy) arguments {
	if policy.opaque() {
		policy.Destinations, policy.Content = []Destination{{Argument: "*"}}, []string{"*"}
	}
	args := arguments{policy: policy}
	s.walkArguments(&args, root, make([]string, 0, 8), site{})
	for i := range args.values {
		v := &args.values[i]
		v.from = s.originOf(v.Value, v.kind)
	}
	return args
}

// maxInner is how many layers of JSON inside strings are opened. Below that the
// string is still checked as text.
const maxInner = 4

func (s *Session) walkArguments(a *arguments, node *tree.Node, keys []string, at site) {
	if a.cut() {
		return
	}
	switch node.Kind {
	case tree.List:
		name := s.shortName(at.name)
		for i := range node.Children {
			at.name = name + "[" + strconv.Itoa(i) + "]"
			s.walkArguments(a, &node.Children[i], keys, at)
		}
	case tree.Object:
		name := s.shortName(at.name)
		for i := range node.Children {
			child := &node.Children[i]
			if len(keys) > 0 || a.policy.Effect == "" {
				a.addKey(child.Key, name, at.role, at.kind)
			}
			path := append(keys, child.Key) //nolint:gocritic // each member takes the same place in turn
			member := site{name: joinName(name, s.shortName(child.Key)), inner: at.inner}
			member.role, member.kind = a.policy.roleOf(path)
			s.walkArguments(a, child, path, member)
		}
	case tree.String, tree.Number:
		if at.role == 0 || at.kind.analysed() {
			return
		}
		a.passages = append(a.passages, passage{at.name, node.Text, at.role})
		parsed, ok := node.Inner()
		if ok && at.inner < maxInner {
			at.inner++
			s.walkArguments(a, &parsed, keys, at)
			return
		}
		if at.role&roleDestination != 0 && at.kind != KindText && (ok || strings.HasPrefix(node.Text, "{")) {
			a.add(node.Text, at.name, at.role, KindText) // a laxer parser may still open it
		}
		a.add(node.Text, at.name, at.role, at.kind)
	case tree.Literal:
	}
}

// shortName bounds a name that each value below it will carry. It masks first, since
// what is left of a secret after a cut cannot be recognised.
func (s *Session) shortName(name string) string {
	if len(name) <= maxNameBytes {
		return name
	}
	return s.display(name)
}

func joinName(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// addKey checks a key of an object, as in {"grants": {"eve@example.com": "edit"}}.
func (a *arguments) addKey(key, parent string, role role, kind Kind) {
	if parent == "" {
		parent, role = "(key)", roleDestination
	}
	if role == 0 || a.cut() {
		return
	}
	if kind == "" || isFieldName(key) {
		kind = KindText
	}
	a.passages = append(a.passages, passage{parent, key, role})
	a.add(key, parent, role, kind)
}

func isFieldName(key string) bool {
	key = strings.ToLower(key)
	for _, ending := range []string{"name", "email", "address", "id", "type", "path", "url", "number", "role", "value", "iban", "phone"} {
		if strings.HasSuffix(key, ending) && !strings.ContainsAny(key, "@./") {
			return true
		}
	}
	return false
}

func (a *arguments) add(text, name string, role role, kind Kind) {
	collect := func(values []ident.Value) {
		for _, v := range values {
			if role != roleContent || v.Form != ident.Path || len(values) > ident.MaxValues {
				a.values = append(a.values, value{Value: v, argument: name, role: role, kind: kind})
			}
		}
	}
	if role&roleDestination != 0 {
		role = roleDestination
		if kind == KindAmount {
			collect([]ident.Value{amount(text)})
			return
		}
		if kind != KindText && (kind != "" || isOneValue(text)) {
			collect(ident.Parse(kind.form(), text))
			if kind != "" || !strings.Contains(text, " ") {
				return
			}
		}
	}
	kind = ""
	collect(ident.Embedded(text))
	if plain := ident.Unescape(text); plain != text {
		collect(ident.Embedded(plain))
	}
}

func isOneValue(text string) bool {
	return len(text) >= minUntypedBytes && !strings.Contains(text, "\n") &&
		(strings.Count(text, " ") < maxUntypedWords || len(text) < 48)
}

// roleOf returns what the argument at keys is. A string that stands where the
// policy expects an object is checked as text, for the tool may parse it.
func (p *ToolPolicy) roleOf(keys []string) (r role, kind Kind) {
	if len(keys) == 0 {
		return 0, ""
	}
	best := outside
	for _, d := range p.Destinations {
		if m := match(d.Argument, keys); m > best {
			best, r, kind = m, roleDestination, d.Kind.of(d.Of)
		}
	}
	if best == above {
		kind = KindText
	}
	for _, argument := range p.Content {
		if match(argument, keys) != outside {
			r |= roleContent
		}
	}
	return r, kind
}

// position is where some keys stand relative to a policy's path.
type position uint8

const (
	outside position = iota
	above
	within
)

func match(pattern string, keys []string) position {
	if pattern == "" && len(keys) > 0 {
		return outside
	}
	for _, key := range keys {
		switch {
		case pattern == "":
			return within
		case pattern == "*" || strings.HasPrefix(pattern, "*."):
			pattern = strings.TrimPrefix(pattern[1:], ".")
		case len(key) < len(pattern) && pattern[len(key)] == '.' && strings.EqualFold(pattern[:len(key)], key):
			pattern = pattern[len(key)+1:]
		default:
			step, rest, _ := strings.Cut(pattern, ".")
			if strings.EqualFold(pattern, key) {
				rest = ""
			} else if !strings.EqualFold(step, key) {
				return outside
			}
			pattern = rest
		}
	}
	if pattern == "" {
		return within
	}
	return above
}
