// Package hosts finds the configuration files of agent hosts and edits them in
// place. An edit replaces a few byte ranges, so all else stays as it was.
//
// Host.Files says where to look, Read parses a file, Wrap and Unwrap edit its
// MCP servers, AddHooks and RemoveHooks edit its hooks, and a Store saves any
// edit so that it can be taken back.
package hosts

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Host is a program that runs an agent and starts MCP servers for it.
type Host struct {
	Name  string // in commands, and of its session file
	Title string
	// BuiltIn names the tools of its own, which pass no gateway.
	BuiltIn string

	toml    bool
	tables  [][]string // where servers are listed; "*" stands for every key
	user    func(Machine) []string
	project []string
	hooks   *hookStyle
}

const codingTools = "shell, file and web tools"

var commonTable = []string{"mcpServers"}

// All returns the hosts that can be configured.
func All() []Host {
	return []Host{{
		Name: "claude-desktop", Title: "Claude Desktop", BuiltIn: "web search, connectors and extensions",
		tables: [][]string{commonTable},
		user:   claudeDesktopFiles,
	}, {
		Name: "claude-code", Title: "Claude Code", BuiltIn: codingTools + ", plugins and connectors",
		tables: [][]string{commonTable, {"projects", "*", "mcpServers"}},
		user: func(m Machine) []string {
			return []string{filepath.Join(cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), m.Home), ".claude.json")}
		},
		project: []string{".mcp.json"},
		hooks:   claudeHooks,
	}, {
		Name: "cursor", Title: "Cursor", BuiltIn: codingTools,
		tables:  [][]string{commonTable},
		user:    func(m Machine) []string { return []string{filepath.Join(m.Home, ".cursor", "mcp.json")} },
		project: []string{".cursor/mcp.json"},
		hooks:   cursorHooks,
	}, {
		Name: "vscode", Title: "VS Code", BuiltIn: codingTools + ", and extensions",
		tables:  [][]string{{"servers"}, commonTable, {"mcp", "servers"}},
		user:    vscodeFiles,
		project: []string{".vscode/mcp.json", ".mcp.json"},
	}, {
		Name: "gemini-cli", Title: "Gemini CLI", BuiltIn: codingTools + ", and extensions",
		tables:  [][]string{commonTable},
		user:    func(m Machine) []string { return []string{m.geminiSettings()} },
		project: []string{".gemini/settings.json"},
		hooks:   geminiHooks,
	}, {
		Name: "codex", Title: "Codex", BuiltIn: codingTools,
		toml:    true,
		tables:  [][]string{{"mcp_servers"}},
		user:    func(m Machine) []string { return []string{filepath.Join(m.codexHome(), "config.toml")} },
		project: []string{".codex/config.toml"},
		hooks:   codexHooks,
	}}
}

// Names returns the name of every host.
func Names() (names []string) {
	for _, host := range All() {
		names = append(names, host.Name)
	}
	return names
}

// Find returns the host of that name.
func Find(name string) (Host, error) {
	for _, host := range All() {
		if strings.EqualFold(strings.TrimSuffix(host.Name, "-cli"), strings.TrimSuffix(name, "-cli")) {
			return host, nil
		}
	}
	return Host{}, fmt.Errorf("unknown host %q: choose from %s", name, strings.Join(Names(), ", "))
}

// Machine is what the places of files depend on.
type Machine struct {
	OS      string
	Home    string
	Project string
	Getenv  func(string) string
}

// ThisMachine describes the current user, with the working folder as the project.
func ThisMachine() (m Machine, err error) {
	m = Machine{OS: runtime.GOOS, Getenv: os.Getenv}
	if m.Home, err = os.UserHomeDir(); err == nil {
		m.Project, err = os.Getwd()
	}
	return m, err
}

// Files returns where the host lists MCP servers, for the user or for the
// project. The files may not exist.
func (h Host) Files(m Machine, project bool) []string {
	if !project {
		return h.user(m)
	}
	return m.inProject(h.project)
}

// OneFile reports whether the host keeps servers and hooks in the same file.
func (h Host) OneFile() bool { return h.hooks == geminiHooks }

func (m Machine) geminiSettings() string {
	return filepath.Join(cmp.Or(m.Getenv("GEMINI_CLI_HOME"), m.Home), ".gemini", "settings.json")
}

func (m Machine) codexHome() string {
	return cmp.Or(m.Getenv("CODEX_HOME"), filepath.Join(m.Home, ".codex"))
}

func (m Machine) inProject(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(m.Project, filepath.FromSlash(name)))
	}
	return paths
}

func (m Machine) applicationData() string {
	switch m.OS {
	case "darwin":
		return filepath.Join(m.Home, "Library", "Application Support")
	case "windows":
		return cmp.Or(m.Getenv("APPDATA"), filepath.Join(m.Home, "AppData", "Roaming"))
	}
	return cmp.Or(m.Getenv("XDG_CONFIG_HOME"), filepath.Join(m.Home, ".config"))
}

func claudeDesktopFiles(m Machine) []string {
	const name = "Claude/claude_desktop_config.json"
	paths := []string{filepath.Join(m.applicationData(), filepath.FromSlash(name))}
	if m.OS == "windows" { // the packaged app sees a private copy of the roaming folder
		local := cmp.Or(m.Getenv("LOCALAPPDATA"), filepath.Join(m.Home, "AppData", "Local"))
		paths = append(paths, matching(local, "Packages/Claude_*/LocalCache/Roaming/"+name)...)
	}
	return paths
}

func vscodeFiles(m Machine) (paths []string) {
	for _, edition := range []string{"Code", "Code - Insiders"} {
		user := filepath.Join(m.applicationData(), edition, "User")
		paths = append(paths, filepath.Join(user, "mcp.json"), filepath.Join(user, "settings.json"))
		paths = append(paths, matching(user, "profiles/*/mcp.json")...)
	}
	return append(paths, filepath.Join(m.Home, ".copilot", "mcp-config.json"))
}

// matching globs below a folder whose own name may hold brackets or stars.
func matching(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), pattern) // fails only on a bad pattern
	for i, path := range paths {
		paths[i] = filepath.Join(folder, filepath.FromSlash(path))
	}
	return paths
}
