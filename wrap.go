package vouchgate

import (
	"context"
	"strings"
)

// ToolFunc runs a tool.
type ToolFunc func(ctx context.Context, call Call) (Result, error)

// Wrap returns a function that decides each call to the named tool, runs it if it
// is allowed, and records its result or error. A refused call returns a
// [*BlockedError]. The name replaces the call's Tool; pass "" to wrap a function
// that serves several tools.
func (s *Session) Wrap(tool string, run ToolFunc) ToolFunc {
	return func(ctx context.Context, call Call) (Result, error) {
		if tool != "" {
			call.Tool = tool
		}
		if d := s.Authorize(ctx, call); !d.Allowed() {
			return Result{}, &BlockedError{Decision: d, Call: call}
		}
		recorded := Result{Error: true} // if the tool panics
		defer func() { s.Record(call, recorded) }()
		result, err := run(ctx, call)
		if recorded = result; err != nil {
			// A model reads error text too, and an outsider may have written it.
			recorded.Text, recorded.Error = strings.TrimPrefix(result.Text+"\n"+err.Error(), "\n"), true
		}
		return result, err
	}
}
