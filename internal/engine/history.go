package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// listedEvent is an event of a list of messages.
type listedEvent struct {
	// Event is nil as long as its message has not been parsed.
	*transcript.Event
	digest journal.Digest
	// message and position say where it stands. inKnownMessage is true if an earlier list had those very bytes.
	message, position     int
	inKnownMessage, isNew bool
	// own is a new event without what it repeats of earlier ones.
	own *transcript.Event
}

// fingerprint is a digest that starts with the event's kind, so that a known message needs no parsing.
func fingerprint(e *transcript.Event) journal.Digest {
	whole := e.Digest()
	whole[0] = byte(e.Kind)
	return journal.Digest(whole[:])
}

func (e *listedEvent) kind() transcript.Kind { return transcript.Kind(e.digest[0]) }

func (e *listedEvent) byModel() bool {
	return e.kind() == transcript.Answer || e.kind() == transcript.Call
}

// history is the taking in of one list.
type history struct {
	*Session
	reader   transcript.Reader
	messages []jsontext.Value
	parsed   map[int][]transcript.Event
	pieces   int
	events   []listedEvent
}

// History takes in what the session has not seen of a conversation.
func (s *Session) History(ctx context.Context, format transcript.Format, messages []byte) (err error) {
	s.oneHistory.Lock()
	defer s.oneHistory.Unlock()
	h := history{Session: s, reader: transcript.Reader{Format: format}, parsed: map[int][]transcript.Event{}}
	fault := s.Together(func() {
		var fresh []*listedEvent
		s.locked(func() { fresh, err = h.findNew(messages) })
		if err == nil {
			h.takeIn(WithScope(ctx, Scope{SkipAllows: true}), fresh)
			return
		}
		err = fmt.Errorf("the history cannot be read: %w", err)
		s.Adding(func(g *gate.Session) { g.NoteGap(gate.GapAnything, err.Error()) })
	})
	return cmp.Or(err, fault)
}

// findNew returns the events that no earlier list had, parsed. The caller holds the lock.
func (h *history) findNew(list []byte) (fresh []*listedEvent, err error) {
	if !h.reader.Format.IsKnown() {
		return nil, fmt.Errorf("the format %s is not known: use openai, responses, anthropic or gemini", jsonx.Quote(string(h.reader.Format)))
	}
	if h.journal.IsFull() {
		return nil, fmt.Errorf("the session remembers %d messages and events already: start a new conversation", journal.MaxSeen)
	}
	if h.messages, err = jsonx.ParseList(list, transcript.MaxMessages); err != nil {
		return nil, fmt.Errorf("%w: send the messages as one list, without the oldest if it is too long", err)
	}
	for i := range h.messages {
		if err := h.addEventsOf(i); err != nil {
			return nil, err
		}
	}
	h.markUnseen()
	h.markRepeated()
	for i := range h.events {
		e := &h.events[i]
		if !e.isNew {
			continue
		}
		events, err := h.parse(e.message)
		if err != nil {
			return nil, err
		}
		if e.position < len(events) { // another release may have read more into it
			e.Event, fresh = &events[e.position], append(fresh, e)
		}
	}
	return fresh, h.findOwnWords()
}

func (h *history) parse(message int) ([]transcript.Event, error) {
	if events, done := h.parsed[message]; done {
		return events, nil
	}
	read, err := h.reader.Read(h.messages[message])
	if err != nil {
		return nil, fmt.Errorf("messages[%d]: %w", message, err)
	}
	h.pieces += read.Pieces
	if h.pieces > transcript.MaxPieces {
		return nil, fmt.Errorf("%w that are new: send it in several steps", transcript.ErrTooManyPieces)
	}
	h.parsed[message] = read.Events
	return read.Events, nil
}

func (h *history) addEventsOf(message int) error {
	sum := sha256.Sum256(h.messages[message])
	key := journal.DigestOf(string(h.reader.Format), string(sum[:]))
	digests, known := h.journal.Messages[key]
	if !known {
		events, err := h.parse(message)
		if err != nil {
			return err
		}
		for i := range events {
			digests = append(digests, fingerprint(&events[i]))
		}
		h.journal.Add(journal.Note{Kind: journal.Listed, Key: key, Digests: digests})
	}
	for position, digest := range digests {
		h.events = append(h.events, listedEvent{digest: digest, message: message, position: position, inKnownMessage: known})
	}
	return nil
}

// markUnseen marks each event that this list has more often than the session has taken it in.
func (h *history) markUnseen() {
	times := make(map[journal.Digest]int, len(h.events))
	for i := range h.events {
		e := &h.events[i]
		times[e.digest]++
		e.isNew = times[e.digest] > h.journal.TimesSeen[e.digest]
	}
}

// markRepeated marks what counting misses in a list that was trimmed: a familiar result after a
// new call, and a familiar "yes" to new words of the model's. If the model's next turn is old,
// those words were a summary, and what follows them is old too.
func (h *history) markRepeated() {
	var afterNewCall, afterNewWords bool
	var replies []*listedEvent
	settle := func(areNew bool) {
		for _, reply := range replies {
			reply.isNew = reply.isNew || areNew
		}
		replies = nil
	}
	for i := range h.events {
		switch e := &h.events[i]; {
		case e.byModel():
			settle(e.isNew)
			afterNewCall, afterNewWords = e.isNew && e.kind() == transcript.Call, e.isNew && !e.inKnownMessage
		case e.kind() == transcript.Result && afterNewCall:
			e.isNew = true
		case e.kind() == transcript.Request && afterNewWords:
			replies = append(replies, e)
		}
	}
	settle(true)
}

// takeIn notes the events as seen only at its end, so that a crash loses none.
func (h *history) takeIn(ctx context.Context, fresh []*listedEvent) {
	calls := h.pairCalls(fresh)
	var seen []journal.Digest
	for _, e := range fresh {
		switch call := calls[e]; e.Kind {
		case transcript.Tool:
			h.DeclareTools(ctx, []gate.Tool{*e.Tool})
		case transcript.Call:
			if call.isPending {
				continue
			} else if call.state == 0 {
				h.Recall(ctx, call.Call)
			}
		case transcript.Result:
			h.takeResult(ctx, call, e.Event)
		default:
			h.takeText(ctx, e)
		}
		seen = append(seen, e.digest)
	}
	if len(seen) > 0 {
		h.locked(func() { h.see(seen...) })
	}
}

// onlyRecorded is the delivery of a text that is in the model's list already.
var onlyRecorded = Delivery{CannotReplace: true, CannotWarn: true}

func (h *history) takeText(ctx context.Context, e *listedEvent) {
	told := toldDigest(e.Kind, e.Text)
	var wasTold bool
	h.locked(func() {
		// A document does not become the user's or the operator's word by standing in their message.
		isDocument := e.Kind != transcript.Document && h.journal.TimesSeen[toldDigest(transcript.Document, e.Text)] > 0
		wasTold = isDocument || h.claim(told)
	})
	if wasTold {
		return
	}
	e.own.Tell(h.Session)
	h.locked(func() { h.claim(told) }) // or this telling would stand for the next such text
	if e.Kind == transcript.Document {
		h.Screen(ctx, "", e.Document(), onlyRecorded)
	}
}

func toldDigest(kind transcript.Kind, text string) journal.Digest {
	digest := fingerprint(&transcript.Event{Kind: kind, Text: text})
	return journal.DigestOf("told", string(digest[:]))
}

// tell gives the gate a text, and remembers that a list which has it brings nothing new.
func (s *Session) tell(kind transcript.Kind, text string, add func(*gate.Session)) {
	told := toldDigest(kind, text)
	_ = s.Together(func() { // the gate refuses effects while the store fails
		s.Adding(add)
		s.locked(func() {
			if !s.journal.IsFull() {
				s.see(told)
			}
		})
	})
}

// claim reports whether the session has seen something more often than lists have accounted
// for, and if so accounts for it once more. The caller holds the lock.
func (s *Session) claim(seen journal.Digest) bool {
	claimed := journal.DigestOf("claimed", string(seen[:]))
	if s.journal.TimesSeen[seen] <= s.journal.TimesSeen[claimed] {
		return false
	}
	s.see(claimed)
	return true
}
