package freeze

import (
	"encoding/binary"
	"errors"
	"reflect"
	"unsafe"
)

var errUnfit = errors.New("the bytes are not a frozen value of this type")

// Thaw returns the value that [Append] put after the first start bytes of b. The
// value keeps parts of b and writes to them, so b serves only once.
func Thaw[T any](b []byte, start int) (*T, error) {
	value := new(T)
	v := reflect.ValueOf(value).Elem()
	shape, err := shapes{}.of(v.Type())
	if err != nil {
		return nil, err
	}
	r := reader{bytes: b, at: start}
	if start > len(b) || r.number() != shape.sum {
		return nil, errUnfit
	}
	if r.value(v, shape); r.failed || r.at != len(b) {
		return nil, errUnfit
	}
	return value, nil
}

type reader struct {
	bytes  []byte
	at     int
	failed bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.bytes[r.at:])
	r.at, r.failed = r.at+max(0, size), r.failed || size <= 0
	return n
}

// count reads a length, which cannot be more than the bytes could hold.
func (r *reader) count() int {
	n := r.number()
	if r.failed = r.failed || n > uint64(len(r.bytes)); r.failed {
		return 0
	}
	return int(n)
}

func (r *reader) next(n int) []byte {
	if r.failed = r.failed || n < 0 || n > len(r.bytes)-r.at; r.failed {
		return nil
	}
	r.at += n
	return r.bytes[r.at-n : r.at]
}

// value fills v, which is zero.
func (r *reader) value(v reflect.Value, s *shape) {
	switch kind := v.Kind(); {
	case s.flat:
		copy(memoryOf(v), r.next(int(v.Type().Size())))
	case kind == reflect.String:
		v.SetString(string(r.next(r.count())))
	case kind == reflect.Struct:
		for i, part := range s.parts {
			r.value(fieldOf(v, i), part)
		}
	case kind == reflect.Array:
		r.elements(v, s.parts[0])
	default:
		if n := r.count(); n > 0 {
			r.contents(v, s, n-1)
		}
	}
}

// contents fills a pointer, map or slice that is not nil.
func (r *reader) contents(v reflect.Value, s *shape, n int) {
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		r.value(v.Elem(), s.parts[0])
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMapWithSize(t, n))
		key, element := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		for range n {
			r.value(key, s.parts[1])
			r.value(element, s.parts[0])
			v.SetMapIndex(key, element)
			key.SetZero()
			element.SetZero()
		}
	case s.parts[0].flat:
		r.flatSlice(v, n)
	default:
		v.Set(reflect.MakeSlice(t, n, n))
		r.elements(v, s.parts[0])
	}
}

func (r *reader) elements(v reflect.Value, s *shape) {
	for i := range v.Len() {
		r.value(v.Index(i), s)
	}
}

func (r *reader) flatSlice(v reflect.Value, n int) {
	r.next(-r.at & (alignment - 1))
	data := r.next(n * int(v.Type().Elem().Size()))
	switch start := unsafe.Pointer(unsafe.SliceData(data)); { //nolint:gosec // next has checked the length
	case r.failed:
	case len(data) > 0 && uintptr(start)%alignment == 0:
		v.Set(reflect.SliceAt(v.Type().Elem(), start, n))
	default:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		copy(elementsOf(v), data)
	}
}
