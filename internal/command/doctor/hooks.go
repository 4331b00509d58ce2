package doctor

import (
	"os"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// checkHooks judges the hooks of all a host's files together, since the host runs them all.
func (d *Doctor) checkHooks(host hosts.Host, machine hosts.Machine, configs []*hosts.Config) {
	missing := host.Hooks.Events()
	before, mode, found, appliesHere := d.problems, "", false, d.Config != ""
	fix := `run "vouchgate install ` + host.Name + `"`
	off, inUsersFile := host.HooksOff(machine, configs), false
	for _, config := range configs {
		hooks := config.Hooks()
		if len(hooks) == 0 {
			continue
		}
		found, fix = true, installAdvice(host, machine, config.Path, " --only hooks")
		d.say("  %s: %s", config.Path, printable.Count(len(hooks), "hook"))
		for _, group := range hosts.GroupHooks(hooks, func(h hosts.Hook) string { return h.Command + "\x00" + strings.Join(h.Args, "\x00") }) {
			mode = d.checkHookCommand(group, fix)
		}
		if config.EditedPlugin() {
			d.problem("edited", "hooks: the plugin is not as install wrote it; move it out of that folder and %s", fix)
		} else if hooks[0].Outdated {
			d.problem("outdated", "hooks: another version of Vouchgate wrote the plugin; %s", fix)
		}
		if off == "" {
			d.checkHooksRun(hooks, config.Skipped(machine, configs))
		}
		inUsersFile = inUsersFile || slices.Contains(host.HookFiles.On(machine, false), config.Path)
		appliesHere = appliesHere || slices.Contains(host.UsualFiles(machine), config.Path)
		missing = slices.DeleteFunc(missing, func(event string) bool {
			return slices.ContainsFunc(hooks, func(h hosts.Hook) bool { return h.Event == event && !h.Narrowed })
		})
	}
	if off != "" {
		d.problem("switched off", "hooks: %s; remove that setting", off)
	}
	switch {
	case !found:
		d.problem("not guarded", "its built-in %s: no hooks are installed; %s", host.BuiltIn, fix)
	case len(missing) > 0:
		d.problem("incomplete", "hooks: none sees every %s; %s", strings.Join(missing, ", "), fix)
	case d.problems == before:
		where := ""
		if !appliesHere {
			where = ", but only where it reads those files: none is the user's or this folder's"
		}
		d.note("guarded", "its built-in tools, by hooks: mode %s%s", mode, where)
		if host.Hooks.Todo != "" && !host.Hooks.TrustKnown && (!host.Hooks.TodoForProject || !inUsersFile) {
			d.note("not checked", "%s", host.Hooks.Todo)
		}
	}
}

// checkHooksRun reports the hooks that the host skips, those with one cause together.
func (d *Doctor) checkHooksRun(hooks []hosts.Hook, skipped func(hosts.Hook) hosts.Skip) {
	for _, group := range hosts.GroupHooks(hooks, func(h hosts.Hook) string { return skipped(h).Cause }) {
		if skip := skipped(group[0]); skip != (hosts.Skip{}) {
			d.problem(skip.Status, "hooks: %s: %s; %s", hosts.EventList(group), skip.Cause, skip.Fix)
		}
	}
}

// checkHookCommand checks hooks that share a command, and returns its mode.
func (d *Doctor) checkHookCommand(group []hosts.Hook, fix string) string {
	hook := group[0]
	if hook.ByHand {
		fix = "correct the entry, which was written by hand"
		if rest, ok := strings.CutPrefix(hook.Command, "~/"); ok {
			hook.Command = "$HOME/" + rest
		}
		hook.Command = os.ExpandEnv(hook.Command)
	}
	mode := d.checkCommand("hooks", hook.Command, hook.Flag, fix)
	if open := slices.DeleteFunc(group, func(h hosts.Hook) bool { return !h.FailsOpen }); len(open) > 0 {
		d.problem("fails open", "hooks: %s: the time-out is too short or the fail-closed setting is missing; %s", hosts.EventList(open), fix)
	}
	return string(mode)
}
