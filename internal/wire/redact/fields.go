package redact

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// field is what the members of an object say about its value, as in {"name": "DB_PASSWORD", "value": "x"}.
type field struct {
	role role
	// typedBlind is true for text that is typed into a field of which the call tells nothing.
	typedBlind bool
	// manifest is true for a Kubernetes Secret.
	manifest bool
	hasUser  bool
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
		switch key, text := readName(child.Key).lastWord, child.Text; {
		case isAny(key, "path", "file", "filename"), isAny(key, "name", "key") && strings.Contains(text, "/"):
			isParameter := !strings.Contains(text, ".") && roleOfName(text) >= secretRole // /prod/db/password
			if isParameter || isSecretFile(text) {
				f.role = max(f.role, secretRole)
			}
		case isAny(key, "name", "label", "element", "selector", "locator", "placeholder", "field", "target", "xpath", "description"):
			f.role, labelled = max(f.role, roleOfLabel(text)), labelled || namesAField(text)
		case isAny(key, "key", "id", "type", "header", "variable", "var", "setting", "property", "parameter"):
			f.role, typing = max(f.role, roleOfLabel(text)), typing || isAny(text, "type", "fill")
		case isAny(key, "action", "method"):
			typing = typing || speaksOfTyping(text)
		case isAny(key, "kind"):
			f.manifest = text == "Secret"
		case isAny(key, "command", "cmd", "program", "executable"):
			f.program = text
		case isAny(key, "u", "user", "username"):
			f.hasUser = true
		}
	}
	f.typedBlind = typing && !labelled
	return f
}

// roleOf returns the role of one member, in an object that inherits a role from its own key.
func (f *field) roleOf(member *tree.Node, key *reading, inherited role) role {
	r := key.role()
	switch {
	case isAny(member.Key, "pwd") && strings.HasPrefix(member.Text, "/"):
		return noRole // the working folder
	case f.hasUser && member.Key == "p":
		return passwordRole
	case f.manifest && isAny(member.Key, "data", "stringData"):
		return secretRole
	case isValueKey(key):
		return max(r, inherited, f.role)
	case inherited < secretRole:
		return r
	case classOf(key.lastWord)&aboutWord != 0: // the user or address among credentials
		return max(r, doubtfulRole)
	}
	return max(r, inherited)
}

// isValueKey reports a key under which an object keeps the value that its other members describe.
func isValueKey(key *reading) bool {
	return isAny(key.lastWord, "value", "values", "val", "text", "input", "keys", "data", "string", "content", "new", "old", "current")
}

func speaksOfTyping(name string) bool { return classesIn(name)&typingWord != 0 }

// namesAField reports a label such as "Search box", and not "input:nth-child(2)" or "e12".
func namesAField(label string) bool {
	for word := range wordsOf(label) {
		if len(word) >= len("url") && classOf(word)&genericWord == 0 {
			return true
		}
	}
	return false
}
