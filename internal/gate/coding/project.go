package coding

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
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
	Work     Work
	// Said holds the names in the requests, and Places the same as hosts and repositories.
	Said, Places map[string]bool
}

// Snapshot lists the project's fields.
func (p *Project) Snapshot(c *fields.Codec) {
	fields.Bool(c, &p.Declared)
	for _, set := range []*map[string]bool{&p.Packages, &p.Programs, &p.Said, &p.Places} {
		fields.Set(c, set)
	}
	fields.Map(c, &p.Remotes, fields.String, fields.Strings)
	p.History.Snapshot(c)
	p.Work.Snapshot(c)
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

// IsFileOfOtherRepository takes a path of a forge's API. A repository that the user named is no other.
func (p *Project) IsFileOfOtherRepository(endpoint string) bool {
	rest, inRepository := strings.CutPrefix(strings.TrimPrefix(endpoint, "/"), "repos/")
	name, _, isFile := strings.Cut(rest, "/contents/")
	return inRepository && isFile && !strings.ContainsAny(name, "{:$") && !p.hasRepository(name) && !p.namesRepository(name)
}
