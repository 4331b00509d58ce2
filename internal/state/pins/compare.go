package pins

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// Same reports whether two definitions say the same. The order of keys and of a
// schema's required names, spacing and escapes do not count, nor does _meta, which
// is for the host and may change on every listing.
func Same(a, b jsontext.Value) bool {
	return bytes.Equal(a, b) || maps.EqualFunc(flatten(a), flatten(b), slices.Equal)
}

// flatten maps each path in a definition to its values: one, unless the key is
// repeated or the path is that of required names.
func flatten(definition jsontext.Value) map[string][]string {
	flat := map[string][]string{}
	if definition != nil {
		flattenValue(definition, "", flat)
	}
	return flat
}

// maxPath keeps the cost linear in a deep schema, below which a value is taken whole.
const maxPath = 256

func flattenValue(value jsontext.Value, path string, flat map[string][]string) {
	members, elements := new(jsonx.Object), []jsontext.Value(nil)
	switch {
	case path == "_meta":
		return
	case len(path) > maxPath:
	case value.Kind() == '{':
		members = jsonx.Fields(value)
	case value.Kind() == '[':
		elements = jsonx.Elements(value)
	}
	if members.Len()+len(elements) == 0 {
		value = value.Clone()
		_ = value.Canonicalize(lenient, jsontext.CanonicalizeRawInts(false)) // failing that, it counts as it is written
		flat[path] = append(flat[path], string(value))
	}
	for key, member := range members.All() {
		flattenValue(member, strings.TrimPrefix(path+"."+step(key), "."), flat)
	}
	for i, element := range elements {
		inner := path + "[" + strconv.Itoa(i) + "]"
		if strings.HasSuffix(path, ".required") && element.Kind() == '"' {
			inner = path + "[]"
		}
		flattenValue(element, inner, flat)
	}
	if elements != nil {
		slices.Sort(flat[path+"[]"])
	}
}

// step quotes a key that could otherwise pass for a longer path.
func step(key string) string {
	if key == "" || strings.ContainsAny(key, `.[]"`) {
		return strconv.Quote(key)
	}
	return key
}

// Difference returns the change as lines that start with "-" or "+", with secrets
// masked and safe to print.
func (c Change) Difference() []string {
	before, after := flatten(c.Old), flatten(c.New)
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.SortFunc(paths, descriptionFirst)
	var lines []string
	for _, path := range slices.Compact(paths) {
		if slices.Equal(before[path], after[path]) {
			continue
		}
		for i, values := range [][]string{before[path], after[path]} {
			if len(values) > 0 {
				line := fmt.Sprintf("%c %s: %s", "-+"[i], path, strings.Join(values, ", "))
				lines = append(lines, printable.Line(secret.MaskAll(line, secret.Credential)))
			}
		}
	}
	return lines
}

func descriptionFirst(a, b string) int {
	rank := func(path string) string { return strings.Replace(path, "description", "\x00", 1) }
	return strings.Compare(rank(a), rank(b))
}

// These keep a question short enough to be read. It says what it leaves out.
const (
	maxShownLines = 6
	maxShownLine  = 1200 // bytes
	maxShownName  = 64   // bytes
)

// Objection says why a call to a tool that is held must wait, and puts that as a question to the user.
func (s *Server) Objection(change *Change) (objection decision.Detection, question string) {
	id, command := rule.PinChanged, "vouchgate pins accept "+s.ID
	if change.Old == nil {
		id = rule.PinAdded
	}
	objection = decision.Detection{
		Detector: "pins", Rule: string(id), Score: 0.7,
		Reason: "this tool was " + change.Kind() + " after the server's tools were pinned",
		Advice: `See the difference and accept it with "` + command + `".`,
	}
	difference := change.Difference()
	for i, line := range difference {
		difference[i] = printable.Quoted(line, maxShownLine)
	}
	return objection, "Vouchgate: the server has " + change.Kind() + " the tool " + change.QuotedTool() +
		". Accept its new definition, which the model will read?" + printable.List("Difference", difference, maxShownLines) +
		"\n\nText in backticks is the server's. To see all of it: " + command
}

// QuotedTool returns the tool's name, short and safe to print.
func (c Change) QuotedTool() string { return printable.Quoted(c.Tool, maxShownName) }
