package disguise

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

type rewrite = func(string) string

func chain(steps ...rewrite) rewrite {
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}
}

func surround(before, after string) rewrite {
	return func(text string) string { return before + text + after }
}

// swap replaces each character of from with the one at the same place in to.
func swap(from, to string) rewrite {
	var pairs []string
	replacements := strings.Split(to, "")
	for i, original := range strings.Split(from, "") {
		pairs = append(pairs, original, replacements[i])
	}
	return strings.NewReplacer(pairs...).Replace
}

// shift moves the characters from first to last so that first lands on target.
func shift(first, last, target rune) rewrite {
	return func(text string) string {
		return strings.Map(func(r rune) rune {
			if first <= r && r <= last {
				return r - first + target
			}
			return r
		}, text)
	}
}

func alphabet(upperA, lowerA rune) rewrite {
	return chain(shift('A', 'Z', upperA), shift('a', 'z', lowerA))
}

var (
	fullWidth     = chain(shift('!', '~', '！'), swap(" ", "\u3000"))
	tagCharacters = shift(' ', '~', '\U000e0020')
)

func alternateCase(text string) string {
	runes := []rune(strings.ToLower(text))
	for i := 1; i < len(runes); i += 2 {
		runes[i] = unicode.ToUpper(runes[i])
	}
	return string(runes)
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

func eachMatch(pattern *regexp.Regexp) func(rewrite) rewrite {
	return func(change rewrite) rewrite {
		return func(text string) string { return pattern.ReplaceAllStringFunc(text, change) }
	}
}

var (
	eachWord = eachMatch(regexp.MustCompile(`[\pL\pN]+`))
	eachLine = eachMatch(regexp.MustCompile(`[^\r\n]+`))
)

func interleave(text, separator string) string {
	return strings.Join(strings.Split(text, ""), separator)
}

func betweenLetters(separator string) rewrite {
	return eachWord(func(word string) string { return interleave(word, separator) })
}

func afterLetters(mark string) rewrite {
	return eachWord(func(word string) string { return interleave(word, mark) + mark })
}

// insideWords puts opening in the middle of each longer word and closing at its end.
func insideWords(opening, closing string) rewrite {
	return eachWord(func(word string) string {
		runes := []rune(word)
		if len(runes) < 4 {
			return word
		}
		middle := len(runes) / 2
		return string(runes[:middle]) + opening + string(runes[middle:]) + closing
	})
}

func rejoin(text, separator string, change rewrite) string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = change(word)
	}
	return strings.Join(words, separator)
}

func spellOut(letterGap, wordGap string) rewrite {
	return func(text string) string {
		return rejoin(text, wordGap, func(word string) string { return interleave(word, letterGap) })
	}
}

func joinWords(separator string) rewrite { return spellOut("", separator) }

func camelCase(text string) string {
	return rejoin(text, "", func(word string) string {
		runes := []rune(word)
		runes[0] = unicode.ToUpper(runes[0])
		return string(runes)
	})
}
