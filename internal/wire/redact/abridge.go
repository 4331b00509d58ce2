package redact

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// Limits on what a record keeps of a call, in bytes.
const (
	longestString = 256
	// longestCommand is higher, since a command is what an auditor comes to read.
	longestCommand = 1024
	// longestNested bounds a list or object as JSON, since a long text may come in many short strings.
	longestNested = 1024
	// longestIDs is that bound where no string has a space, as in a list of recipients.
	longestIDs    = 8 << 10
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
			child.Key, changed = summary(child.Key, ""), true
		}
	}
	return changed
}

func abridge(node *tree.Node, key string) (changed bool) {
	text, excerpt := node.Text, ""
	switch {
	case node.Kind == tree.List || node.Kind == tree.Object:
		changed = abridgeMembers(node)
		text = string(node.AppendJSON(nil))
		if len(text) <= longestNested || len(text) <= longestIDs && !strings.Contains(text, " ") {
			return changed
		}
	case len(text) <= longestString || isSummary(text):
		return false
	case isAny(readName(key).lastWord, "command", "cmd", "sql", "query", "url"):
		if excerpt = printable.Shorten(withoutFiles(text), longestCommand); excerpt == text {
			return false
		}
	}
	node.Kind, node.Text, node.Children = tree.String, summary(text, excerpt), nil
	return true
}

// withoutFiles puts an ellipsis in place of each here-document and patch in a command.
func withoutFiles(command string) string {
	var kept strings.Builder
	endsFile := func(string) bool { return true }
	inFile := false
	for line := range strings.Lines(command) {
		if kept.Len() > longestCommand {
			break
		}
		if inFile = inFile && !endsFile(line); inFile {
			continue
		}
		kept.WriteString(line)
		if delimiter := delimiterIn(line); delimiter != "" {
			inFile, endsFile = true, func(line string) bool { return strings.TrimSpace(line) == delimiter }
		} else if strings.HasPrefix(line, "*** ") && strings.Contains(line, " File: ") {
			inFile, endsFile = true, func(line string) bool { return strings.HasPrefix(line, "*** ") }
		}
		if inFile {
			kept.WriteString("…\n")
		}
	}
	return kept.String()
}

// delimiterIn returns the word that ends the here-document which a line opens, or "".
func delimiterIn(line string) string {
	_, rest, _ := strings.Cut(line, "<<")
	if rest = strings.TrimLeft(rest, `-'"\ `); rest == "" || isDigit(rest[0]) { // a shift
		return ""
	}
	return rest[:len(rest)-len(strings.TrimLeft(rest, letters+digits+"_"))]
}

const summaryFormat = "%s [%d bytes, sha256 %x]"

// summary shows the start of a text, unless it is given another excerpt.
func summary(text, excerpt string) string {
	excerpt = cmp.Or(excerpt, printable.Shorten(text, excerptLength))
	return fmt.Sprintf(summaryFormat, excerpt, len(text), sha256.Sum256([]byte(text)))
}

// isSummary keeps a command that was abridged once from being abridged again.
func isSummary(text string) bool {
	const longest = longestCommand + 2*sha256.Size + len(summaryFormat) + 16
	at := len(text) - len(" bytes, sha256 ]") - 2*sha256.Size
	return len(text) <= longest && at > 0 && strings.HasPrefix(text[at:], " bytes, sha256 ")
}
