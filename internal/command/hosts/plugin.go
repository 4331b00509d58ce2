package hosts

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// pluginSource is OpenCode's plugin, which does for that host what entries in a file do for others.
//
//go:embed opencode.js
var pluginSource string

const (
	// pluginSeal starts the first line, whose digest tells an older version from the user's edit.
	pluginSeal    = "// Written by vouchgate install: "
	pluginCommand = "\nconst command = "
)

func (c *Config) isPlugin() bool {
	return c.host.Hooks != nil && c.host.Hooks.Plugin && filepath.Ext(c.Path) == ".js"
}

// pluginText returns the plugin that runs a command.
func pluginText(words []string) string {
	before, rest, _ := strings.Cut(withLineFeeds(pluginSource), pluginCommand)
	_, after, _ := strings.Cut(rest, "\n")
	return sealed(before + pluginCommand + "[" + strings.Join(quoteAll(words), ", ") + "];\n" + after)
}

func sealed(body string) string { return pluginSeal + digest([]byte(body))[:16] + "\n" + body }

// withLineFeeds undoes what Git may do to a file on Windows.
func withLineFeeds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// pluginHooks returns a hook for each event, if the file is the plugin.
func (c *Config) pluginHooks() (hooks []Hook) {
	text := withLineFeeds(c.text)
	_, list, _ := strings.Cut(text, pluginCommand)
	var words []string
	if json.NewDecoder(strings.NewReader(list)).Decode(&words) != nil || len(words) <= hookMarkLength || words[1] != "hook" {
		return nil
	}
	_, body, _ := strings.Cut(text, "\n")
	hook := Hook{
		Line: c.host.Hooks.commandLine("", words, false), Command: words[0], Args: words[1:],
		ByHand: text != sealed(body), Outdated: text != pluginText(words),
	}
	for _, hook.Event = range c.host.Hooks.Events() {
		hooks = append(hooks, hook)
	}
	return hooks
}

// addPlugin writes the file anew, unless that would lose something of the user's.
func (c *Config) addPlugin(g Gateway) (*Config, error) {
	switch {
	case !c.isPlugin():
		return nil, fmt.Errorf("%s: %s takes hooks as a plugin: name a file such as plugins/vouchgate.js", c.Path, c.host.Title)
	case c.text != "" && !c.Installed():
		return nil, fmt.Errorf("%s was written or edited by hand: move it out of that folder, and try again", c.Path)
	}
	return c.withData([]byte(pluginText(c.hookWords(g))))
}

func (c *Config) removePlugin() *Config {
	if c.Installed() {
		return c.removed()
	}
	return c
}

// EditedPlugin reports whether the file is a plugin that install wrote and somebody has changed.
func (c *Config) EditedPlugin() bool { return c.isPlugin() && len(c.Hooks()) > 0 && !c.Installed() }
