package gate

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

// A store that nobody asked for must not stop all work when it fails. The session then goes
// on with what this process knows, and takes what the others read for unknown text.

const storeFails = "the session that this gateway shares with others cannot be read or written"

func (s *Session) storeIsOptional() bool {
	store, says := s.store.(interface{ Optional() bool })
	return says && store.Optional()
}

// canGoOnAlone is false for a call that a budget counts, since the others may have spent that.
func (s *Session) canGoOnAlone(ruled operator.Ruling) bool {
	return s.storeIsOptional() && len(ruled.Charges) == 0
}

// goOnAlone takes in what this process has declared and could not store.
func (s *Session) goOnAlone() {
	s.widenGap(GapText, storeFails)
	for s.heeded = max(s.heeded, s.published); s.heeded < len(s.lasting); s.heeded++ {
		s.replay(&s.lasting[s.heeded])
	}
}

// approveShared stores an approval for the other processes, and reports whether it counts.
func (s *Session) approveShared(call Call, ruled operator.Ruling, unusable error) bool {
	alone := s.canGoOnAlone(ruled)
	if unusable != nil && !alone || s.lost != "" || !s.approve(call, ruled) {
		return false
	}
	if unusable == nil {
		unusable = s.append(entry.Entry{Kind: entry.Approved, Call: call})
		s.require(unusable)
	}
	return unusable == nil || alone
}

// decideShared decides a call within a step.
func (s *Session) decideShared(c *pending, unusable error) (d decision.Decision) {
	alone := s.canGoOnAlone(c.ruled)
	switch {
	case unusable == nil:
		d, unusable = s.decideAndStore(c)
	case alone:
		d = s.decide(c)
	}
	if unusable != nil && !alone {
		d = s.decideWithoutStore(c, unusable)
	}
	return d
}
