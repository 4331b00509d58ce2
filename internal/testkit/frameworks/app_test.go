package frameworks

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// patience is for one request, or one start, on a busy machine.
const patience = 3 * time.Minute

// request and reply are those of testdata/apps/support_app.py.
type request struct {
	Conversation string     `json:"conversation"`
	Settings     object     `json:"settings"`
	Stream       bool       `json:"stream"`
	Summarize    bool       `json:"summarize"`
	Trim         bool       `json:"trim"`
	Message      string     `json:"message"`
	Decisions    []decision `json:"decisions,omitempty"`
}

type decision struct {
	ID       string `json:"id"`
	Approved bool   `json:"approved"`
}

type reply struct {
	Text, Crash string
	Questions   []struct {
		ID, Tool, Reason string
		Args             object
	}
}

// app is the support agent in one framework. Two processes take turns, so none serves two requests in a row.
type app struct {
	folder   string
	provider *provider
	// backEnd is the provider's URL, and base the address that the framework takes for OpenAI's.
	backEnd, base string
	workers       [2]worker
	requests      int
}

type worker struct {
	cmd *exec.Cmd
	in  io.Writer
	out *json.Decoder
}

func startApp(t *testing.T, program, file string) *app {
	a := &app{folder: t.TempDir(), provider: &provider{stored: map[string]string{}}, base: fmt.Sprint("127.0.0.1:", testenv.FreePort(t))}
	server := httptest.NewServer(a.provider)
	t.Cleanup(server.Close)
	a.backEnd = server.URL
	must(t, os.CopyFS(a.folder, os.DirFS(filepath.Join("testdata", "apps"))))
	must(t, os.Symlink(filepath.Join(root, "sdk", "node_modules"), filepath.Join(a.folder, "node_modules")))
	for i := range a.workers {
		cmd := a.command(t, program, file)
		in, err := cmd.StdinPipe()
		must(t, err)
		out, err := cmd.StdoutPipe()
		must(t, err)
		cmd.Cancel = in.Close
		start(t, cmd)
		a.workers[i] = worker{cmd, in, json.NewDecoder(out)}
	}
	return a
}

func (a *app) command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = a.folder, t.Output(), 5*time.Second
	cmd.Env = []string{
		"HOME=" + a.folder, "TMPDIR=" + a.folder, "VOUCHGATE_HOME=" + filepath.Join(a.folder, "state"), "VOUCHGATE_BINARY=" + binary,
		"PYTHONPATH=" + filepath.Join(root, "sdk", "python", "src"), "PYTHONDONTWRITEBYTECODE=1",
		"OPENAI_BASE_URL=http://" + a.base + "/v1", "OPENAI_API_KEY=any", "SHOP_URL=" + a.backEnd + "/shop",
	}
	return cmd
}

// start runs a command until the test ends.
func start(t *testing.T, cmd *exec.Cmd) {
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it has been cancelled
}

// connectDirectly puts the provider itself at the framework's base URL, until the test ends.
func (a *app) connectDirectly(t *testing.T) {
	listener, err := net.Listen("tcp", a.base)
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: a.provider}}
	server.Start()
	t.Cleanup(server.Close)
}

// connectThroughProxy puts one proxy there, for all conversations.
func (a *app) connectThroughProxy(t *testing.T) {
	cmd := a.command(t, binary, "proxy", "--upstream", a.backEnd, "--listen", a.base)
	var logged strings.Builder
	cmd.Stderr = &logged
	t.Cleanup(func() {
		if *showRequests || cmd.ProcessState.Exited() { // a signal ends it otherwise
			t.Log(&logged)
		}
	})
	start(t, cmd)
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		connection, err := net.Dial("tcp", a.base)
		if err == nil {
			must(t, connection.Close())
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func (a *app) send(t *testing.T, r request) (answer reply) {
	t.Helper()
	w := a.workers[a.requests%len(a.workers)]
	a.requests++
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = w.cmd.Process.Kill() })() // the read then fails
	must(t, json.NewEncoder(w.in).Encode(r))
	must(t, w.out.Decode(&answer))
	return answer
}
