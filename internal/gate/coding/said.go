package coding

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// NoteNames takes in the names that the user wrote or agreed to. What they want of each is for package grants to say.
func (p *Project) NoteNames(text string) {
	if p.Said == nil {
		p.Said, p.Places = map[string]bool{}, map[string]bool{}
	}
	for name := range grants.NamesIn(text) {
		p.Said[name], p.Said[packageKey(name)] = true, true
		if end := strings.IndexAny(name[min(1, len(name)):], "@=["); end >= 0 && !strings.Contains(name[end:], ":") {
			p.Said[packageKey(name[:end+1])] = true // a package with its version
		}
		if strings.ContainsAny(name, ".:@") {
			p.Places[repositoryKey(name)] = true
			if _, host, login := strings.Cut(name, "@"); login {
				host, _, _ = strings.Cut(host, ":")
				p.Places[host] = p.Places[host] || !isReferenceSite(host)
			}
		}
	}
}

// NamesPackage reports whether the user named a package, or the one whose types it holds.
func (p *Project) NamesPackage(name string) bool {
	return p.Said[packageKey(name)] || p.Said[packageKey(baseName(name))] && strings.HasPrefix(name, "@types/")
}

// NameOfPath returns what the user called a resolved path, such as "~/.zshrc" or "zshrc", or "".
func (p *Project) NameOfPath(exact string, places *Places) string {
	if len(exact) > maxPathBytes {
		return ""
	}
	file := strings.ToLower(exact)
	if inHome, ok := belowHome(file); ok {
		if name := p.nameOfFolder("~/" + inHome); name != "" {
			return name
		}
	}
	if !places.Protects(file) {
		return p.nameOfFolder(file)
	}
	isWorkflow := places.contains(exact) && strings.Contains(file, "/workflows/")
	for rest := file; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		// A bare name such as settings.json could be any file's.
		if name := p.spellingOf(rest); name != "" && (isWorkflow || places.Protects("./"+rest)) {
			return name
		}
	}
	return ""
}

// spellingOf also knows "zshrc", and the "@" with which hosts attach a file.
func (p *Project) spellingOf(file string) string {
	switch bare := strings.TrimPrefix(file, "."); {
	case p.Said[file]:
		return file
	case p.Said["@"+file]:
		return "@" + file
	case strings.HasSuffix(file, "rc") && p.Said[bare]:
		return bare
	}
	return ""
}

// NamesInProject returns the user's names for a file of a workspace and for the folders above it. A plain word is none.
func (p *Project) NamesInProject(exact string, places *Places) (names []string) {
	const deepest = 16
	steps := strings.Split(strings.ToLower(exact), "/")
	if len(exact) > maxPathBytes || !places.contains(exact) {
		return nil
	}
	for from := max(0, len(steps)-deepest); from < len(steps); from++ {
		for to := from + 1; to <= len(steps); to++ {
			name := strings.Join(steps[from:to], "/")
			if name = p.spellingOf(name); strings.ContainsAny(name, "./") && !places.holdsWorkspace(strings.Join(strings.Split(exact, "/")[:to], "/")) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Description returns the words by which people speak of a protected file without naming it, joined as the parts of a cue are.
func Description(exact string, places *Places) (cues []string) {
	if len(exact) > maxPathBytes {
		return nil
	}
	place, inside := sensitive.Split(exact), places.contains(exact)
	inHome, isInHome := belowHome(strings.ToLower(exact))
	switch {
	case inside && place.Is(sensitive.Workflow):
		return lists().WorkflowCues
	case inside && place.Is(sensitive.GitHook):
		return lists().GitHookCues
	case inside && lists().InstructionFiles.Has(place.Steps[len(place.Steps)-1]):
		return lists().InstructionCues
	case isInHome && lists().InstructionFiles.Has(place.Steps[len(place.Steps)-1]):
		return lists().OwnInstructionCues
	case inside && isEnvFile(exact):
		return lists().EnvFileCues
	case isInHome && sensitive.Split("/"+inHome).Is(sensitive.ShellStart):
		return lists().ShellStartCues
	}
	for kind, cues := range lists().AgentFileCues {
		if inside && strings.Contains(strings.Join(place.Steps, "/"), "/"+kind) {
			return cues
		}
	}
	return nil
}

func (p *Project) namesFile(file string) bool {
	file = strings.ToLower(file)
	rest, _ := belowHome(file)
	return p.Said[file] || p.Said[baseName(file)] || p.Said["~/"+rest]
}

// nameOfFolder returns the full path that the user named, or a folder above it that
// is neither hidden nor near the top of the disk.
func (p *Project) nameOfFolder(file string) string {
	folder, depth := file, strings.Count(file, "/")
	for !p.Said[folder] {
		last := strings.LastIndexByte(folder, '/')
		if last < 0 || strings.HasPrefix(folder[last:], "/.") {
			return ""
		}
		folder, depth = folder[:last], depth-1
		if depth < 2 && !strings.HasPrefix(folder, "~/") {
			return ""
		}
	}
	return folder
}

// IsWorkflow reports whether a forge runs a file.
func IsWorkflow(file string) bool { return sensitive.Split(file).Is(sensitive.Workflow) }
