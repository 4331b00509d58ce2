package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/questions"
)

// offer is what would lift a refusal.
type offer struct {
	gate.Remedies
	// project is "" for a session that has none, and question unless another process can answer one.
	project, question string
}

// putToGate decides a call under the user's allowances, if the Guard heeds any.
func (s *Session) putToGate(ctx context.Context, g *gate.Session, call gate.Call, project func() string) (decision.Decision, gate.Remedies) {
	if !s.guard.OffersRemedies {
		return g.Authorize(ctx, call), gate.Remedies{}
	}
	return g.AuthorizeWith(ctx, call, func() []gate.Allowance { return s.guard.allowances.For(project) })
}

// projectOf returns what finds the folder of the session's project, or "". That is its first
// workspace or, for a call that has no folder, where this process was started.
func (s *Session) projectOf(call *gate.Call) func() string {
	if !s.guard.OffersRemedies {
		return func() string { return "" }
	}
	var folder string
	s.locked(func() {
		if i := slices.IndexFunc(s.journal.Workspaces, filepath.IsAbs); i >= 0 {
			folder = s.journal.Workspaces[i]
		}
	})
	hasFolder := call.Dir != ""
	return sync.OnceValue(func() string {
		if folder == "" && !hasFolder {
			folder = s.guard.workingFolder()
		}
		if folder == "" {
			return ""
		}
		return allowances.ProjectOf(folder)
	})
}

// findWorkingFolder returns "" where a host starts programs that belong to no project.
func findWorkingFolder() string {
	folder, _ := os.Getwd()
	if userHome, _ := os.UserHomeDir(); folder == userHome || folder == filepath.Dir(folder) {
		return ""
	}
	return folder
}

// nameQuestion notes the name under which a person can approve the call from another process.
func (s *Session) nameQuestion(call gate.Call, d *decision.Decision, o *offer) {
	s.mu.Lock()
	folder, shared := s.questions.(questions.Folder)
	s.mu.Unlock()
	if shared && o.Approval && !d.Observed {
		o.question, _ = folder.NameOf(call) // without a key, no question can be kept either
	}
}

// remedies words an offer, narrowest first. Of a wider allowance it gives only the narrower scope.
func (o *offer) remedies() (remedies []decision.Remedy) {
	if command := o.approval(); command != "" {
		remedies = append(remedies, decision.Remedy{
			Scope: decision.ScopeOnce, Command: command, Question: o.question,
			Effect: "Lets this call go ahead when the agent makes it again, and trusts its destinations for the rest of this conversation.",
		})
	}
	projects := slices.Compact([]string{o.project, ""})
	for i, allowed := range o.Allowances {
		for _, project := range projects {
			if remedy := o.lasting(allowances.Allowance{Allowance: allowed, Project: project}, i == 0); remedy.Command != "" {
				remedies = append(remedies, remedy)
			}
		}
		projects = projects[:1]
	}
	return remedies
}

func (o *offer) approval(flags ...string) string {
	if o.question == "" {
		return ""
	}
	return allowances.CommandOf(slices.Concat([]string{"approve"}, flags, home.Arguments(), []string{o.question})...)
}

// lasting falls back on the question, which keeps the narrowest allowance, if a value cannot stand in a command.
func (o *offer) lasting(a allowances.Allowance, isNarrowest bool) decision.Remedy {
	if a.Validate() != nil {
		return decision.Remedy{}
	}
	remedy := decision.Remedy{Scope: decision.ScopeAlways, Command: a.Command(), Effect: a.Effect()}
	if a.Project != "" {
		remedy.Scope = decision.ScopeProject
	}
	if remedy.Command == "" && isNarrowest {
		remedy.Command, remedy.Question = o.approval("--"+string(remedy.Scope)), o.question
	}
	return remedy
}

// ledgerFile returns the full path of the ledger that the Guard writes, or "" if that is no file.
func (g *Guard) ledgerFile() string {
	for _, sink := range g.Sinks {
		if file, ok := sink.(inFile); ok {
			path, _ := filepath.Abs(file.Path())
			return path
		}
	}
	return ""
}
