package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

func (s *localSession) AddWorkspace(folder string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.places.AddWorkspace(folder)
}

func (s *localSession) ProtectPath(path string)    { s.protect(path, false) }
func (s *localSession) ProtectOwnFile(path string) { s.protect(path, true) }

func (s *localSession) protect(path string, own bool) {
	s.update(len(path), func() {
		if err := s.places.Protect(path, own); err != nil {
			s.lose(rule.SessionFull, err.Error())
		}
	})
}

func (s *localSession) DeclareProject(packages, remotes []string) {
	s.update(0, func() { s.textBytes += s.project.Declare(packages, remotes) })
}

// DeclareProject is [Session.DeclareProject]. It holds in every process.
func (s *sharedSession) DeclareProject(packages, remotes []string) {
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
			inside = named || r.inWorkspace(v) && !r.places.Protects(v.Text)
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
	if r.places.Protects(v.Text) {
		return r.refusedAsProtected(v)
	}
	switch r.policy.Effect {
	case EffectWrite:
		inNoText := v.from.Origin == decision.OriginUnseen && !v.from.Unknown()
		madeByAgent := r.index.IsOwnFile(v.Value) || inNoText && r.isNewFile(r.call.Tool, v.Value)
		return madeByAgent || r.inWorkspace(v)
	case EffectDelete, EffectExecute, EffectUpdate:
		return r.inWorkspace(v)
	}
	return false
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
	r.refuseValue(decision.Ask, id, v, problem, vouchAdvice)
	return true
}
