package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// mostRetreats is how often a cut is moved back before all the text is held.
const mostRetreats = 12

var errTooLong = fmt.Errorf("the text is longer than the %d MiB that are scanned", MaxText>>20)

// Redact returns a model's output with "[masked KIND]" in place of every leak
// that would flag or block it. At a limit it returns an error and no text.
func (s *Scanner) Redact(text string) (string, error) {
	leaks, _, err := s.leaksIn(text)
	if err != nil {
		return "", err
	}
	return masked(text, unmask.Span{End: len(text)}, leaks), nil
}

// leaksIn returns the leaks that count against an output, and whether text
// around it could add to them.
func (s *Scanner) leaksIn(text string) (leaks *leakList, undecided bool, err error) {
	if len(text) > MaxText {
		return nil, false, errTooLong
	}
	p := pass{Scanner: s, stage: decision.StageOutput, doc: Document{Text: text}}
	p.read()
	p.leaks.merge(false)
	return &p.leaks, p.undecided, p.limit
}

// Stream decides which parts of an output can be shown while the rest is still
// being written. It gives no verdict: scan its text for that. It is not safe
// for concurrent use.
type Stream struct {
	scanner *Scanner
	mask    bool
	text    strings.Builder
	// released is how much of the text has been returned, and shown is what was returned for it.
	released int
	shown    strings.Builder
	// tried is how long the text was when a cut was last looked for.
	tried   int
	mayCut  bool
	stalled bool
}

// NewStream returns a Stream that stalls before a leak that may block or, with
// mask set, masks leaks as [Scanner.Redact] does.
func (s *Scanner) NewStream(mask bool) *Stream { return &Stream{scanner: s, mask: mask} }

// Text returns all that was added. It stops one byte past [MaxText], which a scan refuses.
func (s *Stream) Text() string { return s.text.String() }

// Add takes the next chunk and returns the text that has become safe to show.
// Once it reports a stall, it releases nothing more: only a scan of the whole
// text can say whether the rest may be shown.
func (s *Stream) Add(chunk []byte) (safe string, stalled bool) {
	s.text.Write(chunk[:min(len(chunk), MaxText+1-s.text.Len())])
	if s.stalled = s.stalled || s.text.Len() > MaxText; s.stalled {
		return "", true
	}
	// Waiting for held text to grow by an eighth keeps the total cost linear.
	s.mayCut = s.mayCut || slices.ContainsFunc(chunk, unmask.MayEndWord)
	if held := s.tried - s.released; !s.mayCut || held > 64 && s.text.Len()-s.tried < held/8 {
		return "", false
	}
	s.tried, s.mayCut = s.text.Len(), false
	held := s.Text()[s.released:]
	return s.release(held[:s.scanner.settled(held)]), s.stalled
}

func (s *Stream) release(part string) string {
	if part == "" {
		return ""
	}
	leaks, undecided, err := s.scanner.leaksIn(part)
	if s.stalled = err != nil || undecided || !s.mask && leaks.blocks(); s.stalled {
		return ""
	}
	s.released += len(part)
	if s.mask {
		part = masked(part, unmask.Span{End: len(part)}, leaks)
		s.shown.WriteString(part)
	}
	return part
}

// Rest returns what remains to be shown of final, which is the whole text or,
// when masking, its redaction. It reports false if final does not start with
// what has been shown.
func (s *Stream) Rest(final string) (string, bool) {
	if s.mask {
		return strings.CutPrefix(final, s.shown.String())
	}
	return strings.CutPrefix(final, s.Text()[:s.released])
}

// settled returns the length of a start of text that no leak can reach out of,
// whatever follows it.
func (s *Scanner) settled(text string) int {
	for range mostRetreats {
		cut := unmask.Pending(text)
		if cut == len(text) {
			cut = s.pending(text)
		}
		if cut == len(text) || cut == 0 {
			return cut
		}
		text = text[:cut]
	}
	return 0
}

// pending returns the first offset from which text, as written or as decoded,
// could still become a leak.
func (s *Scanner) pending(text string) int {
	cut := readLinks(text, func(link) {})
	classes := s.outputClasses()
	err := unmask.Walk(text, func(v *unmask.View) (none unmask.Hints) {
		tail := unmask.Span{Start: min(unmask.Pending(v.Text), secret.Pending(v.Text, classes)), End: len(v.Text)}
		for i := range s.canaries {
			partial := s.canaries[i].find(v.Text, func(unmask.Span) {})
			tail.Start = min(tail.Start, partial)
		}
		if tail.Start < tail.End && v.Continues(tail, len(text)) {
			source, _ := v.Original(tail)
			cut = min(cut, source.Start)
		}
		return none
	})
	if err != nil {
		return 0
	}
	return cut
}
