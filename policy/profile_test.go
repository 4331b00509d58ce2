package policy

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

type serverTool struct {
	Name                      string
	InputSchema, OutputSchema *serverSchema
}

type serverSchema struct {
	Properties map[string]*serverSchema
	Items      *serverSchema
}

// UnmarshalJSON takes "true" and a list of schemas for schemas that list nothing.
func (s *serverSchema) UnmarshalJSON(data []byte) error {
	type plain serverSchema
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, (*plain)(s))
}

func (s *serverSchema) has(path string) bool {
	for key := range strings.SplitSeq(path, ".") {
		for s.Items != nil {
			s = s.Items
		}
		if s = s.Properties[key]; s == nil {
			return false
		}
	}
	return true
}

// serverTools returns the tools of a profile's server, recorded or live.
func serverTools(t *testing.T, profile string) []serverTool {
	var list struct {
		Tools  []serverTool
		Result struct{ Tools []serverTool }
	}
	var data []byte
	var err error
	if profile == "git" || profile == "fetch" {
		data, err = listLive(t, testenv.Program(t, "mcp-server-"+profile))
	} else {
		file := strings.NewReplacer("git-cyanheads", "git", "everything", "everything-full-client", "github", "github-official").Replace(profile)
		if data, err = os.ReadFile(filepath.Join(testenv.Data(t, "tool-catalog"), file+".json")); err != nil {
			data, err = os.ReadFile(testenv.Data(t, "mcp-tools/"+file+".json"))
		}
	}
	if err == nil {
		err = json.Unmarshal(data, &list)
	}
	if err != nil {
		t.Fatal(err)
	}
	return append(list.Tools, list.Result.Tools...)
}

func listLive(t *testing.T, program string) ([]byte, error) {
	command := exec.Command(program)
	command.Env = append(os.Environ(), "HOME="+t.TempDir())
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = session.Close() }()
	tools, err := session.ListTools(t.Context(), nil)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"result": tools})
}

func TestProfilesMatchTheirServers(t *testing.T) {
	for _, name := range Profiles() {
		if slices.Contains([]string{"claude-code", "codex", "copilot", "cursor", "gemini-cli", "opencode"}, name) {
			continue // a coding agent has no server to ask
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			profile, err := loadProfile(name)
			if err != nil {
				t.Fatal(err)
			}
			unserved := maps.Clone(profile.Gate.Tools)
			for _, tool := range serverTools(t, name) {
				checkProfileTool(t, profile.Gate.Tools[tool.Name], tool)
				delete(unserved, tool.Name)
			}
			if len(unserved) > 0 {
				t.Errorf("the server has no %v", slices.Sorted(maps.Keys(unserved)))
			}
		})
	}
}

func checkProfileTool(t *testing.T, p gate.ToolPolicy, tool serverTool) {
	arguments := slices.Concat(p.Content, p.Result.Confirms)
	for _, d := range p.Destinations {
		arguments = append(arguments, d.Argument)
	}
	for _, argument := range arguments {
		if !tool.InputSchema.has(argument) {
			t.Errorf("%s has no argument %q", tool.Name, argument)
		}
	}
	if tool.OutputSchema == nil || len(tool.OutputSchema.Properties) == 1 && tool.OutputSchema.has("content") {
		return // the schema says nothing of fields
	}
	for _, field := range p.Result.Fields {
		if !tool.OutputSchema.has(field.Path) {
			t.Errorf("%s returns no field %q", tool.Name, field.Path)
		}
	}
}

func TestOwnToolEntriesOutrankAProfile(t *testing.T) {
	p, err := Parse("p.yaml", []byte("version: 1\nprofiles: [filesystem, git]\ngate:\n  tools:\n    write_file: {effect: delete}\n"))
	if err != nil {
		t.Fatal(err)
	}
	for tool, want := range map[string]gate.Effect{"write_file": gate.EffectDelete, "move_file": gate.EffectWrite, "git_log": gate.EffectRead} {
		if got := p.Gate.Tools[tool].Effect; got != want {
			t.Errorf("%s has effect %q, want %q", tool, got, want)
		}
	}
}

func TestBadProfilesAreRefusedInPlace(t *testing.T) {
	for list, want := range map[string]string{
		"[git, filesytem]":     `p.yaml:2:17: unknown profile "filesytem"`,
		"[../profiles/git]":    `p.yaml:2:12: unknown profile`,
		"[git, git-cyanheads]": `p.yaml:2:17: profiles "git" and "git-cyanheads" both describe`,
	} {
		if _, err := Parse("p.yaml", []byte("version: 1\nprofiles: "+list)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", list, err, want)
		}
	}
}
