package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// fileChange is one of a host's files, before and after an edit.
type fileChange struct{ current, edited *hosts.Config }

// preview prints a diff of how each server and hook is started. A diff of the
// file's lines would show the secrets that stand on and near them.
func (c fileChange) preview(std streams) {
	if c.current.Equal(c.edited) {
		return
	}
	say(std, "--- %s", previewName(c.current))
	say(std, "+++ %s", previewName(c.edited))
	before := map[[3]string]hosts.Server{}
	for _, server := range c.current.Servers() {
		before[server.Key()] = server
	}
	for _, server := range c.edited.Servers() {
		if old := before[server.Key()]; old.Command != server.Command || !slices.Equal(old.Args, server.Args) {
			say(std, "@@ %s @@", serverLabel(server))
			say(std, "- %s", startLine(old))
			say(std, "+ %s", startLine(server))
		}
	}
	previewHooks(std, "-", c.current, c.edited)
	previewHooks(std, "+", c.edited, c.current)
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
			return o.Event == h.Event && o.Line == h.Line && o.Narrowed == h.Narrowed && o.FailsOpen == h.FailsOpen
		})
	})
	for _, group := range groupHooks(hooks, func(h hosts.Hook) string { return h.Line }) {
		say(std, "@@ hooks: %s @@", eventList(group))
		say(std, "%s %s", sign, secret.MaskAll(group[0].Line, secret.Credential))
	}
}

// listUntouched says what an install leaves as it is, and why.
func (c fileChange) listUntouched(std streams, files hostFiles) {
	if byHand := slices.DeleteFunc(c.edited.Hooks(), func(h hosts.Hook) bool { return !h.ByHand }); len(byHand) > 0 {
		say(std, "Hooks that were written by hand are left as they are: %s", eventList(byHand))
	}
	if !slices.Contains(files.servers, c.current.Path) {
		return
	}
	for _, server := range c.edited.Servers() {
		switch server.State {
		case hosts.WrappedByHand:
			say(std, "%s is left as it is: it was wrapped by hand", serverLabel(server))
		case hosts.Bare:
			say(std, "%s is left unguarded: %s", serverLabel(server), server.Obstacle)
		}
	}
}

func serverLabel(server hosts.Server) string {
	if server.Scope != "" {
		return server.Name + " (project " + server.Scope + ")"
	}
	return server.Name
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
