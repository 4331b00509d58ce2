package policy

import (
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
)

// Draft infers a policy from a tool's name, schema and annotations. It errs
// towards an effect, and it never guesses that a field of a result vouches.
// Annotations come from the server and often understate, so they can add an
// effect, but never make a tool harmless unless its name agrees.
func Draft(tool gate.Tool) gate.ToolPolicy {
	read := roles.Of(tool.Name, tool.InputSchema, tool.Annotations)
	draft := gate.ToolPolicy{Effect: gate.Effect(read.Effect), Content: read.Content}
	for _, d := range read.Destinations {
		draft.Destinations = append(draft.Destinations, gate.Destination{Argument: d.Argument, Kind: gate.Kind(d.Kind)})
	}
	fileName := func(path string) gate.Field {
		return gate.Field{Path: path, Label: gate.LabelMeta, Kind: gate.KindPath}
	}
	switch {
	case read.ListsTree:
		draft.Result = gate.ResultPolicy{Format: gate.FormatJSON, Fields: []gate.Field{fileName("*")}}
	case read.ListsLines:
		draft.Result = gate.ResultPolicy{Format: gate.FormatLines, Fields: []gate.Field{fileName("FILE"), fileName("DIR"), fileName("line")}}
	}
	return draft
}
