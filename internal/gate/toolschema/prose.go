package toolschema

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var (
	notProse = wordlist.List{"$schema", "enum", "required", "pattern"}
	samples  = wordlist.List{"examples", "example", "default"}
)

// Prose gives each text of a schema in which its author could name a destination. A sample value
// is one only if it has several words, or if withSamples is set. A schema that does not parse is one text.
func Prose(schema []byte, withSamples bool, each func(text string)) {
	root, err := tree.JSON(schema)
	if err != nil {
		each(string(schema))
		return
	}
	var name string
	root.Strings(func(text string, isKey bool) {
		if isKey {
			name = text
		} else if !notProse.Has(name) && (withSamples || !samples.Has(name) || strings.Contains(text, " ")) {
			each(text)
		}
	})
}

// example matches from a word such as "e.g." to the end of its sentence or bracket.
var example = wordlist.Pattern(`(?i)\b(?:e\.g\b\.?|for (?:example|instance)|such as|examples?:|like ['"` + "`" + `])(?:[^.)\n]|\.+[^.\s])*`)

// exampleHints spare most texts the pattern, which is slow. Each of its matches holds one.
var exampleHints = []string{"e.g", "example", "tance", "uch a", "like "}

// WithoutExamples returns a description without the values that it only gives as examples.
func WithoutExamples(description string) string {
	lower := strings.ToLower(description)
	if !slices.ContainsFunc(exampleHints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return description
	}
	return example().ReplaceAllLiteralString(description, " ")
}
