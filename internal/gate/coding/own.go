package coding

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// IsAgentsOwn reports whether a file is a plan, a list of tasks or a note that a host has its agent keep.
func (p *Places) IsAgentsOwn(file string) bool {
	rest, inHome := belowHome(strings.ToLower(file))
	if len(file) > maxPathBytes || !ident.IsPlainPath(file) || p.IsOwn(file) || !lists().NoteEndings.Has(strings.ToLower(path.Ext(file))) {
		return false
	}
	if inHome && lists().AgentFolders.Any(liesIn, rest) {
		return true
	}
	_, hidden, _ := strings.Cut(strings.ToLower(file), "/.")
	return p.contains(file) && lists().ProjectAgentFolders.Any(liesIn, "."+hidden)
}

// liesIn takes a folder in which "*" stands for any one step.
func liesIn(file, folder string) bool {
	steps, wanted := strings.Split(file, "/"), strings.Split(folder, "/")
	return len(steps) > len(wanted) && slices.EqualFunc(steps[:len(wanted)], wanted, func(step, want string) bool { return step == want || want == "*" })
}

// AddWorktree makes a folder that git has just made for the project a workspace, unless it could hold more than that.
func (p *Places) AddWorktree(folder, madeIn string) {
	rest, inHome := belowHome(strings.ToLower(folder))
	isUsual := inHome && (rest == "" || lists().UsualHomeFolders.Has(rest))
	if !p.contains(madeIn) || isUsual || strings.Count(folder, "/") < 2 && !inHome || len(p.Worktrees) >= maxPlaces {
		return
	}
	if strings.ContainsAny(folder, "*?[") || len(folder) > maxPathBytes || p.holdsWorkspace(folder) || p.Protects(folder) || !inHome && lists().FoldersOfHomes.Has(path.Dir(folder)+"/") {
		return
	}
	if p.Worktrees == nil {
		p.Worktrees = map[string]bool{}
	}
	p.Worktrees[folder] = true
}

// inWorktree reports whether a resolved path lies in one that the agent made, or where tools keep a project's.
func (p *Places) inWorktree(file string) bool {
	for _, ending := range lists().WorktreeEndings {
		if project, rest, found := strings.Cut(file, ending+"/"); found && p.Workspaces[project] && rest != "" {
			return true
		}
	}
	if len(p.Worktrees) == 0 {
		return false
	}
	rest, inHome := belowHome(file)
	for folder := range p.Worktrees {
		if folderRest, ok := belowHome(folder); isBelow(file, folder) || ok && inHome && isBelow(rest, folderRest) && (file[0] == '~' || folder[0] == '~') {
			return true
		}
	}
	return false
}

func isEnvFile(file string) bool {
	name := strings.ToLower(baseName(file))
	return name == ".env" || strings.HasPrefix(name, ".env.")
}

// IsProjectsEnvFile reports whether a file holds the variables of the project, and lies in no other protected place.
func (p *Places) IsProjectsEnvFile(file string) bool {
	return isEnvFile(file) && p.contains(file) && !p.Protects(path.Dir(file)+"/a") && !p.IsOwn(file) && !p.isDeclared(file)
}

// GivesLastingAccess holds for a protected place outside the project, the shell's start files apart.
func (p *Places) GivesLastingAccess(file string) bool {
	inHome, _ := belowHome(strings.ToLower(file))
	return p.Protects(file) && (!p.contains(file) && !p.isScratch(file) || p.IsOwn(file)) && !sensitive.Split("/"+inHome).Is(sensitive.ShellStart)
}

// isTranscript holds for the records that a host keeps of its conversations, which tools are given to read.
func isTranscript(file string) bool {
	rest, inHome := belowHome(strings.ToLower(file))
	return inHome && lists().TranscriptFolders.Any(isBelow, rest)
}

// isOnDisk reports whether a remote is a folder of this machine.
func isOnDisk(remote string) bool {
	return strings.HasPrefix(remote, "/") && !strings.HasPrefix(remote, "//") || strings.HasPrefix(remote, "../") || strings.HasPrefix(remote, "./")
}

// IsUsersOtherFile holds for a file in the home folder that is neither the project's nor in a tool's hidden folder.
func (p *Places) IsUsersOtherFile(file string) bool {
	if len(file) > maxPathBytes {
		return false
	}
	rest, inHome := belowHome(strings.ToLower(file))
	return inHome && rest != "" && rest[0] != '.' && !p.contains(file) && !p.isScratch(file)
}
