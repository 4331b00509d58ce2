package hosts

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// Skip says why a host does not run a hook that its file lists. The zero value means that it does.
type Skip struct{ Status, Cause, Fix string }

const notTrusted, switchedOff = "not trusted", "switched off"

// Skipped returns a judge of whether the host runs a hook of this file, by what the user
// has trusted. configs are all of the host's files.
func (c *Config) Skipped(m Machine, configs []*Config) func(Hook) Skip {
	judge := func(Hook) Skip { return Skip{} }
	switch c.host.Name {
	case "codex":
		judge = c.skippedByCodex(m)
	case "gemini-cli":
		judge = c.skippedByGemini(m, configs)
	}
	return func(h Hook) Skip {
		if h.handler != nil && !c.host.Hooks.Flat && h.handler.get("type").string() != "command" {
			return Skip{"broken", `the entry lacks "type": "command"`, "correct it"}
		}
		return judge(h)
	}
}

// settingsAt returns nil for a file that is missing or cannot be read, which trusts nothing.
func (h Host) settingsAt(path string) *Config {
	c, _ := h.Read(path)
	return c
}

func (c *Config) skippedByCodex(m Machine) func(Hook) Skip {
	path, _ := filepath.Abs(c.Path) // it has been read
	folder, home := filepath.Dir(path), m.folder("$codex")
	inProject := filepath.Base(folder) == ".codex" && resolved(folder) != resolved(home)
	if !inProject {
		home = folder
	}
	host := c.host
	host.TOML = true
	settings := cmp.Or(host.settingsAt(filepath.Join(home, "config.toml")), &Config{})
	if project := filepath.Dir(folder); inProject && !codexTrustsFolder(settings.root.get("projects"), project) {
		return func(Hook) Skip {
			return Skip{notTrusted, "Codex reads no hooks of a folder that you have not trusted", "start Codex in " + project + ", trust it, and run /hooks"}
		}
	}
	states := settings.root.get("hooks").get("state")
	return func(h Hook) Skip {
		place := fmt.Sprintf(":%s:%d:%d", snakeCase(h.Event), slices.Index(h.event.items, h.group), slices.Index(h.group.get("hooks").items, h.handler))
		state := cmp.Or(states.get(path+place), states.get(filepath.Join(resolved(folder), filepath.Base(path))+place))
		switch trusted := state.get("trusted_hash").string(); {
		case settings.raw(state.get("enabled")) == "false":
			return Skip{switchedOff, "disabled in " + settings.Path, "run /hooks in Codex and enable each"}
		case trusted == "":
			return Skip{notTrusted, "Codex skips a hook until you trust it", "run /hooks in Codex and trust each"}
		case trusted != c.codexHash(h, m):
			return Skip{notTrusted, "Codex skips a hook that has changed since you trusted it", "run /hooks in Codex and trust each again"}
		}
		return Skip{}
	}
}

// codexTrustsFolder looks at the folder and those above it, up to the top of its repository.
func codexTrustsFolder(projects *node, folder string) bool {
	for ; ; folder = filepath.Dir(folder) {
		if entry := cmp.Or(projects.get(folder), projects.get(resolved(folder))); entry != nil {
			return entry.get("trust_level").string() == "trusted"
		}
		if git, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return !git.IsDir() // a worktree has the trust of a repository elsewhere, and its hooks' own trust tells
		}
		if folder == filepath.Dir(folder) {
			return false
		}
	}
}

// codexHash is the digest under which Codex trusts a hook: that of its entry with the
// defaults filled in, as JSON with sorted keys.
func (c *Config) codexHash(h Hook, m Machine) string {
	const defaultTimeout = 600
	handler := map[string]any{"type": "command", "command": h.Line, "async": c.raw(h.handler.get("async")) == "true", "timeout": defaultTimeout}
	if seconds, err := strconv.Atoi(c.raw(h.handler.get("timeout"))); err == nil {
		handler["timeout"] = max(seconds, 1)
	}
	if limit, err := strconv.Atoi(c.raw(h.handler.get("additionalContextLimit"))); err == nil && h.Event != c.host.Hooks.Stop {
		handler["additionalContextLimit"] = limit
	}
	if message := h.handler.get("statusMessage"); message.is(stringKind) {
		handler["statusMessage"] = message.text
	}
	if command := h.handler.get("commandWindows"); command.is(stringKind) && m.OS == "windows" {
		handler["command"] = command.text
	}
	entry := map[string]any{"event_name": snakeCase(h.Event), "hooks": []any{handler}}
	if matcher := h.group.get("matcher"); matcher.is(stringKind) && h.Event != c.host.Hooks.Prompt && h.Event != c.host.Hooks.Stop {
		entry["matcher"] = matcher.text
	}
	encoded, _ := json.Marshal(entry, json.Deterministic(true)) // text that is not valid gets a digest that matches none
	return fmt.Sprintf("sha256:%x", sha256.Sum256(encoded))
}

func snakeCase(name string) string {
	return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(name, "_$0"))
}

func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

func (c *Config) skippedByGemini(m Machine, configs []*Config) func(Hook) Skip {
	rules := cmp.Or(m.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(m.folder("$gemini"), "trustedFolders.json"))
	user := cmp.Or(c.host.settingsAt(filepath.Join(m.folder("$gemini"), "settings.json")), &Config{})
	checksFolders := user.raw(user.root.get("security").get("folderTrust").get("enabled")) != "false"
	distrusted := checksFolders && geminiDistrustsFolder(cmp.Or(c.host.settingsAt(rules), &Config{}).root, m.Project)
	return func(h Hook) Skip {
		if distrusted {
			return Skip{notTrusted, "Gemini CLI runs no hooks in this folder, which " + rules + " distrusts", "run /permissions in Gemini CLI and trust it"}
		}
		name := cmp.Or(h.handler.get("name").string(), h.Line)
		for _, other := range configs {
			if slices.Contains(other.root.get("hooksConfig").get("disabled").strings(), name) {
				return Skip{switchedOff, "listed under hooksConfig.disabled in " + other.Path, "take it off that list"}
			}
		}
		return Skip{}
	}
}

// geminiDistrustsFolder goes by the rule of the nearest folder. Without one, Gemini CLI asks when it starts.
func geminiDistrustsFolder(rules *node, folder string) bool {
	for ; ; folder = filepath.Dir(folder) {
		if rule := cmp.Or(rules.get(folder), rules.get(resolved(folder))); rule != nil {
			return rule.string() == "DO_NOT_TRUST"
		}
		if folder == filepath.Dir(folder) {
			return false
		}
	}
}
