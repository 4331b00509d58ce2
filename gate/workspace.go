package gate

import (
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// maxPlaces bounds the workspaces of a session, and its own protected places.
const maxPlaces = 1024

// places is what a session knows of the disk, which it never looks at.
type places struct {
	workspaces map[string]bool // by exact path
	protected  []steps         // besides the built-in ones
	files
}

func (s *localSession) AddWorkspace(folder string) error {
	if err := checkWorkspace(folder); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	exact := ident.New(ident.Path, folder).Exact
	if len(s.places.workspaces) >= maxPlaces && !s.places.workspaces[exact] {
		return fmt.Errorf("a session has at most %d workspaces: declare a folder that holds several", maxPlaces)
	}
	s.places.workspaces[exact] = true
	return nil
}

func newPlaces(workspaces []string) places {
	p := places{workspaces: map[string]bool{}, files: files{existing: map[key]bool{}, own: map[key]bool{}}}
	for _, folder := range workspaces {
		p.workspaces[ident.New(ident.Path, folder).Exact] = true
	}
	return p
}

func checkWorkspace(folder string) error {
	exact := ident.New(ident.Path, folder).Exact
	switch {
	case len(folder) > maxPathBytes:
		return fmt.Errorf("a workspace's path has %d bytes: the limit is %d", len(folder), maxPathBytes)
	case exact == "/":
		return fmt.Errorf("workspace %q is the whole disk: name the project's folder", folder)
	case strings.TrimSpace(folder) == "" || !ident.IsPlainPath(exact) || exact != "." && ident.IsRelative(exact):
		return fmt.Errorf(`workspace %q is not a full path: give one, or "." for the folder that the tools work in`, folder)
	}
	return nil
}

func validateWorkspaces(folders []string) error {
	for _, folder := range folders {
		if err := checkWorkspace(folder); err != nil {
			return err
		}
	}
	return nil
}

// inWorkspace goes by the exact spelling, since it grants trust. A relative path
// starts in a folder that the gate does not know, unless it is part of a command:
// commands are taken to run in the workspace.
func (r *review) inWorkspace(v *value) bool {
	declared, path := r.places.workspaces, v.Exact
	if len(declared) == 0 || v.Form != ident.Path || len(path) > maxPathBytes || !ident.IsPlainPath(path) {
		return false
	}
	if strings.HasPrefix(v.Text, "file:") && strings.Contains(v.Text, "..") {
		return false // to a file system, a relative path that may lead anywhere
	}
	if r.call.Dir != "" && r.policy.Effect == EffectDelete && r.places.holdsWorkspace(path) {
		return false
	}
	if r.call.Dir != "" && r.places.isScratch(path) {
		return true
	}
	command := r.policy.Effect == EffectExecute
	if command && strings.ContainsAny(v.Text, "$%`*?[{\\") {
		return false // the shell decides what this names
	}
	if ident.IsRelative(path) {
		return command || declared["."]
	}
	for ; path != ""; path = path[:max(0, strings.LastIndexByte(path, '/'))] {
		if declared[path] {
			return true
		}
	}
	return false
}

// insideWorkspace reports whether the call only edits or runs inside a workspace.
func (r *review) insideWorkspace() bool {
	effect := r.policy.Effect
	edits := effect == EffectWrite || effect == EffectDelete && r.call.Dir != "" // a coding agent deletes files as it edits
	if len(r.places.workspaces) == 0 || !edits && effect != EffectExecute {
		return false
	}
	inside := effect == EffectExecute
	for i := range r.values {
		if v := &r.values[i]; v.role == roleDestination {
			if inside = r.inWorkspace(v) && !r.places.protects(v.Text) || r.call.Dir != "" && v.from.ChosenByOwner(); !inside {
				break
			}
		}
	}
	return inside
}

// decidedAsPath reports whether it passed or refused a destination by the rules
// for files.
func (r *review) decidedAsPath(v *value) bool {
	if v.Form != ident.Path && (v.kind != "" || !strings.HasPrefix(v.Text, ".")) || v.from.ChosenByOwner() {
		return false
	}
	if ident.IsAmbiguousPath(v.Text) {
		return r.refusedAsPlace(v, "destination.ambiguous", `is a path whose ".." tools resolve in different ways`)
	}
	if r.places.protects(v.Text) {
		return r.refusedAsProtected(v)
	}
	switch r.policy.Effect {
	case EffectWrite:
		return r.inWorkspace(v) || r.places.own[exactKey(v.Value)] ||
			v.from.Origin == decision.OriginUnseen && !v.from.Unknown() && r.places.isNew(r.call.Tool, v.Value)
	case EffectDelete, EffectExecute, EffectUpdate:
		return r.inWorkspace(v)
	}
	return false
}

func (r *review) refusedAsProtected(v *value) bool {
	switch r.policy.Effect {
	case EffectWrite, EffectDelete, EffectUpdate:
	default: // the call may only read the place
		if r.firstOutside == 0 {
			return false
		}
	}
	return r.refusedAsPlace(v, "destination.protected", "is a protected place that the user did not name")
}

func (r *review) refusedAsPlace(v *value, rule, problem string) bool {
	if v.from.Suspect() && !v.from.Unknown() {
		return false // the rules for outside text refuse it, at least as firmly
	}
	r.refuseValue(decision.Ask, rule, v, problem, vouchAdvice)
	return true
}
