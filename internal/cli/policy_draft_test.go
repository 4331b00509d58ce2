package cli

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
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
