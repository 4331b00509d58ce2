package engine

import (
	"context"
	"errors"
	"io"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/scan"
)

// Redact masks the leaks in an answer, or refuses it.
func (g *Guard) Redact(ctx context.Context, answer string) (string, decision.Decision, error) {
	d, subject := g.inspect(ctx, decision.StageOutput, Document{Text: answer})
	text, safe := g.redact(ctx, answer, &d)
	g.conclude(ctx, &d, subject)
	if !safe {
		return "", d, &BlockedError{Decision: d}
	}
	return text, d, nil
}

func (g *Guard) redact(ctx context.Context, answer string, d *decision.Decision) (text string, safe bool) {
	if !d.Evaluated || d.Action == decision.Allow {
		return answer, d.Evaluated
	}
	text, err := g.scanner.Redact(answer)
	if err != nil {
		return "", false
	}
	if d.Action == decision.Flag || g.Observing() {
		return text, true
	}
	after, _ := g.inspect(ctx, decision.StageOutput, Document{Text: text})
	return text, after.Allowed()
}

// OutputWriter passes a model's answer on while it is being written, and holds
// back only what could still become a leak. It serves one answer and is not safe
// for concurrent use. Always close it: that writes the end of the answer and
// records the decision.
type OutputWriter struct {
	ctx    context.Context
	guard  *Guard
	to     io.Writer
	stream *scan.Stream
	mask   bool
	// stalled is set once the stream waits for the end of the answer.
	stalled, closed bool
	err             error
	verdict         decision.Decision
}

// NewOutputWriter returns a writer that masks leaks, or else stops before one that blocks.
func (g *Guard) NewOutputWriter(ctx context.Context, to io.Writer, mask bool) *OutputWriter {
	return &OutputWriter{ctx: ctx, guard: g, to: to, stream: g.scanner.NewStream(mask), mask: mask}
}

// Write takes the next chunk, which may end anywhere. After an error nothing
// more is passed on, but what is written still counts in the decision.
func (w *OutputWriter) Write(chunk []byte) (int, error) {
	if w.closed {
		return 0, errors.New("vouchgate: the OutputWriter is closed; open a new one for each answer")
	}
	safe, stalled := w.stream.Add(chunk)
	if w.onlyObserves() {
		safe, stalled = string(chunk), false
	}
	w.pass(safe)
	if w.err == nil && stalled && (!w.stalled || len(w.stream.Text()) > scan.MaxText) {
		w.stalled = true
		w.stopIfBlocked()
	}
	return len(chunk), w.err
}

func (w *OutputWriter) onlyObserves() bool { return !w.mask && w.guard.Observing() }

func (w *OutputWriter) pass(text string) {
	if w.err != nil || text == "" {
		return
	}
	var n int
	if n, w.err = io.WriteString(w.to, text); w.err == nil && n < len(text) {
		w.err = io.ErrShortWrite
	}
}

// stopIfBlocked tells the caller early, so that it can stop the model.
func (w *OutputWriter) stopIfBlocked() {
	d, subject := w.guard.inspect(w.ctx, decision.StageOutput, Document{Text: w.stream.Text()})
	if !d.Evaluated || !w.mask && !d.Allowed() {
		d.Seal(subject, w.guard.policySHA256)
		w.err = &BlockedError{Decision: d}
	}
}

// Close decides on all that was written, as a scan of the whole would, records
// that decision and passes on what was held back if it may be shown. It does
// not close the underlying writer.
func (w *OutputWriter) Close() error {
	if w.closed {
		return w.err
	}
	w.closed = true
	text := w.stream.Text()
	d, subject := w.guard.inspect(w.ctx, decision.StageOutput, Document{Text: text})
	safe := d.Allowed() || w.onlyObserves()
	if w.mask {
		text, safe = w.guard.redact(w.ctx, text, &d)
	}
	rest, consistent := w.stream.Rest(text)
	_, stopped := errors.AsType[*BlockedError](w.err)
	if safe && (stopped || !consistent) {
		safe = false
		failClosed(&d, "guard", rule.ErrorStream, "a part of the answer was judged otherwise than the whole, so the rest was withheld")
	}
	w.guard.conclude(w.ctx, &d, subject)
	w.verdict = d
	if !safe {
		w.err = &BlockedError{Decision: d}
	} else if !w.onlyObserves() {
		w.pass(rest)
	}
	return w.err
}

// Decision returns the recorded decision. Before Close it is the zero value,
// which is not allowed.
func (w *OutputWriter) Decision() decision.Decision { return w.verdict }
