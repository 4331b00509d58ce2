package shell

import (
	"cmp"
	"slices"
	"strings"
)

// The limits on reading source code. What lies past one is still read, and has an unknown value.
const (
	maxBrackets  = 64
	maxTermBytes = 4096
	maxTermItems = 64
)

// environ stands for the whole environment among the files behind a value.
const environ = "/proc/self/environ"

// term is what is known of an expression's value.
type term struct {
	// text has a "*" for each part that is not known.
	text string
	// module is the name that "require" was given.
	module string
	Flow
	// items are the members of a list.
	items []string
	// addresses are the values of keys such as "url", and keys the names of the secret variables that went into it.
	addresses, keys []string
	// body is true if it has a key or a word that makes a request send something, and decoded if it was made from encoded text.
	body, decoded bool
}

// merge adds all that went into another term, but not its text.
func (t *term) merge(other *term) {
	t.Flow, t.addresses, t.keys = t.with(other.Flow), union(t.addresses, other.addresses), union(t.keys, other.keys)
	t.body, t.decoded = t.body || other.body, t.decoded || other.decoded
}

// pick narrows some settings to the one of a name, if that is spelled as a variable's is.
func (t *term) pick(name string) bool {
	if len(t.Files) == 0 || name == "" || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return false
	}
	if *t = (term{text: "*"}); IsSecretName(name) {
		t.Secret, t.keys = true, []string{name}
	}
	return true
}

// reader follows values through source code in one pass, without knowing its grammar. It sees
// assignments, calls and brackets, and takes all variables for global.
type reader struct {
	*call
	lexer
	ahead, last token
	depth       int
	terms       map[string]term
	// firstTarget is the name before a comma, which gets the value in "text, err := read()".
	firstTarget string
	// function is the latest that was declared, and senders gives the addresses of those that make a request.
	function string
	senders  map[string][]string
	// fetched holds the links that have been requested, and evaluates is true if computed text is run.
	fetched   []string
	evaluates bool
	// links holds the strings that are links. strays is true once a request has gone to a place that is not known.
	links  []string
	strays bool
	// holdsCredentials is true once a file of them has been read, and variable is the latest of the environment's to be named.
	holdsCredentials bool
	variable         string
}

func (r *reader) advance() token {
	r.spend(1)
	if r.ahead.endsLine() || r.ahead.is("; ) ] }") {
		r.firstTarget = ""
	} else if r.ahead.is(",") && r.last.kind == nameToken && r.firstTarget == "" {
		r.firstTarget = r.last.text
	}
	r.last, r.ahead = r.ahead, r.next()
	return r.last
}

func (r *reader) atEnd() bool { return r.ahead == token{} }

func (r *reader) readText(text string) (all term) {
	outer, ahead := r.rest, r.ahead
	r.rest = text
	for r.advance(); !r.atEnd(); r.advance() {
		next := r.expression(true)
		all.text = next.text
		all.merge(&next)
	}
	r.rest, r.ahead = outer, ahead
	return all
}

// list reads up to a closing bracket. In a block, a line ends an expression and "=" assigns.
func (r *reader) list(block bool) (members []term) {
	for !r.atEnd() {
		if member := r.expression(block); member.text != "" {
			members = append(members, member)
		}
		if r.advance().is(") ] }") {
			break
		}
	}
	return members
}

func (r *reader) expression(block bool) (t term) {
	if r.depth >= maxBrackets {
		for !r.atEnd() && r.ahead.kind == markToken && !r.ahead.is(") ] }") {
			r.advance()
		}
		r.unfollowed("it runs source code that is nested too deeply")
		return term{text: "*"}
	}
	r.depth++
	defer func() { r.depth-- }()
	for target := ""; !r.atEnd() && !r.ahead.is(", ; ) ] }") && (!block || !r.ahead.endsLine()); {
		previous := r.last
		next := r.advance()
		switch {
		case next.kind == nameToken && signs().Quiets.Has(next.text):
		case next.kind == nameToken:
			if target == "" {
				target = next.text
			}
			r.named(next.text, &t, block)
		case next.is("= := +=") && block:
			if previous.kind == nameToken {
				target = previous.text
			}
			return r.assignment(target, next.text == "+=" || previous.is("]"))
		case previous.kind != markToken && (next.is("= :") || next.is("=>") && previous.kind == stringToken):
			t, target = r.keyed(previous.text, target, block), ""
		case next.is("( [ {"):
			r.bracket(previous, next, &t)
		case next.is("|| ??"):
			t.text = strings.TrimPrefix(t.text, "*")
		case next.is("/"):
			r.join(&t, term{text: "/"})
		case next.kind == templateToken && previous.is("$"):
			r.join(&t, r.spawn([]term{r.stringTerm(next)}))
		case next.kind != markToken:
			r.join(&t, r.stringTerm(next))
		}
	}
	return t
}

func (r *reader) join(t *term, next term) {
	r.spend(next.cost())
	if len(t.text)+len(next.text) <= maxTermBytes && (next.text != "*" || !strings.HasSuffix(t.text, "*")) {
		t.text += next.text
	} else if t.text == "" {
		t.text = next.text
	}
	if t.merge(&next); t.items == nil {
		t.items = next.items
	}
	t.module = next.module
}

func (r *reader) assignment(name string, adds bool) term {
	name = cmp.Or(r.firstTarget, name)
	for r.ahead.endsLine() {
		r.advance()
	}
	variable := r.variable
	t := r.expression(true)
	if variable != "" && strings.Contains(strings.ToLower(name), "env") {
		r.export(variable, literal(t.text))
	}
	if r.variable = ""; adds {
		old := r.terms[name]
		t.merge(&old)
		t.text = "*"
	}
	r.terms[name] = t
	return t
}

// keyed reads the value of a key or a named argument. After a name with a type, it reads an assignment.
func (r *reader) keyed(key, target string, block bool) term {
	typed := block && r.last.is(":") && r.ahead.kind == nameToken && strings.HasPrefix(strings.TrimLeft(r.rest, " "), "= ")
	if typed {
		r.advance()
		r.advance()
		return r.assignment(target, false)
	}
	t := r.expression(block)
	switch key = strings.ToLower(key); {
	case key == "mode":
		return t
	case signs().AddressKeys.Has(key):
		t.addresses = union(t.addresses, []string{t.text})
	case signs().BodyKeys.Has(key):
		t.body, t.addresses = true, nil
	case signs().LoginKeys.Has(key) && carriesCredentials(t.Flow): // one key out of the file, most likely
		t.Files, t.Secret = nil, true
	}
	t.text, t.items = "*", nil
	return t
}

func (r *reader) bracket(previous, opening token, t *term) {
	members := r.list(opening.text == "{" || previous.kind == nameToken && among(previous.text, "const var"))
	if opening.text == "[" && len(members) == 1 && t.pick(members[0].text) {
		return
	}
	if opening.text == "{" && previous.is(") =>") { // the body of a function
		return
	}
	group := term{text: "*"}
	for i := range members {
		r.spend(members[i].cost())
		if group.merge(&members[i]); i < maxTermItems {
			group.items = append(group.items, members[i].text)
		}
	}
	if opening.text == "(" && len(members) > 0 { // a pair of host and port counts as its host
		group.text = members[0].text
	}
	r.join(t, group)
}

func (r *reader) stringTerm(next token) (t term) {
	switch next.kind {
	case commandToken:
		return r.spawn([]term{{text: next.text}})
	case stringToken:
		if isLink(next.text) && !strings.ContainsAny(next.text, " \n") {
			r.spend(len(r.links))
			r.links = union(r.links, []string{next.text})
		}
		return term{text: next.text, body: among(next.text, "POST PUT PATCH")}
	default:
	}
	opening := map[string]string{"python": "{", "ruby": "#{", "node": "${"}[r.language]
	for rest := next.text; rest != ""; {
		before, code, found := strings.Cut(rest, opening)
		if r.join(&t, term{text: before}); !found || opening == "" {
			break
		}
		code, rest, _ = strings.Cut(code, "}")
		r.spend(len(code))
		r.join(&t, r.readText(code))
	}
	return t
}

// named reads what starts with a name: a declaration, a variable or a call.
func (r *reader) named(name string, t *term, block bool) {
	switch {
	case among(name, "def function func fn sub") && r.ahead.kind == nameToken:
		r.function = r.advance().text
		r.parameters()
	case name == "return":
		result, old := r.expression(block), r.terms[r.function]
		result.merge(&old)
		r.terms[r.function] = term{text: "*", Flow: result.Flow, keys: result.keys}
	case name == "as" && r.ahead.kind == nameToken && r.language == "python":
		r.terms[r.advance().text] = *t
	case name == "or":
		t.text = strings.TrimPrefix(t.text, "*")
	case name[0] == '.' && r.ahead.is("("):
		r.advance()
		*t = r.called(name, *t, r.list(false))
	case name[0] == '.':
	default:
		r.join(t, r.valueOf(name))
	}
}

// parameters forgets the variables that a function's parameters hide.
func (r *reader) parameters() {
	if !r.ahead.is("(") {
		return
	}
	for !r.atEnd() && !r.ahead.is(") =") {
		delete(r.terms, r.advance().text)
	}
	r.list(false)
}

func (r *reader) valueOf(name string) term {
	if t, ok := r.environmentTerm(name); ok {
		return t
	}
	t, known := r.terms[name]
	owner, _, isMember := strings.Cut(name, ".")
	if isMember = isMember && !known; isMember {
		t, known = r.terms[name[:strings.LastIndexByte(name, '.')]]
		if !known {
			t, known = r.terms[owner]
		}
	}
	switch lower := strings.ToLower(name); {
	case r.ahead.is("("):
		r.advance()
		return r.called(name, t, r.list(false))
	case lower == "dir.home":
		return term{text: "~"}
	case r.ahead.kind >= stringToken && among(lower, "system exec"): // some languages need no brackets
		return r.spawn([]term{r.expression(true)})
	case isMember && t.pick(name[len(owner)+1:]):
	case !known || isMember:
		t.text, t.items = "*", nil
	}
	return t
}

// environmentTerm reads one variable of the environment, or all of it.
func (r *reader) environmentTerm(name string) (term, bool) {
	whole, variable := name, ""
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && !signs().Environments.Has(strings.ToLower(name)) {
		whole, variable = name[:dot], name[dot+1:]
	}
	if _, hidden := r.terms[whole]; hidden || whole == "env" && variable != "var" && variable != "vars" || !signs().Environments.Has(strings.ToLower(whole)) {
		return term{}, false
	}
	t := term{text: "*"}
	if r.ahead.is("( [ {") && (r.language == "perl" || !r.ahead.is("{")) {
		r.advance()
		args := append(r.list(false), term{}, term{})
		if variable = args[0].text; args[1].text != "" { // its default
			t.text = args[1].text
		}
	}
	switch r.variable = variable; {
	case variable == "" || among(variable, "to_h to_hash inspect"):
		t.Files = []string{environ}
	case among(variable, "HOME USERPROFILE"):
		t.text = "~"
	case IsSecretName(variable):
		t.Secret, t.keys = true, []string{variable}
	}
	return t, true
}

func textsOf(terms []term) (all []string) {
	for i := range terms {
		all = append(all, terms[i].text)
	}
	return slices.Clip(all)
}
