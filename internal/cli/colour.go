package cli

import (
	"os"

	"golang.org/x/term"

	"github.com/vouchgate/vouchgate/decision"
)

// palette colours text for one stream. The zero value leaves text as it is.
// It escapes nothing: pass outside text through printable.Line first.
type palette struct{ enabled bool }

// paletteFor colours only a terminal, and not under NO_COLOR or TERM=dumb.
func paletteFor(stream any) palette {
	return palette{enabled: isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p palette) Bold(text string) string { return p.paint("1", text) }
func (p palette) Dim(text string) string  { return p.paint("2", text) }

// Action paints text in the colour of a verdict.
func (p palette) Action(action decision.Action, text string) string {
	switch action {
	case decision.Allow:
		return p.paint("32", text)
	case decision.Flag, decision.Ask:
		return p.paint("33", text)
	default:
		return p.paint("1;31", text)
	}
}

func (p palette) paint(code, text string) string {
	if !p.enabled {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
