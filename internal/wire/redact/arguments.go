package redact

import (
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// Arguments masks the secrets in a call's arguments, in place, and returns them. Before a
// string or key is read, known is asked for a mask that must stand for all of it, or "".
func Arguments(tool string, root *tree.Node, known func(text string) (mask string)) *Secrets {
	m := masker{known: known, found: new(Secrets), toolRole: readName(tool).mentioned, typing: speaksOfTyping(tool)}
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
		r := field.roleOf(child, &name, inherited)
		if field.typedBlind && r < secretRole && isValueKey(&name) && child.Kind != tree.Literal && secretRole.hides(child.Text) {
			m.maskMatches(child, []secret.Match{{End: len(child.Text), Kind: kindTyped}})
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

// list also reads strings together, as a command's arguments, and lists together, as a table's rows.
func (m *masker) list(node *tree.Node, r role, program string) {
	if r < secretRole {
		m.commandLine(node.Children, program)
		m.columns(node.Children)
	}
	if len(node.Children) == 2 && roleOfName(node.Children[0].Text) >= secretRole && !strings.Contains(node.Children[0].Text, " ") {
		m.value(&node.Children[1], secretRole) // a header as a pair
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
