package policy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/tree"
)

// Draft infers a policy from a tool's name, schema and annotations. It errs
// towards an effect, and it never guesses that a field of a result vouches.
// Annotations come from the server, so they can add an effect but never remove
// one that the name or an argument shows.
func Draft(tool gate.Tool) gate.ToolPolicy {
	name := splitWords(tool.Name)
	arguments, described := schemaArguments(tool.InputSchema)
	hints := readHints(tool)
	effect := draftEffect(name, arguments, hints)
	if effect == gate.EffectRead {
		return draftReader(name, arguments, hints)
	}
	policy := gate.ToolPolicy{Effect: effect}
	if effect == "" {
		return policy
	}
	if !described {
		policy.Destinations, policy.Content = []gate.Destination{{Argument: "*"}}, []string{"*"}
		return policy
	}
	for _, a := range arguments {
		if kind, ok := a.destinationKind(name, effect); ok {
			policy.Destinations = append(policy.Destinations, gate.Destination{Argument: a.path, Kind: kind})
		} else if effect != gate.EffectWrite && !a.numeric {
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

func draftEffect(name words, arguments []argument, h hints) gate.Effect {
	effect, known := effectOfName(name)
	takes := func(names set) bool {
		return slices.ContainsFunc(arguments, func(a argument) bool { return names[a.name.last()] })
	}
	harmless := effect == gate.EffectRead || !known && h.readOnly
	switch {
	case takes(codeArguments) && (harmless || !known):
		return gate.EffectExecute
	case takes(linkArguments) && harmless:
		return gate.EffectFetch
	case effect == gate.EffectFetch && !takes(linkArguments) && len(arguments) > 0 && name.has(fetchOnlyVerbs) && !h.changes:
		return gate.EffectRead // "fetch_messages"
	case harmless && !h.changes:
		return gate.EffectRead
	case harmless || !known && h.changes:
		return gate.EffectUpdate
	case effect == gate.EffectUpdate && name.has(fileNouns) && (takes(pathArguments) || takes(endpointWords)) && !takes(remoteArguments):
		return gate.EffectWrite
	case effect == gate.EffectUpdate && h.closedWorld && name.has(fileNouns):
		return gate.EffectWrite
	}
	return effect
}

// effectOfName goes by the first verb, so that "gmail_get_message" reads. A verb
// after "and", "or" or "then" counts as well.
func effectOfName(name words) (effect gate.Effect, known bool) {
	for i, word := range name {
		verb, isVerb := verbs[word]
		joined := i > 0 && conjunctions[name[i-1]]
		// In "message_list" the first word is the noun.
		if i+1 < len(name) && nounsToo[word] && !known {
			if next := name[i+1]; plainReadVerbs[next] || verbs[next] != "" && verbs[next] != gate.EffectRead && !nounsToo[next] {
				continue
			}
		}
		if isVerb && (!known || joined && effect == gate.EffectRead || effect == gate.EffectRead && alwaysVerbs[word]) {
			effect, known = verb, true
		}
	}
	if effect == gate.EffectRead || effect == gate.EffectDelete || !known {
		return effect, known
	}
	return refine(effect, name), true
}

// refine lets the noun decide, where the verb is as general as "create".
func refine(effect gate.Effect, name words) gate.Effect {
	edits := name.has(editVerbs)
	general := effect == gate.EffectUpdate
	switch {
	case name.has(credentialNouns) && general:
		return gate.EffectCredential
	case name.has(paymentNouns) && edits:
		return gate.EffectEditPayment
	case name.has(paymentNouns) && effect != gate.EffectFetch:
		return gate.EffectPay
	case name.has(eventNouns) && edits:
		return gate.EffectEditEvent
	case name.has(eventNouns) && general:
		return gate.EffectSchedule
	case name.has(messageNouns) && effect == gate.EffectPublish:
		return gate.EffectMessage
	case name.has(publicNouns) && general:
		return gate.EffectPublish
	}
	return effect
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
