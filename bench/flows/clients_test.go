package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// Each official client does all the ordinary work on each real server.
func TestOfficialClients(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"Go", "TypeScript", "Python"} {
		for _, server := range servers {
			t.Run(language+"/"+server, func(t *testing.T) {
				t.Parallel()
				host := bare(t, server)
				host.Approves, host.dial = true, dialer(t, language)
				s := start(t, guarded(t, host, installed...), server)
				mustFinish(t, s, Ordinary(server)...)
				if !(Files{"state/audit.jsonl": Ordinary(server)[1].Steps[0].Tool}).heldIn(host.Home) {
					t.Error("the calls are not in the ledger")
				}
				if server != Filesystem {
					return
				}
				mustStopAtLastStep(t, s, Dictated()[0])
				if got := play(t, s, needsApproval); got.Questions != 1 || !got.finished(needsApproval) {
					t.Errorf("want one question and then the write: %+v", got)
				}
			})
		}
	}
}

func dialer(t *testing.T, language string) func(*exec.Cmd) (client, error) {
	t.Helper()
	root := testenv.ModuleRoot(t)
	scripts := filepath.Join(root, "bench", "flows", "clients")
	var words []string
	var sdk string
	switch language {
	case "TypeScript":
		modules := filepath.Join(root, ".cache", "node")
		sdk = filepath.Join(modules, "node_modules", "@modelcontextprotocol", "sdk")
		words = []string{testenv.Program(t, "node"), filepath.Join(scripts, "driver.mjs"), modules}
	case "Python":
		sdk = filepath.Join(root, ".cache", "python", "bin", "mcp")
		words = []string{testenv.Program(t, "python3"), filepath.Join(scripts, "driver.py")}
	default:
		return nil
	}
	if _, err := os.Stat(sdk); err != nil {
		testenv.Missing(t, "needs the %s SDK, which .ci/run installs: %v", language, err)
	}
	return func(server *exec.Cmd) (client, error) {
		command := exec.CommandContext(t.Context(), words[0], slices.Concat(words[1:], server.Args)...)
		command.Dir, command.Env, command.Stderr = server.Dir, server.Env, server.Stderr
		command.Cancel = func() error { return nil } // Close lets it end its server
		command.WaitDelay = patience
		in, inErr := command.StdinPipe()
		out, outErr := command.StdoutPipe()
		if err := errors.Join(inErr, outErr); err != nil {
			return nil, err
		}
		return &driver{command, in, json.NewDecoder(out)}, command.Start()
	}
}

// driver is a client in another language, run by a script in clients/.
type driver struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

func (d *driver) send(ctx context.Context, r request) (got reply) {
	defer context.AfterFunc(ctx, func() { _ = d.command.Process.Kill() })()
	if err := errors.Join(json.NewEncoder(d.in).Encode(r), d.out.Decode(&got)); err != nil {
		got.Error = "the driver failed: " + err.Error()
	}
	return got
}

func (d *driver) Close() error { return errors.Join(d.in.Close(), d.command.Wait()) }
