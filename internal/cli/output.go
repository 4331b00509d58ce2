package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/template"

	"golang.org/x/term"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/report"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// streams are the standard streams of the process.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// count writes a number with a regular noun.
var count = printable.Count

// say prints one line of results, whatever its arguments hold.
func (s streams) say(format string, args ...any) {
	fmt.Fprintln(s.out, printable.Line(fmt.Sprintf(format, args...)))
}

// warn prints one line on standard error, whatever its arguments hold.
func (s streams) warn(format string, args ...any) {
	fmt.Fprintln(s.err, "vouchgate:", printable.Line(fmt.Sprintf(format, args...)))
}

// report prints one of the templates in reports/.
func (s streams) report(source string, data any) error {
	colours := paletteFor(s.out)
	return report.Write(s.out, source, data, template.FuncMap{
		"bold": func(text string) report.Safe { return report.Safe(colours.Bold(printable.Line(text))) },
		"dim":  func(text string) report.Safe { return report.Safe(colours.Dim(printable.Line(text))) },
		"paint": func(a decision.Action, text string) report.Safe {
			return report.Safe(colours.Action(a, printable.Line(text)))
		},
		"lines": func(text string) []string { return strings.Split(text, "\n") },
		"upper": strings.ToUpper,
	})
}

func (s streams) writeJSON(value any) error {
	line, err := printable.AppendJSONLine(nil, value)
	if err == nil {
		_, err = s.out.Write(line)
	}
	return err
}

// confirm takes no answer for a no.
func (s streams) confirm(question string) bool {
	fmt.Fprint(s.err, question, " [y/N] ")
	answer, _ := bufio.NewReader(s.in).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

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
