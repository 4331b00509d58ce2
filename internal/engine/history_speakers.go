package engine

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/transcript"
)

// listedSpeakers remembers who first said what, of the listed events that this process has needed.
type listedSpeakers struct {
	transcript.Speakers
	noted map[journal.Digest]bool
	life  journal.Life
}

// findOwnWords takes out of each new message what only repeats an earlier result or answer.
// Known messages are parsed for that only once a message is long enough to hold a repeat.
func (h *history) findOwnWords() error {
	if h.speakers.noted == nil || h.speakers.life != h.journal.Life() {
		h.speakers = listedSpeakers{noted: map[journal.Digest]bool{}, life: h.journal.Life()}
	}
	noted := 0
	for i := range h.events {
		e := &h.events[i]
		e.own = e.Event
		switch {
		case e.Event == nil:
		case e.Guessed && slices.ContainsFunc(h.events[max(i-2, 0):min(i+2, len(h.events))], e.isOtherRequest):
			e.own = new(transcript.Event)
		case e.MayRepeat():
			if err := h.noteSpeakers(h.events[noted:i]); err != nil {
				return err
			}
			e.own, noted = h.speakers.Own(e.Event), i
		}
	}
	return nil
}

func (e *listedEvent) isOtherRequest(other listedEvent) bool {
	return other.message != e.message && other.kind() == transcript.Request
}

func (h *history) noteSpeakers(events []listedEvent) error {
	for _, e := range events {
		if h.speakers.noted[e.digest] || e.kind() == transcript.Call {
			continue
		}
		parsed, err := h.parse(e.message)
		if err != nil {
			return err
		}
		if h.speakers.noted[e.digest] = true; e.position < len(parsed) {
			h.speakers.Note(&parsed[e.position])
		}
	}
	return nil
}
