// Package toolcall translates between the gate and the JSON of OpenAI's Chat
// Completions and Responses APIs, Anthropic's Messages, Gemini's generateContent and MCP.
// It tells the shapes apart by itself, depends on no provider's SDK, and decides nothing.
package toolcall

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const (
	// maxBytes leaves room for the gate's largest arguments and their escapes.
	maxBytes = 128 << 20
	// maxWrappers bounds how many objects may enclose a call or a definition.
	maxWrappers = 6
)

// visitor reads one object, and leaves any error in it.
type visitor func(o *jsonx.Object, depth int)

// readDocument visits one object, or each of a list, which errors call name.
func readDocument(data []byte, name string, visit visitor) error {
	if len(data) > maxBytes {
		return fmt.Errorf("the JSON is larger than %d MiB: read its parts one by one", maxBytes>>20)
	}
	data = bytes.TrimSpace(textfile.UTF8(data))
	if !bytes.HasPrefix(data, []byte("[")) {
		return readObject(data, 0, visit)
	}
	if !json.Valid(data) {
		return fmt.Errorf("the list is not valid JSON: %w", json.Unmarshal(data, new(any)))
	}
	list := new(jsonx.Object).Set(name, data)
	elements := list.Items(name)
	return cmp.Or(list.Err, readElements(elements, name, 0, visit))
}

func readObject(data []byte, depth int, visit visitor) error {
	if depth > maxWrappers {
		return fmt.Errorf("nested in more than %d objects: pass the inner one", maxWrappers)
	}
	o := jsonx.ParseShallow(data)
	if o.Err == nil {
		visit(o, depth)
	}
	return o.Err
}

func readElements(elements []jsontext.Value, name string, depth int, visit visitor) error {
	for i, element := range elements {
		if err := readObject(element, depth, visit); err != nil {
			return fmt.Errorf("%s[%d]: %w", name, i, err)
		}
	}
	return nil
}

// enter visits the object under a key, which must be there.
func enter(o *jsonx.Object, key string, depth int, visit visitor) {
	o.Require(key)
	if inner := o.Typed(key, "{", "a JSON object"); inner != nil {
		if err := readObject(inner, depth+1, visit); err != nil {
			o.Fail("%s: %w", key, err)
		}
	}
}

// enterEach visits the objects of the list under a key, if there is one.
func enterEach(o *jsonx.Object, key string, depth int, visit visitor) {
	if err := readElements(o.Items(key), key, depth+1, visit); err != nil {
		o.Fail("%w", err)
	}
}

func requireName(o *jsonx.Object, key string) string {
	name := o.Name(key)
	if name == "" {
		o.Fail("%q is missing", key)
	}
	return name
}
