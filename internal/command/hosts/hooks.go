package hosts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// hookTimeout is longer than the hook's own deadline, at which it blocks. Most
// hosts let a call run when their time-out strikes first.
const hookTimeout = 30 * time.Second

const hookName = "vouchgate"

// setting is a key and its value as JSON.
type setting struct{ Key, Value string }

// HookStyle is how one host's hooks are configured.
type HookStyle struct {
	// The events. Those at the start and the stop decide nothing, and a block there would keep the agent going.
	Start, Prompt, Stop string
	Tools               []string
	// Answer has the agent's last message, in a host whose Stop does not.
	Answer string
	// Plugin hosts have no list of hooks, and load a file of code instead.
	Plugin bool
	// Flat hosts list handlers directly under an event, not in groups with a matcher.
	Flat bool
	// Named hosts give each handler a name, by which it can be disabled.
	Named bool
	// BareCommand is set if nothing may follow the command in its line.
	BareCommand bool          `yaml:"bare_command"`
	TimeUnit    time.Duration `yaml:"time_unit"`
	// A handler has FailClosed if it decides, and ForPowerShell if it is written for that shell.
	FailClosed    setting `yaml:"fail_closed"`
	ForPowerShell setting `yaml:"for_powershell"`
	// Switches turn all hooks off. Their keys are dotted paths.
	Switches []setting
	// OtherSwitchFiles belong to another host, and this one obeys their switches too.
	OtherSwitchFiles Files `yaml:"other_switch_files"`
	// Todo says what only the user can do to make installed hooks run, if anything.
	Todo string
	// TodoForProject is true if that concerns only a project's hooks.
	TodoForProject bool `yaml:"todo_for_project"`
	// TrustKnown is true if [Config.Skipped] can tell whether the user has done that.
	TrustKnown bool `yaml:"trust_known"`
}

// Events returns those that the hook must get.
func (s *HookStyle) Events() []string {
	events := slices.Concat([]string{s.Start, s.Prompt}, s.Tools, []string{s.Answer, s.Stop})
	return slices.DeleteFunc(events, func(event string) bool { return event == "" })
}

func (s *HookStyle) decides(event string) bool {
	return event == s.Prompt || slices.Contains(s.Tools, event)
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
	// Outdated is set for a plugin whose code is not this version's.
	Outdated bool

	handler, group, event *node
}

// Flag returns the values that the command gives a flag.
func (h Hook) Flag(name string) []string { return flagValues(h.Args, name) }

// Hooks returns the file's Vouchgate hooks in order.
func (c *Config) Hooks() (hooks []Hook) {
	style := c.host.Hooks
	if c.isPlugin() {
		return c.pluginHooks()
	}
	if style == nil || style.Plugin || c.host.TOML {
		return nil
	}
	for _, event := range c.root.get("hooks").entries() {
		for _, group := range event.items {
			handlers := []*node{group}
			if list := group.get("hooks"); !style.Flat && list != nil {
				handlers = list.items
			} else if !style.Flat {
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
	style := c.host.Hooks
	marked := len(h.Args) >= hookMarkLength && slices.Equal(h.Args[:hookMarkLength], c.host.hookMark(h.Args[hookMarkLength-1]))
	writtenFor := func(event string) bool { return h.Line == style.commandLine(event, words, isPowerShell(h.Line)) }
	h.ByHand = !marked || !writtenFor(style.Prompt) && !writtenFor(style.Stop)
	h.Narrowed = !slices.Contains([]string{"", "*", ".*"}, group.get("matcher").string()) ||
		handler.get("if") != nil || c.raw(handler.get("async")) == "true"
	h.FailsOpen = len(c.weakSettings(h)) > 0
	return h, marked || isVouchgate(h.Command)
}

// hookMarkLength counts the arguments by which AddHooks knows its own work.
const hookMarkLength = 5

func (h Host) hookMark(state string) []string {
	return []string{"hook", "--host", h.Name, "--home", state}
}

func (s *HookStyle) timeout() setting {
	return setting{"timeout", strconv.Itoa(int(hookTimeout / s.TimeUnit))}
}

// weakSettings returns, as they should be, the settings by which a handler fails open.
func (c *Config) weakSettings(h Hook) (mended []setting) {
	style, handler := c.host.Hooks, h.handler
	if !style.decides(h.Event) {
		return nil
	}
	for _, key := range []string{"timeout", "timeoutSec"} { // Copilot knows both
		if given, err := strconv.ParseFloat(c.raw(handler.get(key)), 64); err == nil && given < float64(hookTimeout/style.TimeUnit) {
			mended = append(mended, setting{key, style.timeout().Value})
		}
	}
	if want := style.FailClosed; want.Key != "" && c.raw(handler.get(want.Key)) != want.Value {
		mended = append(mended, want)
	}
	return mended
}

// HooksOff names the setting that switches the hooks off, or returns "". The
// files are in order of rising precedence.
func (h Host) HooksOff(m Machine, configs []*Config) string {
	others, _ := h.ReadAll(h.Hooks.OtherSwitchFiles.On(m, true)) // their own host's check names the unreadable ones
	return cmp.Or(h.switchedOff(configs), h.switchedOff(others))
}

func (h Host) switchedOff(configs []*Config) (reason string) {
	for _, c := range configs {
		if h.Hooks.Named && slices.Contains(c.root.get("hooksConfig").get("disabled").strings(), hookName) {
			return "hooksConfig.disabled lists " + hookName + " in " + c.Path
		}
		for _, off := range h.Hooks.Switches {
			value := c.root
			for key := range strings.SplitSeq(off.Key, ".") {
				value = value.get(key)
			}
			if c.raw(value) == off.Value {
				reason = off.Key + " is " + off.Value + " in " + c.Path
			} else if value != nil {
				reason = ""
			}
		}
	}
	return reason
}

// GroupHooks puts together the hooks that have the same key, in order.
func GroupHooks(hooks []Hook, key func(Hook) string) (groups [][]Hook) {
	places := map[string]int{}
	for _, hook := range hooks {
		place, known := places[key(hook)]
		if !known {
			place, places[key(hook)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], hook)
	}
	return groups
}

// EventList names the events of hooks.
func EventList(hooks []Hook) string {
	var events []string
	for _, hook := range hooks {
		events = append(events, hook.Event)
	}
	return strings.Join(events, ", ")
}
