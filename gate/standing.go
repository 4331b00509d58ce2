package gate

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/ident"
)

// Trust notes a standing text of the operator's. The values that it names count as
// allowed. Unlike a request, it does not switch [ModeAuto] to [ModeVouch].
func (s *Session) Trust(text string) {
	s.update(len(text), func() {
		id := s.addSighting(sighting{origin: decision.OriginAllowed, source: "trust"})
		namedIn(text, func(v ident.Value) { s.trust.named[exactKey(v)] = id })
	})
}
