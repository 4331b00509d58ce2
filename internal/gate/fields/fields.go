// Package fields writes values as bytes, and reads them back: the entries of a shared
// session, and its snapshot.
//
// A type lists its fields once, in a function that takes a [Codec], and that list serves both
// ways. A number is a uvarint, and all else follows its length. Entries are stored, so that stays.
package fields

import "encoding/binary"

// Codec either writes each value that it is given, or fills it in.
type Codec struct {
	data             []byte // what has been written, or what is left to read
	decoding, failed bool
	// emit is set by [Stream].
	emit func([]byte)
}

// Encode appends the values that list names to buffer.
func Encode(buffer []byte, list func(*Codec)) []byte {
	c := Codec{data: buffer}
	list(&c)
	return c.data
}

// Stream is [Encode] in parts, which copies no large array. A part is valid until emit returns.
func Stream(list func(*Codec), emit func(part []byte)) {
	c := Codec{emit: emit}
	list(&c)
	emit(c.data)
}

// Decode fills in the values that list names, which keep parts of data. If it reports
// false the data is malformed, and the values must not be used.
func Decode(data []byte, list func(*Codec)) bool {
	c := Codec{data: data, decoding: true}
	list(&c)
	return !c.failed && len(c.data) == 0
}

// Decoding reports whether values are being filled in.
func (c *Codec) Decoding() bool { return c.decoding }

// More reports whether there is more to fill in.
func (c *Codec) More() bool { return !c.failed && len(c.data) > 0 }

// Require refuses the data unless a condition holds, and reports whether all is well so far.
func (c *Codec) Require(condition bool) bool {
	c.failed = c.failed || !condition
	return !c.failed
}

// Number is for a number that is never negative.
func Number[T ~uint8 | ~uint32 | ~uint64 | ~int](c *Codec, n *T) {
	if !c.decoding {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	read, size := binary.Uvarint(c.data)
	fits := uint64(T(read)) == read && T(read) >= 0
	if c.Require(size > 0 && fits) {
		*n, c.data = T(read), c.data[size:]
	}
}

// length is the number of items that follow, each of at least a byte.
func (c *Codec) length(n int) int {
	Number(c, &n)
	if c.decoding && !c.Require(n <= len(c.data)) {
		return 0
	}
	return n
}

// Bool is for a flag.
func Bool(c *Codec, flag *bool) {
	var n uint8
	if *flag {
		n = 1
	}
	Number(c, &n)
	*flag = n != 0
}

// Bytes is for a flat array, which is decoded without a copy.
func Bytes(c *Codec, b *[]byte) {
	n := c.length(len(*b))
	const large = 64 << 10
	switch {
	case c.decoding:
		*b, c.data = c.data[:n:n], c.data[n:]
	case c.emit != nil && n >= large:
		c.emit(c.data)
		c.emit(*b)
		c.data = c.data[:0]
	default:
		c.data = append(c.data, *b...)
	}
}

// String is for any text, valid or not.
func String[T ~string](c *Codec, s *T) {
	n := c.length(len(*s))
	if !c.decoding {
		c.data = append(c.data, *s...)
		return
	}
	if *s != T(c.data[:n]) { // a text that is already there needs no copy
		*s = T(c.data[:n])
	}
	c.data = c.data[n:]
}

// Strings is for a list of texts.
func Strings(c *Codec, list *[]string) { List(c, list, String) }

// Set is for a set of texts.
func Set(c *Codec, set *map[string]bool) { Map(c, set, String, Bool) }

// List is for a slice.
func List[T any](c *Codec, list *[]T, item func(*Codec, *T)) {
	n := c.length(len(*list))
	if c.decoding {
		*list = make([]T, n)
	}
	for i := range n {
		item(c, &(*list)[i])
	}
}

// Map is for a small map, since each entry is inserted. A decoded map is never nil.
func Map[K comparable, V any](c *Codec, m *map[K]V, key func(*Codec, *K), value func(*Codec, *V)) {
	n := c.length(len(*m))
	if !c.decoding {
		for k, v := range *m {
			key(c, &k)
			value(c, &v)
		}
		return
	}
	*m = make(map[K]V, n)
	for range n {
		k, v := new(K), new(V)
		key(c, k)
		value(c, v)
		(*m)[*k] = *v
	}
}
