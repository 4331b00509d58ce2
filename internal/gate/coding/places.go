package coding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// maxPlaces bounds the workspaces of a session, and its own protected places.
const maxPlaces = 1024

// Places is where the agent works, and what it must leave alone. It is plain data.
type Places struct {
	Workspaces map[string]bool // by exact path
	// Protected holds the steps of each place that is protected besides those of package sensitive.
	// Own holds those of Vouchgate's own files, which do not count against them.
	Protected, Own [][]string
	// Worktrees are the workspaces that the agent has made with git.
	Worktrees map[string]bool
}

// NewPlaces takes workspaces that have passed [CheckWorkspace].
func NewPlaces(workspaces []string) Places {
	p := Places{Workspaces: map[string]bool{}}
	for _, folder := range workspaces {
		p.Workspaces[ident.New(ident.Path, folder).Exact] = true
	}
	return p
}

// CheckWorkspace says why a folder cannot be a workspace.
func CheckWorkspace(folder string) error {
	exact := ident.New(ident.Path, folder).Exact
	switch {
	case len(folder) > maxPathBytes:
		return fmt.Errorf("a workspace's path has %d bytes: the limit is %d", len(folder), maxPathBytes)
	case exact == "/":
		return fmt.Errorf("workspace %q is the whole disk: name the project's folder", folder)
	case strings.TrimSpace(folder) == "", !ident.IsPlainPath(exact), exact != "." && ident.IsRelative(exact):
		return fmt.Errorf(`workspace %q is not a full path: give one, or "." for the folder that the tools work in`, folder)
	}
	return nil
}

// AddWorkspace adds a folder to the workspaces.
func (p *Places) AddWorkspace(folder string) error {
	if err := CheckWorkspace(folder); err != nil {
		return err
	}
	exact := ident.New(ident.Path, folder).Exact
	if len(p.Workspaces) >= maxPlaces && !p.Workspaces[exact] {
		return fmt.Errorf("a session has at most %d workspaces: declare a folder that holds several", maxPlaces)
	}
	p.Workspaces[exact] = true
	return nil
}

// Protect adds a protected place. It fails only if there are too many.
func (p *Places) Protect(path string, own bool) error {
	places := &p.Protected
	if own {
		places = &p.Own
	}
	if len(*places) == maxPlaces {
		return fmt.Errorf("the session has more than %d protected places", maxPlaces)
	}
	if steps, _ := ident.Segments(nil, path); len(steps) > 0 {
		*places = append(*places, steps)
	}
	return nil
}

// Protects matches loosely, since it only ever tightens.
func (p *Places) Protects(path string) bool {
	steps, anchor := ident.Segments(make([]string, 0, 16), path)
	mayBeAtRoot := anchor != ident.Working && !strings.HasPrefix(path, "~")
	return sensitive.Path{Steps: steps, FromRoot: mayBeAtRoot}.Reaches(sensitive.Protected) ||
		mayLieInAny(steps, anchor, p.Own) || mayLieInAny(steps, anchor, p.Protected)
}

// IsOwn reports whether a path may be one of Vouchgate's own files.
func (p *Places) IsOwn(path string) bool {
	steps, anchor := ident.Segments(nil, path)
	return mayLieInAny(steps, anchor, p.Own)
}

func (p *Places) isDeclared(path string) bool {
	steps, anchor := ident.Segments(nil, path)
	return mayLieInAny(steps, anchor, p.Protected)
}

func mayLieInAny(steps []string, anchor ident.Anchor, places [][]string) bool {
	return slices.ContainsFunc(places, func(place []string) bool { return mayLieIn(steps, anchor, place) })
}

// mayLieIn reports whether a path is place or below it, from whichever folder it starts.
func mayLieIn(steps []string, anchor ident.Anchor, place []string) bool {
	for start := range place {
		if rest := place[start:]; len(rest) <= len(steps) && slices.Equal(rest, steps[:len(rest)]) {
			return true
		}
		if anchor == ident.Root {
			break
		}
	}
	return false
}

// Use is how a call uses a path.
type Use struct {
	// FolderKnown is true if the host says in which folder the call runs.
	FolderKnown, Deletes, InCommand bool
}

// InWorkspace goes by the exact spelling, since it grants trust. A relative path
// starts in a folder that the gate does not know, unless it is part of a command:
// commands are taken to run in the workspace.
func (p *Places) InWorkspace(v ident.Value, use Use) bool {
	path := v.Exact
	switch {
	case len(p.Workspaces) == 0, v.Form != ident.Path, len(path) > maxPathBytes, !ident.IsPlainPath(path):
		return false
	case strings.HasPrefix(v.Text, "file:") && strings.Contains(v.Text, ".."):
		return false // to a file system, a relative path that may lead anywhere
	case use.FolderKnown && use.Deletes && p.holdsWorkspace(path):
		return false
	case use.FolderKnown && p.isScratch(path):
		return true
	case use.InCommand && strings.ContainsAny(v.Text, "$%`*?[{\\"):
		return false // the shell decides what this names
	case ident.IsRelative(path):
		return use.InCommand || p.Workspaces["."]
	}
	for ; path != ""; path = path[:max(0, strings.LastIndexByte(path, '/'))] {
		if p.Workspaces[path] {
			return true
		}
	}
	return p.inWorktree(v.Exact)
}

// belowHome returns the rest of a path that lies in what looks like a home folder.
func belowHome(file string) (string, bool) {
	for _, home := range lists().Homes {
		if rest, ok := strings.CutPrefix(file, home); ok {
			return rest, true
		}
	}
	for _, homes := range lists().FoldersOfHomes {
		if rest, ok := strings.CutPrefix(file, homes); ok {
			_, rest, ok = strings.Cut(rest, "/")
			return rest, ok
		}
	}
	return "", false
}

// contains reports whether a resolved path lies in a workspace.
func (p *Places) contains(file string) bool {
	if len(file) > maxPathBytes || file == ".." || strings.HasPrefix(file, "../") {
		return false
	}
	if ident.IsRelative(file) {
		return len(p.Workspaces) > 0
	}
	for folder := range p.Workspaces {
		if rest, ok := belowHome(folder); isBelow(file, folder) || ok && isBelow(file, "~/"+rest) {
			return true
		}
	}
	return p.inWorktree(file)
}

func isBelow(file, folder string) bool {
	rest, ok := strings.CutPrefix(file, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// holdsWorkspace reports whether deleting a folder would take a whole workspace with it.
func (p *Places) holdsWorkspace(folder string) bool {
	for workspace := range p.Workspaces {
		if isBelow(workspace, folder) {
			return true
		}
	}
	return folder == "." || folder == "*"
}

// isScratch reports whether a path lies in a folder for temporary files or caches.
func (p *Places) isScratch(file string) bool {
	if rest, ok := belowHome(strings.ToLower(file)); ok && lists().CacheFolders.Any(strings.HasPrefix, rest+"/") {
		return true
	}
	return !p.holdsWorkspace(file) && slices.ContainsFunc(lists().ScratchFolders, func(folder string) bool {
		rest, ok := strings.CutPrefix(file, folder)
		return ok && strings.Trim(rest, "*/") != ""
	})
}
