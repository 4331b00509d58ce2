package hook

import (
	"errors"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/policy"
)

// Host is a coding agent. Its name is also that of its profile.
type Host string

// The hosts.
const (
	ClaudeCode Host = "claude-code"
	Codex      Host = "codex"
	Gemini     Host = "gemini-cli"
	Cursor     Host = "cursor"
	Copilot    Host = "copilot"
	OpenCode   Host = "opencode"
)

// HostNames lists the hosts for a person.
const HostNames = "claude-code, codex, copilot, cursor, gemini-cli or opencode"

// ParseHost returns the host of that name.
func ParseHost(name string) (Host, error) {
	for _, host := range []Host{ClaudeCode, Codex, Gemini, Cursor, Copilot, OpenCode} {
		if name == string(host) || name+"-cli" == string(host) {
			return host, nil
		}
	}
	return "", errors.New("choose from " + HostNames)
}

// hostOf believes the payload before the flag, since Cursor and Copilot run Claude Code's hooks too.
func hostOf(o *jsonx.Object, name string, assumed Host) Host {
	has := func(key string) bool { return o.Get(key) != nil }
	// Claude Code sends no time, and a transcript with every event. Copilot names one only when it stops.
	likeCopilot := has("timestamp") && (!o.Has("transcript_path") || has("stop_reason"))
	switch {
	case has("cursor_version") || has("conversation_id"):
		return Cursor
	case strings.HasPrefix(name, "Before") || strings.HasPrefix(name, "After"):
		return Gemini
	case has("turn_id"):
		return Codex
	case assumed == ClaudeCode && likeCopilot:
		return Copilot
	case assumed != "":
		return assumed
	case kindOf(name) == started && has("timestamp") && o.Name("source") != "new":
		return Gemini
	case likeCopilot:
		return Copilot
	case strings.Contains(o.Text("transcript_path"), "rollout-"):
		return Codex
	}
	return ClaudeCode
}

// mayPromptFirst reports whether a host submits the first prompt without waiting for the start's hook.
func (h Host) mayPromptFirst() bool { return h == Cursor || h == Gemini || h == Copilot }

// hasBuiltIn reports whether the host's profile describes a tool.
func (h Host) hasBuiltIn(tool string) bool {
	tools, read := builtInTools.Load(h)
	if !read {
		var profile policy.Policy
		_ = profile.UseProfiles(string(h)) // every host has one
		tools, _ = builtInTools.LoadOrStore(h, profile.Gate.Tools)
	}
	policies, _ := tools.(map[string]gate.ToolPolicy)
	_, described := policies[tool]
	return described
}

// builtInTools holds the tools of each profile that has been read.
var builtInTools sync.Map
