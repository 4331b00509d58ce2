package gate

import (
	"cmp"
	"sync/atomic"

	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/leak"
)

// leaked is what a text holds that must not leave or be recorded.
type leaked struct {
	credential      string // its kind
	secret, private index.SourceID
	// unread is set if the text could not be decoded to the end.
	unread error
}

// mask returns what stands for the text in a record, or "" if it may be shown.
func (l leaked) mask() string {
	switch {
	case l.credential != "":
		return "[masked " + l.credential + "]"
	case l.secret != 0:
		return "[masked secret]"
	case l.private != 0:
		return "[masked private]"
	case l.unread != nil:
		return "[masked undecodable]"
	}
	return ""
}

// cleanTexts remembers recent texts with no leak, since deciding, reporting and
// masking one call all ask about the same ones.
type cleanTexts [64]atomic.Uint64

func (s *Session) leakIn(text string) leaked {
	if len(text) < index.MinPiece {
		return leaked{}
	}
	// A text is clean only of the secrets known so far.
	k := uint64(s.index.Fingerprint(text)) + uint64(s.index.Secrets.Len()+s.index.Private.Len())
	remembered := &s.clean[k%uint64(len(s.clean))]
	if remembered.Load() == k {
		return leaked{}
	}
	var found leaked
	found.credential, found.unread = leak.Search(text, func(reading string) {
		found.secret = cmp.Or(found.secret, s.index.Secrets.Find(reading))
		found.private = cmp.Or(found.private, s.index.Private.Find(reading))
	})
	if found == (leaked{}) {
		remembered.Store(k)
	}
	return found
}
