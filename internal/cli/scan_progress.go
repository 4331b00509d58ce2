package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// progress keeps one status line on a terminal during long work. A nil
// *progress shows nothing.
type progress struct {
	terminal io.Writer
	width    func() int

	mu      sync.Mutex
	status  string
	drawn   int // columns to wipe
	stopped bool
}

// startProgress returns nil unless the line is wanted and stream is a terminal.
func startProgress(stream io.Writer, wanted bool) *progress {
	const quiet, interval = 700 * time.Millisecond, 150 * time.Millisecond
	file, ok := stream.(*os.File)
	if !ok || !wanted || !isTerminal(file) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	p := &progress{terminal: file, status: "Scanning", width: func() int {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
		return 80
	}}
	go func(start time.Time) {
		for time.Sleep(quiet); p.draw(time.Since(start)); {
			time.Sleep(interval)
		}
	}(time.Now())
	return p
}

func (p *progress) set(format string, args ...any) {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.status = fmt.Sprintf(format, args...)
	}
}

// draw reports whether the work goes on.
func (p *progress) draw(elapsed time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return false
	}
	// A line that wraps cannot be wiped. No character is wider than its bytes.
	line := printable.Shorten(fmt.Sprintf("[%s] %s", elapsed.Truncate(time.Second), printable.Line(p.status)), max(0, p.width()-len("…")-1))
	p.drawn = max(p.drawn, len(line))
	fmt.Fprint(p.terminal, "\r", line, strings.Repeat(" ", p.drawn-len(line)))
	return true
}

func (p *progress) wipe() {
	if p.drawn > 0 {
		fmt.Fprint(p.terminal, "\r", strings.Repeat(" ", p.drawn), "\r")
		p.drawn = 0
	}
}

func (p *progress) stop() {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.wipe()
		p.stopped = true
	}
}

// around returns a writer of whole lines that wipes the status line first.
func (p *progress) around(w io.Writer) io.Writer {
	if p == nil {
		return w
	}
	return writerFunc(func(data []byte) (int, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.wipe()
		return w.Write(data)
	})
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(data []byte) (int, error) { return write(data) }

// statOf returns nil for a stream that is no open file.
func statOf(stream any) os.FileInfo {
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return info
		}
	}
	return nil
}

// isPipe reports a stream whose reader may write to the terminal at any time.
func isPipe(stream io.Writer) bool {
	info := statOf(stream)
	return info != nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}
