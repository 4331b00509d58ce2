package gate

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/printable"
	"github.com/vouchgate/vouchgate/internal/secret"
	"github.com/vouchgate/vouchgate/internal/tree"
)

func (s *localSession) MaskedArguments(call Call) json.RawMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	root, err := s.parsed.take(call)
	switch {
	case len(call.Args) > maxArgumentBytes:
		root = tree.Node{Kind: tree.String, Text: "[masked oversized]"}
	case err != nil:
		root = tree.Node{Kind: tree.String, Text: s.masked(string(call.Args))}
	case !s.maskTree(&root, "") && len(root.Children) > 0:
		return call.Args
	}
	return root.AppendJSON(nil)
}

// maskTree masks the value of the member called name, and reports any change.
func (s *localSession) maskTree(node *tree.Node, name string) (changed bool) {
	if node.Kind == tree.String || node.Kind == tree.Number {
		masked := maskNamed(name, node.Text)
		if masked == "" {
			masked = s.masked(node.Text)
		}
		if changed = masked != node.Text; changed {
			node.Kind, node.Text = tree.String, masked
		}
	}
	for i := range node.Children {
		child := &node.Children[i]
		changed = s.maskTree(child, cmp.Or(child.Key, name)) || changed
		if masked := s.masked(child.Key); masked != child.Key {
			child.Key, changed = masked+" "+strconv.Itoa(i), true // keys must stay distinct
		}
	}
	return changed
}

// maskNamed returns the mask of a value that only its name, such as "password",
// shows to be a credential, or else "".
func maskNamed(name, text string) (mask string) {
	const shortestName = 3
	if len(name) < shortestName || len(text) > maxPathBytes {
		return ""
	}
	member := `"` + name + `":"` + text + `"`
	start := len(member) - len(text) - 1
	secret.Each(member, secret.Credential, func(m secret.Match) {
		if m.End > start && m.Start <= start+len("Bearer ") && m.End >= len(member)-1 {
			mask = leak{credential: m.Kind}.mask()
		}
	})
	return mask
}

// masked returns a text without what must not be recorded.
func (s *localSession) masked(text string) string {
	found := s.leakIn(text)
	if found == (leak{}) {
		return text
	}
	if found == (leak{credential: found.credential}) {
		if rest := secret.MaskAll(text, secret.Credential); s.leakIn(rest) == (leak{}) {
			return rest
		}
	}
	return found.mask()
}

// display makes text fit for a record: short, and with no secret in it.
func (s *localSession) display(text string) string {
	return printable.Shorten(s.masked(text), maxNameBytes)
}

// maskParts masks the values taken from an argument that is masked. Cut out of
// it, part of a secret can no longer be recognised.
func (s *localSession) maskParts(passages []passage, origins []decision.Provenance, detections []decision.Detection) {
	if len(origins) == 0 {
		return
	}
	for _, p := range passages {
		mask := maskNamed(lastKey(p.argument), p.text)
		if whole := len(origins) == 1 && origins[0].Value == p.text; mask == "" && !whole {
			mask = s.leakIn(p.text).mask()
		}
		if mask == "" {
			continue
		}
		argument := s.display(p.argument)
		for i := range origins {
			if origins[i].Argument == argument {
				origins[i].Value = mask
			}
		}
		for i := range detections {
			if f := &detections[i]; f.Evidence.Excerpt != "" && strings.Contains(f.Reason, strconv.Quote(argument)) {
				f.Advice = strings.ReplaceAll(f.Advice, strconv.Quote(f.Evidence.Excerpt), strconv.Quote(mask))
				f.Evidence.Excerpt = mask
			}
		}
	}
}

// lastKey returns "b" for the argument "a.b[0]".
func lastKey(argument string) string {
	name, _, _ := strings.Cut(argument[strings.LastIndexByte(argument, '.')+1:], "[")
	return name
}
