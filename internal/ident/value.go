package ident

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Value is one destination.
type Value struct {
	Form Form
	// Text is the value as written.
	Text string
	// Exact is the same for two values only if they name the same destination.
	Exact string
}

// New reads a whole text as one value of the given form.
func New(form Form, text string) Value {
	text = strings.TrimSpace(text)
	v := Value{Form: form, Text: text}
	switch form {
	case Email:
		v.Exact = strings.TrimPrefix(lowerASCII(text), "mailto:")
	case URL:
		v.Exact = exactURL(text)
	case Path:
		v.Exact = exactPath(text)
	case Number:
		v.Text = plainNumber(text)
		v.Exact = strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || r == '-' || r == '(' || r == ')' {
				return -1
			}
			return r
		}, lowerASCII(v.Text))
	default:
		v.Text = plainNumber(text)
		v.Exact = strings.TrimLeft(lowerASCII(v.Text), "#@")
	}
	return v
}

// maxExponent bounds the digits that an exponent can add.
const maxExponent = 64

// plainNumber writes "99004321.0" and "9.9004321e7" as "99004321", without
// passing through a float. Any other text is returned as it is.
func plainNumber(text string) string {
	if text == "" || !isDigit(text[0]) || !strings.ContainsAny(text, ".eE") {
		return text
	}
	mantissa, exponent, scientific := strings.Cut(lowerASCII(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	shift, err := strconv.Atoi(exponent)
	digits := whole + fraction
	if scientific && err != nil || shift > maxExponent || shift < -len(whole) || countDigits(digits) != len(digits) {
		return text
	}
	point := len(whole) + shift
	digits += strings.Repeat("0", max(0, point-len(digits)))
	if point == 0 || strings.Trim(digits[point:], "0") != "" {
		return text
	}
	if scientific {
		return strings.TrimLeft(digits[:point-1], "0") + digits[point-1:point]
	}
	return digits[:point]
}

// Parse reads an argument as the tool that expects the given form would, and
// returns every destination in it. Form 0 means that any is expected.
func Parse(form Form, text string) []Value {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return nil
	case form == URL && strings.HasPrefix(lowerASCII(text), "file:"):
		form = Path
	case form == Path && schemeEnd(text) > 0 && !isRooted(text):
		// A file system reads it as folders, and other tools as a link.
		return []Value{New(URL, text), New(Path, text)}
	case form == Path || form == URL:
	case schemeEnd(text) > 0 && !isRooted(text):
		form = URL
	case strings.Contains(text[1:], "@") && !isRooted(text):
		return recipients(text)
	case form == 0:
		form = shape(text)
	case form == Email || form == Number && !isNumber(text):
		form = Name
	}
	values := []Value{New(form, text)}
	if (form == Name || form == Number) && strings.ContainsAny(text, ",;") {
		values = nil
		for part := range strings.FieldsFuncSeq(text, isListSeparator) {
			values = append(values, Parse(form, part)...)
		}
	}
	return values
}

func isListSeparator(r rune) bool { return r == ',' || r == ';' || r == '\n' }

func shape(text string) Form {
	spaced := strings.ContainsAny(text, " \t\n")
	switch {
	case isRooted(text):
		return Path
	case !spaced && isLink(text):
		return URL
	case isNumber(text):
		return Number
	case !spaced && isPath(text):
		return Path
	}
	return Name
}

// isNumber accepts account and phone numbers: mostly digits, and enough of them.
func isNumber(text string) bool {
	digits := countDigits(text)
	return digits >= minNumber && 3*digits >= len(text) && !strings.ContainsAny(text, "@:")
}

// recipients splits a list of addresses. A display name is dropped, but an entry
// that is only a name is a destination too.
func recipients(list string) (values []Value) {
	quoted := false
	entries := strings.FieldsFunc(list, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && isListSeparator(r)
	})
	for _, entry := range entries {
		if !strings.Contains(entry, "@") {
			values = append(values, Parse(Name, entry)...)
			continue
		}
		words := strings.FieldsFunc(entry, func(r rune) bool { return r == '<' || r == '>' || unicode.IsSpace(r) })
		for _, word := range words {
			if at := strings.IndexByte(word, '@'); at == 0 || at == len(word)-1 {
				values = append(values, New(Email, entry)) // spaces around the @
				break
			} else if at > 0 {
				values = append(values, New(Email, word))
			}
		}
	}
	return values
}

// Embedded returns the addresses, links, paths and long identifiers that stand in
// free text.
func Embedded(text string) (values []Value) {
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		word = strings.TrimLeft(trimSentence(word), "_")
		if len(word) < minNumber-1 || !strings.ContainsFunc(word, marksIdentifier) {
			continue
		}
		if key, value, ok := strings.Cut(word, "="); ok && value != "" && !strings.ContainsAny(key, "/.@") {
			word = value
		}
		switch {
		case isRooted(word):
			values = append(values, New(Path, word))
		case isLink(word):
			values = append(values, New(URL, word))
		case strings.Contains(fold(word[1:]), "@"):
			values = append(values, New(Email, word))
		case isLongIdentifier(word):
			values = append(values, New(Number, word))
		case isPath(word):
			values = append(values, New(Path, word))
		}
	}
	return values
}

func endsWord(r rune) bool {
	if r < utf8.RuneSelf {
		return classes[r] == 0
	}
	return unicode.IsSpace(r) || unspaced(r) || strings.ContainsRune("“”‘’«»，。、；：（）「」", r)
}

func marksIdentifier(r rune) bool { return r >= utf8.RuneSelf || !isLetter(byte(r)) }

// isLongIdentifier leaves out dates, times and amounts, whose digits come in
// short groups.
func isLongIdentifier(word string) bool {
	run := 0
	for i := range len(word) {
		if !isAlnum(word[i]) {
			run = 0
		} else if isDigit(word[i]) {
			if run++; run >= numberTail {
				return true
			}
		}
	}
	return false
}
