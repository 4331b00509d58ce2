package proxy

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

const maxStreamedValues, maxStreamedDepth = 100_000, 64

// callJoiner puts together a call whose arguments Vertex AI streams. The client gets the whole as one,
// so it cannot join them otherwise.
type callJoiner struct {
	// part and call are those of the first fragment. Between calls, part is nil.
	part, call *jsonx.Object
	args       argument
	values     int
}

func (j *callJoiner) isOpen() bool { return j.part != nil }

// add takes a part with a call or a fragment of one, and returns the part of a call that is whole.
func (j *callJoiner) add(n *jsonx.Nest, part *jsonx.Object) *jsonx.Object {
	fragment := n.Watch(jsonx.ParseShallow(part.Get(functionCall)).InCamelCase())
	pieces, continues := fragment.Items("partialArgs"), fragment.Flag("willContinue")
	switch name := fragment.Name("name"); {
	case !j.isOpen() && !continues && len(pieces) == 0:
		return part
	case !j.isOpen():
		*j = callJoiner{part: part, call: fragment, values: j.values}
	case name != "" && name != j.call.Name("name"):
		n.Fail(errors.New("a call starts within another"))
	default:
		keepOthers(j.part, part)
		keepOthers(j.call, fragment)
	}
	for key, member := range n.Open(fragment.Get("args")).All() {
		j.set(n, []step{{key: key}}, member, false)
	}
	for _, raw := range pieces {
		j.addPiece(n, n.Open(raw).InCamelCase())
	}
	if continues {
		return nil
	}
	j.call.Delete("partialArgs").Delete("willContinue").Set("args", j.args.appendTo(nil))
	part, j.part = j.part, nil
	return part.Set(functionCall, j.call.Bytes())
}

func (j *callJoiner) addPiece(n *jsonx.Nest, piece *jsonx.Object) {
	path, isPlain := stepsOf(piece.Text("jsonPath"))
	if !isPlain {
		n.Fail(errors.New("the path of a streamed argument is not understood, or is too deep"))
		return
	}
	continues := piece.Flag("willContinue")
	switch {
	case piece.Get("numberValue") != nil:
		j.set(n, path, piece.Typed("numberValue", "0", "a number"), false)
	case piece.Get("boolValue") != nil:
		j.set(n, path, piece.Typed("boolValue", "tf", "true or false"), false)
	case piece.Has("nullValue") && piece.Get("stringValue") == nil:
		j.set(n, path, value("null"), false)
	default:
		j.set(n, path, jsonx.Compose(piece.Text("stringValue")), continues)
	}
}

// set gives an argument its value, or adds to a string that was to continue.
func (j *callJoiner) set(n *jsonx.Nest, path []step, given value, continues bool) {
	at := &j.args
	for _, s := range path {
		if at = at.child(s, &j.values); at == nil || j.values > maxStreamedValues {
			n.Fail(errors.New("its streamed arguments contradict each other, or are too many"))
			return
		}
	}
	switch {
	case at.children != nil, at.whole != nil, at.text != nil && !isText(given):
		n.Fail(errors.New("a streamed argument is given twice"))
	case isText(given):
		at.text = cmp.Or(at.text, new(strings.Builder))
		at.text.WriteString(jsonx.Unquote(given))
		if !continues {
			at.whole = jsonx.Compose(at.text.String())
		}
	default:
		at.whole = given
	}
}

// argument is a value that is being put together.
type argument struct {
	whole value
	// text is a string so far.
	text     *strings.Builder
	children map[step]*argument
	order    []step
}

// step leads into an object by a key, or into a list.
type step struct {
	key    string
	index  int
	inList bool
}

// child returns nil for a step that does not fit what is there. It counts those that it adds.
func (a *argument) child(s step, added *int) *argument {
	if known := a.children[s]; known != nil {
		return known
	}
	isOtherKind := a.whole != nil || a.text != nil || a.order != nil && a.order[0].inList != s.inList
	if isOtherKind || s.inList && s.index != len(a.order) {
		return nil
	}
	if a.children == nil {
		a.children = map[step]*argument{}
	}
	a.children[s], a.order = new(argument), append(a.order, s)
	*added++
	return a.children[s]
}

func (a *argument) appendTo(out []byte) []byte {
	if a.whole != nil {
		return append(out, a.whole...)
	} else if a.text != nil {
		return append(out, jsonx.Compose(a.text.String())...)
	}
	brackets := "{}"
	if a.order != nil && a.order[0].inList {
		brackets = "[]"
	}
	out = append(out, brackets[0])
	for i, s := range a.order {
		if i > 0 {
			out = append(out, ',')
		}
		if !s.inList {
			out = append(append(out, jsonx.Compose(s.key)...), ':')
		}
		out = a.children[s].appendTo(out)
	}
	return append(out, brackets[1])
}

var pathStep = wordlist.Pattern(`^(?:\.([^.\[\]*]+)|\[(\d{1,9})\]|\['([^'\\]*)'\]|\["([^"\\]*)"\])`)

// stepsOf reads a JSON path to one value, such as $.rows[0]['first name'].
func stepsOf(path string) (steps []step, isPlain bool) {
	rest, isPlain := strings.CutPrefix(path, "$")
	for isPlain && rest != "" {
		match := pathStep().FindStringSubmatch(rest)
		if match == nil || len(steps) == maxStreamedDepth {
			return nil, false
		}
		index, err := strconv.Atoi(match[2])
		steps = append(steps, step{key: match[1] + match[3] + match[4], index: index, inList: err == nil})
		rest = rest[len(match[0]):]
	}
	return steps, len(steps) > 0
}
