package vouchgate

import (
	"cmp"
	"context"
	"strings"
)

// ToolFunc runs a tool.
type ToolFunc func(ctx context.Context, call Call) (Result, error)

// Wrap returns a function that decides each call to the named tool, runs it if it is allowed,
// and passes its result or error through [Session.Receive]. A refused call returns a
// [*BlockedError]. The name replaces the call's Tool; pass "" to wrap a function
// that serves several tools.
func (s *Session) Wrap(tool string, run ToolFunc) ToolFunc {
	return func(ctx context.Context, call Call) (Result, error) {
		call.Tool = cmp.Or(tool, call.Tool)
		if d := s.Authorize(ctx, call); !d.Allowed() {
			return Result{}, &BlockedError{Decision: d, Call: call}
		}
		returned := false
		defer func() {
			if !returned { // the tool panicked
				s.Record(call, Result{Error: true})
			}
		}()
		result, err := run(ctx, call)
		returned = true
		if err == nil {
			result, _ = s.Receive(ctx, call, result)
			return result, nil
		}
		// A model reads error text too, and an outsider may have written it.
		failure := Result{Text: strings.TrimPrefix(result.Text+"\n"+err.Error(), "\n"), Data: result.Data, Error: true}
		_, screening := s.Receive(ctx, call, failure)
		if shown := screening.Apply(Result{Text: err.Error()}).Text; shown != err.Error() {
			err = screenedError{shown, err}
		}
		if result.Text != "" || result.Data != nil {
			result = screening.Apply(result)
		}
		return result, err
	}
}

// screenedError is a tool's error as the model may read it.
type screenedError struct {
	shown string
	cause error
}

func (e screenedError) Error() string { return e.shown }
func (e screenedError) Unwrap() error { return e.cause }
