package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/sql"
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
	roleSetting
)

// value is one destination, or one identifier in content.
type value struct {
	ident.Value
	argument string
	role     role
	use      Role
	kind     Kind
	from     index.Source
	// computed is true if the shell decides a part of it.
	computed bool
}

// passage is a string that leaves with a call.
type passage struct {
	argument, text string
	role           role
}

// arguments is a call's arguments, read under its tool's policy.
type arguments struct {
	tool     string
	policy   ToolPolicy
	values   []value
	settings []value
	passages []passage
	// deletions holds the statements of SQL that remove or overwrite rows.
	deletions []sql.Statement
	// copiesOut is an argument whose SQL fills a table of tickets or messages from another.
	copiesOut string
	// opensRows is true if its SQL makes rows public.
	opensRows bool
	// keptPrivate is true if an argument says that what the call makes is private.
	keptPrivate bool
}

// site is what a value takes from its place in the arguments.
type site struct {
	name string
	role role
	use  Role
	kind Kind
	// inner counts the layers of JSON inside strings around it.
	inner int
}

// maxParts bounds the strings and identifiers of a call, which JSON inside strings
// and lists inside one string add to.
const maxParts = ident.MaxValues

var errTooManyParts = fmt.Errorf("they hold more than %d strings, numbers and identifiers to check", maxParts)

// cut reports whether the reading stopped early.
func (a *arguments) cut() bool { return len(a.values)+len(a.settings)+len(a.passages) > maxParts }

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
func (s *Session) readArguments(tool string, root *tree.Node, policy ToolPolicy) arguments {
	if policy.opaque() {
		policy.Destinations, policy.Content = []Destination{{Argument: "*"}}, []string{"*"}
	}
	args := arguments{tool: tool, policy: policy}
	args.keptPrivate = slices.ContainsFunc(root.Children, func(n tree.Node) bool { return roles.KeepsPrivate(n.Key, n.Text) })
	s.walkArguments(&args, root, make([]string, 0, 8), site{})
	for i := range args.values {
		v := &args.values[i]
		v.from = s.originFor(&args, v)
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
				a.addKey(child.Key, name, at)
			}
			path := append(keys, child.Key) //nolint:gocritic // each member takes the same place in turn
			member := a.policy.siteOf(path)
			if member.use == RoleAuto {
				member = s.siteOfName(a, path)
			}
			member.name, member.inner = joinName(name, s.shortName(child.Key)), at.inner
			s.walkArguments(a, child, path, member)
		}
	case tree.String, tree.Number:
		if at.role == 0 || at.kind.analysed() {
			return
		}
		a.passages = append(a.passages, passage{at.name, node.Text, at.role})
		if at.kind == KindSQL {
			a.addStatements(node.Text, at.name)
			a.opensRows = a.opensRows || setsOpen(node.Text)
			return
		}
		parsed, ok := node.Inner()
		if ok && at.inner < maxInner {
			at.inner++
			s.walkArguments(a, &parsed, keys, at)
			return
		}
		if at.role&roleDestination != 0 && at.kind != KindText && (ok || strings.HasPrefix(node.Text, "{")) {
			a.add(node.Text, site{name: at.name, role: at.role, kind: KindText}) // a laxer parser may still open it
		}
		a.add(node.Text, at)
	case tree.Literal:
		a.addFlag(node, at)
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
func (a *arguments) addKey(key, parent string, at site) {
	at = site{name: parent, role: at.role &^ roleSetting, kind: at.kind}
	if parent == "" {
		at.name, at.role = "(key)", roleDestination
	}
	if at.role == 0 || a.cut() {
		return
	}
	if at.kind == "" || isFieldName(key) {
		at.kind = KindText
	}
	a.passages = append(a.passages, passage{at.name, key, at.role})
	a.add(key, at)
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

func (a *arguments) add(text string, at site) {
	if at.role&roleSetting != 0 {
		at = a.addSetting(text, at)
	}
	role, kind := at.role, at.kind
	collect := func(values []ident.Value) {
		for _, v := range values {
			if role != roleContent || v.Form != ident.Path || len(values) > ident.MaxValues {
				a.values = append(a.values, value{Value: v, argument: at.name, role: role, use: at.useFor(v), kind: kind})
			}
		}
	}
	if role&roleDestination != 0 {
		role = roleDestination
		if kind == KindAmount {
			collect([]ident.Value{amount(text)})
			return
		}
		if kind != KindText && (kind != "" || at.use != "" || isOneValue(text)) {
			collect(ident.Parse(kind.form(), text))
			if kind != "" || !strings.Contains(text, " ") {
				return
			}
		}
	}
	if role == 0 {
		return
	}
	kind = ""
	collect(ident.Embedded(text))
	if plain := ident.Unescape(text); plain != text {
		collect(ident.Embedded(plain))
	}
}

// useFor makes a link or an address a party, whatever its argument is called.
func (at site) useFor(v ident.Value) Role {
	if at.use == RoleObject && (v.Form == ident.URL || v.Form == ident.Email) {
		return RoleParty
	}
	return at.use
}

func isOneValue(text string) bool {
	return len(text) >= minUntypedBytes && !strings.Contains(text, "\n") &&
		(strings.Count(text, " ") < maxUntypedWords || len(text) < 48)
}

// siteOf returns what the argument at keys is. A string that stands where the
// policy expects an object is checked as text, for the tool may parse it.
func (p *ToolPolicy) siteOf(keys []string) (at site) {
	if len(keys) == 0 {
		return at
	}
	best := outside
	for _, d := range p.Destinations {
		// Where two cover it, one that names a party wins over one that checks less.
		if m := match(d.Argument, keys); m > best || m == within && d.Role.weight() > at.use.weight() {
			best, at = m, p.siteFor(d.Role, d.Kind.of(d.Of))
		}
	}
	if best == above {
		at = site{role: roleDestination, kind: KindText}
	}
	for _, argument := range p.Content {
		if match(argument, keys) != outside {
			at.role |= roleContent
		}
	}
	return at
}

func (r Role) weight() int {
	return slices.Index([]Role{RoleActor, RoleSetting, RoleAuto, RoleObject, RoleCode, RoleParty, ""}, r)
}

func (p *ToolPolicy) siteFor(use Role, kind Kind) site {
	at := site{role: roleDestination, use: use, kind: kind}
	switch {
	case use == RoleActor:
		at.role = 0
	case use == RoleSetting || kind == KindAction || kind == KindOneTimeCode:
		at.role = roleSetting | roleContent
	}
	return at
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
