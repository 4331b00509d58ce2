package transcript

import (
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// maxSettingDepth bounds how far a field that is not known is looked into.
const maxSettingDepth = 4

// reach is what a field that is not known could bring to the model.
type reach int

const (
	// reachesNothing is a setting, such as a number.
	reachesNothing reach = iota
	// reachesAnything is a field whose shape leaves room for history or tools.
	reachesAnything
	// reachesOut is a field whose name speaks of history or tools.
	reachesOut
)

// reachOf judges a field by its name and its value.
func reachOf(key string, member jsontext.Value, depth int) reach {
	switch {
	case IsOff(member), lists().SettingFields.Has(key), strings.HasPrefix(key, "litellm_"):
		return reachesNothing
	case depth == maxSettingDepth:
		return reachesAnything
	}
	words := WordsOf(key)
	isBound := member.Kind() == '0' && slices.ContainsFunc(words, lists().BoundWords.Has)
	if slices.ContainsFunc(words, lists().OutwardWords.Has) && !isBound {
		return reachesOut
	}
	isSetting := slices.ContainsFunc(words, lists().SettingWords.Has) || lists().SettingGroups.Has(key)
	switch member.Kind() {
	case '0':
		return reachesNothing
	case '"':
		return reachOfString(jsonx.Unquote(member), isSetting)
	case 't':
		return reachUnless(isSetting)
	}
	return max(reachUnless(isSetting), reachWithin(key, member, depth))
}

func reachUnless(harmless bool) reach {
	if harmless {
		return reachesNothing
	}
	return reachesAnything
}

// reachOfString lets a word such as "high" pass, and no id, sentence or switch.
func reachOfString(text string, isSetting bool) reach {
	const longestChoice = 16
	if len(text) > longestChoice || strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) }) {
		return reachesAnything
	}
	choice := strings.ToLower(text)
	if lists().OutwardWords.Has(choice) {
		return reachesAnything
	}
	return reachUnless(isSetting || !lists().SwitchWords.Has(choice))
}

// reachWithin returns the farthest reach of what an object or a list holds.
func reachWithin(key string, member jsontext.Value, depth int) (farthest reach) {
	var n jsonx.Nest
	if member.Kind() == '[' {
		for _, element := range n.Elements(member) {
			// Only the end of a name is needed again, and a long one would be read for each element.
			farthest = max(farthest, reachOf(key[max(0, len(key)-longestFieldName):], element, depth+1))
		}
	} else {
		for innerKey, inner := range n.Open(member).All() {
			farthest = max(farthest, reachOf(innerKey, inner, depth+1))
		}
	}
	return max(farthest, reachUnless(n.Err() == nil))
}

const longestFieldName = 64

// IsOff reports a value that asks for nothing. An empty object is not one: it can switch a tool on.
func IsOff(member jsontext.Value) bool {
	switch member.Kind() {
	case 'n', 'f':
		return true
	case '[':
		return strings.TrimSpace(string(member[1:len(member)-1])) == ""
	}
	return string(member) == `""` || string(member) == "0"
}

// WordsOf splits a name such as "enable_webSearch" into lower-case words.
func WordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range name {
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
}
