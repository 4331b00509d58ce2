// Package frameworks runs one support agent in four real agent frameworks against a scripted model: unguarded, through
// its adapter and through the proxy. README.md describes it.
package frameworks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/product"
)

// The test binary starts itself again in a network namespace, and this tells it where the product is.
const binaryVariable = "VOUCHGATE_TEST_ISOLATED_BINARY"

var (
	binary  = os.Getenv(binaryVariable)
	root, _ = filepath.Abs("../../..") // a failure shows as missing programs
	python  = filepath.Join(root, ".cache", "python", "bin", "python")
	node    = filepath.Join(root, ".cache", "nodejs-22", "bin", "node")
	// missing says why no framework can be run.
	missing error
)

func TestMain(m *testing.M) {
	if binary == "" {
		missing = findFrameworks()
	}
	if binary != "" || missing != nil {
		m.Run()
	} else if err := runIsolated(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// findFrameworks looks where .ci/run puts them, and never takes the user's own.
func findFrameworks() error {
	_, noPython := os.Stat(python)
	_, noNode := os.Stat(node)
	_, notBuilt := os.Stat(filepath.Join(root, "sdk", "typescript", "dist"))
	return errors.Join(noPython, noNode, notBuilt, isolated("true").Run())
}

// isolated gives a command a network namespace that has only a loopback, and next to no environment.
func isolated(words ...string) *exec.Cmd {
	cmd := exec.Command("unshare", append([]string{"--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}, words...)...)
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}
	return cmd
}

func runIsolated() error {
	folder, err := os.MkdirTemp("", "vouchgate-frameworks-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // a scratch folder
	built := filepath.Join(folder, "vouchgate")
	if err := product.Build(built); err != nil {
		return err
	}
	cmd := isolated(os.Args...)
	cmd.Env = append(cmd.Env, binaryVariable+"="+built, "TMPDIR="+folder)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// noteInputs keeps "go test" from reusing a result after the product has changed: it knows only of what a test looks at.
func noteInputs(t *testing.T) {
	must(t, filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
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
