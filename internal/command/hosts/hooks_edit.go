package hosts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// maxHooks bounds the work of an edit, which parses the file again for each hook.
const maxHooks = 100

// hookFlags are those of the gateway's flags that the hook takes too.
var hookFlags = []string{"--allow", "--audit", "--mode", "--policy", "--rules-only"}

// steps is a series of edits, each made to the result of the last.
type steps struct {
	*Config
	err error
}

func (c *Config) hookSteps() *steps {
	if len(c.Hooks()) > maxHooks {
		return &steps{c, fmt.Errorf("%s has more than %d Vouchgate hooks: remove the copies", c.Path, maxHooks)}
	}
	return &steps{Config: c}
}

func (s *steps) do(work func(*editor)) {
	if s.err != nil {
		return
	}
	next, err := s.edit(work)
	if s.err = err; err == nil {
		s.Config = next
	}
}

// AddHooks makes the host run the hook on every event that it needs. A hook that
// is there gets the new binary and flags, and keeps the flags that g does not name.
func (c *Config) AddHooks(g Gateway) (*Config, error) {
	if c.host.TOML {
		return nil, fmt.Errorf("%s: hooks are not written as TOML: name a hooks.json", c.Path)
	}
	if c.host.Hooks.Plugin {
		return c.addPlugin(g)
	}
	words := c.hookWords(g)
	line := func(event string) string { return c.host.Hooks.commandLine(event, words, g.Windows) }
	s := c.hookSteps()
	s.drop(nil, func(h Hook) bool { return h.Narrowed })
	if s.root == nil {
		s.do(func(e *editor) { e.startObject() })
	}
	if c.needsVersion() && s.root.get("version") == nil {
		s.do(func(e *editor) { e.set(s.root, setting{"version", "1"}) })
	}
	s.need(s.root, "hooks", tableKind)
	for _, event := range c.host.Hooks.Events() {
		if !slices.ContainsFunc(s.Hooks(), func(h Hook) bool { return h.Event == event && !h.Narrowed }) {
			s.need(s.root.get("hooks"), event, listKind)
			s.do(func(e *editor) { e.add(s.root.get("hooks").get(event), c.host.Hooks.entry(event, line(event))) })
		}
	}
	s.do(func(e *editor) {
		for _, hook := range s.Hooks() {
			if hook.ByHand {
				continue
			} else if hook.Line != line(hook.Event) {
				e.set(hook.handler, setting{"command", quote(line(hook.Event))})
			}
			for _, mended := range s.weakSettings(hook) {
				e.set(hook.handler, mended)
			}
		}
	})
	return s.Config, s.err
}

// needsVersion is true for a flat host's file of hooks, and not for hooks among its other settings.
func (c *Config) needsVersion() bool {
	return c.host.Hooks.Flat && !strings.HasPrefix(filepath.Base(c.Path), "settings.")
}

func (c *Config) hookWords(g Gateway) []string {
	flags := slices.DeleteFunc(slices.Clone(g.Flags), func(flag []string) bool { return !slices.Contains(hookFlags, flag[0]) })
	hooks := c.Hooks()
	if i := slices.IndexFunc(hooks, func(h Hook) bool { return !h.ByHand }); i >= 0 {
		flags = mergeFlags(hooks[i].Args[hookMarkLength:], flags)
	}
	return append([]string{g.Binary}, withFlags(c.host.hookMark(g.State), flags)...)
}

// need gives a table an empty member of that kind, if it has none.
func (s *steps) need(table *node, key string, k kind) {
	empty := map[kind]string{tableKind: "{}", listKind: "[]"}[k]
	if member := table.get(key); member == nil || s.raw(member) == "null" {
		s.do(func(e *editor) { e.set(table, setting{key, empty}) })
	} else if !member.is(k) && s.err == nil {
		s.err = fmt.Errorf("%s: %q must be written as %c...%c: correct it and try again", s.Path, key, empty[0], empty[1])
	}
}

// entry writes what is listed under an event.
func (s *HookStyle) entry(event, line string) string {
	var settings []setting
	if s.Named {
		settings = append(settings, setting{"name", quote(hookName)})
	}
	if !s.Flat {
		settings = append(settings, setting{"type", `"command"`})
	}
	settings = append(settings, setting{"command", quote(line)}, s.timeout())
	if s.FailClosed.Key != "" && s.decides(event) {
		settings = append(settings, s.FailClosed)
	}
	if s.ForPowerShell.Key != "" && isPowerShell(line) {
		settings = append(settings, s.ForPowerShell)
	}
	var members []string
	for _, member := range settings {
		members = append(members, quote(member.Key)+": "+member.Value)
	}
	handler := "{" + strings.Join(members, ", ") + "}"
	switch {
	case s.Flat:
		return handler
	case !slices.Contains(s.Tools, event):
		return `{"hooks": [` + handler + `]}`
	}
	return `{"matcher": "*", "hooks": [` + handler + `]}`
}

// RemoveHooks takes back what AddHooks did, and keeps every other change. The
// file as it was before, which may be nil, says which empty lists were the user's.
func (c *Config) RemoveHooks(before *Config) (*Config, error) {
	if c.isPlugin() {
		return c.removePlugin(), nil
	}
	var original *node
	if before != nil {
		original = before.root
	}
	s := c.hookSteps()
	if s.drop(original.get("hooks"), func(Hook) bool { return true }); s.Config == c {
		return c, s.err
	}
	s.prune(s.root, "hooks", original)
	version := s.root.get("version") // hooks that the user has added since need it
	if before != nil && c.needsVersion() && version != nil && original.get("version") == nil &&
		s.raw(s.root.get("hooks")) == before.raw(original.get("hooks")) {
		s.do(func(e *editor) { e.take(s.root, version) })
	}
	return s.Config, s.err
}

// drop removes the chosen ones of the installed hooks, and what only held them.
func (s *steps) drop(originalEvents *node, chosen func(Hook) bool) {
	for s.err == nil {
		hooks := s.Hooks()
		i := slices.IndexFunc(hooks, func(h Hook) bool { return !h.ByHand && chosen(h) })
		if i < 0 {
			return
		}
		s.do(func(e *editor) {
			if list := hooks[i].group.get("hooks"); !s.host.Hooks.Flat && len(list.items) > 1 {
				e.take(list, hooks[i].handler)
			} else {
				e.take(hooks[i].event, hooks[i].group)
			}
		})
		s.prune(s.root.get("hooks"), hooks[i].Event, originalEvents)
	}
}

// prune removes a member that is empty, unless the original table had it.
func (s *steps) prune(table *node, key string, original *node) {
	if text := s.raw(table.get(key)); (text == "{}" || text == "[]") && original.get(key) == nil {
		s.do(func(e *editor) { e.take(table, table.get(key)) })
	}
}

// Installed reports whether the file holds anything that Wrap or AddHooks wrote.
func (c *Config) Installed() bool {
	return slices.ContainsFunc(c.Servers(), func(s Server) bool { return s.State == Wrapped }) ||
		slices.ContainsFunc(c.Hooks(), func(h Hook) bool { return !h.ByHand })
}

// NotForHooks names the flags that change decisions and reach only gateways.
func (g Gateway) NotForHooks() (names []string) {
	for _, flag := range g.Flags {
		if slices.Contains([]string{"--profile", "--trust", "--workspace"}, flag[0]) {
			names = append(names, flag[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
