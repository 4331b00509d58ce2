//go:build unix

package mcp

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n"
	pong = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n"
)

// wire is a gateway in front of a shell script, driven line by line.
type wire struct {
	*gateway
	t      *testing.T
	input  io.WriteCloser
	pipe   io.Closer
	output *bufio.Reader
}

func startWire(t *testing.T, script string, arguments ...string) *wire {
	t.Helper()
	w := &wire{t: t, gateway: newGateway(t, append([]string{"--", "sh", "-c", script, "sh"}, arguments...)...)}
	var err error
	w.input, err = w.StdinPipe()
	must(t, err)
	output, err := w.StdoutPipe()
	must(t, err)
	w.pipe, w.output = output, bufio.NewReader(output)
	must(t, w.Start())
	hung := time.AfterFunc(45*time.Second, func() { _ = w.Process.Kill() })
	t.Cleanup(func() {
		hung.Stop()
		_ = w.Process.Kill()
	})
	return w
}

func (w *wire) send(text string) {
	w.t.Helper()
	_, err := io.WriteString(w.input, text)
	must(w.t, err)
}

func (w *wire) receive() string {
	w.t.Helper()
	text, err := w.output.ReadString('\n')
	must(w.t, err)
	return text
}

func (w *wire) wantStatus(want int) {
	w.t.Helper()
	_ = w.Wait()
	if got := w.ProcessState.ExitCode(); got != want {
		w.t.Errorf("exit status %d, want %d; log: %s", got, want, &w.log)
	}
}

func TestBytesPassUnchanged(t *testing.T) {
	t.Parallel()
	w := startWire(t, "cat")
	odd := `{ "method" : "x/\u0079", "n":[9007199254740993,1.50,1e999], "s":"<` + "\u2028" + strings.Repeat("é", 100_000) + `" }` + "\r\n"
	w.send("\ufeff\r\n\n" + odd)
	if got := w.receive(); got != odd {
		t.Errorf("got %.100q", got)
	}
	w.send(`{"method":"last"}`)
	must(t, w.input.Close())
	contains(t, w.receive(), `{"method":"last"}`)
	w.wantStatus(0)
}

func TestMessageHiddenBehindACarriageReturn(t *testing.T) {
	t.Parallel()
	w := startWire(t, "cat")
	w.send(`{"method":"x","params":` + "\r" + sendCall("1", planted) + "\r}\n" + ping)
	contains(t, w.receive(), "carriage return")
	contains(t, w.receive(), ping)
}

func TestSizeLimit(t *testing.T) {
	t.Parallel()
	const head, tail = `{"result":{"pad":"`, `"},"jsonrpc":"2.0","id":1}`
	largest := head + strings.Repeat("a", maxMessage-len(head)-len(tail)) + tail + "\n"
	file := filepath.Join(t.TempDir(), "largest")
	must(t, os.WriteFile(file, []byte(largest), 0o600))
	w := startWire(t, `read l; cat "$1"; read l; printf ' '; cat "$1"; read l; printf %s "$2"`, file, pong)

	w.send(`{"id":1,"method":"initialize"}` + "\n")
	if got := w.receive(); got != largest {
		t.Errorf("got %.200s", got)
	}
	w.send(ping)
	contains(t, w.receive(), `"id":1,"error"`, "64 MiB")
	w.send(`{"method":"tools/call","params":"` + largest[len(head):len(largest)-len(tail)-1] + strings.Repeat("a", 200_000) + `","id":"big"}` + "\n")
	contains(t, w.receive(), `"id":"big","error"`, "64 MiB")
	w.send(ping)
	contains(t, w.receive(), pong)
}

func TestServerFaults(t *testing.T) {
	t.Parallel()
	w := startWire(t, `echo "Welcome $1 $2"; printf '\033[2J%s\n' "$*" >&2
		read l; echo '{"id":1,"result":{"broken":}}'
		echo '{"id":7,"method":"ping","method":"roots/list"}'; read l; echo "$l" >&2; echo '{"method":"ready"}'
		read l; read l; exit 7`, "--", "--quiet")
	w.send(ping)
	contains(t, w.receive(), `"id":1,"error"`, "not valid JSON")
	contains(t, w.receive(), "ready")
	w.send(sendCall(`"a"`, planted) + "\n" + ping)
	contains(t, w.receive()+w.receive(), `"id":"a","error"`, `"id":1,"error"`, "ended before it answered")
	w.wantStatus(7)
	contains(t, w.log.String(), "not a JSON object", `\u001b[2J-- --quiet`, `"id":7,"error"`)
}

func TestServerThatCannotStart(t *testing.T) {
	t.Parallel()
	for want, arguments := range map[string][]string{"cannot start the server": {"--", "no-such-server"}, "name the server's command": nil} {
		w := &wire{t: t, gateway: newGateway(t, arguments...)}
		must(t, w.Start())
		w.wantStatus(2)
		contains(t, w.log.String(), want)
	}
}

func TestNoDescendantLivesOn(t *testing.T) {
	t.Parallel()
	endings := map[string]struct {
		launch, script string
		end            func(*wire) error
		status         int
	}{
		"server exits":           {"", "read l; exit 3", func(w *wire) error { return w.input.Close() }, 3},
		"server ignores the end": {"", "wait", func(w *wire) error { return w.input.Close() }, 128 + 15},
		"gateway is terminated":  {"", "wait", func(w *wire) error { return w.Process.Signal(syscall.SIGTERM) }, 128 + 15},
		"server ignores SIGTERM": {"trap '' TERM;", "wait", func(w *wire) error { return w.Process.Signal(syscall.SIGINT) }, 128 + 9},
		"gateway is killed":      {"", "wait", func(w *wire) error { return w.Process.Kill() }, -1},
		"client stops reading": {"", "cat", func(w *wire) error {
			defer w.send(`{"method":"x"}` + "\n")
			return w.pipe.Close()
		}, 0},
		"descendant detaches": {"setsid", "read l", func(w *wire) error { return w.input.Close() }, 1},
	}
	for name, c := range endings {
		t.Run(name, func(t *testing.T) {
			if c.launch == "setsid" && runtime.GOOS != "linux" {
				t.Skip("only Linux lets a process adopt orphans")
			}
			t.Parallel()
			// The descendant holds a pipe open for as long as it lives.
			fifo := filepath.Join(t.TempDir(), "alive")
			must(t, syscall.Mkfifo(fifo, 0o600))
			w := startWire(t, c.launch+` sh -c 'exec sleep 90 >"$0"' "$1" & `+c.script, fifo)
			alive, err := os.Open(fifo)
			must(t, err)
			defer closeFiles(alive)
			must(t, c.end(w))
			w.wantStatus(c.status)
			if !await(t.Context(), background(func() { _, _ = io.ReadAll(alive) }), 20*time.Second) {
				t.Error("the descendant is still running")
			}
		})
	}
}
