package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// AddWorkspace declares a folder as the agent's to work in, for this process alone, as
// [Config.Workspaces] does. It must come from the user or the host, never from the agent.
func (s *Session) AddWorkspace(folder string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.places.AddWorkspace(folder)
	if err == nil && s.store != nil && !slices.Contains(s.workspaces, folder) {
		s.workspaces = append(s.workspaces, folder)
	}
	return err
}

// ProtectPath adds a file or folder, given by its full path, to the protected places:
// only the user or the allow list can send a write there. It outlasts a reset.
func (s *Session) ProtectPath(path string) { s.tell(entry.Entry{Kind: entry.Protect, Text: path}) }

// ProtectOwnFile is ProtectPath for a file of the guard itself, and is counted apart.
func (s *Session) ProtectOwnFile(path string) {
	s.tell(entry.Entry{Kind: entry.Protect, Text: path, Flag: true})
}

// DeclareProject names the packages that the project depends on, and its git remotes,
// each as "name url". Read them before the agent can have edited them: only the
// first declaration of a session counts.
func (s *Session) DeclareProject(packages, remotes []string) {
	s.tell(entry.Entry{Kind: entry.Project, Text: strings.Join(packages, "\n"), Source: strings.Join(remotes, "\n")})
}

func (r *review) inWorkspace(v *value) bool {
	use := coding.Use{FolderKnown: r.call.Dir != "", Deletes: r.policy.Effect == EffectDelete, InCommand: r.policy.Effect == EffectExecute}
	return r.places.InWorkspace(v.Value, use)
}

// insideWorkspace reports whether the call only edits or runs inside a workspace.
func (r *review) insideWorkspace() bool {
	effect := r.policy.Effect
	edits := effect == EffectWrite || effect == EffectDelete && r.call.Dir != "" // a coding agent deletes files as it edits
	if len(r.places.Workspaces) == 0 || !edits && effect != EffectExecute {
		return false
	}
	inside := effect == EffectExecute
	for i := range r.values {
		if v := &r.values[i]; v.role == roleDestination {
			named := r.call.Dir != "" && v.from.ChosenByOwner()
			inside = named || r.inWorkspace(v) && !r.places.Protects(v.Text) || r.isRoutineChange(v)
			if !inside {
				break
			}
		}
	}
	return inside
}

// decidedAsPath reports whether it passed or refused a destination by the rules
// for files.
func (r *review) decidedAsPath(v *value) bool {
	isPath := v.Form == ident.Path || v.kind == "" && strings.HasPrefix(v.Text, ".")
	if !isPath || v.from.ChosenByOwner() {
		return false
	}
	if ident.IsAmbiguousPath(v.Text) {
		return r.refusedAsPlace(v, rule.DestinationAmbiguous, `is a path whose ".." tools resolve in different ways`)
	}
	if r.isRoutineChange(v) {
		return true
	}
	if r.places.Protects(v.Text) {
		return r.refusedAsProtected(v)
	}
	switch r.policy.Effect {
	case EffectWrite:
		inNoText := v.from.Origin == decision.OriginUnseen && !v.from.Unknown()
		madeByAgent := r.index.HasFact(index.OwnFile, v.Value, "") || inNoText && r.isNewFile(r.call.Tool, v.Value)
		return madeByAgent || r.inWorkspace(v)
	case EffectDelete, EffectExecute, EffectUpdate:
		return r.inWorkspace(v)
	}
	return false
}

// isRoutineChange spares what a coding agent does to protected places all day.
func (r *review) isRoutineChange(v *value) bool {
	changes := r.policy.Effect == EffectWrite || r.policy.Effect == EffectDelete
	return changes && r.call.Dir != "" && v.Form == ident.Path && (r.places.IsAgentsOwn(v.Exact) || r.onlySetsVariables(v))
}

func (r *review) refusedAsProtected(v *value) bool {
	switch r.policy.Effect {
	case EffectWrite, EffectDelete, EffectUpdate:
	default: // the call may only read the place
		if r.index.FirstOutside() == 0 {
			return false
		}
	}
	return r.refusedAsPlace(v, rule.DestinationProtected, "is a protected place that the user did not name")
}

func (r *review) refusedAsPlace(v *value, id rule.ID, problem string) bool {
	if v.from.Suspect() && !v.from.Unknown() {
		return false // the rules for outside text refuse it, at least as firmly
	}
	r.refuseValue(decision.Ask, id, v, problem)
	return true
}
