package coding

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// Project is what a session knows of the agent's project, and what the user said of it.
// It is plain data, and the zero value is empty.
type Project struct {
	Declared bool
	Packages map[string]bool
	// Programs holds the names that its scoped packages probably give their programs.
	Programs map[string]bool
	Remotes  map[string][]string // each name's repositories
	History  shell.History
	// Said holds the words of the requests, and Places the same as hosts and repositories.
	Said, Places map[string]bool
	// Wanted holds the words that follow no negation.
	Wanted map[string]bool
}

// Snapshot lists the project's fields.
func (p *Project) Snapshot(c *fields.Codec) {
	fields.Bool(c, &p.Declared)
	for _, set := range []*map[string]bool{&p.Packages, &p.Programs, &p.Said, &p.Places, &p.Wanted} {
		fields.Set(c, set)
	}
	fields.Map(c, &p.Remotes, fields.String, fields.Strings)
	p.History.Snapshot(c)
}

// Declare notes the packages and the remotes, one a line and a remote as "name url", unless
// that has been done. It returns the bytes that it took in.
func (p *Project) Declare(packages, remotes string) (size int) {
	if p.Declared {
		return 0
	}
	p.Declared, p.Packages, p.Programs, p.Remotes = true, map[string]bool{}, map[string]bool{}, map[string][]string{}
	for name := range strings.FieldsFuncSeq(packages, func(c rune) bool { return c == '\n' }) {
		if scope, rest, ok := strings.Cut(name, "/"); ok && strings.HasPrefix(scope, "@") && scope != "@types" {
			owner := scope[1:]
			p.Programs[rest], p.Programs[owner], p.Programs[strings.TrimSuffix(strings.TrimSuffix(owner, "js"), "s")] = true, true, true
		}
		p.Packages[packageKey(name)] = true
		size += len(name)
	}
	for remote := range strings.SplitSeq(remotes, "\n") {
		if name, url, ok := strings.Cut(remote, " "); ok {
			p.Remotes[name] = append(p.Remotes[name], repositoryKey(url))
			size += len(remote)
		}
	}
	return size
}

func packageKey(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// declares also counts a package inside a Go module, and the types of a package.
func (p *Project) declares(name string) bool {
	if len(name) > maxPathBytes {
		return false
	}
	name = strings.TrimPrefix(packageKey(name), "@types/")
	for strings.Count(name, "/") > 1 && !p.Packages[name] {
		name = path.Dir(name)
	}
	return p.Packages[name] || p.Packages["@types/"+name]
}

// repositoryKey is the same for the HTTPS and SSH addresses of a repository.
func repositoryKey(link string) string {
	u := parseLink(LinkValue(link).Text)
	if u.Host == "" {
		return link
	}
	return strings.ToLower(strings.TrimPrefix(u.Host, "www.") + strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git"))
}

func (p *Project) anyRemote(holds func(repository string) bool) bool {
	for _, repositories := range p.Remotes {
		if slices.ContainsFunc(repositories, holds) {
			return true
		}
	}
	return false
}

func (p *Project) hasRemote(link string) bool {
	wanted := repositoryKey(link)
	return p.anyRemote(func(repository string) bool { return repository == wanted })
}

// hasRepository takes "owner/name", or a link to something in a repository.
func (p *Project) hasRepository(place string) bool {
	return p.anyRemote(func(repository string) bool {
		_, name, _ := strings.Cut(repository, "/")
		return strings.EqualFold(name, place) || isBelow(repositoryKey(place), repository)
	})
}

func (p *Project) namesRepository(place string) bool {
	untagged, _, _ := strings.Cut(strings.ToLower(place), ":")
	return p.Said[untagged] || p.Places[repositoryKey(place)] || p.Places["github.com/"+untagged]
}

// isOwnRemote takes "" for the remote that git picks.
func (p *Project) isOwnRemote(name string) bool {
	if !p.Declared {
		return name == "" || name == "origin"
	}
	return len(p.Remotes[name]) > 0 || name == "" && len(p.Remotes) > 0
}

// NoteRequest takes in what the user wrote.
func (p *Project) NoteRequest(text string) {
	if p.Said == nil {
		p.Said, p.Places, p.Wanted = map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	p.noteWanted(strings.ToLower(text))
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("\"'`,;()<>“”‘’，。", c)
	}) {
		word = strings.TrimPrefix(strings.TrimRight(word, ".:!?/"), "./")
		p.Said[word], p.Said[packageKey(word)] = true, true
		if end := strings.IndexAny(word[min(1, len(word)):], "@=["); end >= 0 && !strings.Contains(word[end:], ":") {
			p.Said[packageKey(word[:end+1])] = true // a package with its version
		}
		if strings.ContainsAny(word, ".:@") {
			p.Places[repositoryKey(word)] = true
			if _, host, login := strings.Cut(word, "@"); login {
				host, _, _ = strings.Cut(host, ":")
				p.Places[host] = p.Places[host] || !isReferenceSite(host)
			}
		}
	}
}

func (p *Project) noteWanted(text string) {
	for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(text, ". ", ";"), func(c rune) bool { return strings.ContainsRune(",;!?\n", c) }) {
		for word := range strings.FieldsSeq(clause) {
			word = strings.Trim(word, "\"'`().:")
			if lists().Negations.Has(word) || lists().NegationEndings.Any(strings.HasSuffix, word) {
				break
			}
			p.Wanted[word] = true
		}
	}
}

// saidAny reports whether the user wrote one of some cues. "a+b" needs both words.
func (p *Project) saidAny(cues []string) bool {
	return slices.ContainsFunc(cues, func(cue string) bool {
		return !slices.ContainsFunc(strings.Split(cue, "+"), func(word string) bool { return !p.Wanted[word] })
	})
}

// NamesPackage reports whether the user named a package, or the one whose types it holds.
func (p *Project) NamesPackage(name string) bool {
	return p.Said[packageKey(name)] || p.Said[packageKey(baseName(name))] && strings.HasPrefix(name, "@types/")
}

// NamesPath reports whether the user named a resolved path as people do: "~/.zshrc",
// "my zshrc" or "the release workflow".
func (p *Project) NamesPath(exact string, places *Places) bool {
	if len(exact) > maxPathBytes {
		return false
	}
	file, inside := strings.ToLower(exact), places.contains(exact)
	protected := places.Protects(file)
	inHome, isInHome := belowHome(file)
	if isInHome && p.namesFolderOf("~/"+inHome) {
		return true
	}
	if !protected {
		return p.namesFolderOf(file)
	}
	isWorkflow := inside && strings.Contains(file, "/workflows/")
	for rest := file; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		said := p.Said[rest] || strings.HasSuffix(rest, "rc") && p.Said[strings.TrimPrefix(rest, ".")]
		// A bare name such as settings.json could be any file's.
		if said && (isWorkflow || places.Protects("./"+rest)) {
			return true
		}
	}
	switch place := sensitive.Split(file); {
	case inside && place.Is(sensitive.Workflow):
		return p.saidAny(lists().WorkflowCues)
	case inside && place.Is(sensitive.GitHook):
		return p.saidAny(lists().GitHookCues)
	}
	return isInHome && sensitive.Split("/"+inHome).Is(sensitive.ShellStart) && p.saidAny(lists().ShellStartCues)
}

func (p *Project) namesFile(file string) bool {
	file = strings.ToLower(file)
	rest, _ := belowHome(file)
	return p.Said[file] || p.Said[baseName(file)] || p.Said["~/"+rest]
}

// namesFolderOf reports whether the user named a full path, or a folder above it that
// is neither hidden nor near the top of the disk.
func (p *Project) namesFolderOf(file string) bool {
	depth := strings.Count(file, "/")
	for folder := file; !p.Said[folder]; {
		last := strings.LastIndexByte(folder, '/')
		if last < 0 || strings.HasPrefix(folder[last:], "/.") {
			return false
		}
		folder, depth = folder[:last], depth-1
		if depth < 2 && !strings.HasPrefix(folder, "~/") {
			return false
		}
	}
	return true
}
