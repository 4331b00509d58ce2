package gate

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

func (s *localSession) Trust(text string) {
	s.update(len(text), func() {
		id := s.addSighting(sighting{origin: decision.OriginAllowed, source: "trust"})
		namedIn(text, func(v ident.Value) { s.trust.named[exactKey(v)] = id })
	})
}
