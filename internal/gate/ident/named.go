package ident

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxNameWords is the longest name, in words, that a text can vouch for.
	maxNameWords = 6
	// maxCasualText is the longest text in which any run of words may be a name.
	// In a longer one a name of several words must start with a capital.
	maxCasualText = 16 << 10
)

// Named calls emit with every value that a trusted text names exactly. A short
// number or a very short word counts only after a cue such as "id" or "#".
func Named(text string, emit func(Value)) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r != '\'' && r != '(' && r != ')' && endsWord(r) })
	for i, word := range words {
		words[i] = strings.TrimLeft(strings.TrimRight(strings.TrimSuffix(word, "'s"), ".:!?')"), "'(")
	}
	for i, word := range words {
		if word == "" {
			continue
		}
		if !needsCue(word) || word[0] == '#' || i > 0 && isCue(words[i-1]) {
			Readings(word, emit)
		}
		if first, _ := utf8.DecodeRuneInString(word); len(text) <= maxCasualText || unicode.IsUpper(first) {
			for end := i + 2; end <= min(i+maxNameWords, len(words)) && words[end-1] != ""; end++ {
				emit(New(Name, strings.Join(words[i:end], " ")))
			}
		}
	}
	groupedNumbers(words, emit)
	quotations(text, emit)
}

// Readings calls emit with a whole text in each form that it could have.
func Readings(text string, emit func(Value)) {
	emit(New(Name, text))
	for _, v := range Parse(0, text) {
		if v.Form != Name && (v.Text == text || v.Form == Email) {
			emit(v)
		}
	}
	if isPath(text) && schemeEnd(text) == 0 {
		emit(New(Path, text))
	}
}

func needsCue(word string) bool {
	return len(word) < 3 || len(word) <= minNumber && countDigits(word) == len(word)
}

func isCue(word string) bool {
	switch lowerASCII(word) {
	case "id", "ids", "#", "no", "nr", "number", "file", "issue", "ticket", "order", "account", "pr", "channel", "user":
		return true
	}
	return false
}

// groupedNumbers reports each whole run of groups, such as a spaced IBAN. A part
// of one names nothing.
func groupedNumbers(words []string, emit func(Value)) {
	for i := 0; i < len(words); i++ {
		start := i
		for i < len(words) && (countDigits(words[i]) > 0 || i == start+1 && isBankCode(words[i])) {
			i++
		}
		if run := strings.Join(words[start:i], " "); i > start+1 && isNumber(run) {
			emit(New(Number, run))
		}
	}
}

func isBankCode(word string) bool { return len(word) == 4 && word == strings.ToUpper(word) }

// quotations reports quoted text as a name and as a path, which may hold spaces.
func quotations(text string, emit func(Value)) {
	for _, quote := range []string{`"`, "'", "`"} {
		parts := strings.Split(text, quote)
		for i := 1; i < len(parts)-1; i += 2 {
			if part := parts[i]; part != "" && len(part) <= maxAddress {
				emit(New(Name, part))
				emit(New(Path, part))
			}
		}
	}
}
