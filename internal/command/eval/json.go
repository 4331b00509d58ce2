package eval

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// jsonRecords reads objects that follow each other, bare or in arrays.
func (o Options) jsonRecords(text string) iter.Seq[record] {
	return func(yield func(record) bool) {
		// Joined files carry a mark at the start of each.
		text = strings.ReplaceAll(text, "\n\ufeff", "\n")
		// Logs cut texts in the middle of a surrogate pair.
		decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true))
		var last *layout
		for line, counted := 1, 0; ; {
			start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], ", \t\r\n"))
			line, counted = line+strings.Count(text[counted:start], "\n"), start

			var err error
			var object map[string]jsontext.Value
			switch kind := decoder.PeekKind(); {
			case kind == '{':
				err = json.UnmarshalDecode(decoder, &object)
			case kind == 0, kind == ']', kind == '[' && decoder.StackDepth() == 0:
				if _, err = decoder.ReadToken(); err == nil {
					continue
				}
			default:
				err = errors.New("another kind of value")
			}
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(record{line: line, err: notAnObject(err)})
				return
			}
			r := o.objectRecord(object, last)
			r.line, last = line, r.layout
			if !yield(r) {
				return
			}
		}
	}
}

func notAnObject(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntax.Err
	}
	return fmt.Errorf(`not a JSON object (%w): write {"text":"...","label":1} a line`, err)
}

// objectRecord reuses the last row's layout if the keys are the same.
func (o Options) objectRecord(object map[string]jsontext.Value, last *layout) record {
	names := slices.Sorted(maps.Keys(object))
	r := record{layout: last, cells: make([]string, len(names))}
	if last == nil || !slices.Equal(last.names, names) {
		if r.layout, r.err = o.layoutOf(names); r.err != nil {
			return r
		}
	}
	for of, i := range r.layout.at {
		if i < 0 {
			continue
		}
		switch value := object[names[i]]; {
		case value.Kind() == 'n':
		case value.Kind() == '{', value.Kind() == '[', value.Kind() != '"' && role(of) == roleText:
			r.err = fmt.Errorf("%s is not a string: write it as one", quote(names[i]))
			return r
		default:
			r.cells[i] = jsonx.Unquote(value)
		}
	}
	return r
}
