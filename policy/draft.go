package policy

import (
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
)

// Draft infers a policy from a tool's name, schema and annotations. It errs
// towards an effect, and it never guesses that a field of a result vouches.
// Annotations come from the server and often understate, so they can add an
// effect, but never make a tool harmless unless its name agrees.
func Draft(tool gate.Tool) gate.ToolPolicy { return roles.Draft(tool) }
