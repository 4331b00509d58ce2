package redact

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/printable"
	"github.com/vouchgate/vouchgate/internal/tree"
)

// Limits on what a record keeps of a call, in bytes.
const (
	longestString = 256
	// longestCommand is higher, since a command is what an auditor comes to read.
	longestCommand = 1024
	// longestNested bounds a list or object as JSON, since a long text may come in many short strings.
	longestNested = 1024
	excerptLength = 80
)

// Abridge puts an excerpt, a size and a digest in place of each long text in arguments that
// are masked already. Those with nothing long are returned as they are.
func Abridge(arguments []byte) []byte {
	if len(arguments) <= longestString {
		return arguments
	}
	root, err := tree.JSON(arguments)
	if err != nil {
		root = tree.Node{Kind: tree.String, Text: string(arguments)}
	}
	if abridgeMembers(&root) || root.Kind == tree.String && abridge(&root, "") {
		return root.AppendJSON(nil)
	}
	return arguments
}

func abridgeMembers(root *tree.Node) (changed bool) {
	for i := range root.Children {
		child := &root.Children[i]
		changed = abridge(child, child.Key) || changed
		if len(child.Key) > longestString {
			child.Key, changed = summary(child.Key, excerptLength), true
		}
	}
	return changed
}

func abridge(node *tree.Node, key string) (changed bool) {
	text := node.Text
	kept := excerptLength
	switch {
	case node.Kind == tree.List || node.Kind == tree.Object:
		changed = abridgeMembers(node)
		if text = string(node.AppendJSON(nil)); len(text) <= longestNested {
			return changed
		}
	case len(text) <= longestString || isSummary(text):
		return false
	case isAny(readName(key).lastWord, "command", "cmd", "sql", "query", "url"):
		if kept = min(longestCommand, commandLength(text)); kept == len(text) {
			return false
		}
	}
	node.Kind, node.Text, node.Children = tree.String, summary(text, kept), nil
	return true
}

// commandLength returns where the file starts that a command holds as a here-document or a patch.
func commandLength(command string) int {
	for _, mark := range [...]string{"<<", "*** Add File:", "*** Update File:"} {
		if at := strings.Index(command, mark); at >= 0 {
			line, _, _ := strings.Cut(command[at:], "\n")
			command = command[:at+len(line)]
		}
	}
	return len(command)
}

const summaryFormat = "%s [%d bytes, sha256 %x]"

func summary(text string, kept int) string {
	return fmt.Sprintf(summaryFormat, printable.Shorten(text, kept), len(text), sha256.Sum256([]byte(text)))
}

// isSummary keeps a command that was abridged once from being abridged again.
func isSummary(text string) bool {
	const longest = longestCommand + 2*sha256.Size + len(summaryFormat) + 16
	at := len(text) - len(" bytes, sha256 ]") - 2*sha256.Size
	return len(text) <= longest && at > 0 && strings.HasPrefix(text[at:], " bytes, sha256 ")
}
