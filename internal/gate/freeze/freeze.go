// Package freeze copies a Go value to bytes and back, unexported fields included.
//
// The bytes mirror memory, so that a large slice without pointers is thawed without
// being read. They are a cache for one build on one architecture, never an exchange
// format, and must be authenticated before they are thawed. A value that is pointed
// to twice comes back as two, and pointers must form no cycle.
package freeze

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"
)

// alignment suits every type.
const alignment = 8

// Append appends *value to b. It fails on interfaces, functions and channels.
func Append[T any](b []byte, value *T) ([]byte, error) {
	v := reflect.ValueOf(value).Elem()
	shape, err := shapes{}.of(v.Type())
	if err != nil {
		return nil, err
	}
	w := writer{binary.AppendUvarint(b, shape.sum)}
	w.value(v, shape)
	return w.bytes, nil
}

// shape describes a type.
type shape struct {
	// sum changes with the names, order and sizes of the fields.
	sum uint64
	// flat is true for a type without pointers.
	flat bool
	// parts holds the fields, the element, or a map's element and key.
	parts []*shape
}

// shapes holds the types met so far, since one may refer to itself.
type shapes map[reflect.Type]*shape

func (known shapes) of(t reflect.Type) (*shape, error) {
	if s := known[t]; s != nil {
		return s, nil
	}
	s := new(shape)
	known[t] = s
	s.mix(runtime.GOARCH+t.Kind().String(), uint64(t.Size()))
	var parts []reflect.Type
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		s.flat = true
		for field := range t.Fields() {
			s.mix(field.Name, 0)
			parts = append(parts, field.Type)
		}
	case kind == reflect.Map:
		parts = []reflect.Type{t.Elem(), t.Key()}
	case kind == reflect.Array, kind == reflect.Slice, kind == reflect.Pointer:
		s.flat, parts = kind == reflect.Array, []reflect.Type{t.Elem()}
	case kind <= reflect.Complex128:
		s.flat = true
	case kind != reflect.String:
		return nil, fmt.Errorf("a %s cannot be frozen", t)
	}
	for _, t := range parts {
		part, err := known.of(t)
		if err != nil {
			return nil, err
		}
		s.mix("", part.sum)
		s.flat, s.parts = s.flat && part.flat, append(s.parts, part)
	}
	return s, nil
}

func (s *shape) mix(name string, number uint64) {
	const prime = 1099511628211
	for _, c := range []byte(name) {
		s.sum = (s.sum ^ uint64(c)) * prime
	}
	s.sum = (s.sum ^ number) * prime
}

// memoryOf returns the bytes of an addressable value.
func memoryOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()) //nolint:gosec // the type has no pointers
}

// fieldOf returns a field that can be read and set even if it is not exported.
func fieldOf(v reflect.Value, i int) reflect.Value {
	field := v.Field(i)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

type writer struct{ bytes []byte }

func (w *writer) number(n int) { w.bytes = binary.AppendUvarint(w.bytes, uint64(n)) }

func (w *writer) value(v reflect.Value, s *shape) {
	switch kind := v.Kind(); {
	case s.flat:
		w.bytes = append(w.bytes, memoryOf(v)...)
	case kind == reflect.String:
		w.number(v.Len())
		w.bytes = append(w.bytes, v.String()...)
	case kind == reflect.Struct:
		for i, part := range s.parts {
			w.value(fieldOf(v, i), part)
		}
	case kind == reflect.Array:
		w.elements(v, s.parts[0])
	case v.IsNil():
		w.number(0)
	case kind == reflect.Pointer:
		w.number(1)
		w.value(v.Elem(), s.parts[0])
	case kind == reflect.Map:
		w.number(1 + v.Len())
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		for at := v.MapRange(); at.Next(); {
			key.SetIterKey(at)
			element.SetIterValue(at)
			w.value(key, s.parts[1])
			w.value(element, s.parts[0])
		}
	case s.parts[0].flat:
		w.number(1 + v.Len())
		w.bytes = append(w.bytes, make([]byte, -len(w.bytes)&(alignment-1))...)
		w.bytes = append(w.bytes, elementsOf(v)...)
	default:
		w.number(1 + v.Len())
		w.elements(v, s.parts[0])
	}
}

func (w *writer) elements(v reflect.Value, s *shape) {
	for i := range v.Len() {
		w.value(v.Index(i), s)
	}
}

// elementsOf returns the bytes of a slice.
func elementsOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size())) //nolint:gosec // the elements have no pointers
}
