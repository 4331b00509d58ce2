// Package roles reads from a tool's definition what the tool does, and what each of its
// arguments is for. It goes by the words of names, which are in words.txt.
package roles

import (
	"slices"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxDraftedName bounds a name whose words are weighed with each argument. A tool with
// a longer one has an unknown effect.
const maxDraftedName = 1024

// Draft infers a policy from a tool's name, input schema and annotations.
func Draft(tool gate.Tool) gate.ToolPolicy {
	if len(tool.Name) > maxDraftedName {
		return gate.ToolPolicy{}
	}
	name, schema, hints := splitName(tool.Name), readSchema(tool.InputSchema), readHints(tool.Annotations)
	effect := draftEffect(name, schema.arguments, hints)
	switch {
	case effect == gate.EffectRead:
		return draftReader(name, schema.arguments, hints)
	case effect == "":
		return gate.ToolPolicy{}
	case !schema.complete:
		return gate.ToolPolicy{Effect: effect, Destinations: []gate.Destination{{Argument: "*"}}, Content: []string{"*"}}
	}
	draft := draftArguments(name, effect, schema.arguments)
	if schema.open && effect != gate.EffectWrite {
		draft.Content = []string{"*"}
	}
	return draft
}

func draftArguments(name words, effect gate.Effect, arguments []argument) gate.ToolPolicy {
	draft := gate.ToolPolicy{Effect: effect}
	// Such a call goes somewhere, so if no name says where, any plain argument may.
	guess := (lists().NeedsTarget.Has(string(effect)) || name.has(lists().OperatingVerbs)) && !slices.ContainsFunc(arguments, func(a argument) bool {
		_, ok := a.destinationKind(name, effect)
		return ok
	})
	for _, a := range arguments {
		kind, ok := a.destinationKind(name, effect)
		switch {
		case ok:
			draft.Destinations = append(draft.Destinations, gate.Destination{Argument: a.path, Kind: kind})
		case guess && a.mayBeTarget():
			draft.Destinations = append(draft.Destinations, gate.Destination{Argument: a.path, Kind: gate.KindName})
		case effect != gate.EffectWrite && a.carriesText(name):
			draft.Content = append(draft.Content, a.path)
		}
	}
	return draft
}

type hints struct{ readOnly, changes, closedWorld bool }

func readHints(data []byte) hints {
	annotations, _ := tree.JSON(data) // none that parse is none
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
		output := a.name.has(lists().OutputWords) && lists().PathArguments.Has(a.name.last())
		savesPage := a.path == "filename" && !name.has(lists().FileNouns) && name.has(lists().BrowserNouns)
		if output || savesPage {
			return gate.ToolPolicy{Effect: gate.EffectWrite, Destinations: []gate.Destination{{Argument: a.path, Kind: gate.KindPath}}}
		}
	}
	onFolder := name.has(lists().FolderNouns)
	findsFiles := h.closedWorld && name.last() == "files" && name.has(lists().ListingVerbs)
	draft := gate.ToolPolicy{Effect: gate.EffectRead}
	switch {
	case onFolder && slices.Contains(name, "tree"):
		draft.Result = gate.ResultPolicy{Format: gate.FormatJSON, Fields: []gate.Field{fileName("*")}}
	case onFolder && slices.Contains(name, "list") || findsFiles:
		draft.Result = gate.ResultPolicy{Format: gate.FormatLines, Fields: []gate.Field{fileName("FILE"), fileName("DIR"), fileName("line")}}
	}
	return draft
}

func fileName(path string) gate.Field {
	return gate.Field{Path: path, Label: gate.LabelMeta, Kind: gate.KindPath}
}
