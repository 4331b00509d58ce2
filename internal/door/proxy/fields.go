package proxy

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const ruleUnknownField = "proxy.unknown-field"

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

// refuseUnknownFields refuses the first field that is not known and could carry history or tools.
func refuseUnknownFields(o *jsonx.Object, known names, allowed []string) *refusal {
	for key, member := range o.All() {
		if !known[key] && !slices.Contains(allowed, key) && reachOf(key, member, 0) != reachesNothing {
			return unknownField(key)
		}
	}
	return nil
}

func unknownField(key string) *refusal {
	return refuse(ruleUnknownField, "the field %[1]s could carry history or tools that the proxy cannot check: "+
		"leave it out or, if it carries neither, start the proxy with --allow-field %[1]s", jsonx.Quote(key))
}

// reachOf judges a field by its name and its value.
func reachOf(key string, member value, depth int) reach {
	switch {
	case isOff(member), settingFields[key], strings.HasPrefix(key, "litellm_"):
		return reachesNothing
	case depth == maxSettingDepth:
		return reachesAnything
	}
	words := wordsOf(key)
	isBound := member.Kind() == '0' && boundWords.hasAny(words)
	if outwardWords.hasAny(words) && !isBound {
		return reachesOut
	}
	isSetting := settingWords.hasAny(words) || settingGroups[key]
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
	if outwardWords[choice] {
		return reachesAnything
	}
	return reachUnless(isSetting || !switchWords[choice])
}

// reachWithin returns the farthest reach of what an object or a list holds.
func reachWithin(key string, member value, depth int) (farthest reach) {
	var p parser
	if member.Kind() == '[' {
		for _, element := range p.elements(member) {
			// Only the end of a name is needed again, and a long one would be read for each element.
			farthest = max(farthest, reachOf(key[max(0, len(key)-longestFieldName):], element, depth+1))
		}
	} else {
		for innerKey, inner := range p.open(member).All() {
			farthest = max(farthest, reachOf(innerKey, inner, depth+1))
		}
	}
	return max(farthest, reachUnless(p.err() == nil))
}

const longestFieldName = 64

// isOff reports a value that asks for nothing. An empty object is not one: it can switch a tool on.
func isOff(member value) bool {
	switch member.Kind() {
	case 'n', 'f':
		return true
	case '[':
		return strings.TrimSpace(string(member[1:len(member)-1])) == ""
	}
	return string(member) == `""` || string(member) == "0"
}

// wordsOf splits a name such as "enable_webSearch" into lower-case words.
func wordsOf(name string) []string {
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

// names is a set.
type names map[string]bool

func namesIn(text string) names {
	set := names{}
	for name := range strings.FieldsSeq(text) {
		set[name] = true
	}
	return set
}

func (n names) with(text string) names {
	set := namesIn(text)
	maps.Copy(set, n)
	return set
}

func (n names) hasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return n[word] })
}
