package proxy

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/toolcall"
)

// This file finds, in the user's role, a prompt that a model wrote for another agent.

const (
	// A program hands a text on at once, and a call's for as long as the call runs.
	handOverTime, longestCall = 2 * time.Minute, time.Hour
	// maxSearched bounds the bytes of a request's words that are searched, and searchRatio the work for each.
	maxSearched, searchRatio = 4 << 20, 64
)

func (t *passedText) isRunning(now time.Time) bool {
	return t.call != nil && !t.call.returned.Load() && now.Sub(t.at) < longestCall
}

// mayBeRepeated is true for a while after a call has returned, since that may only have started the agent.
func (t *passedText) mayBeRepeated(now time.Time) bool {
	isSpent := t.call != nil && t.call.delegated.Load()
	return t.isRunning(now) || !isSpent && now.Sub(t.at) < handOverTime
}

// repeat is a passed text in the words of a request.
type repeat struct {
	*passedText
	// mayLink is false if the request could as well be somebody else's.
	mayLink bool
}

// words is what one event says in the user's role, flattened.
type words struct {
	turn    *turn
	index   int
	flat    string
	repeats []repeat
}

// search is the looking for passed texts in one request.
type search struct {
	*passed
	q   *request
	now time.Time
	// work is how many bytes may still be compared.
	work int
	seen map[*passedText]bool
	// aboutSummary is set for a summary, or a request for one. There an answer need name nothing to be known.
	aboutSummary bool
}

// findDelegation takes from a request's words what a model wrote. It returns the source of that
// if the request begins a conversation, and only one conversation can have sent it.
func (m *passed) findDelegation(q *request, mayLink bool) (parent *source) {
	s := search{passed: m, q: q, now: m.now(), work: searchRatio * min(q.size+1<<14, maxSearched)}
	s.aboutSummary = q.wantsSummary()
	found := s.repeatingWords(mayLink)
	for _, w := range found {
		for _, r := range w.repeats {
			mayLink = mayLink && r.mayLink && (parent == nil || parent.past == r.past || parent.history == r.history)
			if parent == nil || r.turns >= parent.turns {
				parent = r.source
			}
		}
	}
	if mayLink = mayLink && parent != nil && s.work >= 0; mayLink {
		_, mayLink = m.pastOf(q, parent)
	}
	for _, w := range found {
		s.retell(w, mayLink)
	}
	if !mayLink {
		return nil
	}
	return parent
}

// repeatingWords searches the newest words and, if asked, the opening ones.
// Words that it cannot search to their end may be a model's, so they become outside text.
func (s *search) repeatingWords(withOpening bool) (found []words) {
	room := maxSearched
	for i := range s.q.turns {
		t := &s.q.turns[i]
		withOpening = withOpening && !t.ByModel
		for index, e := range t.Events {
			if e.Kind != transcript.Request || !withOpening && i < s.q.newest {
				continue
			}
			whole := e.Passages[0].Whole() // a prompt may have a wrapper in it, which divides it
			if len(whole) > room {
				t.retell(index, outsideText(e.Text))
				continue
			}
			repeats := s.repeatsIn(flatten(whole))
			if room -= len(whole); s.work < 0 {
				t.retell(index, outsideText(e.Text))
			} else if len(repeats) > 0 {
				found = append(found, words{t, index, flatten(e.Text), repeats})
			}
		}
	}
	return found
}

var wordBytes = ascii.SetOf(ascii.Alphanumeric)

// repeatsIn finds a long text wherever a word starts, and a short one only as the whole.
func (s *search) repeatsIn(flat string) (repeats []repeat) {
	s.seen = map[*passedText]bool{}
	for at := 0; at == 0 || at+shortestLink <= len(flat); at = max(at+1, wordBytes.Skip(flat, at)) {
		if at > 0 && flat[at] == ' ' {
			continue
		}
		alike, _ := s.texts.Get(s.keyOf(s.q.credentials, flat[at:]))
		for _, t := range alike.texts {
			if s.work--; s.seen[t] || s.work < 0 || len(t.text) > len(flat)-at {
				continue
			}
			if s.work -= len(t.text); !strings.HasPrefix(flat[at:], t.text) {
				continue
			}
			s.seen[t] = true
			if counts, mayLink := s.judge(t); counts {
				repeats = append(repeats, repeat{t, mayLink && s.now.Sub(alike.crowdedAt) > longestCall})
			}
		}
	}
	return repeats
}

// judge reports whether a repeat may be a program's doing and not a person's, and whether it surely is.
func (s *search) judge(t *passedText) (counts, mayLink bool) {
	by := s.q.speaker
	sameTools := by.tools == t.tools
	sameAgent := sameTools && by.system == t.system // which is the one that people type to
	if !t.mayBeRepeated(s.now) || differ(by.endUser, t.endUser) || sameAgent && !t.isRunning(s.now) {
		return false, false
	}
	isUsers, hasRead := s.readPast(t)
	mayLink = !sameAgent && len(t.text) >= shortestLink && !differ(by.name, t.name)
	switch {
	case isUsers, sameAgent && len(t.text) < shortestLink:
		return false, false
	case t.call != nil:
		return true, mayLink
	}
	whole, _ := s.marks.Get(t.whole)
	offersSameTools := sameTools && s.q.fieldInForce("tools") != nil
	isTelling := t.values.areSpecific() || s.aboutSummary
	return hasRead && (isTelling || t.values.isUnknown), mayLink && !whole.isCommon && !offersSameTools && isTelling
}

// readPast reports whether a text only quotes the user of its conversation, and whether that has read outside text.
func (s *search) readPast(t *passedText) (isUsers, hasRead bool) {
	earlier, isWhole := s.pastOf(s.q, t.source)
	s.work -= len(earlier.turns)
	hasRead = t.readUnseen || !isWhole || slices.ContainsFunc(earlier.turns, func(t turn) bool { return t.hasOutsideText() })
	return !t.values.areSuspect() && strings.Contains(latestWords(earlier.turns), t.text), hasRead
}

func (t *turn) hasOutsideText() bool {
	isOutside := func(e transcript.Event) bool { return e.Kind == transcript.Result || e.Kind == transcript.Document }
	for index := range t.Events {
		if slices.ContainsFunc(t.told(index), isOutside) {
			return true
		}
	}
	return false
}

// retell leaves the user only what is around the repeats. Without a link nothing would grant an
// honest request, so there only the values that came from outside text are taken.
func (s *search) retell(w words, isLinked bool) {
	rest := w.flat
	var outside []string
	for _, r := range w.repeats {
		if isLinked && r.call != nil {
			r.call.delegated.Store(true)
		}
		if s.work -= len(rest) * (1 + len(r.values.outside)); s.work < 0 {
			w.turn.retell(w.index, outsideText(w.flat))
			return
		}
		isUntraced := r.values.isUnknown
		for _, value := range r.values.outside {
			isUntraced = isUntraced || r.call == nil && !strings.Contains(strings.ToLower(r.text), strings.ToLower(value))
		}
		if takesAll := isLinked || isUntraced; takesAll && strings.Contains(w.flat, r.text) {
			rest = strings.ReplaceAll(rest, r.text, "\n")
		} else if takesAll {
			rest = "" // it has a part of the repeat
		}
		if isUntraced {
			outside = append(outside, r.text)
		}
		rest = withoutValues(rest, r.values.outside)
		outside = append(outside, r.values.outside...)
	}
	if !isLinked && outside == nil {
		return
	}
	var told []transcript.Event
	if outside != nil {
		told = append(told, outsideText(strings.Join(outside, "\n")))
	}
	if isLinked && s.q.fieldInForce("tools") == nil {
		// An agent without tools needs no grant, and its prompt often quotes a whole conversation.
		told = append(told, outsideText(rest))
	} else if strings.TrimSpace(rest) != "" {
		told = append(told, transcript.Event{Kind: transcript.Request, Text: rest, Guessed: w.turn.Events[w.index].Guessed})
	}
	w.turn.retell(w.index, told...)
}

// withoutValues blanks each value in a text, whatever its case. The gate may have shortened one, so the rest of its word goes too.
func withoutValues(text string, values []string) string {
	lower, blanked := lowerASCII(text), []byte(text)
	for _, value := range values {
		start, isCut := strings.CutSuffix(value, "…")
		sought := lowerASCII(start)
		for at := 0; len(sought) > 0; {
			next := bytes.Index(lower[at:], sought)
			if next < 0 {
				break
			}
			end := at + next + len(sought)
			for at += next; at < end || isCut && at < len(lower) && lower[at] != ' '; at++ {
				blanked[at] = ' '
			}
		}
	}
	return string(blanked)
}

// lowerASCII leaves every byte in its place.
func lowerASCII(text string) []byte {
	lower := []byte(text)
	for i, c := range lower {
		lower[i] = ascii.Lower(c)
	}
	return lower
}

// adopt puts a parent's conversation, and its tools, before a request's own.
func (m *passed) adopt(q *request, parent *source) {
	earlier, isWhole := m.pastOf(q, parent)
	var turns []turn
	if tools, err := toolcall.ReadTools(earlier.tools); isWhole && err == nil {
		events := make([]transcript.Event, len(tools))
		for i := range tools {
			events[i] = transcript.Event{Kind: transcript.Tool, Tool: &tools[i]}
		}
		turns = append(turns, ownTurn(parent.tools, int64(2*len(earlier.tools)), events...))
	}
	if isWhole {
		turns = append(turns, earlier.turns...)
	}
	if parent.readUnseen || !isWhole {
		turns = append(turns, unreadTurn())
	}
	q.insert(turns, q.head)
}
