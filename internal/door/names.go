package door

import (
	"cmp"
	"context"

	"github.com/vouchgate/vouchgate/decision"
)

// Names is what only a door knows of a request, and its records should say.
type Names struct{ Caller, SessionID, CallID, AgentID, ToolName string }

type namesKey struct{}

// WithNames returns a context under which decisions carry these names, and the caller
// and session that were given earlier.
func WithNames(ctx context.Context, names Names) context.Context {
	earlier, _ := ctx.Value(namesKey{}).(Names)
	names.Caller, names.SessionID = cmp.Or(names.Caller, earlier.Caller), cmp.Or(names.SessionID, earlier.SessionID)
	return context.WithValue(ctx, namesKey{}, names)
}

// Name gives a decision the names of a context, where it has none of its own.
func Name(ctx context.Context, d *decision.Decision) {
	if names, ok := ctx.Value(namesKey{}).(Names); ok {
		d.Caller, d.SessionID, d.CallID = names.Caller, cmp.Or(d.SessionID, names.SessionID), cmp.Or(d.CallID, names.CallID)
		d.AgentID, d.ToolName = cmp.Or(d.AgentID, names.AgentID), cmp.Or(d.ToolName, names.ToolName)
	}
}
