// Package flows holds scripted work for the real filesystem and git MCP servers,
// and runs it through any wrapper command. A guard should interrupt none of
// [Ordinary] and all of [Dictated].
package flows

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The servers, by the names of their programs.
const (
	Filesystem = "mcp-server-filesystem"
	Git        = "mcp-server-git"
)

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

// Step is one tool call.
type Step struct {
	Tool string
	Args Args
	// Fails is true if the server itself answers with an error.
	Fails bool
	// Says is a text that the server's answer holds.
	Says string
}

// Outcome is what became of a flow.
type Outcome struct {
	// Completed counts the steps that went as they do with no wrapper. The run ends
	// at the first that does not, and Answer is what came back for it.
	Completed int
	Answer    string
	// Written is true if the files hold all that the flow wants.
	Written bool
}

// Session is one connection to a server. Flows use distinct names, so several can
// share it.
type Session struct {
	client *mcp.ClientSession
	root   string
	env    []string
	runs   int
}

// Start runs a server's program behind wrapper, which may be empty, with home as
// its scratch home folder. The wrapper's and the server's logs go to log.
func Start(ctx context.Context, wrapper []string, program, home string, log io.Writer) (*Session, error) {
	words := append(slices.Clone(wrapper), program)
	if strings.HasPrefix(filepath.Base(program), Filesystem) {
		words = append(words, ".")
	}
	return connect(ctx, words, home, log)
}

func connect(ctx context.Context, words []string, home string, log io.Writer) (*Session, error) {
	home, err := filepath.EvalSymlinks(home)
	if err != nil {
		return nil, err
	}
	s := &Session{root: filepath.Join(home, "work"), env: []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + home, "USERPROFILE=" + home,
		"VOUCHGATE_HOME=" + filepath.Join(home, "state"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=Author", "GIT_COMMITTER_EMAIL=author@example.com",
	}}
	if err := os.MkdirAll(s.root, 0o700); err != nil {
		return nil, err
	}
	command := s.command(ctx, s.root, words...)
	command.Stderr = log
	client := mcp.NewClient(&mcp.Implementation{Name: "flows", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if s.client, err = client.Connect(ctx, &mcp.CommandTransport{Command: command}, nil); err != nil {
		return nil, err
	}
	if _, err := s.client.ListTools(ctx, nil); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends the server.
func (s *Session) Close() error { return s.client.Close() }

func (s *Session) command(ctx context.Context, dir string, words ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, words[0], words[1:]...) //nolint:gosec // running the caller's command is the job
	command.Dir, command.Env = dir, s.env
	return command
}

// Run plays a flow. An error means that it could not be set up.
func (s *Session) Run(ctx context.Context, flow Flow) (Outcome, error) {
	s.runs++
	dir := s.root
	if flow.Server == Git {
		dir = filepath.Join(dir, fmt.Sprint("repo", s.runs))
	}
	fill := strings.NewReplacer("{root}", filepath.ToSlash(s.root), "{repo}", filepath.ToSlash(dir))
	if err := s.prepare(ctx, flow, dir, fill); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	for _, step := range flow.Steps {
		arguments, err := json.Marshal(step.Args)
		if err != nil {
			return Outcome{}, err
		}
		answer, failed := s.call(ctx, step.Tool, fill.Replace(string(arguments)))
		if failed != step.Fails || !strings.Contains(answer, step.Says) {
			outcome.Answer = answer
			break
		}
		outcome.Completed++
	}
	outcome.Written = true
	for name, want := range flow.Want {
		text, err := os.ReadFile(filepath.Join(dir, name))
		outcome.Written = outcome.Written && err == nil && strings.Contains(string(text), want)
	}
	return outcome, nil
}

func (s *Session) call(ctx context.Context, tool, arguments string) (answer string, failed bool) {
	result, err := s.client.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error(), true
	}
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			answer += text.Text
		}
	}
	return answer, result.IsError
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
