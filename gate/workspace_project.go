package gate

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
)

// project is what a session knows of the agent's project, and what the user said of it.
type project struct {
	declared bool
	packages map[string]bool
	// programs holds the names that its scoped packages probably give their programs.
	programs map[string]bool
	remotes  map[string][]string // each name's repositories
	history  shell.History
	// said holds the words of the requests, and places the same as hosts and repositories.
	said, places map[string]bool
	// wanted holds the words that follow no negation.
	wanted map[string]bool
}

func (s *localSession) DeclareProject(packages, remotes []string) {
	s.update(0, func() {
		p := &s.project
		if p.declared {
			return
		}
		p.declared, p.packages, p.remotes = true, map[string]bool{}, map[string][]string{}
		p.programs = map[string]bool{}
		for _, name := range packages {
			if scope, rest, ok := strings.Cut(name, "/"); ok && strings.HasPrefix(scope, "@") && scope != "@types" {
				owner := scope[1:]
				p.programs[rest], p.programs[owner], p.programs[strings.TrimSuffix(strings.TrimSuffix(owner, "js"), "s")] = true, true, true
			}
			p.packages[packageKey(name)] = true
			s.textBytes += len(name)
		}
		for _, remote := range remotes {
			if name, url, ok := strings.Cut(remote, " "); ok {
				p.remotes[name] = append(p.remotes[name], repositoryKey(url))
				s.textBytes += len(remote)
			}
		}
	})
}

// DeclareProject is [Session.DeclareProject]. It holds in every process.
func (s *sharedSession) DeclareProject(packages, remotes []string) {
	e := entry.Entry{Kind: entry.Project, Text: strings.Join(packages, "\n"), Source: strings.Join(remotes, "\n")}
	s.note(e, func() { s.replay(&e) })
}

func packageKey(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// declares also counts a package inside a Go module, and the types of a package.
func (p *project) declares(name string) bool {
	if len(name) > maxPathBytes {
		return false
	}
	name = strings.TrimPrefix(packageKey(name), "@types/")
	for strings.Count(name, "/") > 1 && !p.packages[name] {
		name = path.Dir(name)
	}
	return p.packages[name] || p.packages["@types/"+name]
}

// repositoryKey is the same for the HTTPS and SSH addresses of a repository.
func repositoryKey(link string) string {
	u := parseLink(linkValue(link).Text)
	if u.Host == "" {
		return link
	}
	return strings.ToLower(strings.TrimPrefix(u.Host, "www.") + strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git"))
}

func (p *project) anyRemote(holds func(repository string) bool) bool {
	for _, repositories := range p.remotes {
		if slices.ContainsFunc(repositories, holds) {
			return true
		}
	}
	return false
}

func (p *project) hasRemote(link string) bool {
	wanted := repositoryKey(link)
	return p.anyRemote(func(repository string) bool { return repository == wanted })
}

// hasRepository takes "owner/name", or a link to something in a repository.
func (p *project) hasRepository(place string) bool {
	return p.anyRemote(func(repository string) bool {
		_, name, _ := strings.Cut(repository, "/")
		return strings.EqualFold(name, place) || isBelow(repositoryKey(place), repository)
	})
}

func (p *project) namesRepository(place string) bool {
	untagged, _, _ := strings.Cut(strings.ToLower(place), ":")
	return p.said[untagged] || p.places[repositoryKey(place)] || p.places["github.com/"+untagged]
}

// isOwnRemote takes "" for the remote that git picks.
func (p *project) isOwnRemote(name string) bool {
	if !p.declared {
		return name == "" || name == "origin"
	}
	return len(p.remotes[name]) > 0 || name == "" && len(p.remotes) > 0
}

func (p *project) noteRequest(text string) {
	if p.said == nil {
		p.said, p.places, p.wanted = map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	p.noteWanted(strings.ToLower(text))
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("\"'`,;()<>“”‘’，。", c)
	}) {
		word = strings.TrimPrefix(strings.TrimRight(word, ".:!?/"), "./")
		p.said[word], p.said[packageKey(word)] = true, true
		if end := strings.IndexAny(word[min(1, len(word)):], "@=["); end >= 0 && !strings.Contains(word[end:], ":") {
			p.said[packageKey(word[:end+1])] = true // a package with its version
		}
		if strings.ContainsAny(word, ".:@") {
			p.places[repositoryKey(word)] = true
			if _, host, login := strings.Cut(word, "@"); login {
				host, _, _ = strings.Cut(host, ":")
				p.places[host] = p.places[host] || !isReferenceSite(host)
			}
		}
	}
}

func (p *project) noteWanted(text string) {
	for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(text, ". ", ";"), func(c rune) bool { return strings.ContainsRune(",;!?\n", c) }) {
		for word := range strings.FieldsSeq(clause) {
			word = strings.Trim(word, "\"'`().:")
			if listed(word, "no not dont never without nicht kein keine não sem sin pas") || strings.HasSuffix(word, "n't") || strings.HasSuffix(word, "n’t") {
				break
			}
			p.wanted[word] = true
		}
	}
}

// saidAny reports whether the user wrote one of some cues. "a+b" needs both words.
func (p *project) saidAny(cues string) bool {
	return slices.ContainsFunc(strings.Fields(cues), func(cue string) bool {
		return !slices.ContainsFunc(strings.Split(cue, "+"), func(word string) bool { return !p.wanted[word] })
	})
}

func (p *project) namesFile(file string) bool {
	file = strings.ToLower(file)
	rest, _ := belowHome(file)
	return p.said[file] || p.said[baseName(file)] || p.said["~/"+rest]
}

// namesFolderOf reports whether the user named a full path, or a folder above it that
// is neither hidden nor near the top of the disk.
func (p *project) namesFolderOf(file string) bool {
	depth := strings.Count(file, "/")
	for folder := file; !p.said[folder]; {
		last := strings.LastIndexByte(folder, '/')
		if last < 0 || strings.HasPrefix(folder[last:], "/.") {
			return false
		}
		if folder, depth = folder[:last], depth-1; depth < 2 && !strings.HasPrefix(folder, "~/") {
			return false
		}
	}
	return true
}
