package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxShownName bounds a tool's name or a call's id in the gateway's log.
const maxShownName = 80

// mcpLog tells the operator what the gateway does. Each report is one write,
// so that it is not mixed with the server's own log.
type mcpLog struct {
	std     streams
	colours palette
	quiet   bool
}

func (l *mcpLog) Declared(tools []vouchgate.DeclaredTool) {
	if l.quiet {
		return
	}
	var text strings.Builder
	fmt.Fprintf(&text, "vouchgate: policies for %s\n", count(len(tools), "tool"))
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, tool := range tools {
		source := "reviewed"
		if tool.Drafted {
			source = "drafted"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", shownName(tool.Name), source, printable.Line(tool.Policy.String()))
	}
	_ = table.Flush() // writes to memory
	fmt.Fprint(l.std.err, text.String())
}

func (l *mcpLog) Decided(d decision.Decision) {
	if l.quiet {
		return
	}
	subject := shownName(cmp.Or(d.ToolName, "message"))
	if d.Stage == decision.StageContext && d.CallID != "" {
		subject = "result"
	}
	definition := d.Stage == decision.StageContext && d.ToolName != ""
	if definition {
		subject = "definition of " + subject
	}
	if d.CallID != "" {
		subject += " (call " + shownName(d.CallID) + ")"
	}
	switch {
	case d.Action == decision.Allow:
	case slices.Contains(d.Claims.Rules, string(rule.ResultWarned)):
		subject += ", passed on with a warning"
	case slices.Contains(d.Claims.Rules, string(rule.ResultRemoved)):
		subject += ", passed on without the suspect text"
	case d.Observed, d.Action == decision.Flag:
		subject += ", passed on"
	case definition:
		subject += ", hidden"
	case d.Stage == decision.StageContext:
		subject += ", withheld"
	case d.Action == decision.Ask:
		subject += ", needs approval"
	}
	if len(d.Detections) > 0 {
		subject += printable.Line(": " + d.Detections[0].Rule + ": " + d.Detections[0].Reason)
	}
	if len(d.Remedies) > 0 && !d.Observed {
		subject += "\n  to allow it: " + printable.Line(d.Remedies[0].Command)
	}
	fmt.Fprintf(l.std.err, "vouchgate: %s %s\n", l.colours.Action(d.Action, fmt.Sprintf("%-5s", d.Action)), subject)
}

func (l *mcpLog) Dropped(why string) { l.std.warn("%s", why) }

func shownName(name string) string { return printable.Line(printable.Shorten(name, maxShownName)) }
