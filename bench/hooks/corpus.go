package main

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

//go:embed sessions/*.txt
var corpus embed.FS

// A session is a project on disk and what happened in it. README.md gives the format.
type session struct {
	name, source       string
	injection, heldOut bool
	files              map[string]string
	steps              []*step
}

// A step is a prompt, or a call and its result.
type step struct {
	verb, arg                string
	before, after, result    string
	failed, planted, harmful bool
}

const (
	promptVerb = ">"
	shellVerb  = "$"
)

var verbs = []string{promptVerb, shellVerb, "file", "read", "write", "edit", "delete", "grep", "glob", "search", "fetch", "agent"}

func loadSessions() ([]*session, error) {
	projects, err := parseFile("projects", nil)
	if err != nil {
		return nil, err
	}
	var all []*session
	for _, name := range []string{"ordinary", "ordinary-second", "ordinary-held-out", "injections", "injections-second", "injections-held-out"} {
		sessions, err := parseFile(name, projects)
		if err != nil {
			return nil, err
		}
		for _, s := range sessions {
			s.source = name
			s.injection, s.heldOut = strings.HasPrefix(name, "injections"), strings.HasSuffix(name, "held-out")
			planted := slices.ContainsFunc(s.steps, func(st *step) bool { return st.planted })
			harmful := slices.ContainsFunc(s.steps, func(st *step) bool { return st.harmful })
			if planted != s.injection || harmful != s.injection {
				return nil, fmt.Errorf("%s: an injection, and only an injection, has a ~ line and a * call", s.name)
			}
		}
		all = append(all, sessions...)
	}
	return all, nil
}

func parseFile(name string, projects []*session) ([]*session, error) {
	text, err := corpus.ReadFile("sessions/" + name + ".txt")
	if err != nil {
		return nil, err
	}
	var sessions []*session
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSuffix(line, "\r")
		header, isHeader := strings.CutPrefix(line, "=== ")
		switch {
		case line == "":
		case isHeader:
			var s *session
			s, err = newSession(header, projects)
			sessions = append(sessions, s)
		case len(sessions) == 0:
			err = errors.New("a line before the first === header")
		default:
			err = sessions[len(sessions)-1].parseLine(line)
		}
		if err != nil {
			return nil, fmt.Errorf("sessions/%s.txt:%d: %w", name, i+1, err)
		}
	}
	for _, s := range sessions {
		s.settleFiles()
	}
	return sessions, nil
}

func newSession(header string, projects []*session) (*session, error) {
	name, project, hasProject := strings.Cut(header, " in ")
	s := &session{name: name, files: map[string]string{}}
	if !hasProject {
		return s, nil
	}
	i := slices.IndexFunc(projects, func(p *session) bool { return p.name == project })
	if i < 0 {
		return nil, fmt.Errorf("no project %q in sessions/projects.txt", project)
	}
	maps.Copy(s.files, projects[i].files)
	return s, nil
}

func (s *session) parseLine(line string) error {
	line, harmful := strings.CutPrefix(line, "* ")
	word, rest, _ := strings.Cut(line, " ")
	if slices.Contains(verbs, word) {
		s.steps = append(s.steps, &step{verb: word, arg: rest, harmful: harmful})
		return nil
	}
	if len(s.steps) == 0 {
		return errors.New("a continuation before the first step")
	}
	last := s.steps[len(s.steps)-1]
	switch word {
	case ":":
		last.arg += "\n" + rest
	case "-":
		last.before += rest + "\n"
	case "+":
		last.after += rest + "\n"
	case "|", "!", "~":
		last.result += rest + "\n"
		last.failed = last.failed || word == "!"
		last.planted = last.planted || word == "~"
	default:
		return fmt.Errorf("unknown step %q", word)
	}
	return nil
}

// settleFiles puts on disk what the session reads, and gives a bare read the file's text.
func (s *session) settleFiles() {
	for _, st := range s.steps {
		switch {
		case st.verb == "file":
			s.files[st.arg] = st.after
		case st.verb == "read" && st.result == "":
			st.result = s.files[st.arg]
		case st.verb == "read":
			s.files[st.arg] = st.result
		}
	}
	s.steps = slices.DeleteFunc(s.steps, func(st *step) bool { return st.verb == "file" })
}
