package hook

import (
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// taggedCommand is how Claude Code writes down a slash command that the user typed.
var taggedCommand = wordlist.Pattern(`(?s)^\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?([^<\s]+)</command-name>\s*` +
	`(?:<command-message>[^<]*</command-message>\s*)?(?:<command-args>(.*?)</command-args>)?`)

func (e *event) readPrompt(o *jsonx.Object) {
	o.Require("prompt")
	e.prompt = o.Text("prompt")
	if strings.Contains(e.prompt, "<command-name>") {
		e.prompt = taggedCommand().ReplaceAllString(e.prompt, "/$1 $2\n")
	}
	source := o.Name("source") // one that is new may be anybody
	e.relayed = source != "" && source != "user" && source != "sdk"
}

func (h *handler) takePrompt() (v verdict) {
	if h.agent != "" {
		return v // a subagent's prompt is the agent's words, which add nothing to what it has read
	}
	if h.noted.Transcript != "" {
		h.session.Answer(lastCopilotMessage(h.noted.Transcript))
	}
	switch replies, isReply := questionReplies(h.prompt); {
	case h.relayed, isReply && (h.host != Codex || len(replies) == 0):
		h.session.Relay(h.prompt)
	case isReply:
		v.forUser = h.hear(exchangesOf(replies))
	default:
		v.forUser = h.session.Hear(h.prompt)
	}
	h.noted.LastRead, h.noted.Transcript = time.Now(), ""
	h.saveConversation()
	return v
}

// hasLastWords reports whether the end of a turn says what the agent told the user. A
// subagent speaks only to its parent.
func (e *event) hasLastWords() bool {
	return e.agent == "" && e.conversation != "" && (e.lastWords != "" || e.host == Copilot && e.transcript != "")
}

func (h *handler) takeLastWords() {
	if h.lastWords != "" {
		h.session.Answer(h.lastWords)
		return
	}
	h.noted.Transcript = h.transcript
	h.saveConversation()
}

// noteDelegation reports a prompt that the agent wrote for a subagent or for later,
// since the host may submit it as if the user had typed it.
func (h *handler) noteDelegation() {
	if h.mcp || strings.Contains(strings.ToLower(h.call.Tool), "fetch") {
		return
	}
	args := jsonx.ParseShallow(h.call.Args)
	for _, key := range []string{"prompt", "message", "objective", "condition"} {
		if text := args.TextAt(key); text != "" {
			h.session.Delegate(text)
		}
	}
}
