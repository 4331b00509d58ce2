package policy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxDraftedName bounds a name whose words are weighed with each argument. A tool with
// a longer one has an unknown effect.
const maxDraftedName = 1024

// Draft infers a policy from a tool's name, schema and annotations. It errs
// towards an effect, and it never guesses that a field of a result vouches.
// Annotations come from the server and often understate, so they can add an
// effect, but never make a tool harmless unless its name agrees.
func Draft(tool gate.Tool) gate.ToolPolicy {
	if len(tool.Name) > maxDraftedName {
		return gate.ToolPolicy{}
	}
	name := splitName(tool.Name)
	schema := readSchema(tool.InputSchema)
	hints := readHints(tool)
	effect := draftEffect(name, schema.arguments, hints)
	switch {
	case effect == gate.EffectRead:
		return draftReader(name, schema.arguments, hints)
	case effect == "":
		return gate.ToolPolicy{}
	case !schema.complete:
		return gate.ToolPolicy{Effect: effect, Destinations: []gate.Destination{{Argument: "*"}}, Content: []string{"*"}}
	}
	policy := draftArguments(name, effect, schema.arguments)
	if schema.open && effect != gate.EffectWrite {
		policy.Content = []string{"*"}
	}
	return policy
}

func draftArguments(name words, effect gate.Effect, arguments []argument) gate.ToolPolicy {
	policy := gate.ToolPolicy{Effect: effect}
	// Such a call goes somewhere, so if no name says where, any plain argument may.
	guess := (needsTarget[effect] || name.has(operatingVerbs)) && !slices.ContainsFunc(arguments, func(a argument) bool {
		_, ok := a.destinationKind(name, effect)
		return ok
	})
	for _, a := range arguments {
		kind, ok := a.destinationKind(name, effect)
		switch {
		case ok:
			policy.Destinations = append(policy.Destinations, gate.Destination{Argument: a.path, Kind: kind})
		case guess && a.mayBeTarget():
			policy.Destinations = append(policy.Destinations, gate.Destination{Argument: a.path, Kind: gate.KindName})
		case effect != gate.EffectWrite && a.carriesText(name):
			policy.Content = append(policy.Content, a.path)
		}
	}
	return policy
}

type hints struct{ readOnly, changes, closedWorld bool }

func readHints(tool gate.Tool) hints {
	annotations, _ := tree.JSON(tool.Annotations) // none that parse is none
	is := func(key, value string) bool {
		hint := annotations.Child(key)
		return hint != nil && hint.Kind == tree.Literal && hint.Text == value
	}
	return hints{
		readOnly:    is("readOnlyHint", "true"),
		changes:     is("readOnlyHint", "false") || is("destructiveHint", "true") && !is("readOnlyHint", "true"),
		closedWorld: is("openWorldHint", "false"),
	}
}

// draftReader covers two things that a reading tool may also do: save its answer
// to a file, and list file names.
func draftReader(name words, arguments []argument, h hints) gate.ToolPolicy {
	for _, a := range arguments {
		output := a.name.has(outputWords) && pathArguments[a.name.last()]
		if output || a.path == "filename" && !name.has(fileNouns) && name.has(browserNouns) {
			return gate.ToolPolicy{Effect: gate.EffectWrite, Destinations: []gate.Destination{{Argument: a.path, Kind: gate.KindPath}}}
		}
	}
	policy := gate.ToolPolicy{Effect: gate.EffectRead}
	fileName := func(path string) gate.Field {
		return gate.Field{Path: path, Label: gate.LabelMeta, Kind: gate.KindPath}
	}
	switch {
	case name.has(folderNouns) && slices.Contains(name, "tree"):
		policy.Result = gate.ResultPolicy{Format: gate.FormatJSON, Fields: []gate.Field{fileName("*")}}
	case name.has(folderNouns) && slices.Contains(name, "list"),
		h.closedWorld && name.last() == "files" && name.has(listingVerbs):
		policy.Result = gate.ResultPolicy{
			Format: gate.FormatLines, Fields: []gate.Field{fileName("FILE"), fileName("DIR"), fileName("line")},
		}
	}
	return policy
}

// words is a name, split and in lower case.
type words []string

// splitName splits a tool's name, keeping together what reads as one word.
func splitName(name string) words {
	var joined words
	for _, word := range splitWords(name) {
		if compound, ok := compounds[joined.last()+" "+word]; ok {
			joined[len(joined)-1] = compound
		} else {
			joined = append(joined, word)
		}
	}
	return joined
}

func splitWords(name string) words {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		// "sendHTTPRequest" has three words, and "userIDs" two.
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || i+2 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (w words) has(s set) bool {
	return slices.ContainsFunc(w, func(word string) bool { return s[word] })
}

func (w words) last() string {
	if len(w) == 0 {
		return ""
	}
	return w[len(w)-1]
}
