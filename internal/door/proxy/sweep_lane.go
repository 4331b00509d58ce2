package proxy

import (
	"regexp"
	"strings"

	"github.com/vouchgate/vouchgate"
)

// longestStart is how much of a lane's end is taken for the possible start of a leak, where the
// scanner alone would wait for a word to end.
const longestStart = 256

// lane follows one field through the events of a stream, in case its strings are pieces of one text.
type lane struct {
	// flows is set where pieces are the custom: in a delta, and in prose.
	flows, isProse bool
	written        strings.Builder
	last           string
	// writer is nil while the lane rests. It has been given written from start on.
	writer *vouchgate.OutputWriter
	start  int
	// scanned is how much the scanner has released, and safe how much may be shown.
	scanned, safe int
	// withheld is set by a leak. The first string that is taken out gets the notice.
	withheld bool
	notice   string
	// isNoise is set for a field of ever new tokens, which are only checked alone.
	isNoise bool
	// batch is the latest upstream event that had the field.
	batch int
	// listed is set while the outbox has it among those that wait.
	listed bool
}

// Write takes what the scanner releases.
func (l *lane) Write(released []byte) (int, error) {
	l.scanned += len(released)
	l.safe = max(l.safe, l.scanned)
	return len(released), nil
}

func (l *lane) waits() bool { return !l.withheld && l.safe < l.written.Len() }

// extend takes the field's next string.
func (a *answer) extend(l *lane, next string) {
	const shortestRepeat = 8 // a shorter piece may come twice by chance
	more, repeatsAll := strings.CutPrefix(next, l.written.String())
	repeatsLast := next == l.last && len(next) >= shortestRepeat && !l.isProse
	isConstant := repeatsAll && more == "" || repeatsLast
	l.last = next
	if l.withheld || l.isNoise || next == "" {
		return
	} else if isConstant {
		a.rest(l)
		return
	}
	l.written.WriteString(more)
	if l.writer == nil {
		l.writer, l.scanned = a.conversation.session.NewOutputWriter(a.skippingAllows, l), l.start
		more = l.written.String()[l.start:]
	}
	_, err := l.writer.Write([]byte(more))
	switch held := l.written.String()[l.scanned:]; {
	case err != nil:
		a.rest(l)
	case !l.flows && len(held) > longestStart:
		a.rest(l)
		l.isNoise = !strings.ContainsAny(next, " \n")
	case l.isProse:
	case a.isPlainWords(held):
		l.safe = l.written.Len()
	case len(held) > longestStart && !strings.ContainsAny(held[:longestStart], " \n"):
		l.safe = l.written.Len() - longestStart // a stamp on each delta must not hold up the whole answer
	}
}

var plainWords = regexp.MustCompile(`^[ .,]*([A-Z]?[a-z]+[ .,!?]+)*([A-Z]?[a-z]+)?$`)

// isPlainWords reports an unfinished text that shows nothing of a secret, whatever follows it.
func (a *answer) isPlainWords(text string) bool {
	if len(text) > longestStart || !plainWords.MatchString(text) {
		return false
	}
	const canaryStart = 2
	return a.Canary == "" || !strings.Contains(lettersOf(text), a.canaryLetters[:min(canaryStart, len(a.canaryLetters))])
}

// rest decides on a lane's text so far. If the field goes on after all, its end is scanned again with what follows.
func (a *answer) rest(l *lane) {
	if l.writer == nil {
		return
	}
	a.countScan()
	l.start = max(l.scanned, l.written.Len()-longestStart)
	err := l.writer.Close()
	d := l.writer.Decision()
	a.countFinding(&d)
	if err != nil {
		l.withheld, l.notice = true, a.withheld("the rest of a field of an answer", "the rest of this text", &d)
	}
	l.writer = nil
}
