package door

import "context"

type skipAllowsKey struct{}

// SkipAllows returns a context under which a decision is recorded only if it is no allow.
// It is for a door that scans more texts than the ledger should list.
func SkipAllows(ctx context.Context) context.Context {
	return context.WithValue(ctx, skipAllowsKey{}, true)
}

// SkipsAllows reports whether a context comes from [SkipAllows].
func SkipsAllows(ctx context.Context) bool { return ctx.Value(skipAllowsKey{}) != nil }
