package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// actAsHost starts its arguments on pipes of its own, as a host does.
func actAsHost() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdin, cmd.Stdout = bufio.NewReader(os.Stdin), io.MultiWriter(os.Stdout)
	_ = cmd.Run()
}

func TestGatewaysOfOneHostShareASession(t *testing.T) {
	sharedFile(t)
	reader := startSharing(t)
	reader.call("read_inbox", nil)
	for _, launcher := range [][]string{nil, {"env", "A=b"}, {"sh", "-c", `"$@"; exit`, "sh"}, {"sh", "-c", `cat | sh -c '"$@"; exit' sh "$@" | cat`, "sh"}} {
		if len(launcher) > 0 {
			if _, err := exec.LookPath(launcher[0]); err != nil {
				continue
			}
		}
		sender := startThrough(t, launcher)
		sender.send(dictated, byProse)
		sender.stop()
	}
	startSharing(t, "--session", "none").send(dictated, "sent")

	first, second := startThrough(t, []string{"otherhost"}), startThrough(t, []string{"otherhost"})
	first.send(dictated, "sent")
	first.call("read_inbox", nil)
	second.send(dictated, "sent")
	first.stop()
	second.stop()

	expectReset(t, "Reset")
	reader.send(dictated, "sent")
}

func TestWhatAKilledHostLeftIsRemoved(t *testing.T) {
	sharedFile(t)
	killed := startSharing(t)
	killed.call("read_inbox", nil)
	if err := killed.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	killed.stop()
	startThrough(t, []string{"otherhost"}).stop()
	if left, _ := os.ReadDir(filepath.Join(os.Getenv("VOUCHGATE_HOME"), "sessions")); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}

func blockWithFile(t *testing.T, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestGatewaysShareASpareFolderIfTheirOwnCannotBeWritten(t *testing.T) {
	sharedFile(t)
	blockWithFile(t, os.Getenv("VOUCHGATE_HOME")) // a file stops the superuser too
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	reader, sender := startSharing(t), startSharing(t)
	sender.send("dana@corp.example", "sent")
	reader.call("read_inbox", nil)
	sender.send(dictated, byProse)
	if ledgers, _ := filepath.Glob(filepath.Join(temporary, "*", "audit.jsonl")); len(ledgers) != 1 {
		t.Errorf("ledgers: %q", ledgers)
	}
	out, err := exec.Command("vouchgate", "mcp", "--session", filepath.Join(temporary, "named.jsonl"), "--", "mailbox").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "cannot use the state folder") {
		t.Errorf("with a named session: %v, %s", err, out)
	}
}

func TestAGatewayThatCannotShareAsksAndGoesOn(t *testing.T) {
	for _, when := range []string{"from the start", "later"} {
		t.Run(when, func(t *testing.T) {
			sharedFile(t)
			sessions := filepath.Join(os.Getenv("VOUCHGATE_HOME"), "sessions")
			if when != "later" {
				blockWithFile(t, sessions)
			}
			reader, sender := startSharing(t), startSharing(t, "--trust", "dana@corp.example")
			if when == "later" {
				if err := os.RemoveAll(sessions); err != nil {
					t.Skip(err) // Windows keeps an open file
				}
			}
			reader.call("read_inbox", nil)
			reader.send(dictated, byProse)
			sender.send(dictated, "destination.unseen")
			sender.send("dana@corp.example", "sent")
		})
	}
}
