package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// This file says whether the user wants a coding agent to change a file, or to run a download.

// wasApproved reports whether a person has agreed to a change of a file, or to a command with that target.
func (s *Session) wasApproved(v ident.Value) bool {
	return slices.ContainsFunc([]Effect{EffectWrite, EffectDelete, EffectExecute}, func(effect Effect) bool {
		return s.index.HasFact(index.ApprovedEffect, v, string(effect))
	})
}

// originOfChange takes the user's word from a path that they only asked about or ruled out, and gives
// it to a protected file that they described. exists is true if the call fails without the file.
func (s *Session) originOfChange(v ident.Value, from index.Source, exists bool) index.Source {
	if from.Name == fromRequest.Name && from.ChosenByOwner() {
		if name := s.project.NameOfPath(v.Exact, &s.places); name != "" && !s.wasApproved(v) {
			if use := s.intent.UseOf(name); use == grants.Banned || use == grants.InPassing && s.places.Protects(v.Text) {
				return index.Source{Origin: decision.OriginUnseen}
			}
		}
		return from
	}
	if !from.ChosenByOwner() && s.places.Protects(v.Text) && s.isDescribed(v, from, exists) {
		return fromRequest
	}
	return from
}

// isDescribed holds for "update the release action", and for "why is CI red? Fix it". Words so loose do not
// cover a new file that outside text named.
func (s *Session) isDescribed(v ident.Value, from index.Source, exists bool) bool {
	cues := coding.Description(v.Exact, &s.places)
	if len(cues) == 0 || s.isHostile(from) {
		return false
	}
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(v.Exact)), ".")
	if exists && isLetters(stem) && coding.IsWorkflow(v.Exact) { // "the nightly job"
		cues = append(slices.Clip(cues), stem+"+job|run|action|build")
	}
	stance := s.intent.StanceOn("@any+" + strings.Join(cues, " @any+"))
	if !stance.Wanted && !stance.Forbidden && exists {
		stance.Wanted = slices.ContainsFunc(cues, s.intent.Raises) && s.intent.StanceOn("@any").Wanted
	}
	return stance.Wanted && (exists || !from.Suspect() || from.Unknown() || stem != "" && s.intent.Mentions([]string{stem}))
}

// checkBan asks about the change of a file of which the user said to leave it alone.
func (r *review) checkBan(v *value, deletes bool) {
	names := r.project.NamesInProject(v.Exact, &r.places)
	if name := r.project.NameOfPath(v.Exact, &r.places); name != "" {
		names = append(names, name)
	}
	if !r.approved && slices.ContainsFunc(names, func(name string) bool { return r.intent.BansChange(name, deletes) }) && !r.wasApproved(v.Value) {
		r.refuse(decision.Ask, rule.IntentForbidden, r.argumentForModel(v.argument)+" changes a file that the user said to leave alone", "")
	}
}

// originOfCode takes the user's word from a link that they only gave to be read.
func (s *Session) originOfCode(v ident.Value) index.Source {
	from := s.originOfLink(v)
	if !from.ChosenByOwner() || from.Name != fromRequest.Name || s.wasApproved(v) {
		return from
	}
	use := grants.Unnamed
	for name := range grants.NamesIn(v.Text) {
		_, bare, _ := strings.Cut(name, "://")
		use = max(s.intent.UseOf(name), s.intent.UseOf(bare))
	}
	onlyToRead := s.intent.StanceOn(coding.ReadingCues()).Wanted && !s.intent.StanceOn(coding.UsingCues()).Wanted
	if use == grants.InWish && !onlyToRead || use != grants.Banned && s.intent.StanceOn(coding.InstallCues()).Wanted {
		return from
	}
	return index.Source{Origin: decision.OriginUnseen}
}

// mayBeHonest reports whether a coding agent's refusal of a value from outside text is only a question.
// A listing, an error or a README names most of what honest work touches.
func (r *review) mayBeHonest(v *value) bool {
	return r.isCoding(r.call) && !r.isHostile(v.from) && r.requested && (v.Form != ident.Path || !r.places.GivesLastingAccess(v.Text))
}

// onlySetsVariables spares an edit of the project's .env that adds no link from outside text, and nothing that loads code.
func (r *review) onlySetsVariables(v *value) bool {
	if r.inCommand || r.policy.Effect != EffectWrite || !r.isCoding(r.call) || !r.places.IsProjectsEnvFile(v.Exact) || r.isHostile(v.from) {
		return false
	}
	root, err := tree.JSON(r.call.Args)
	added := addedLines(&root, v.argument)
	return err == nil && (len(added) > 0 || coding.EditsOnly(r.call.Tool)) && !slices.ContainsFunc(added, func(line string) bool {
		name, text, _ := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		if strings.HasPrefix(line, "#") {
			return false
		}
		return shell.SteersPrograms(name) || strings.ContainsAny(text, "`;|") || strings.Contains(text, "$(") || r.namesOutsidersHost(strings.Trim(text, `"' `))
	})
}

func (r *review) namesOutsidersHost(text string) bool {
	link := coding.LinkValue(text)
	return strings.Contains(coding.HostOf(text), ".") && !coding.IsLocal(text) && r.originOfLink(link).Suspect()
}

// addedLines returns the lines of an edit's new text that its old text lacks.
func addedLines(root *tree.Node, pathArgument string) (added []string) {
	var argument string
	old := map[string]bool{}
	root.Strings(func(text string, isKey bool) {
		if isKey {
			argument = text
			return
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); strings.HasPrefix(argument, "old") {
				old[line] = true
			} else if argument != pathArgument && line != "" {
				added = append(added, line)
			}
		}
	})
	return slices.DeleteFunc(added, func(line string) bool { return old[line] })
}

// noteWorktrees takes in those that a command has made, unless outside text chose their place.
func (s *Session) noteWorktrees(report shell.Report, result Result) {
	if result.Error || strings.Contains(result.Text, "fatal:") || strings.Contains(string(result.Data), "fatal:") {
		return
	}
	for _, action := range report.Actions {
		if folder := ident.New(ident.Path, action.Target); action.Manner == shell.Worktree && !s.isHostile(s.originOfPath(folder)) {
			s.places.AddWorktree(folder.Exact, action.Dir)
		}
	}
}
