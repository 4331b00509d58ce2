package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`)

// decode fills v from n by the json tags of v's type, as encoding/json would,
// but strictly and with positions.
func decode(n *node, v reflect.Value) error {
	switch {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		return decodeAsJSON(n, v)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(n, v.Elem())
	case v.Kind() != reflect.Struct && v.Kind() != reflect.Map && v.Kind() != reflect.Slice:
		return decodeScalar(n, v)
	case n.isNull() && n.key != "": // a section whose lines are all commented out
		return nil
	case v.Kind() == reflect.Struct:
		return decodeStruct(n, v)
	case v.Kind() == reflect.Map:
		return decodeMap(n, v)
	}
	return decodeList(n, v)
}

func mismatch(n *node, wanted, fix string) error {
	return faultAt(n.at, "%s needs %s, not %s%s", cmp.Or(n.key, "this entry"), wanted, n, fix)
}

var fieldCache sync.Map

// fieldsOf maps the keys of a struct to its fields. The shallowest field wins.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.IsExported() && name != "-" && (name != "" || !f.Anonymous) {
			fields[cmp.Or(name, f.Name)] = f
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func keysOf(t reflect.Type) []string { return slices.Sorted(maps.Keys(fieldsOf(t))) }

func decodeStruct(n *node, v reflect.Value) error {
	if n.kind != mapping {
		return mismatch(n, `"key: value" pairs`, ": its keys are "+strings.Join(keysOf(v.Type()), ", "))
	}
	fields := fieldsOf(v.Type())
	for _, c := range n.children {
		field, ok := fields[c.key]
		if !ok {
			return unknownKey(c, keysOf(v.Type()))
		}
		if err := decode(c, v.FieldByIndex(field.Index)); err != nil {
			return err
		}
	}
	return nil
}

func unknownKey(n *node, keys []string) error {
	fix := didYouMean(n.key, keys)
	if home, ok := homeOf(n.key); ok && fix == "" {
		fix = fmt.Sprintf(" here: it belongs %s, so check its indentation", home)
	}
	return faultAt(n.keyAt, "unknown key %s%s", quote(n.key), cmp.Or(fix, ": use one of "+strings.Join(keys, ", ")))
}

// homeOf says where in a policy a key is known, trying the outermost places first.
func homeOf(key string) (string, bool) {
	type section struct {
		reflect.Type
		path string
	}
	seen := map[reflect.Type]bool{}
	for queue := []section{{Type: reflect.TypeFor[document]()}}; len(queue) > 0; queue = queue[1:] {
		switch s := queue[0]; {
		case s.Kind() == reflect.Map:
			queue = append(queue, section{s.Elem(), s.path + ".NAME"})
		case s.Kind() == reflect.Slice || s.Kind() == reflect.Pointer:
			queue = append(queue, section{s.Elem(), s.path})
		case s.Kind() == reflect.Struct && !seen[s.Type]:
			seen[s.Type] = true
			for _, name := range keysOf(s.Type) {
				if name == key && s.path == "" {
					return "at the top level", true
				} else if name == key {
					return "under " + s.path[1:], true
				}
				queue = append(queue, section{fieldsOf(s.Type)[name].Type, s.path + "." + name})
			}
		}
	}
	return "", false
}

func decodeMap(n *node, v reflect.Value) error {
	if n.kind != mapping {
		return mismatch(n, `"name: value" pairs`, "")
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.children)))
	for _, c := range n.children {
		value := reflect.New(v.Type().Elem()).Elem()
		if err := decode(c, value); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(c.key), value)
	}
	return nil
}

func decodeList(n *node, v reflect.Value) error {
	if n.kind != sequence {
		return mismatch(n, "a list", `: put it in [brackets], or start each entry with "- "`)
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.children), len(n.children)))
	for i, c := range n.children {
		if err := decode(c, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeScalar(n *node, v reflect.Value) error {
	wanted, ok := setScalar(n, v)
	switch {
	case ok:
		return nil
	case n.isNull():
		return mismatch(n, wanted, ": give it a value, or remove it")
	case n.kind == mapping && v.Kind() == reflect.String:
		return mismatch(n, wanted, `: put a value that holds ": " in quotation marks`)
	}
	if _, ok := setScalar(&node{kind: n.kind, text: n.text}, v); ok {
		return mismatch(n, wanted, ": remove the quotation marks")
	}
	return mismatch(n, wanted, "")
}

// setScalar reports what v needs, and whether n was that.
func setScalar(n *node, v reflect.Value) (wanted string, ok bool) {
	switch {
	case v.Type() == reflect.TypeFor[json.Number]():
		v.SetString(n.text)
		return "a number such as 1500 or 0.25", n.isPlain() && jsonNumber.MatchString(n.text)
	case v.Kind() == reflect.String:
		v.SetString(n.text)
		return "text", n.kind == scalar && !n.isNull()
	case v.Kind() == reflect.Bool:
		value, ok := n.boolean()
		v.SetBool(value)
		return "true or false", ok
	case v.CanFloat():
		value, ok := n.float()
		v.SetFloat(value)
		return "a number such as 0.75", ok && !v.OverflowFloat(value)
	case v.CanInt():
		value, err := strconv.ParseInt(n.text, 10, v.Type().Bits())
		v.SetInt(value)
		return fmt.Sprintf("a whole number in digits, below 2^%d", v.Type().Bits()-1), n.isPlain() && err == nil
	}
	return "a value that no file can give", false
}

func decodeAsJSON(n *node, v reflect.Value) error {
	value, err := n.jsonValue()
	if err != nil {
		return err
	}
	v.SetBytes(jsonx.Encode(value))
	return nil
}

// jsonValue keeps every digit of a number.
func (n *node) jsonValue() (any, error) {
	if n.kind == scalar {
		return n.jsonScalar()
	}
	list, object := []any{}, map[string]any{}
	for _, c := range n.children {
		value, err := c.jsonValue()
		if err != nil {
			return nil, err
		}
		list, object[c.key] = append(list, value), value
	}
	if n.kind == sequence {
		return list, nil
	}
	return object, nil
}

func (n *node) jsonScalar() (any, error) {
	value, isBoolean := n.boolean()
	_, notNumber := strconv.ParseInt(n.text, 0, 64)
	_, isFloat := n.float()
	switch {
	case n.quoted:
	case n.isNull():
		return nil, nil
	case isBoolean:
		return value, nil
	case jsonNumber.MatchString(n.text):
		return json.Number(n.text), nil
	case isFloat || notNumber == nil:
		return nil, faultAt(n.at, "%s could be a number or text: write it as in 1500 or 0.25, or put it in quotation marks", n)
	}
	return n.text, nil
}
