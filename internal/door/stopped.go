package door

import "context"

type stoppedKey struct{}

// Stopped returns a context under which a refusal is recorded as enforced in observe mode
// too. It is for what a door has no way to pass on.
func Stopped(ctx context.Context) context.Context { return context.WithValue(ctx, stoppedKey{}, true) }

// IsStopped reports whether a context comes from [Stopped].
func IsStopped(ctx context.Context) bool { return ctx.Value(stoppedKey{}) != nil }
