package redact

import (
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/secret"
	"github.com/vouchgate/vouchgate/internal/tree"
)

// Arguments masks the secrets in a call's arguments, in place, and returns them. Before a
// string or key is read, known is asked for a mask that must stand for all of it, or "".
func Arguments(tool string, root *tree.Node, known func(text string) (mask string)) *Secrets {
	m := masker{known: known, found: new(Secrets), toolRole: readName(tool).mentioned}
	for word := range wordsOf(tool[max(0, len(tool)-longestName):]) {
		m.typing = m.typing || isTypingWord(word)
	}
	m.value(root, noRole)
	m.found.maskRepeats(root)
	return m.found
}

type masker struct {
	known func(text string) string
	found *Secrets
	// toolRole is what the tool's own name says of its values, as in set_secret.
	toolRole role
	// typing is true for a tool that types into a page or a window.
	typing bool
}

func isTypingWord(word string) bool {
	return isAny(word, "type", "typewrite", "fill", "input", "keys", "keyboard", "paste")
}

func (m *masker) value(node *tree.Node, r role) {
	switch node.Kind {
	case tree.Object:
		m.object(node, r)
	case tree.List:
		m.list(node, r, "")
	case tree.String, tree.Number:
		m.text(node, r)
	case tree.Literal:
	}
}

func (m *masker) text(node *tree.Node, r role) {
	if mask := m.known(node.Text); mask != "" {
		m.replace(node, mask)
		return
	}
	matches := find(node.Text)
	if r.hides(node.Text) {
		matches = joinOverlapping(append(matches, secret.Match{End: len(node.Text), Kind: r.kind()}))
	}
	m.maskMatches(node, matches)
}

func (m *masker) maskMatches(node *tree.Node, matches []secret.Match) {
	for _, match := range matches {
		m.found.add(node.Text[match.Start:match.End], match.Kind)
	}
	if len(matches) > 0 {
		m.replace(node, secret.Mask(node.Text, matches))
	}
}

func (m *masker) replace(node *tree.Node, text string) {
	node.Kind, node.Text, m.found.Changed = tree.String, text, true
}

func (m *masker) object(node *tree.Node, inherited role) {
	field := m.describe(node)
	for i := range node.Children {
		child := &node.Children[i]
		name := readName(child.Key)
		r := name.role()
		if inherited >= secretRole || r == noRole && child.Kind != tree.Object && isValueKey(name) {
			r = max(r, inherited)
		}
		switch {
		case name.words == 1 && isAny(name.lastWord, "pwd") && strings.HasPrefix(child.Text, "/"):
			r = noRole // the working folder
		case isValueKey(name) && field.role >= secretRole:
			r = max(r, field.role)
		case isValueKey(name) && field.typedBlind && r < secretRole && secretRole.hides(child.Text) && child.Kind != tree.Literal:
			m.maskMatches(child, []secret.Match{{End: len(child.Text), Kind: kindTyped}})
		case field.manifest && isAny(child.Key, "data", "stringData"):
			r = secretRole
		}
		if child.Kind == tree.List {
			m.list(child, r, field.program)
		} else {
			m.value(child, r)
		}
		m.key(child, i)
	}
}

func (m *masker) key(child *tree.Node, position int) {
	key := tree.Node{Kind: tree.String, Text: child.Key}
	if m.text(&key, noRole); key.Text != child.Key {
		child.Key = key.Text + " " + strconv.Itoa(position) // keys must stay distinct
	}
}

// isValueKey reports a key under which an object keeps the value that its other members describe.
func isValueKey(name reading) bool {
	return isAny(name.lastWord, "value", "values", "val", "text", "input", "keys", "data", "string", "content", "new", "old", "current")
}

// field is what the members of an object say about its value, as in {"name": "DB_PASSWORD", "value": "x"}.
type field struct {
	role role
	// typedBlind is true for text that is typed into a field of which the call tells nothing.
	typedBlind bool
	manifest   bool
	// program is the command whose arguments stand in a list beside it.
	program string
}

func (m *masker) describe(node *tree.Node) field {
	f := field{role: m.toolRole}
	typing, labelled := m.typing, false
	for i := range node.Children {
		child := &node.Children[i]
		if child.Kind != tree.String || len(child.Text) > longestName {
			continue
		}
		switch key := readName(child.Key).lastWord; {
		case isAny(key, "name", "label", "element", "selector", "locator", "placeholder", "field", "target", "xpath", "description"):
			labelled = labelled || namesAField(child.Text)
			fallthrough
		case isAny(key, "key", "id", "type", "header", "variable", "var", "setting", "property", "parameter", "path"):
			isFile := isAny(key, "path", "name", "key") && strings.Contains(child.Text, "/") && isPlace(child.Text[strings.LastIndexByte(child.Text, '/')+1:])
			if !isFile {
				f.role = max(f.role, roleOfLabel(child.Text))
			}
			typing = typing || isAny(key, "type") && isAny(child.Text, "type", "fill")
		case isAny(key, "action", "method"):
			typing = typing || isTypingWord(readName(child.Text).lastWord) || isTypingWord(child.Text[:strings.IndexByte(child.Text+"_", '_')])
		case isAny(key, "kind"):
			f.manifest = child.Text == "Secret"
		case isAny(key, "command", "cmd", "program", "executable"):
			f.program = child.Text
		}
	}
	f.typedBlind = typing && !labelled
	return f
}

// namesAField reports a label such as "Search box", and not "input:nth-child(2)" or "e12".
func namesAField(label string) bool {
	for word := range wordsOf(label) {
		if len(word) >= len("url") && classOf(word)&genericWord == 0 {
			return true
		}
	}
	return false
}

// list also reads strings together, as a command's arguments, and lists together, as a table's rows.
func (m *masker) list(node *tree.Node, r role, program string) {
	if r < secretRole {
		m.commandLine(node.Children, program)
		m.columns(node.Children)
	}
	for i := range node.Children {
		m.value(&node.Children[i], r)
	}
}

func (m *masker) commandLine(items []tree.Node, program string) {
	if len(items) == 0 || items[0].Kind != tree.String {
		return
	}
	line := append(make([]byte, 0, reach), program...)
	starts := make([]int, len(items)+1)
	for i := range items {
		line = append(line, ' ')
		starts[i] = len(line)
		line = append(line, items[i].Text[:min(len(items[i].Text), reach)]...)
	}
	starts[len(items)] = len(line) + 1
	i := 0
	for _, match := range joinOverlapping(findByPlace(string(line))) {
		for starts[i+1] <= match.Start {
			i++
		}
		// What an item gives away by itself is found when it is read alone.
		item, offset := &items[i], match.Start-starts[i]
		if offset < 0 || offset >= len(item.Text) || item.Kind == tree.Literal || !announcedFromOutside(item.Text, offset) {
			continue
		}
		if !isMask(item.Text[offset:]) && m.known(item.Text) == "" {
			m.maskMatches(item, []secret.Match{{Start: offset, End: len(item.Text), Kind: match.Kind}})
		}
	}
}

// announcedFromOutside reports a secret that is a whole argument, or the end of a one-word one such as "-px".
func announcedFromOutside(item string, offset int) bool {
	return offset == 0 || !strings.ContainsAny(item, " \n") && len(find(item)) == 0
}

func (m *masker) columns(rows []tree.Node) {
	if len(rows) < 2 || rows[0].Kind != tree.List {
		return
	}
	roles := make([]role, len(rows[0].Children))
	for i, heading := range rows[0].Children {
		roles[i] = roleOfName(heading.Text)
	}
	for _, row := range rows[1:] {
		for i := range min(len(row.Children), len(roles)) {
			if roles[i] >= secretRole {
				m.value(&row.Children[i], roles[i])
			}
		}
	}
}
