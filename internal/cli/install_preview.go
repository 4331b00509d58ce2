package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/hosts"
	"github.com/vouchgate/vouchgate/internal/secret"
)

// fileChange is one of a host's files, before and after an edit.
type fileChange struct{ current, edited *hosts.Config }

// planChanges edits every file in memory, so that a fault in one leaves all alone.
func planChanges(configs []*hosts.Config, edit func(*hosts.Config) (*hosts.Config, error)) (changes []fileChange, err error) {
	for _, config := range configs {
		edited, err := edit(config)
		if err != nil {
			return nil, err
		}
		changes = append(changes, fileChange{config, edited})
	}
	return changes, nil
}

// preview prints a diff of how each server is started. A diff of the file's
// lines would show the secrets that stand on and near them.
func (c fileChange) preview(std streams) {
	if c.current.Equal(c.edited) {
		return
	}
	say(std, "--- %s", c.current.Path)
	say(std, "+++ %s", c.current.Path)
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
	return secret.Mask(line, secret.Find(line, secret.Credential))
}
