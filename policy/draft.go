package policy

import "github.com/vouchgate/vouchgate/gate"

// Draft infers a policy from a tool's definition.
func Draft(gate.Tool) gate.ToolPolicy { return gate.ToolPolicy{} }
