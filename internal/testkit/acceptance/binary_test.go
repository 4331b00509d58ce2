package acceptance

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/testkit/product"
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "vouchgate-acceptance-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)                      //nolint:errcheck // a scratch folder
	binary = filepath.Join(folder, "vouchgate.exe") // Windows needs the suffix, and no other system minds it
	if err := product.Build(binary); err != nil {
		panic(err)
	}
	if err := os.Setenv("VOUCHGATE_HOME", filepath.Join(folder, "state")); err != nil { // for the library
		panic(err)
	}
	m.Run()
}

// places are the files of one run. A conversation can name them.
type places struct{ Policy, Ledger, Home, Project string }

func newPlaces(t *testing.T) places {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	at := places{
		Policy:  filepath.Join(root, "settings", "policy.json"),
		Ledger:  filepath.Join(root, "records", "decisions.jsonl"),
		Home:    filepath.Join(root, "state"),
		Project: filepath.Join(root, "project"),
	}
	for _, folder := range []string{filepath.Dir(at.Policy), filepath.Dir(at.Ledger), at.Project} {
		must(t, os.Mkdir(folder, 0o700))
	}
	return at
}

// fillIn puts the run's paths into the strings of a JSON text.
func (at places) fillIn(text []byte) string {
	escape := func(path string) string { return strings.Trim(string(encode(path)), `"`) }
	return strings.NewReplacer(
		"$POLICY", escape(at.Policy), "$LEDGER", escape(at.Ledger), "$VOUCHGATE_HOME", escape(at.Home), "$PROJECT", escape(at.Project),
	).Replace(string(text))
}

func (at places) writePolicy(t *testing.T, settings object) {
	t.Helper()
	policy := object{"version": 1}
	maps.Copy(policy, settings)
	must(t, os.WriteFile(at.Policy, encode(policy), 0o600))
}

// command prepares a run of the binary that knows nothing of this machine's user.
func (at places) command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir = at.Project
	cmd.Env = []string{"HOME=" + filepath.Dir(at.Home), "VOUCHGATE_HOME=" + at.Home, "VOUCHGATE_TOKEN=" + serviceToken}
	return cmd
}

// door prepares a deciding command with the run's policy and ledger.
func (at places) door(t *testing.T, name string, args ...string) *exec.Cmd {
	return at.command(t, append([]string{name, "--policy", at.Policy, "--audit", at.Ledger}, args...)...)
}

// log keeps a process's standard error, and shows it if the test fails.
type log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func logOf(t *testing.T, cmd *exec.Cmd) *log {
	l := new(log)
	cmd.Stderr = l
	t.Cleanup(func() {
		if t.Failed() && l.String() != "" {
			t.Logf("standard error:\n%s", l)
		}
	})
	return l
}

func (l *log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// start runs a command until the test ends.
func start(t *testing.T, cmd *exec.Cmd) *log {
	t.Helper()
	l := logOf(t, cmd)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	return l
}

var announcedAddress = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)\D`)

// startServer starts a command on a port of the system's choice, and returns its URL.
func startServer(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	cmd.Args = append(cmd.Args, "--listen", "127.0.0.1:0")
	l := start(t, cmd)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if match := announcedAddress.FindStringSubmatch(l.String()); match != nil {
			return match[1]
		}
	}
	t.Fatal("the server announced no address")
	return ""
}

func post(t *testing.T, url, body string) (status int, answer []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+serviceToken)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close() //nolint:errcheck // only read
	answer, err = io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, answer
}
