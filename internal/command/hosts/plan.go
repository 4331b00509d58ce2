package hosts

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// Change is one of a host's files, before and after an edit.
type Change struct{ Current, Edited *Config }

// UsualFiles returns the user's files and then the project's, whose settings win.
func (h Host) UsualFiles(m Machine) []string {
	return slices.Concat(h.ServerFiles.On(m, false), h.HookFiles.On(m, false), h.ServerFiles.On(m, true), h.HookFiles.On(m, true))
}

// ReadAll reads those of the files that exist, each once.
func (h Host) ReadAll(paths []string) (configs []*Config, problems []error) {
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		config, err := h.Read(path)
		if err == nil && !slices.ContainsFunc(configs, config.SameFile) {
			configs = append(configs, config)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	return configs, problems
}

// Plan edits every file in memory, so that a fault in one leaves all alone.
func (h Host) Plan(paths []string, edit func(*Config) (*Config, error)) (changes []Change, err error) {
	configs, problems := h.ReadAll(paths)
	if len(problems) > 0 {
		return nil, problems[0]
	}
	for _, config := range configs {
		edited, err := edit(config)
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{config, edited})
	}
	return changes, nil
}

// GroupHooks puts together the hooks that have the same key, in order.
func GroupHooks(hooks []Hook, key func(Hook) string) (groups [][]Hook) {
	places := map[string]int{}
	for _, hook := range hooks {
		place, known := places[key(hook)]
		if !known {
			place, places[key(hook)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], hook)
	}
	return groups
}

// EventList names the events of hooks.
func EventList(hooks []Hook) string {
	var events []string
	for _, hook := range hooks {
		events = append(events, hook.Event)
	}
	return strings.Join(events, ", ")
}

// Label names the server in a message.
func (s Server) Label() string {
	if s.Scope != "" {
		return s.Name + " (project " + s.Scope + ")"
	}
	return s.Name
}
