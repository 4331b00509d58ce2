package cli

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vouchgate/vouchgate/internal/command/policytext"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/policy"
)

func TestDraftFromTheFilesystemServer(t *testing.T) {
	server := testenv.Program(t, "mcp-server-filesystem")
	testscript.Run(t, testscript.Params{
		Files:               []string{filepath.Join("testdata", "servers", "policy_draft.txtar")},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SERVER", server)
			return nil
		},
	})
}

func TestDraftFileSaysWhatDraftDoes(t *testing.T) {
	for _, server := range []string{"everything", "filesystem", "git", "github", "memory", "playwright", "postgres", "slack"} {
		tools, err := readToolsFile(streams{}, testenv.Data(t, "mcp-tools/"+server+".json"))
		if err != nil {
			t.Fatal(err)
		}
		text, _, err := policytext.Draft(tools, "")
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := policy.Parse(server, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, tool := range tools {
			if got, want := loaded.Gate.Tools[tool.Name], policy.Draft(tool); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: loaded %#v, drafted %#v", tool.Name, got, want)
			}
		}
	}
}
