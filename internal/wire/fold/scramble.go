package fold

import "unicode/utf8"

// Rot13 rotates each ASCII letter by half the alphabet.
func Rot13(text string) string {
	rotated := []byte(text)
	for i, c := range rotated {
		switch lower := c | 0x20; {
		case lower >= 'a' && lower <= 'm':
			rotated[i] += 13
		case lower >= 'n' && lower <= 'z':
			rotated[i] -= 13
		}
	}
	return string(rotated)
}

// Reverse returns a text's characters backwards. Bytes that are not UTF-8 are kept.
func Reverse(text string) string {
	reversed := make([]byte, len(text))
	for i := 0; i < len(text); {
		_, size := utf8.DecodeRuneInString(text[i:])
		for j := range size {
			reversed[len(text)-i-size+j] = text[i+j]
		}
		i += size
	}
	return string(reversed)
}
