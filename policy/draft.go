package policy

import "github.com/vouchgate/vouchgate/gate"

// Draft is [gate.Draft].
func Draft(tool gate.Tool) gate.ToolPolicy { return gate.Draft(tool) }
