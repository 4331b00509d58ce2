package vouchgate

import "context"

// Recall notes a call from a transcript, for a session that is rebuilt from one. The
// call is decided as by [Session.Authorize], so that its result vouches only if it
// would have been allowed, but nothing is recorded.
func (s *Session) Recall(ctx context.Context, call Call) { s.gate.AuthorizeContext(ctx, call) }

// RecallResult is [Session.Record] with nothing recorded.
func (s *Session) RecallResult(call Call, result Result) { s.gate.Record(call, result) }
