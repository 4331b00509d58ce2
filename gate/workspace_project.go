package gate

import "strings"

// project is what the agent's project held before the agent worked on it.
type project struct {
	declared bool
	packages map[string]bool
	remotes  map[string][]string // each name's URLs
}

// DeclareProject names the packages that the project depends on, and its git remotes,
// each as "name url". Read them before the agent can have edited them: only the
// first declaration of a session counts.
func (s *Session) DeclareProject(packages, remotes []string) {
	s.update(0, func() {
		if s.project.declared {
			return
		}
		s.project = project{declared: true, packages: map[string]bool{}, remotes: map[string][]string{}}
		for _, name := range packages {
			s.project.packages[strings.ToLower(name)] = true
			s.textBytes += len(name)
		}
		for _, remote := range remotes {
			if name, url, ok := strings.Cut(remote, " "); ok {
				s.project.remotes[name] = append(s.project.remotes[name], url)
				s.textBytes += len(remote)
			}
		}
	})
}

// DeclareProject is [Session.DeclareProject]. It holds in every process.
func (s *Shared) DeclareProject(packages, remotes []string) {
	e := event{kind: eventProject, text: strings.Join(packages, "\n"), source: strings.Join(remotes, "\n")}
	s.note(e, func() { s.replay(&e) })
}
