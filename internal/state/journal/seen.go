package journal

import (
	"crypto/sha256"
	"slices"
	"strconv"

	"github.com/vouchgate/vouchgate/gate"
)

// MaxSeen bounds the digests that a session keeps of what it has seen.
const MaxSeen = 1 << 21

// seen is what a session remembers only by its digest.
type seen struct {
	times map[Digest]int
	// messages holds the events of each message that a list has had.
	messages map[Digest][]Digest
	digests  int
}

// TimesSeen returns how often [Seen] notes have held a digest.
func (s *seen) TimesSeen(digest Digest) int { return s.times[digest] }

// HasSeen reports whether any has.
func (s *seen) HasSeen(digest Digest) bool { return s.times[digest] > 0 }

// IsFull reports that no more digests are to be noted.
func (s *seen) IsFull() bool { return s.digests >= MaxSeen }

// EventsOf returns the digests that a [Listed] note gave a message.
func (s *seen) EventsOf(message Digest) (events []Digest, known bool) {
	events, known = s.messages[message]
	return events, known
}

// SeenNote returns the note that adds digests to those that were seen.
func SeenNote(digests ...Digest) *Note {
	n := &Note{Kind: Seen}
	for _, digest := range digests {
		n.Data = append(n.Data, digest[:]...)
	}
	return n
}

// ListedNote returns the note that gives a message its events.
func ListedNote(message Digest, events []Digest) *Note {
	return &Note{Kind: Listed, Key: message, Data: SeenNote(events...).Data}
}

// MessageKey identifies a message by its bytes.
func MessageKey(format string, message []byte) Digest {
	sum := sha256.Sum256(message)
	return DigestOf(format, string(sum[:]))
}

// ListedMark is seen once a list of messages has had the call.
func (e *Entry) ListedMark() Digest { return DigestOf("listed", e.DecisionID) }

// ForgottenMark is seen for each call that was decided, and dropped before a list had it.
func ForgottenMark(call gate.Call, returned bool) Digest {
	return DigestOf("forgotten", strconv.FormatBool(returned), call.ID, call.Tool)
}

func (s *seen) see(digest Digest) {
	if s.times == nil {
		s.times = map[Digest]int{}
	}
	s.times[digest]++
	s.digests++
}

func (s *seen) applySeen(n *Note) (understood bool) {
	if len(n.Data)%len(Digest{}) != 0 {
		return false
	}
	var events []Digest
	for digest := range slices.Chunk(n.Data, len(Digest{})) {
		if n.Kind == Seen {
			s.see(Digest(digest))
		} else {
			events = append(events, Digest(digest))
		}
	}
	if n.Kind == Listed {
		if s.messages == nil {
			s.messages = map[Digest][]Digest{}
		}
		s.messages[n.Key] = events
		s.digests += 1 + len(events)
	}
	return true
}

func (s *seen) writeSeen(write func(*Note)) {
	var all []Digest
	for digest, times := range s.times {
		for range times {
			all = append(all, digest)
		}
	}
	write(SeenNote(all...))
	for message, events := range s.messages {
		write(ListedNote(message, events))
	}
}
