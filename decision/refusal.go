package decision

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// Refusal returns the text to give a model in place of a result or a text that was
// stopped. It names the rule and, for the gate, the argument and where its value came
// from. It quotes neither the value nor the text that supplied it.
func (d Decision) Refusal() string {
	var detection Detection
	var reason, rule string
	if len(d.Detections) > 0 {
		detection = d.Detections[0]
		rule = " (rule " + printable.Line(detection.Rule) + ")"
	}
	if d.Stage == StageTool && detection.Reason != "" {
		reason = strings.TrimPrefix(detection.Reason, detection.Rule+": ") // as an operator rule's starts
		reason = ": " + printable.Line(strings.TrimSuffix(reason, "."))
	}
	next := "Do not try another way; tell the user."
	switch {
	case d.Action == Ask:
		next = "This needs the user's approval."
	case detection.Rule == "arguments.invalid":
		next = "Call again with one JSON object that has distinct keys, and no more in it than is needed."
	}
	return "Blocked by Vouchgate" + reason + rule + ". " + next
}
