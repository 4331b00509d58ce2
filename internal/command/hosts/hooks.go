package hosts

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// hookTimeout is longer than the hook's own deadline, at which it blocks. Most
// hosts let a call run when their time-out strikes first.
const hookTimeout = 30 * time.Second

const hookName = "vouchgate"

// setting is a key and its value as JSON.
type setting struct{ key, value string }

// hookStyle is how one host's hooks are configured.
type hookStyle struct {
	dialect string // the hook's --host
	// The events. Those at the start and the stop decide nothing, and a block there would keep the agent going.
	start, prompt, stop string
	tools               []string
	// flat hosts list handlers directly under an event, not in groups with a matcher.
	flat       bool
	unit       time.Duration
	named      bool
	failClosed setting
	user       func(Machine) string
	project    []string // by rising precedence; the last is the one to edit
	switches   [][]string
	offValue   string
	todo       string
	// trustKnown is true if the files say all about whether the hooks are trusted.
	trustKnown bool
}

var (
	claudeHooks = &hookStyle{
		dialect: "claude-code", start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop",
		tools: []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"},
		unit:  time.Second, failClosed: setting{"onFailure", `"block"`},
		user: func(m Machine) string {
			return filepath.Join(cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(m.Home, ".claude")), "settings.json")
		},
		project:  []string{".claude/settings.json", ".claude/settings.local.json"},
		switches: [][]string{{"disableAllHooks"}}, offValue: "true",
	}
	codexHooks = &hookStyle{
		dialect: "codex", start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop",
		tools:    []string{"PreToolUse", "PostToolUse"},
		unit:     time.Second,
		user:     func(m Machine) string { return filepath.Join(m.codexHome(), "hooks.json") },
		project:  []string{".codex/hooks.json"},
		switches: [][]string{{"features", "codex_hooks"}, {"features", "hooks"}}, offValue: "false",
		todo:       "Codex skips a new or changed hook until you trust it: run /hooks in Codex.",
		trustKnown: true,
	}
	geminiHooks = &hookStyle{
		dialect: "gemini-cli", start: "SessionStart", prompt: "BeforeAgent", stop: "AfterAgent",
		tools: []string{"BeforeTool", "AfterTool"},
		unit:  time.Millisecond, named: true,
		user:     Machine.geminiSettings,
		project:  []string{".gemini/settings.json"},
		switches: [][]string{{"hooksConfig", "enabled"}}, offValue: "false",
		todo: "Gemini CLI runs no hooks in a folder that you have not trusted: check with /hooks there.",
	}
	cursorHooks = &hookStyle{
		dialect: "cursor", flat: true, start: "sessionStart", prompt: "beforeSubmitPrompt", stop: "stop",
		tools: []string{"preToolUse", "beforeShellExecution", "beforeMCPExecution", "postToolUse", "postToolUseFailure"},
		unit:  time.Second, failClosed: setting{"failClosed", "true"},
		user:    func(m Machine) string { return filepath.Join(m.Home, ".cursor", "hooks.json") },
		project: []string{".cursor/hooks.json"},
	}
)

// HookEvents returns the events that the hook must get: none, if the host has no hooks.
func (h Host) HookEvents() []string {
	if h.hooks == nil {
		return nil
	}
	return slices.Concat([]string{h.hooks.start, h.hooks.prompt}, h.hooks.tools, []string{h.hooks.stop})
}

func (s *hookStyle) decides(event string) bool {
	return event == s.prompt || slices.Contains(s.tools, event)
}

// HookTodo says what only the user can do to make installed hooks run, if anything.
func (h Host) HookTodo() string { return h.hooks.todo }

// HookCaveat says what may keep hooks from running although [Config.Skipped] finds nothing.
func (h Host) HookCaveat() string {
	if h.hooks.trustKnown {
		return ""
	}
	return h.hooks.todo
}

// HookFiles returns where the host reads hooks, for the user or for the project.
// The last is the one to add them to. The files may not exist.
func (h Host) HookFiles(m Machine, project bool) []string {
	switch {
	case h.hooks == nil:
		return nil
	case project:
		return m.inProject(h.hooks.project)
	}
	return []string{h.hooks.user(m)}
}

// Hook is a handler that runs "vouchgate hook" on one event.
type Hook struct {
	Event string
	// Line is the command as the host's shell gets it.
	Line    string
	Command string
	Args    []string
	// ByHand is set for a hook of the user's, which is never edited.
	ByHand bool
	// Narrowed is set if it misses some calls, or the host does not wait for it.
	Narrowed bool
	// FailsOpen is set if the host's time-out or fail-closed setting is weaker than install's.
	FailsOpen bool

	handler, group, event *node
}

// Flag returns the values that the command gives a flag.
func (h Hook) Flag(name string) []string { return flagValues(h.Args, name) }

// Hooks returns the file's Vouchgate hooks in order.
func (c *Config) Hooks() (hooks []Hook) {
	style := c.host.hooks
	if style == nil || c.host.toml {
		return nil
	}
	for _, event := range c.root.get("hooks").entries() {
		for _, group := range event.items {
			handlers := []*node{group}
			if list := group.get("hooks"); !style.flat && list != nil {
				handlers = list.items
			} else if !style.flat {
				continue
			}
			for _, handler := range handlers {
				if hook, ok := c.describeHook(event, group, handler); ok {
					hooks = append(hooks, hook)
				}
			}
		}
	}
	return hooks
}

func (c *Config) describeHook(event, group, handler *node) (h Hook, ok bool) {
	h = Hook{Event: event.key, Line: handler.get("command").string(), handler: handler, group: group, event: event}
	words := splitCommand(h.Line)
	if len(words) < 2 || words[1] != "hook" {
		return h, false
	}
	h.Command, h.Args = words[0], words[1:]
	style := c.host.hooks
	marked := len(h.Args) >= hookMarkLength && slices.Equal(h.Args[:hookMarkLength], style.mark(h.Args[hookMarkLength-1]))
	writtenFor := func(event string) bool { return h.Line == style.commandLine(event, words, isPowerShell(h.Line)) }
	h.ByHand = !marked || !writtenFor(style.prompt) && !writtenFor(style.stop)
	h.Narrowed = !slices.Contains([]string{"", "*", ".*"}, group.get("matcher").string()) ||
		handler.get("if") != nil || c.raw(handler.get("async")) == "true"
	h.FailsOpen = len(c.weakSettings(h)) > 0
	return h, marked || isVouchgate(h.Command)
}

// hookMarkLength counts the arguments by which AddHooks knows its own work.
const hookMarkLength = 5

func (s *hookStyle) mark(state string) []string {
	return []string{"hook", "--host", s.dialect, "--home", state}
}

func (s *hookStyle) timeout() setting {
	return setting{"timeout", strconv.Itoa(int(hookTimeout / s.unit))}
}

// weakSettings returns, as they should be, the settings by which a handler fails open.
func (c *Config) weakSettings(h Hook) (mended []setting) {
	style, handler := c.host.hooks, h.handler
	if !style.decides(h.Event) {
		return nil
	}
	if given, err := strconv.ParseFloat(c.raw(handler.get("timeout")), 64); err == nil && given < float64(hookTimeout/style.unit) {
		mended = append(mended, style.timeout())
	}
	if want := style.failClosed; want.key != "" && c.raw(handler.get(want.key)) != want.value {
		mended = append(mended, want)
	}
	return mended
}

// HooksOff names the setting that switches the hooks off, or returns "". The
// files are in order of rising precedence.
func (h Host) HooksOff(configs []*Config) (reason string) {
	for _, c := range configs {
		if h.hooks.named && slices.Contains(c.root.get("hooksConfig").get("disabled").strings(), hookName) {
			return "hooksConfig.disabled lists " + hookName + " in " + c.Path
		}
		for _, keys := range h.hooks.switches {
			value, name := c.root, ""
			for _, key := range keys {
				value, name = value.get(key), name+"."+key
			}
			if c.raw(value) == h.hooks.offValue {
				reason = name[1:] + " is " + h.hooks.offValue + " in " + c.Path
			} else if value != nil {
				reason = ""
			}
		}
	}
	return reason
}
