package decision

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const maxClaimsDepth = 64

// ID returns the content address of any JSON object of claims. An expiry that
// is not empty is set as the claim "_expires_at". The id is the SHA-256, in
// lower-case hex, of what Python writes for
//
//	json.dumps(claims, sort_keys=True, separators=(",", ":"))
//
// which is not RFC 8785: 1 and 1.0 give different ids. A repeated key, a
// number beyond float64 and nesting deeper than 64 are refused.
func ID(claims json.RawMessage, expiresAt json.Number) (string, error) {
	claims = bytes.Trim(claims, " \t\r\n")
	if !json.Valid(claims) || !utf8.Valid(claims) || claims[0] != '{' {
		return "", errors.New("claims must be one JSON object in UTF-8")
	}
	r := canonicalReader{rest: claims}
	members, err := r.members(1)
	if err != nil {
		return "", err
	}
	if expiresAt != "" {
		if !json.Valid([]byte(expiresAt)) {
			return "", fmt.Errorf("the expiry %q is not a JSON number", expiresAt)
		}
		value, err := appendNumber(nil, string(expiresAt))
		if err != nil {
			return "", err
		}
		key := []rune("_expires_at")
		members = slices.DeleteFunc(members, func(m member) bool { return slices.Equal(m.key, key) })
		members = append(members, member{key, value})
	}
	canonical, err := appendObject(nil, members)
	if err != nil {
		return "", err
	}
	return hexDigest(canonical), nil
}

// member keeps its key as code points, since a Go string cannot hold the lone
// surrogates that the formula preserves.
type member struct {
	key   []rune
	value []byte
}

// canonicalReader walks JSON that is already known to be valid.
type canonicalReader struct{ rest []byte }

// peek skips white space and separators and returns the next byte.
func (r *canonicalReader) peek() byte {
	r.rest = bytes.TrimLeft(r.rest, " \t\r\n,:")
	return r.rest[0]
}

func (r *canonicalReader) take(n int) []byte {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *canonicalReader) appendValue(b []byte, depth int) ([]byte, error) {
	if depth > maxClaimsDepth {
		return nil, fmt.Errorf("claims are nested deeper than %d levels", maxClaimsDepth)
	}
	switch r.peek() {
	case '{':
		members, err := r.members(depth + 1)
		if err != nil {
			return nil, err
		}
		return appendObject(b, members)
	case '[':
		b = append(b, r.take(1)...)
		for first := true; r.peek() != ']'; first = false {
			if !first {
				b = append(b, ',')
			}
			var err error
			if b, err = r.appendValue(b, depth+1); err != nil {
				return nil, err
			}
		}
		return append(b, r.take(1)...), nil
	case '"':
		return appendRunes(b, r.codePoints()), nil
	case 't', 'f', 'n':
		return append(b, r.literal()...), nil
	}
	return appendNumber(b, string(r.literal()))
}

func (r *canonicalReader) literal() []byte {
	return r.take(bytes.IndexAny(r.rest, " \t\r\n,]}"))
}

func (r *canonicalReader) members(depth int) ([]member, error) {
	var members []member
	for r.take(1); r.peek() != '}'; {
		key := r.codePoints()
		value, err := r.appendValue(nil, depth)
		if err != nil {
			return nil, err
		}
		members = append(members, member{key, value})
	}
	r.take(1)
	return members, nil
}

func (r *canonicalReader) codePoints() []rune {
	var points []rune
	for r.take(1); r.rest[0] != '"'; {
		c := r.codePoint()
		if last := len(points) - 1; last >= 0 && utf16.DecodeRune(points[last], c) != utf8.RuneError {
			points[last] = utf16.DecodeRune(points[last], c)
			continue
		}
		points = append(points, c)
	}
	r.take(1)
	return points
}

func (r *canonicalReader) codePoint() rune {
	c, size := utf8.DecodeRune(r.rest)
	r.take(size)
	if c != '\\' {
		return c
	}
	letter := r.take(1)[0]
	if letter == 'u' {
		unit, _ := strconv.ParseUint(string(r.take(4)), 16, 16) // valid JSON has four hex digits here
		return rune(unit)
	}
	if i := strings.IndexByte(escapeLetters, letter); i >= 0 {
		return rune(escapedBytes[i])
	}
	return rune(letter)
}

func appendObject(b []byte, members []member) ([]byte, error) {
	slices.SortFunc(members, func(x, y member) int { return slices.Compare(x.key, y.key) })
	b = append(b, '{')
	for i, m := range members {
		if i > 0 {
			if slices.Equal(m.key, members[i-1].key) {
				return nil, fmt.Errorf("claims repeat the key %q", string(m.key))
			}
			b = append(b, ',')
		}
		b = append(append(appendRunes(b, m.key), ':'), m.value...)
	}
	return append(b, '}'), nil
}

func appendNumber(b []byte, literal string) ([]byte, error) {
	if literal == "-0" {
		return append(b, '0'), nil
	}
	if strings.Trim(literal, "-0123456789") == "" {
		return append(b, literal...), nil
	}
	f, err := strconv.ParseFloat(literal, 64)
	if err != nil {
		return nil, fmt.Errorf("%q is not a number that float64 can hold", literal)
	}
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(b, f, 'e', -1, 64), nil
	}
	b = strconv.AppendFloat(b, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		b = append(b, ".0"...)
	}
	return b, nil
}

const (
	escapedBytes  = "\"\\\b\t\n\f\r"
	escapeLetters = "\"\\btnfr"
)

func standsForItself(c rune) bool { return c >= ' ' && c <= '~' && c != '"' && c != '\\' }

func appendString(b []byte, s string) []byte {
	for i := range len(s) {
		if !standsForItself(rune(s[i])) {
			return appendRunes(b, []rune(s))
		}
	}
	return append(append(append(b, '"'), s...), '"')
}

func appendRunes(b []byte, points []rune) []byte {
	b = append(b, '"')
	for _, c := range points {
		if standsForItself(c) {
			b = append(b, byte(c))
		} else if i := strings.IndexRune(escapedBytes, c); i >= 0 {
			b = append(b, '\\', escapeLetters[i])
		} else if c > 0xffff {
			high, low := utf16.EncodeRune(c)
			b = fmt.Appendf(b, `\u%04x\u%04x`, high, low)
		} else {
			b = fmt.Appendf(b, `\u%04x`, c)
		}
	}
	return append(b, '"')
}
