package events

import (
	"bytes"
	"container/list"
	"context"
	"fmt"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const (
	// maxKept bounds the calls that a session keeps, and the tools that a stream
	// keeps, in bytes. Each also counts for entryOverhead.
	maxKept       = 64 << 20
	entryOverhead = 512
	// An event that names a call by its id has the call's arguments read again. Those
	// over shortArguments bytes are read maxRereads times at most.
	shortArguments, maxRereads = 512, 16
)

// session adds what the stream needs to a Session: later events name a call by
// its id alone.
type session struct {
	*vouchgate.Session
	calls      map[string]*list.Element
	oldest     list.List // of *keptCall
	keptBytes  int
	learned    learned
	incomplete bool
}

type keptCall struct {
	vouchgate.Call
	running bool // allowed, and no result yet
	// ambiguous says that another running call has this id, so that nobody can
	// tell whose result is whose.
	ambiguous bool
	rereads   int
}

// reread returns the call for one more event, and whether it still has its arguments.
func (c *keptCall) reread() (call vouchgate.Call, whole bool) {
	c.rereads++
	if call = c.Call; len(call.Args) > shortArguments && c.rereads > maxRereads {
		call.Args = nil // such a call was never allowed, so its result vouches for nothing
		return call, false
	}
	return call, true
}

func (c *keptCall) size() int {
	return entryOverhead + len(c.ID) + len(c.Tool) + len(c.Server) + len(c.Agent) + len(c.Args)
}

func (c *keptCall) repeatedBy(call vouchgate.Call) bool {
	return c.Tool == call.Tool && c.Server == call.Server && bytes.Equal(c.Args, call.Args)
}

func newSession(guard *vouchgate.Guard, name string, options ...vouchgate.SessionOption) *session {
	if name != "" {
		options = append(options, vouchgate.WithSessionID(name))
	}
	return &session{Session: guard.NewSession(options...), calls: map[string]*list.Element{}, learned: learned{whole: map[toolName]int{}}}
}

func (s *session) lose(cause string) {
	if !s.incomplete {
		s.incomplete = true
		s.MarkIncomplete(cause)
	}
}

func (s *session) authorize(ctx context.Context, call vouchgate.Call, unattended bool) decision.Decision {
	d := s.Authorize(ctx, call)
	if unattended && d.Action == decision.Ask && !d.Allowed() {
		s.Decline(call, decision.AnswerUnanswered)
	}
	s.keep(call, d.Allowed())
	return d
}

func (s *session) keep(call vouchgate.Call, running bool) {
	if call.ID == "" {
		return
	}
	kept := &keptCall{Call: call, running: running}
	if earlier := s.find(call.ID); earlier != nil {
		kept.ambiguous = earlier.ambiguous || earlier.running && !earlier.repeatedBy(call)
		s.forget(earlier)
	}
	// Forgetting is safe: the result of an unknown call vouches for nothing.
	for s.keptBytes += kept.size(); s.keptBytes > maxKept && s.oldest.Len() > 0; {
		s.forget(s.oldest.Front().Value.(*keptCall))
	}
	s.calls[call.ID] = s.oldest.PushBack(kept)
}

func (s *session) find(id string) *keptCall {
	if element, ok := s.calls[id]; ok {
		return element.Value.(*keptCall)
	}
	return nil
}

func (s *session) forget(call *keptCall) {
	s.oldest.Remove(s.calls[call.ID])
	delete(s.calls, call.ID)
	s.keptBytes -= call.size()
}

func (s *session) record(call vouchgate.Call, result vouchgate.Result) {
	switch kept := s.find(call.ID); {
	case kept == nil:
	case kept.ambiguous:
		call = vouchgate.Call{} // recorded as the result of an unknown call
	default:
		call, _ = kept.reread()
		kept.running = false
	}
	s.Record(call, result)
}

// stop returns the whole of a call that will not run, if it was put to the gate.
func (s *session) stop(call vouchgate.Call) vouchgate.Call {
	kept := s.find(call.ID)
	if kept == nil || kept.ambiguous || kept.Tool != call.Tool {
		return call
	}
	kept.running = false
	call, _ = kept.reread()
	return call
}

// approve reports whether the gate took the approval.
func (s *session) approve(id string) (bool, error) {
	kept := s.find(id)
	if kept == nil {
		return false, fmt.Errorf("no call of this session has the id %s: send the call before its approval", jsonx.Quote(id))
	}
	call, whole := kept.reread()
	taken := whole && s.Approve(call)
	kept.running = kept.running || taken
	return taken, nil
}
