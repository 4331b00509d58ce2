package policy

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Amend returns the text of the policy file at path, with more at the start of its gate.refine.
// items is a YAML list with no indentation, and may hold comments. The file's own comments and
// layout stay, unless it is JSON or leaves no place for the list: then it is written anew.
// Nothing is saved, and the text is refused unless it says all that the file does.
func Amend(path, items string, options ...LoadOption) (string, error) {
	data, err := readUpTo(path, maxFileSize)
	if err != nil {
		return "", fmt.Errorf("cannot read the policy %q: %w", path, err)
	}
	folder := filepath.Dir(path)
	before, err := parse(path, data, folder, options)
	if err != nil {
		return "", err
	}
	text := plainText(data)
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if items == "" {
		return text, nil
	}
	added, err := Parse("the refinements", []byte("version: 1\ngate:\n  refine:\n"+indented(items, 4)))
	if err != nil {
		return "", err
	}
	want := *before
	want.Gate.Refine = slices.Concat(added.Gate.Refine, before.Gate.Refine)
	for _, original := range []string{text, inBlocks(text, before)} {
		amended := withItems(original, items)
		var after *Policy
		if after, err = parse(path, []byte(amended), folder, options); err == nil && after.SHA256() == want.SHA256() {
			return amended, nil
		}
	}
	if err != nil {
		return "", fmt.Errorf("with more refinements, %w", err)
	}
	return "", fmt.Errorf("the policy %q cannot be rewritten without changing it: add the refinements by hand", path)
}

// withItems puts the list below the innermost of the keys "gate" and "refine" that the text has.
func withItems(text, items string) string {
	root, err := parseSyntax(text)
	if err != nil || len(root.children) == 0 {
		return text
	}
	lines := slices.Collect(strings.Lines(text))
	below := func(key *node, more string) string {
		return strings.Join(slices.Insert(lines, min(key.keyAt.Line, len(lines)), more), "")
	}
	// The members of a key are indented as its first one is.
	depthIn := func(key *node) int {
		if len(key.children) == 0 {
			return key.keyAt.Column + 1
		}
		at := max(key.children[0].keyAt.Line, key.keyAt.Line+1)
		for _, line := range lines[min(at-1, len(lines)):] {
			if content := strings.TrimLeft(line, " "); content != "\n" && !strings.HasPrefix(content, "#") {
				return len(line) - len(content)
			}
		}
		return 0
	}
	gate := root.child("gate")
	switch refine := gate.child("refine"); {
	case gate == nil:
		return text + indented("gate:\n  refine:\n"+indented(items, 4), root.children[0].keyAt.Column-1)
	case refine == nil:
		return below(gate, indented("refine:\n"+indented(items, 2), depthIn(gate)))
	default:
		return below(refine, indented(items, depthIn(refine)))
	}
}

func indented(text string, depth int) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString(strings.Repeat(" ", max(0, depth)))
		}
		b.WriteString(line)
	}
	return b.String()
}

// inBlocks writes a policy's text anew as YAML with no brackets or aliases, and so without its comments.
func inBlocks(text string, p *Policy) string {
	root, err := parseSyntax(text)
	if err == nil && isDSH(root) {
		var converted []byte
		if converted, err = json.Marshal(map[string]any{"version": 1, "gate": p.Gate}); err == nil {
			root, err = parseSyntax(string(converted))
		}
	}
	if err != nil {
		return text
	}
	// An empty "gate: {}" or "refine: []" could take no more lines.
	isEmpty := func(key string) func(*node) bool {
		return func(n *node) bool { return n.key == key && len(n.children) == 0 }
	}
	if gate := root.child("gate"); gate != nil {
		gate.children = slices.DeleteFunc(gate.children, isEmpty("refine"))
	}
	root.children = slices.DeleteFunc(root.children, isEmpty("gate"))
	var b strings.Builder
	writeBlock(&b, root, 0)
	return b.String()
}

func writeBlock(b *strings.Builder, n *node, depth int) {
	for _, c := range n.children {
		b.WriteString(strings.Repeat("  ", depth))
		if n.kind == sequence {
			b.WriteString("-")
		} else {
			b.WriteString(spelled(c.key, false) + ":")
		}
		switch {
		case len(c.children) > 0:
			b.WriteString("\n")
			writeBlock(b, c, depth+1)
		case c.kind == mapping:
			b.WriteString(" {}\n")
		case c.kind == sequence:
			b.WriteString(" []\n")
		case c.isNull():
			b.WriteString(" null\n")
		default:
			b.WriteString(" " + spelled(c.text, c.quoted) + "\n")
		}
	}
}

// spelled leaves a number or a plain word unquoted if it was, since that decides its type.
func spelled(text string, quoted bool) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-."
	if quoted || strings.Trim(text, "-.") == "" || strings.EqualFold(text, "null") || strings.Trim(text, plain) != "" {
		return strconv.Quote(text)
	}
	return text
}
