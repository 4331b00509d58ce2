package decision

import (
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// Refusal returns the text to give a model in place of a result or a text that was
// stopped. It names the rule and, for the gate, the argument and where its value came
// from. It quotes neither the value nor the text that supplied it.
func (d Decision) Refusal() string {
	var b strings.Builder
	b.WriteString("Blocked by Vouchgate")
	var detection Detection
	if len(d.Detections) > 0 {
		detection = d.Detections[0]
		if d.Stage == StageTool && detection.Reason != "" {
			reason := strings.TrimPrefix(detection.Reason, detection.Rule+": ") // as an operator rule's starts
			fmt.Fprintf(&b, ": %s", printable.Line(strings.TrimSuffix(reason, ".")))
		}
		fmt.Fprintf(&b, " (rule %s)", printable.Line(detection.Rule))
	}
	switch {
	case d.Action == Ask:
		b.WriteString(". This needs the user's approval.")
	case detection.Rule == "arguments.invalid":
		b.WriteString(". Call again with one JSON object that has distinct keys, and no more in it than is needed.")
	default:
		b.WriteString(". Do not try another way; tell the user.")
	}
	return b.String()
}
