package secret

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// sampleLength is how much of a value is read to judge it.
const sampleLength = 96

// mix counts what a value is made of.
type mix struct {
	length, lower, upper, digits, separators, symbols int
	// switches counts changes between those groups that a word would not
	// make: neither a separator nor an initial capital counts.
	switches int
}

func measure(value string) mix {
	m := mix{length: min(len(value), sampleLength)}
	const symbol = joiner
	var previous charset
	for i := range m.length {
		group := charsets[value[i]] & alnum
		switch {
		case group == lower:
			m.lower++
		case group == upper:
			m.upper++
		case group == digit:
			m.digits++
		case (dash | underscore | dot | slash).has(value[i]):
			m.separators++
		default:
			m.symbols++
			group = symbol
		}
		if group != previous && group != 0 && previous != 0 && (previous != upper || group != lower) {
			m.switches++
		}
		previous = group
	}
	return m
}

// mixed reports letters with digits, or more capitals than camel case has.
func (m mix) mixed() bool {
	return m.digits > 0 && m.lower+m.upper > 0 || min(m.lower, m.upper)*4 >= m.length
}

// random reports a value that no one would write as words or as a name in code.
func (m mix) random() bool {
	return m.mixed() && m.switches >= 4 && m.switches*5 >= m.length
}

// generated reports whether the body behind a known prefix could be a real one.
func generated(body string) bool {
	m := measure(body)
	return m.mixed() && m.separators <= m.length/6+1 && m.switches*16 >= m.length && !placeholder(body)
}

// LooksGenerated reports whether a value could be a key, whatever stands around it.
func LooksGenerated(value string) bool {
	const shortest = 16
	return len(value) >= shortest && measure(value).random() && !placeholder(value)
}

// passwordValue reports whether a value looks like a password that someone uses.
func passwordValue(value string) bool {
	const shortest = 8
	if len(value) < shortest {
		return false
	}
	m := measure(value)
	allGroups := min(m.lower, m.upper, m.digits, m.symbols) > 0
	varied := m.digits > 0 && m.switches >= 3 && m.switches*5 >= m.length
	return (allGroups || varied || m.length >= 16 && m.random()) && !placeholder(value)
}

// placeholder reports a value written to stand for a secret: one that says so,
// repeats a character or counts upwards.
func placeholder(value string) bool {
	value = value[:min(len(value), sampleLength)]
	predictable, repeats := 0, 0
	for i := range len(value) {
		if letter.has(value[i]) && standIn(value[i:]) {
			return true
		}
		if i == 0 {
			continue
		}
		step := value[i] - value[i-1]
		if step <= 1 {
			predictable++
		}
		if step != 0 {
			repeats = 0
		} else if repeats++; repeats >= 11 && value[i] != 'A' { // base64 writes zero bytes as A
			return true
		}
	}
	return predictable*4 >= len(value)*3 || strings.Contains(value, "...") || strings.Contains(value, "***")
}

func standIn(text string) bool {
	switch text[0] | 0x20 {
	case 'c':
		return ascii.HasPrefixFold(text, "changeme")
	case 'd':
		return ascii.HasPrefixFold(text, "dummy")
	case 'e':
		return ascii.HasPrefixFold(text, "example")
	case 'p':
		return ascii.HasPrefixFold(text, "placeholder")
	case 'r':
		return ascii.HasPrefixFold(text, "redacted") || ascii.HasPrefixFold(text, "replace")
	case 's':
		return ascii.HasPrefixFold(text, "sample")
	case 'x':
		return ascii.HasPrefixFold(text, "xxxxxx")
	case 'y':
		// Short enough to turn up by chance in mixed case.
		return strings.HasPrefix(text[1:], "our") || strings.HasPrefix(text, "YOUR")
	}
	return false
}

// reference reports a value that names a variable or a slot in a template.
func reference(value string) bool {
	switch value[0] {
	case '<', '{', '[', '(', '*':
		return true
	case '$':
		return word.skip(value, 1) == len(value) && !measure(value).random() || strings.ContainsAny(value, "{(")
	case '%':
		return len(value) < 3 || !hex.has(value[1]) || !hex.has(value[2]) || value[len(value)-1] == '%'
	}
	return strings.Contains(value, "${") || strings.Contains(value, "#{") || strings.Contains(value, "{{")
}
