package hook

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// nameCopilotTool tells apart the tools to which Copilot gives one of Claude Code's names.
func (e *event) nameCopilotTool() {
	args := jsonx.ParseShallow(e.call.Args)
	onWindows := strings.HasPrefix(e.cwd, `\\`) || len(e.cwd) > 1 && e.cwd[1] == ':'
	switch {
	case e.call.Tool == "Bash" && onWindows:
		e.call.Tool = "powershell"
	case e.call.Tool != "Edit" && e.call.Tool != "apply_patch":
	case isString(e.call.Args):
		e.call.Tool, e.call.Args = "apply_patch", []byte(jsonx.Encode(jsonx.Map{"input": e.call.Args}))
	case args.Has("input") || args.Has("patch"):
		e.call.Tool = "apply_patch"
	}
}

// forCopilot has no field for the user, who is shown a line of progress instead.
func (e *event) forCopilot(v verdict) (lines []byte) {
	if message := v.allForUser(); message != "" {
		lines = append(jsonx.Encode(jsonx.Map{"type": "progress", "message": message}), '\n')
	}
	reply := jsonx.Map{}
	switch {
	case v.ask: // after a no, the model reads the reason too
		reply["permissionDecision"], reply["permissionDecisionReason"] = "ask", v.refusal
	case v.refusal != "":
		reply["permissionDecision"], reply["permissionDecisionReason"] = "deny", v.refusal
	case v.replacementText != "":
		reply["modifiedResult"] = jsonx.Map{"resultType": "success", "textResultForLlm": v.replacementText}
	case v.notice != "":
		reply["additionalContext"] = v.notice
	default:
		return lines
	}
	return append(append(lines, jsonx.Encode(reply)...), '\n')
}
