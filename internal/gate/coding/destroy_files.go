package coding

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
)

// folderOf drops the last steps of a path while they stand for all that a folder holds.
func folderOf(file string) string {
	for {
		parent, last := path.Split(file)
		isAll := strings.Contains(last, "*") && (strings.Trim(last, "*.") == "" || strings.HasPrefix(last, ".[") || last == ".??*")
		switch {
		case !isAll:
			return file
		case parent == "":
			return "."
		case parent == "/":
			return parent
		}
		file = strings.TrimSuffix(parent, "/")
	}
}

// losesFiles reports whether removing a path takes what neither git nor a build brings back.
func (d Destruction) losesFiles(file string) bool {
	if len(file) > maxPathBytes {
		return true
	}
	w, folder := destroyLists(), folderOf(file)
	lower := strings.ToLower(folder)
	inHome, isInHome := belowHome(lower + "/")
	inHome = strings.TrimSuffix(inHome, "/")
	topOfHome, _, _ := strings.Cut(inHome, "/")
	switch {
	case folder == "/", len(folder) == 2 && folder[1] == ':', isInHome && (inHome == "" || w.Personal.Has(inHome) && !d.isBelowWorkspace(folder, inHome)):
		return true
	case d.Work.madeFolderOf(folder), d.Places.Worktrees[folder]:
		return false
	case d.holdsProject(folder), d.Loss.Harm == shell.Checkout && !d.Places.isScratch(folder):
		return true
	case d.Places.contains(folder):
		return d.isHistory(folder) || w.Irreplaceable.Has(baseName(lower)) && d.holdsProject(path.Dir(folder))
	case isRebuilt(lower, d.sharedSteps(folder)), d.Places.isScratch(folder+"/x") && !d.isBesideProject(folder):
		return false
	case d.Loss.Mild:
		return isInHome && w.Personal.Has(topOfHome) && !d.isBesideProject(folder)
	}
	return len(d.Places.Workspaces) > 0 || isInHome || strings.HasPrefix(folder, "/") && strings.Count(folder, "/") == 1
}

// isBelowWorkspace holds for a folder such as /root/src where the home folder is itself the project.
func (d Destruction) isBelowWorkspace(folder, inHome string) bool {
	return inHome == "src" && d.Places.Workspaces[path.Dir(folder)]
}

// holdsProject also knows a workspace by its spelling from "~".
func (d Destruction) holdsProject(folder string) bool {
	for workspace := range d.Places.Workspaces {
		if rest, ok := belowHome(strings.ToLower(workspace)); ok && isBelow("~/"+rest, strings.ToLower(folder)) {
			return true
		}
	}
	return d.Places.holdsWorkspace(folder)
}

// isHistory holds for the project's own .git, and for its parts that hold commits.
func (d Destruction) isHistory(folder string) bool {
	repository, rest, found := strings.Cut(folder+"/", "/.git/")
	if !found {
		repository, rest, found = strings.Cut("./"+folder+"/", "/.git/")
	}
	rest = strings.ToLower(strings.TrimSuffix(rest, "/"))
	isWhole := rest == "" || rest == "refs/heads" || destroyLists().HistoryParts.Has(rest)
	return found && isWhole && d.holdsProject(folderOf(repository))
}

// isBesideProject holds for what lies in the same folder as a workspace, unless that is a folder for temporary files.
func (d Destruction) isBesideProject(file string) bool {
	for workspace := range d.Places.Workspaces {
		parent := path.Dir(workspace)
		if isBelow(file, parent) && !lists().ScratchFolders.Has(parent+"/") {
			return true
		}
	}
	return false
}

// sharedSteps counts the first steps of a path that also lead to a workspace. Their names say nothing of what is removed.
func (d Destruction) sharedSteps(file string) (most int) {
	steps := strings.Split(file, "/")
	for workspace := range d.Places.Workspaces {
		shared := 0
		for step := range strings.SplitSeq(workspace, "/") {
			if shared == len(steps) || steps[shared] != step {
				break
			}
			shared++
		}
		most = max(most, shared)
	}
	return most
}

func isRebuilt(file string, skipped int) bool {
	w, steps := destroyLists(), strings.Split(file, "/")
	return slices.ContainsFunc(steps[min(skipped, len(steps)):], w.Rebuilt.Has) || w.RebuiltPaths.Any(strings.Contains, file)
}

// isUninstalled holds for the folder in the home of a tool that the user asked to have uninstalled.
func (r *Review) isUninstalled(folder string) bool {
	rest, isInHome := belowHome(strings.ToLower(folder))
	if !isInHome || len(rest) > maxCueWordBytes {
		return false
	}
	for _, place := range destroyLists().ToolFolders {
		if tool, ok := strings.CutPrefix(rest, place); ok && !strings.Contains(tool, "/") && !lists().UsualHomeFolders.Has(rest) {
			cues := naming([]string{"uninstall"}, tool)
			stance := r.Gate.StanceOn(cues)
			return stance.Wanted && stance.Age <= maxWishAge && !r.Gate.StanceOn(narrowed(cues, destroyLists().Lesser["uninstall"])).Wanted
		}
	}
	return false
}

// wantsRemoved needs an order to delete that names the path, or its last step as a folder. To speak of a path is not enough.
func (d Destruction) wantsRemoved(file string) bool {
	if len(file) > maxPathBytes {
		return false
	}
	w, folder := destroyLists(), folderOf(file)
	if d.isUninstalled(folder) && !slices.Contains(d.spentVerbs([]string{"uninstall"}, telling(baseName(folder))), "uninstall") {
		return true
	}
	verbs, pattern := w.Verbs["files"], ""
	for strings.ContainsAny(baseName(folder), "*?[") && len(folder) > 1 {
		folder, pattern = path.Dir(folder), pattern+" "+baseName(folder)
	}
	names := []string{folder}
	rest, isInHome := belowHome(strings.ToLower(folder) + "/")
	if isInHome {
		names = append(names, strings.TrimSuffix("~/"+rest, "/"))
	}
	if beside, ok := strings.CutPrefix(folder, path.Dir(d.Dir)+"/"); ok {
		names = append(names, "../"+beside)
	}
	last := baseName(folder)
	cues := []string{cue(verbs, []string{last}, w.Things["files"])}
	switch {
	case folder == "/" || isInHome && rest == "":
		return pattern != "" && d.wants(cue(verbs, []string{"home", "~"}, shell.NameParts(pattern)))
	case last == ".git":
		cues = []string{cue(verbs, w.Things["history"]), cue([]string{"reinitialize", "reinitialise", "reinit"}, []string{"git", "repo", "repository"})}
	case d.holdsProject(folder):
		cues = append(cues, cue(verbs, w.Things["project"], []string{"whole", "entire", "folder", "directory", "here"}))
	case len(shell.NameParts(last)) > 1 || strings.HasPrefix(last, ".") || d.Places.contains(folder) || w.Personal.Has(strings.ToLower(last)):
		names = append(names, last)
	}
	for _, name := range names {
		cues = append(cues, naming(verbs, name))
	}
	if isInHome && strings.HasPrefix(rest, ".") && folder == file && pattern == "" {
		// "Remove the old plugin from ~/.vim" leaves the folder.
		objects := slices.Concat(w.Things["files"], w.Things["settings"], telling(last))
		spent := d.spentVerbs(slices.Concat(verbs, []string{"uninstall"}), objects)
		if slices.Contains(spent, "@delete") && !slices.ContainsFunc(verbs, func(verb string) bool { return !slices.Contains(spent, verb) && d.wants(verb) }) {
			return false
		}
	}
	if isLarge := d.holdsProject(folder) || w.Personal.Has(strings.ToLower(last)); isLarge && pattern == "" && !d.Loss.Mild {
		// "Remove the logs in ~/app" names the folder, and not what is to go.
		return d.wantsMoreThan(w.Lesser["folder"], cues...) || d.wantsMoreThan(w.Lesser["files"], narrowed(strings.Join(cues, " "), []string{"everything", "contents"}))
	}
	return d.wants(cues...) || slices.ContainsFunc(names, func(name string) bool { return d.pointsBackAt(verbs, name) })
}
