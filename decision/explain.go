package decision

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// Explain describes the decision for a person, in lines that are safe to print
// to a terminal. It quotes what was scanned, so do not show it to a model.
func (d Decision) Explain() string {
	lines := []string{d.headline()}
	for _, f := range d.Detections {
		lines = append(lines, f.explain()...)
	}
	for _, p := range d.Provenance {
		lines = append(lines, p.explain())
	}
	for _, r := range d.Remedies {
		lines = append(lines, fmt.Sprintf("  to allow it (%s): %s", r.Scope, r.Command))
	}
	if len(d.Layers) > 0 {
		lines = append(lines, "  layers: "+strings.Join(d.Layers, ", "))
	}
	if d.ID != "" {
		lines = append(lines, "  decision: "+d.ID)
	}
	for i, line := range lines {
		lines[i] = printable.Line(line)
	}
	return strings.Join(lines, "\n")
}

func (d *Decision) headline() string {
	if d.Action == "" {
		return "NO DECISION: not allowed"
	}
	line := fmt.Sprintf("%s %s (risk %.2f)", strings.ToUpper(string(d.Action)), cmp.Or(d.ToolName, string(d.Stage)), d.RiskScore)
	if !d.Evaluated {
		line += ", not evaluated"
	}
	if d.Observed {
		line += ", not enforced"
	}
	return line
}

func (f *Detection) explain() []string {
	lines := []string{fmt.Sprintf("  %s (%.2f): %s", f.Rule, f.Score, f.Reason)}
	e := f.Evidence
	if e.End > e.Start {
		place := strings.TrimSpace(fmt.Sprintf("%s bytes %d-%d", e.Source, e.Start, e.End))
		lines = append(lines, fmt.Sprintf(`    %s: "%s"`, place, e.Excerpt))
	}
	if len(e.Disguises) > 0 {
		lines = append(lines, fmt.Sprintf(`    under %s: "%s"`, strings.Join(e.Disguises, ", "), e.Revealed))
	}
	if f.Advice != "" {
		lines = append(lines, "    note: "+f.Advice)
	}
	return lines
}

func (p *Provenance) explain() string {
	line := fmt.Sprintf(`  %s = "%s": %s`, p.Argument, p.Value, p.Origin)
	if p.Source != "" {
		line += ", from " + p.Source
	}
	if p.CallID != "" {
		line += ", call " + p.CallID
	}
	if p.Field != "" {
		line += ", field " + p.Field
	}
	return line
}
