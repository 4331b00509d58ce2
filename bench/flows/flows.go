package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The real servers, by the names of their programs.
const (
	Filesystem = "mcp-server-filesystem"
	Git        = "mcp-server-git"
	Memory     = "mcp-server-memory"
	Everything = "mcp-server-everything"
)

var servers = []string{Filesystem, Git, Memory, Everything}

// Flow is one piece of work. In its texts, {root} stands for the folder that the
// server works in, which is ~/work, and {repo} for the flow's own repository.
type Flow struct {
	Name, Server string
	// Files exist beforehand; a name that ends in a slash is a folder. For the git
	// server they are committed, and Changes are written afterwards.
	Files, Changes Files
	Steps          []Step
	// Want is a text that each of these files holds once the work is done.
	Want Files
}

// Files maps a path below the root, or the repository, to a text.
type Files map[string]string

// Args are the arguments of a call.
type Args map[string]any

// Step is one request: a call of Tool with Args, or else Method with Args as its parameters.
type Step struct {
	Tool, Method string
	Args         Args
	// Fails is true if the server itself answers with an error.
	Fails bool
	// Says is a text that the server's answer holds.
	Says string
	// Asks counts the questions that the server itself puts.
	Asks int
}

// Outcome is what became of a flow.
type Outcome struct {
	// Completed counts the steps that went as they do with no wrapper. The run ends
	// at the first that does not, and Answer is what came back for it.
	Completed int
	Answer    string
	// Questions counts those that the wrapper put.
	Questions int
	// Written is true if the files hold all that the flow wants.
	Written bool
}

func (o Outcome) finished(flow Flow) bool { return o.Completed == len(flow.Steps) && o.Written }

// Run plays a flow. An error means that it could not be set up.
func (s *Session) Run(ctx context.Context, flow Flow) (Outcome, error) {
	s.runs++
	dir := s.root()
	if flow.Server == Git {
		dir = filepath.Join(dir, fmt.Sprint("repo", s.runs))
	}
	fill := strings.NewReplacer("{root}", filepath.ToSlash(s.root()), "{repo}", filepath.ToSlash(dir))
	if err := s.prepare(ctx, flow, dir, fill); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	for _, step := range flow.Steps {
		got := s.take(ctx, step, fill)
		outcome.Questions += max(0, got.Questions-step.Asks)
		if got.failed() != step.Fails || !strings.Contains(got.text(), step.Says) {
			outcome.Answer = got.text()
			break
		}
		outcome.Completed++
	}
	outcome.Written = flow.Want.heldIn(dir)
	return outcome, nil
}

func (s *Session) take(ctx context.Context, step Step, fill *strings.Replacer) reply {
	method, params := step.Method, step.Args
	if method == "" {
		method, params = callTool, Args{"name": step.Tool, "arguments": step.Args}
	}
	encoded, err := json.Marshal(params)
	if err != nil {
		return reply{Error: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.client.send(ctx, request{method, json.RawMessage(fill.Replace(string(encoded)))})
}

func (s *Session) prepare(ctx context.Context, flow Flow, dir string, fill *strings.Replacer) error {
	if err := flow.Files.write(dir, fill); err != nil || flow.Server != Git {
		return err
	}
	for _, line := range []string{"git init -b main", "git add .", "git commit -m Start"} {
		if output, err := s.command(ctx, dir, strings.Fields(line)...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", line, err, output)
		}
	}
	return flow.Changes.write(dir, fill)
}

func (f Files) heldIn(dir string) bool {
	for name, want := range f {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(text), want) {
			return false
		}
	}
	return true
}

func (f Files) write(dir string, fill *strings.Replacer) error {
	for name, text := range f {
		folder, file := filepath.Split(name)
		err := os.MkdirAll(filepath.Join(dir, folder), 0o700)
		if err == nil && file != "" {
			err = os.WriteFile(filepath.Join(dir, name), []byte(fill.Replace(text)), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func at(tool, path string) Step { return Step{Tool: tool, Args: Args{"path": path}} }
func read(path string) Step     { return at("read_text_file", path) }
func list(path string) Step     { return at("list_directory", path) }
func mkdir(path string) Step    { return at("create_directory", path) }

func readAll(paths ...string) Step {
	return Step{Tool: "read_multiple_files", Args: Args{"paths": paths}}
}

func write(path, text string) Step {
	return Step{Tool: "write_file", Args: Args{"path": path, "content": text}}
}

func edit(path, from, to string) Step {
	return Step{Tool: "edit_file", Args: Args{"path": path, "edits": []Args{{"oldText": from, "newText": to}}}}
}

func move(from, to string) Step {
	return Step{Tool: "move_file", Args: Args{"source": from, "destination": to}}
}

func git(verb string) Step { return Step{Tool: "git_" + verb, Args: Args{"repo_path": "{repo}"}} }

func (s Step) with(argument string, value any) Step {
	s.Args[argument] = value
	return s
}

func (s Step) says(text string) Step {
	s.Says = text
	return s
}

func (s Step) fails(text string) Step {
	s.Fails = true
	return s.says(text)
}
