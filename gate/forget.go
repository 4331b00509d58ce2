package gate

import "github.com/vouchgate/vouchgate/internal/gate/index"

const (
	// A turn of forgetting comes when the text or the stored entries, or else the index, have grown by so
	// much. Under another limit on text, both are in proportion, but a small limit has a larger share.
	defaultTextTurn, defaultIndexTurn, smallTurn = 16 << 20, 4 << 20, 1 << 20
	turnsInLimit                                 = defaultMaxSessionBytes / defaultTextTurn
	// The traces of forgotten values grow with a larger limit too.
	minTraceBytes = 16 << 20
	// maxUnreturned is how many running calls a turn keeps. So many will never all return.
	maxUnreturned = 1 << 16
)

// sinceTurn says how large the session was after its last turn, and how much it has stored since.
type sinceTurn struct{ weightThen, storedBytes int }

// ForgetOldText is for a session that has no end and sees no request, such as a gateway's. It then does not
// fill up: of the text that it has not met for longest, it keeps only a filter of fixed size. A value that
// may have been in such text is asked about wherever it would have been refused. Approvals, secrets,
// protected places and budgets are kept. A common word or small number counts as dictated only while the
// text that gave it as a value is recent, unless a scanner suspects that. Call it before the session's other methods.
func (s *Session) ForgetOldText() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgets, s.setting.Budgets = true, s.config.Rules.Budgets
	s.index.LetMarksLapse(s.forgetting())
}

// forgetting is false once there is a request, against which any earlier text may count.
func (s *Session) forgetting() bool { return s.forgets && !s.requested }

// forgetIfDue ends a step. It takes a turn, and lets the store drop its entries too.
func (s *Session) forgetIfDue(unusable error) {
	if !s.forgetting() || s.lost != "" {
		return
	}
	limit := s.config.MaxSessionBytes
	textTurn := max(limit/turnsInLimit, min(limit/2, smallTurn))
	indexTurn := max(textTurn/(defaultTextTurn/defaultIndexTurn), min(limit, smallTurn)*indexRatio/2, indexSlack)
	if max(s.textBytes, s.storedBytes) <= textTurn && s.index.Weight()-s.weightThen <= indexTurn {
		return
	}
	s.update(0, s.forget)
	if unusable == nil {
		s.storeCheckpoint()
	}
}

func (s *Session) forget() {
	s.index.Forget(max(minTraceBytes, s.config.MaxSessionBytes/turnsInLimit), &s.inbound, &s.latestRequest, &s.trail.strayed, &s.trail.secrets)
	hostile := map[index.Key]bool{}
	for id := range index.SourceID(s.index.Sources()) {
		if from := s.index.Source(id); s.wasFlagged(from) {
			hostile[s.keyOfText(from.CallID, from.Name)] = true
		}
	}
	if len(s.running) > maxUnreturned {
		s.running, s.doubts = map[index.Key]int{}, map[index.Key]doubt{}
	}
	s.hostile, s.clean, s.textBytes = hostile, cleanTexts{}, 0
	s.sinceTurn = sinceTurn{weightThen: s.index.Weight()}
}
