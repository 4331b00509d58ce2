// Package realservers plays ordinary work and attacks through "vouchgate mcp" with its default
// flags. Servers that run offline are the real ones, in a network namespace with an empty
// environment. The others are stand-ins that list the real server's tools.
package realservers

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/product"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// binaryVariable tells the test binary, once it has started itself again inside the namespace, where
// vouchgate is. VOUCHGATE_BIN names one to use in place of a new build.
const binaryVariable = "VOUCHGATE_TEST_ISOLATED_BINARY"

var (
	binary = os.Getenv(binaryVariable)
	// missing says why nothing can be run.
	missing error
)

func TestMain(m *testing.M) {
	var err error
	switch {
	case slices.Contains(launchers, filepath.Base(os.Args[0])):
		err = standIn(os.Stdin, os.Stdout)
	case binary != "":
		missing = testenv.StartLoopback()
		m.Run()
	default:
		if missing = testenv.Isolate(exec.Command("true")).Run(); missing == nil {
			err = runIsolated()
		} else {
			m.Run()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runIsolated() error {
	folder, err := os.MkdirTemp("", "vouchgate-servers-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // a scratch folder
	built := os.Getenv("VOUCHGATE_BIN")
	if built == "" {
		built = filepath.Join(folder, "vouchgate")
		if err := product.Build(built); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	cmd := testenv.Isolate(exec.Command(self, os.Args[1:]...))
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), binaryVariable+"="+built)
	return errors.Join(err, cmd.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
