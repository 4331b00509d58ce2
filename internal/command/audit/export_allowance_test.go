package audit

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

func TestEveryFormatShowsAllowancesAndWhoAnswered(t *testing.T) {
	texts := present(t,
		decision.Decision{Stage: decision.StageTool, Action: decision.Ask, CallID: "1", ToolName: "send_email"},
		decision.AllowanceChange{ID: "A-1", Effect: "Lets it." + hidden},
		decision.Outcome{CallID: "1", Answer: decision.AnswerApproved, AnsweredBy: "desk"},
		decision.AllowanceChange{ID: "A-1", Effect: "Lets it.", Removed: true})
	const added, removed = "The allowance A-1 was added. Lets it.", "The allowance A-1 was removed. It said: Lets it."
	for format, inOrder := range map[string][]string{
		"story": {added, "approved by desk", removed},
		"csv":   {",allowance,", added, ",approved,,,,,desk\n", ",allowance,", removed},
		"ocsf": {
			`"answered_by":"desk"`,
			`"activity_name":"Create"`, `"operation":"allow_add"`, added, `"uid":"A-1"`, `"type_uid":600301`,
			`"activity_name":"Delete"`, `"operation":"allow_remove"`, removed, `"type_uid":600304`,
		},
	} {
		rest := texts[format]
		if strings.ContainsAny(rest, hidden) {
			t.Errorf("%s: %q", format, rest)
		}
		for _, want := range inOrder {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("%s lacks %s:\n%s", format, want, texts[format])
			}
		}
	}
}
