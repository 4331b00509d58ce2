package vouchgate

import (
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/printable"
)

// Refusal returns the text to give a model in place of the result of a refused
// call. It names the rule and, for the gate, the argument and where its value
// came from. It quotes neither the value nor the text that supplied it.
func Refusal(d decision.Decision) string {
	var b strings.Builder
	b.WriteString("Blocked by Vouchgate")
	if len(d.Detections) > 0 {
		finding := d.Detections[0]
		if d.Stage == decision.StageTool {
			fmt.Fprintf(&b, ": %s", printable.Line(strings.TrimSuffix(finding.Reason, ".")))
		}
		fmt.Fprintf(&b, " (rule %s)", printable.Line(finding.Rule))
	}
	if d.Action == decision.Ask {
		b.WriteString(". This needs the user's approval.")
	} else {
		b.WriteString(". Do not try another way; tell the user.")
	}
	return b.String()
}
