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
	var finding decision.Finding
	if len(d.Detections) > 0 {
		finding = d.Detections[0]
		if d.Stage == decision.StageTool {
			reason := strings.TrimPrefix(finding.Reason, finding.Rule+": ") // as an operator rule's starts
			fmt.Fprintf(&b, ": %s", printable.Line(strings.TrimSuffix(reason, ".")))
		}
		fmt.Fprintf(&b, " (rule %s)", printable.Line(finding.Rule))
	}
	switch {
	case d.Action == decision.Ask:
		b.WriteString(". This needs the user's approval.")
	case finding.Rule == "arguments.invalid":
		b.WriteString(". Call again with one JSON object that has distinct keys.")
	default:
		b.WriteString(". Do not try another way; tell the user.")
	}
	return b.String()
}
