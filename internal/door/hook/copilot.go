package hook

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/vouchgate/vouchgate"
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

// lastCopilotMessage returns the message that ended the latest turn, which Copilot gives no hook.
// It reaches the transcript only after the hook for the turn's end has run.
func lastCopilotMessage(transcript string) (text string) {
	for _, line := range lastLines(transcript) {
		if !bytes.Contains(line, []byte(`.message"`)) {
			continue
		}
		switch entry := jsonx.Fields(line); entry.TextAt("type") {
		case "user.message":
			text = ""
		case "assistant.message":
			text = entry.TextAt("data", "content")
			if len(jsonx.Elements(entry.At("data", "toolRequests"))) > 0 || entry.Has("agentId") {
				text = "" // it did not end a turn
			}
		}
	}
	return text
}

// joinFirstAncestor puts a subagent into the user's conversation. Copilot names only its parent,
// so a subagent that starts another leaves a note under its own id.
func (h *handler) joinFirstAncestor() error {
	if h.host != Copilot || h.agent == "" {
		return nil
	}
	err := h.withNote(h.conversation, func(s *vouchgate.Session) {
		h.conversation = cmp.Or(jsonx.ParseShallow(s.Note()).TextAt("part_of"), h.conversation)
	})
	if err != nil || h.kind != calling || !words().DelegatingTools.Has(h.call.Tool) || h.agent == h.conversation {
		return err
	}
	return h.withNote(h.agent, func(s *vouchgate.Session) { s.SetNote("", jsonx.Encode(jsonx.Map{"part_of": h.conversation})) })
}

func (h *handler) withNote(conversation string, use func(*vouchgate.Session)) error {
	s, err := h.open(conversation, vouchgate.MostlyAdding())
	if err != nil {
		return err
	}
	return errors.Join(s.Together(func() { use(s) }), s.Close())
}
