package toolschema

import "github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"

// Prose gives each text of a schema in which its author could name a destination. A schema
// that does not parse is one text.
func Prose(schema []byte, each func(text string)) {
	root, err := tree.JSON(schema)
	if err != nil {
		each(string(schema))
		return
	}
	var name string
	root.Strings(func(text string, isKey bool) {
		if isKey {
			name = text
		} else if name != "$schema" && name != "enum" && name != "required" && name != "pattern" {
			each(text)
		}
	})
}
