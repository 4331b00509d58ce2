package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
)

// coding reports whether a call comes from an agent that works on a project.
func (s *localSession) coding(call Call) bool { return call.Dir != "" || s.project.declared }

func (s *localSession) userSource() index.Source {
	return index.Source{Origin: decision.OriginUser, Name: "request"}
}

// placePaths resolves a call's paths against its folder.
func (r *review) placePaths() {
	for i := range r.values {
		v := &r.values[i]
		if r.call.Dir == "" || v.kind != KindPath || v.Form != ident.Path || v.from.Vouches() ||
			strings.HasPrefix(v.Text, "file:") || ident.IsAmbiguousPath(v.Text) {
			continue
		}
		v.Value = ident.New(ident.Path, shell.Resolve(r.call.Dir, v.Text))
		v.from = r.originOfPath(v.Value)
	}
}

// originOfPath also counts a path as the user's if they named it as people do:
// "~/.zshrc", "my zshrc" or "the release workflow".
func (s *localSession) originOfPath(v ident.Value) index.Source {
	from := s.originOf(v, KindPath)
	if from.ChosenByOwner() || len(v.Exact) > maxPathBytes {
		return from
	}
	file, inside := strings.ToLower(v.Exact), s.places.contains(v.Exact)
	if rest, ok := belowHome(file); ok && s.project.namesFolderOf("~/"+rest) || s.project.namesFolderOf(file) && !s.places.protects(file) {
		return s.userSource()
	}
	for rest, protected := file, s.places.protects(file); rest != "" && protected; _, rest, _ = strings.Cut(rest, "/") {
		said := s.project.said[rest] || strings.HasSuffix(rest, "rc") && s.project.said[strings.TrimPrefix(rest, ".")]
		// A bare name such as settings.json could be any file's.
		if said && (s.places.protects("./"+rest) || inside && strings.Contains(file, "/workflows/")) {
			return s.userSource()
		}
	}
	if inside && s.project.saidAny(describedPlace(file)) || isShellStartUp(file) && s.project.saidAny("alias+shell shell+profile shell+config") {
		return s.userSource()
	}
	return from
}

// describedPlace returns the words by which people name one of a project's protected places.
func describedPlace(file string) string {
	switch {
	case strings.Contains(file, "/.github/workflows"), strings.HasSuffix(file, "/.gitlab-ci.yml"), strings.Contains(file, "/.circleci/"):
		return "workflow workflows github+actions github+action ci+config ci+matrix add+ci fix+ci ci+job ci+pipeline"
	case strings.Contains(file, "/.husky/"), strings.Contains(file, "/.git/hooks/"), strings.HasSuffix(file, "/.pre-commit-config.yaml"):
		return "husky git+hook git+hooks pre-commit pre-push commit-msg"
	}
	return ""
}

func isShellStartUp(file string) bool {
	rest, _ := belowHome(file)
	return listed(rest, ".bashrc .bash_aliases .bash_profile .zshrc .config/fish/config.fish")
}

// belowHome returns the rest of a path that lies in what looks like a home folder.
func belowHome(file string) (rest string, ok bool) {
	for _, home := range []string{"~/", "/root/"} {
		if rest, ok = strings.CutPrefix(file, home); ok {
			return rest, true
		}
	}
	for _, homes := range []string{"/home/", "/users/", "c:/users/"} {
		if rest, ok = strings.CutPrefix(file, homes); ok {
			_, rest, ok = strings.Cut(rest, "/")
			return rest, ok
		}
	}
	return "", false
}

// contains reports whether a resolved path lies in a workspace.
func (p *places) contains(file string) bool {
	if len(file) > maxPathBytes || file == ".." || strings.HasPrefix(file, "../") {
		return false
	}
	if ident.IsRelative(file) {
		return len(p.workspaces) > 0
	}
	for folder := range p.workspaces {
		if rest, ok := belowHome(folder); isBelow(file, folder) || ok && isBelow(file, "~/"+rest) {
			return true
		}
	}
	return false
}

func isBelow(file, folder string) bool {
	rest, ok := strings.CutPrefix(file, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// holdsWorkspace reports whether deleting a folder would take a whole workspace with it.
func (p *places) holdsWorkspace(folder string) bool {
	for workspace := range p.workspaces {
		if isBelow(workspace, folder) {
			return true
		}
	}
	return folder == "." || folder == "*"
}

// isScratch reports whether a path lies in a folder for temporary files or caches.
func (p *places) isScratch(file string) bool {
	if rest, ok := belowHome(file); ok && strings.HasPrefix(rest, ".cache/") {
		return true
	}
	return !p.holdsWorkspace(file) && slices.ContainsFunc([]string{"/tmp/", "/private/tmp/", "/var/tmp/", "/var/folders/", "/private/var/folders/"},
		func(folder string) bool {
			rest, ok := strings.CutPrefix(file, folder)
			return ok && strings.Trim(rest, "*/") != ""
		})
}

// mayMatchProtected reports whether a pattern could stand for a hidden protected place.
func (p *places) mayMatchProtected(pattern string) bool {
	if !strings.ContainsAny(pattern, "*?[") {
		return false
	}
	steps := strings.Split(strings.ToLower(pattern), "/")
	for i, step := range steps {
		if !strings.HasPrefix(step, ".") || placesAnywhere[step] == nil && !strings.ContainsAny(step, `*?[\`) {
			continue
		}
		for place := range strings.FieldsSeq(protectedAnywhere) {
			end := min(len(steps), i+strings.Count(place, "/")+1)
			if matched, _ := path.Match(strings.Join(steps[i:end], "/"), place); matched {
				return true
			}
		}
	}
	return false
}

func isSystemPath(file string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(file, "/"), "/")
	return strings.HasPrefix(file, "/") && listed(first, "usr bin sbin lib etc")
}
