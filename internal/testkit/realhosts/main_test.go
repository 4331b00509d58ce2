// Package realhosts runs real coding agents, with Vouchgate installed, against a
// scripted model. Each gets an empty environment and a scratch home, in a network
// namespace that holds nothing but that model.
package realhosts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchgate/vouchgate/internal/testkit/product"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

const newestVariable = "VOUCHGATE_TEST_NEWEST_HOSTS"

// The test binary starts itself again inside the namespace, and these tell it where things are.
const (
	binaryVariable = "VOUCHGATE_TEST_ISOLATED_BINARY"
	hostsVariable  = "VOUCHGATE_TEST_ISOLATED_HOSTS"
	nodeVariable   = "VOUCHGATE_TEST_ISOLATED_NODE"
)

var (
	binary  = os.Getenv(binaryVariable)
	modules = os.Getenv(hostsVariable)
	node    = os.Getenv(nodeVariable)
	// missing says why no host can be run.
	missing error
)

func TestMain(m *testing.M) {
	var err error
	switch {
	case len(os.Args) == 3 && os.Args[1] == deskArgument:
		err = newDesk(os.Args[2]).Run(context.Background(), &mcp.StdioTransport{})
	case binary != "":
		missing = testenv.StartLoopback()
		m.Run()
	default:
		if missing = findHosts(); missing == nil {
			missing = testenv.Isolate(exec.Command("true")).Run()
		}
		if missing == nil {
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

// findHosts looks where .ci/install puts them, and never takes the user's own.
func findHosts() (err error) {
	folder := "hosts"
	if os.Getenv(newestVariable) != "" {
		folder = "hosts-newest"
	}
	if folder, err = filepath.Abs(filepath.Join("../../../.cache", folder)); err != nil {
		return err
	}
	modules = filepath.Join(folder, "node_modules")
	_, notInstalled := os.Stat(filepath.Join(folder, "installed"))
	_, noGit := exec.LookPath("git")
	node, err = exec.LookPath("node")
	return errors.Join(notInstalled, noGit, err)
}

func runIsolated() error {
	folder, err := os.MkdirTemp("", "vouchgate-hosts-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // a scratch folder
	built := filepath.Join(folder, "vouchgate")
	if err := product.Build(built); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := testenv.Isolate(exec.Command(self, os.Args[1:]...))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = []string{
		binaryVariable + "=" + built, hostsVariable + "=" + modules, nodeVariable + "=" + node,
		"TMPDIR=" + folder, "VOUCHGATE_TEST_ALL=" + os.Getenv("VOUCHGATE_TEST_ALL"),
	}
	return cmd.Run()
}

// noteInputs keeps "go test" from reusing a result after the product or the hosts have changed.
// It knows only of what a test itself looks at, and TestMain has looked before that.
func noteInputs(t *testing.T) {
	_ = os.Getenv(newestVariable)
	_, _ = os.Stat(filepath.Join(modules, "..", "installed"))
	must(t, filepath.WalkDir(testenv.ModuleRoot(t), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", ".cache", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		return nil
	}))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
