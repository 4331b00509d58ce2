// Package hosts finds the configuration files of agent hosts and edits them in
// place. An edit replaces a few byte ranges, so all else stays as it was.
//
// hosts.yaml says where to look, Read parses a file, Wrap and Unwrap edit its
// MCP servers, AddHooks and RemoveHooks edit its hooks, and a Store saves any
// edit so that it can be taken back.
package hosts

import (
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
)

// Host is a program that runs an agent and starts MCP servers for it.
type Host struct {
	Name  string // in commands, of its session file, and for the hook's --host
	Title string
	// BuiltIn names the tools of its own, which pass no gateway.
	BuiltIn string `yaml:"built_in"`
	TOML    bool
	// Tables are the keys under which servers are listed. "*" stands for every key.
	Tables [][]string
	// CommandList is set if a server's "command" lists the program with its arguments.
	CommandList bool  `yaml:"command_list"`
	ServerFiles Files `yaml:"server_files"`
	// HookFiles are in order of rising precedence. The last is the one to add hooks to.
	HookFiles Files `yaml:"hook_files"`
	// Hooks is nil for a host that has none.
	Hooks *HookStyle
	// Signs show that a host is used, if its files of servers do not.
	Signs Files
}

//go:embed hosts.yaml
var hostsFile []byte

// All returns the hosts that can be configured.
var All = sync.OnceValue(func() (hosts []Host) {
	if err := yaml.UnmarshalWithOptions(hostsFile, &hosts, yaml.Strict()); err != nil {
		panic(err) // the file is compiled in
	}
	return hosts
})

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

// Files says where a host looks for one kind of setting.
type Files struct{ User, Project []string }

// On returns the paths on a machine, for the user or for the project. The files may not exist.
func (f Files) On(m Machine, project bool) (paths []string) {
	places := f.User
	if project {
		places = f.Project
	}
	for _, place := range places {
		start, rest, _ := strings.Cut(place, "/")
		if strings.Contains(rest, "*") {
			paths = append(paths, matching(m.folder(start), rest)...)
		} else {
			paths = append(paths, filepath.Join(m.folder(start), rest))
		}
	}
	return paths
}

// OneFile reports whether the host keeps servers and hooks in the same file.
func (h Host) OneFile() bool { return slices.Equal(h.ServerFiles.User, h.HookFiles.User) }

// folder returns one of the folders with which the paths in hosts.yaml start, or "" if this system has none.
func (m Machine) folder(name string) string {
	variableOr := func(variable, inHome string) string { return cmp.Or(m.Getenv(variable), filepath.Join(m.Home, inHome)) }
	folders := map[string]string{
		"$home":         m.Home,
		"$project":      m.Project,
		"$applications": variableOr("XDG_CONFIG_HOME", ".config"),
		"$claude":       variableOr("CLAUDE_CONFIG_DIR", ".claude"),
		"$claude-state": variableOr("CLAUDE_CONFIG_DIR", ""),
		"$codex":        variableOr("CODEX_HOME", ".codex"),
		"$copilot":      variableOr("COPILOT_HOME", ".copilot"),
		"$opencode":     filepath.Join(variableOr("XDG_CONFIG_HOME", ".config"), "opencode"),
		"$gemini":       filepath.Join(variableOr("GEMINI_CLI_HOME", ""), ".gemini"),
	}
	switch m.OS {
	case "darwin":
		folders["$applications"] = filepath.Join(m.Home, "Library/Application Support")
	case "windows":
		folders["$applications"] = variableOr("APPDATA", "AppData/Roaming")
		folders["$windows-local"] = variableOr("LOCALAPPDATA", "AppData/Local")
	}
	return folders[name]
}

// matching globs below a folder whose own name may hold brackets or stars.
func matching(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), pattern) // fails only on a bad pattern, and finds nothing in the folder ""
	for i, path := range paths {
		paths[i] = filepath.Join(folder, filepath.FromSlash(path))
	}
	return paths
}

// UsualFiles returns the user's files and then the project's, whose settings win.
func (h Host) UsualFiles(m Machine) []string {
	return slices.Concat(h.ServerFiles.On(m, false), h.HookFiles.On(m, false), h.ServerFiles.On(m, true), h.HookFiles.On(m, true))
}

// SeemsUnused reports whether the host has signs, and the machine has neither those nor its hooks.
func (h Host) SeemsUnused(m Machine) bool {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	own := slices.Concat(h.Signs.On(m, false), h.HookFiles.On(m, false), h.HookFiles.On(m, true))
	return len(h.Signs.User) > 0 && !slices.ContainsFunc(own, exists)
}
