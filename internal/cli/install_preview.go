package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// previewChange prints a diff of how each server and hook is started. A diff of the
// file's lines would show the secrets that stand on and near them.
func previewChange(std streams, c hosts.Change) {
	if c.Current.Equal(c.Edited) {
		return
	}
	std.say("--- %s", previewName(c.Current))
	std.say("+++ %s", previewName(c.Edited))
	before := map[[3]string]hosts.Server{}
	for _, server := range c.Current.Servers() {
		before[server.Key()] = server
	}
	for _, server := range c.Edited.Servers() {
		if old := before[server.Key()]; old.Command != server.Command || !slices.Equal(old.Args, server.Args) {
			std.say("@@ %s @@", server.Label())
			std.say("- %s", startLine(old))
			std.say("+ %s", startLine(server))
		}
	}
	previewHooks(std, "-", c.Current, c.Edited)
	previewHooks(std, "+", c.Edited, c.Current)
}

func previewName(config *hosts.Config) string {
	if !config.Exists() {
		return "(no file)"
	}
	return config.Path
}

// previewHooks prints the hooks that one file has and the other lacks.
func previewHooks(std streams, sign string, file, other *hosts.Config) {
	others := other.Hooks()
	hooks := slices.DeleteFunc(file.Hooks(), func(h hosts.Hook) bool {
		return slices.ContainsFunc(others, func(o hosts.Hook) bool {
			return o.Event == h.Event && o.Line == h.Line && o.Narrowed == h.Narrowed && o.FailsOpen == h.FailsOpen && o.Outdated == h.Outdated
		})
	})
	for _, group := range hosts.GroupHooks(hooks, func(h hosts.Hook) string { return h.Line }) {
		std.say("@@ hooks: %s @@", hosts.EventList(group))
		std.say("%s %s", sign, secret.MaskAll(group[0].Line, secret.Credential))
	}
}

// listUntouched says what an install leaves as it is, and why.
func listUntouched(std streams, c hosts.Change, files hostFiles) {
	if byHand := slices.DeleteFunc(c.Edited.Hooks(), func(h hosts.Hook) bool { return !h.ByHand }); len(byHand) > 0 {
		std.say("Hooks that were written by hand are left as they are: %s", hosts.EventList(byHand))
	}
	if !slices.Contains(files.servers, c.Current.Path) {
		return
	}
	for _, server := range c.Edited.Servers() {
		switch server.State {
		case hosts.WrappedByHand:
			std.say("%s is left as it is: it was wrapped by hand", server.Label())
		case hosts.Bare:
			std.say("%s is left unguarded: %s", server.Label(), cmp.Or(server.Obstacle, "--except names it"))
		}
	}
}

// startLine shows the gateway's arguments, and only counts the server's own.
func startLine(server hosts.Server) string {
	if server.Command == "" {
		return "(the host connects to the URL itself)"
	}
	shown := 0
	if server.State == hosts.Wrapped {
		shown = min(server.Own+1, len(server.Args))
	}
	words := append([]string{server.Command}, server.Args[:shown]...)
	for i, word := range words {
		if i > 0 && server.Args[max(i-2, 0)] == "--header" && !strings.HasSuffix(word, "}") {
			words[i] = "[hidden]"
		} else if word == "" || strings.Contains(word, " ") {
			words[i] = strconv.Quote(word)
		}
	}
	if hidden := len(server.Args) - shown; hidden > 0 {
		words = append(words, "["+count(hidden, "argument")+"]")
	}
	line := strings.Join(words, " ")
	return secret.MaskAll(line, secret.Credential)
}
