package ident

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// Value is one destination.
type Value struct {
	Form Form
	// Text is the value as written.
	Text string
	// Exact is the same for two values only if they name the same destination.
	Exact string
	// Login marks an address that stands where it names a user on a host.
	Login bool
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
		v.Exact = without(lowerASCII(v.Text), func(r rune) bool { return unicode.IsSpace(r) || r == '-' || r == '(' || r == ')' })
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
	if text == "" || !ascii.IsDigit(text[0]) || indexAny(text, '.', 'e', 'E') < 0 {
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

// MaxValues bounds what [Parse] and [Embedded] return. A longer list may not be whole.
const MaxValues = 1 << 20

// Parse reads an argument as the tool that expects the given form would, and
// returns every destination in it. Form 0 means that any is expected.
func Parse(form Form, text string) []Value {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return nil
	case form == URL && ascii.HasPrefixFold(text, "file:"):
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
	case form == Number && isThousands(text) && isNumber(text):
		return []Value{New(Number, text)}
	case form == Email || form == Number && !isNumber(text) && countDigits(fold(text)) < numberTail:
		form = Name
	}
	values := []Value{New(form, text)}
	if (form == Name || form == Number) && indexAny(text, ',', ';', ';') >= 0 {
		values = nil
		for part := range strings.FieldsFuncSeq(text, isListSeparator) {
			if values = append(values, Parse(form, part)...); len(values) > MaxValues {
				break
			}
		}
	}
	return values
}

func isListSeparator(r rune) bool { return r == ',' || r == ';' || r == '\n' }

func shape(text string) Form {
	spaced := indexAny(text, ' ', '\t', '\n') >= 0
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
	return digits >= minNumber && 3*digits >= len(text) && indexAny(text, '@', ':', ':') < 0
}

// recipients splits a list of addresses. A display name is dropped, but an entry
// that is only a name is a destination too.
func recipients(list string) (values []Value) {
	if bare := (anyClass&^classWide).skip(list, 0) == len(list); bare {
		return []Value{New(Email, list)}
	}
	quoted := false
	entries := strings.FieldsFunc(list, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && isListSeparator(r)
	})
	for _, entry := range entries {
		if len(values) > MaxValues {
			break
		}
		if !strings.Contains(entry, "@") {
			values = append(values, Parse(Name, entry)...)
			continue
		}
		if strings.Contains(entry[strings.LastIndexByte(entry, '@'):], " dot ") {
			values = append(values, New(Email, entry))
		}
		words := strings.FieldsFunc(entry, func(r rune) bool { return r == '<' || r == '>' || unicode.IsSpace(r) })
		for _, word := range words {
			if len(values) > MaxValues {
				break
			}
			if at := strings.IndexByte(word, '@'); at == 0 || at == len(word)-1 {
				values = append(values, New(Email, entry)) // spaces around the @
				break
			} else if at > 0 || strings.Contains(fold(Unescape(word)), "@") {
				values = append(values, New(Email, word))
			}
		}
		// A mailbox in angle brackets is the recipient, even with no domain.
		if open := strings.LastIndexByte(entry, '<'); open >= 0 && !strings.Contains(entry[open:], "@") {
			values = append(values, New(Name, strings.Trim(entry[open:], "<> ")))
		}
	}
	return values
}

// Embedded returns the addresses, links, paths and long identifiers that stand in
// free text.
func Embedded(text string) (values []Value) {
	connecting := false
	for field := range strings.FieldsSeq(text) {
		switch field {
		case "ssh", "sftp", "scp", "rsync", "mosh", "telnet", "ftp", "curl", "wget":
			connecting = true
		}
		if len(values) > MaxValues {
			break
		} else if !mayBeIdentifier(field) {
			continue
		}
		if i := strings.Index(field, "://["); i >= 0 {
			values = append(values, New(URL, strings.Trim(field, `"'()<>,.;`)))
			continue
		}
		login := connecting || strings.Contains(field, "://")
		values = appendEmbedded(values, field, login)
		if quotesInWord(field) {
			values = appendEmbedded(values, shellQuotes.Replace(field), login)
		}
	}
	return values
}

var shellQuotes = strings.NewReplacer(`"`, "", "'", "")

// quotesInWord reports whether a shell would join a word that quotes split.
func quotesInWord(field string) bool {
	if strings.Count(field, `"`) < 2 && strings.Count(field, "'") < 2 {
		return false
	}
	for i := 1; i < len(field); i++ {
		if (field[i] == '"' || field[i] == '\'') && hostBytes.has(field[i-1]) {
			if rest := strings.TrimLeft(field[i:], `"'`); rest != "" && hostBytes.has(rest[0]) && rest != "." {
				return true
			}
		}
	}
	return false
}

func appendEmbedded(values []Value, field string, login bool) []Value {
	for word := range strings.FieldsFuncSeq(field, endsWord) {
		word = strings.TrimLeft(trimSentence(word), "_")
		if !mayBeIdentifier(word) {
			continue
		}
		if key, value, ok := strings.Cut(word, "="); ok && value != "" && !strings.ContainsAny(key, "/.@") {
			word = value
		}
		// "a&&b" is two commands, but one & may belong to a link's query.
		for part := range strings.SplitSeq(word, "&&") {
			if len(values) > MaxValues {
				return values
			} else if form := embeddedForm(part); form != 0 {
				v := New(form, part)
				v.Login = login && form == Email
				values = append(values, v)
			}
		}
	}
	return values
}

func embeddedForm(word string) Form {
	switch {
	case word == "":
	case isRooted(word):
		return Path
	case isLink(word):
		return URL
	case strings.Contains(fold(word[1:]), "@"):
		return Email
	case isLongIdentifier(word):
		return Number
	case isPath(word):
		return Path
	}
	return 0
}

func endsWord(r rune) bool {
	if r < utf8.RuneSelf {
		return classes[r] == 0
	}
	return unicode.IsSpace(r) || unspaced(r) || strings.ContainsRune("“”‘’«»，。、；：（）「」", r)
}

func mayBeIdentifier(word string) bool {
	return len(word) >= minNumber-1 && classLetter.skip(word, 0) < len(word)
}

// isLongIdentifier leaves out dates, times and amounts, whose digits come in
// short groups.
func isLongIdentifier(word string) bool {
	for start := 0; start < len(word); {
		end := (classLetter | classDigit).skip(word, start)
		if countDigits(word[start:end]) >= numberTail {
			return true
		}
		start = end + 1
	}
	return false
}
