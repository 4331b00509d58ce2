package cli

import (
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vouchgate/vouchgate/internal/scan/encoder"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func TestEmbeddingScripts(t *testing.T) {
	folder := testenv.Encoder(t)
	mirror := httptest.NewServer(http.StripPrefix(path.Join("/", encoder.Repository, "resolve", encoder.Revision), http.FileServer(http.Dir(folder))))
	t.Cleanup(mirror.Close)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "embedding"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("VOUCHGATE_HOME", filepath.Join(env.WorkDir, "state"))
			env.Setenv("HF_ENDPOINT", mirror.URL)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits},
	})
}
