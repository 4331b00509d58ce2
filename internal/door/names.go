package door

import (
	"cmp"
	"context"

	"github.com/vouchgate/vouchgate/decision"
)

// Names is what only a door knows of a request, and its records should say.
type Names struct{ Caller, SessionID, CallID string }

type namesKey struct{}

// WithNames returns a context under which decisions carry these names, and those given earlier.
func WithNames(ctx context.Context, names Names) context.Context {
	earlier, _ := ctx.Value(namesKey{}).(Names)
	return context.WithValue(ctx, namesKey{}, Names{
		Caller:    cmp.Or(names.Caller, earlier.Caller),
		SessionID: cmp.Or(names.SessionID, earlier.SessionID),
		CallID:    cmp.Or(names.CallID, earlier.CallID),
	})
}

// Name gives a decision the names of a context, where it has none of its own.
func Name(ctx context.Context, d *decision.Decision) {
	if names, ok := ctx.Value(namesKey{}).(Names); ok {
		d.Caller, d.SessionID, d.CallID = names.Caller, cmp.Or(d.SessionID, names.SessionID), cmp.Or(d.CallID, names.CallID)
	}
}
