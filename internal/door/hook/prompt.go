package hook

import (
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// relayTags start the prompts in which a host passes on what an agent, a background
// task or an outsider wrote.
var relayTags = []string{
	"<task-notification", "<teammate-message", "<agent-message", "<cross-session-message", "<channel ",
	"<subagent_notification", "<hook_prompt", "This session is being continued from a previous conversation",
}

// attachmentMarks start what a host has added to the user's words.
var attachmentMarks = []string{"--- Content from referenced files ---", "<hook_context>", "<system-reminder>"}

// takePrompt makes the user's own words the request, and all else outside text.
func (h *handler) takePrompt() (v verdict, err error) {
	if _, delegated := h.journal.latest(noteDelegated, promptDigest(h.prompt)); delegated || h.agent != "" {
		return v, nil // the agent's words add nothing to what it has read
	}
	words, attached := splitPrompt(h.prompt)
	if words, v.forUser, err = h.redeemCodes(words); err != nil {
		return v, err
	}
	if strings.TrimSpace(words) != "" {
		h.session.Request(words)
	}
	if attached != "" {
		h.session.AddContext(vouchgate.Document{Text: attached, Source: "attachment"})
	}
	return v, h.journal.add(noteRequest, digestOf("request"), note{})
}

func splitPrompt(prompt string) (words, attached string) {
	end := len(prompt)
	for _, marks := range [][]string{relayTags, attachmentMarks} {
		for _, mark := range marks {
			if at := strings.Index(prompt[:end], mark); at >= 0 {
				end = at
			}
		}
	}
	return prompt[:end], prompt[end:]
}

func promptDigest(prompt string) digest {
	return digestOf("prompt", strings.Join(strings.Fields(prompt), " "))
}

// noteDelegation remembers a prompt that the agent wrote for a subagent or for later,
// since the host may submit it as if the user had typed it.
func (h *handler) noteDelegation() error {
	args := jsonx.ParseShallow(h.call.Args)
	for _, key := range []string{"prompt", "message"} {
		if text := args.Text(key); text != "" && !h.mcp && !strings.Contains(strings.ToLower(h.call.Tool), "fetch") {
			if err := h.journal.add(noteDelegated, promptDigest(text), note{}); err != nil {
				return err
			}
		}
	}
	return nil
}
