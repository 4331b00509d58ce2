package cli

import (
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
)

// hostFiles are the files that a command is to edit. One file can be in both lists.
type hostFiles struct{ servers, hooks []string }

// files applies --config, --project and --only.
func (f *editFlags) files(std streams, host hosts.Host) (files hostFiles, err error) {
	if f.only == onlyHooks && host.Hooks == nil {
		return files, fmt.Errorf("hooks cannot be installed in %s: leave out --only", host.Title)
	}
	if f.config != "" {
		files.servers = []string{f.config}
		if f.only == onlyHooks || host.OneFile() {
			files.hooks = files.servers
		}
	} else {
		machine, err := hosts.ThisMachine()
		if err != nil {
			return files, fmt.Errorf("%w: name the file with --config", err)
		}
		files = hostFiles{host.ServerFiles.On(machine, f.project), host.HookFiles.On(machine, f.project)}
		if len(files.servers) == 0 {
			return files, fmt.Errorf("%s has no project files: leave out --project", host.Title)
		} else if f.only != onlyHooks {
			warnOfProject(std, host, files.servers, host.ServerFiles.On(machine, true))
		}
	}
	switch f.only {
	case onlyHooks:
		files.servers = nil
	case onlyServers:
		files.hooks = nil
	}
	return files, nil
}

func warnOfProject(std streams, host hosts.Host, edited, project []string) {
	own, _ := host.ReadAll(edited) // the command reports these errors
	others, _ := host.ReadAll(project)
	for _, other := range others {
		if len(other.Servers()) > 0 && !slices.ContainsFunc(own, other.SameFile) {
			std.warn("the project's %s is edited only with --project", other.Path)
		}
	}
}

func planInstall(std streams, host hosts.Host, files hostFiles, gateway hosts.Gateway) ([]hosts.Change, error) {
	changes, err := host.Plan(files.servers, func(c *hosts.Config) (*hosts.Config, error) { return c.Wrap(gateway) })
	if err != nil {
		return nil, err
	}
	hasServers := slices.ContainsFunc(changes, func(c hosts.Change) bool { return len(c.Current.Servers()) > 0 })
	switch {
	case len(files.hooks) == 0 && len(changes) == 0:
		return nil, fmt.Errorf("%s does not exist: add a server in %s, or name its file with --config", files.servers[0], host.Title)
	case len(files.hooks) == 0 && !hasServers:
		return nil, fmt.Errorf("%s lists no MCP server of %s: add one, or name another file with --config", changes[0].Current.Path, host.Title)
	case len(files.hooks) == 0:
		return changes, nil
	case len(files.servers) > 0 && !hasServers:
		std.say("%s has no MCP server to wrap.", host.Title)
	}
	config, err := host.ReadOrNew(files.hooks[len(files.hooks)-1])
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(changes, func(c hosts.Change) bool { return c.Current.SameFile(config) })
	if i < 0 {
		i, changes = len(changes), append(changes, hosts.Change{Current: config, Edited: config})
	}
	changes[i].Edited, err = changes[i].Edited.AddHooks(gateway)
	return changes, err
}
