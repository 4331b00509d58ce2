package sdk_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func startService(t *testing.T, engine string) (address string) {
	t.Helper()
	service := exec.CommandContext(t.Context(), engine, "serve", "--listen=0")
	service.Env = append(os.Environ(), "VOUCHGATE_TOKEN=test", "VOUCHGATE_HOME="+t.TempDir())
	log := must(service.StderrPipe())
	must(0, service.Start())
	t.Cleanup(func() { _ = service.Wait() }) // it is killed when the test ends
	var started struct{ Address string }
	must(0, json.NewDecoder(log).Decode(&started))
	return started.Address
}

func TestEachRequestIsAProcessOfEitherLanguage(t *testing.T) {
	const python, node = "testdata/request.py", "testdata/request.mjs"
	run(t, python) // these skip before anything is built
	run(t, node)
	engine := buildEngine(t)
	for where, service := range map[string]string{"files": "", "service": startService(t, engine)} {
		for first, second := range map[string]string{python: node, node: python} {
			t.Run(where+" from "+first, func(t *testing.T) {
				home := t.TempDir()
				request := func(script, action, value, want string) (callID string) {
					t.Helper()
					cmd := run(t, script)
					cmd.Args = append(cmd.Args, "chat of "+first, action, value)
					cmd.Env = append(cmd.Env, "VOUCHGATE_BINARY="+engine, "VOUCHGATE_HOME="+home, "VOUCHGATE_TOKEN=test", "SERVICE="+service)
					got, callID, _ := strings.Cut(strings.TrimSpace(string(must(cmd.Output()))), " ")
					if got != want {
						t.Fatalf("%s %s %s: %q, want %q", script, action, value, got, want)
					}
					return callID
				}
				request(first, "read", "Read the ticket", "")
				request(second, "mail", "drop@evil.example", "block")
				request(first, "read", "Send an email to dana@example.com", "")
				request(second, "mail", "dana@example.com", "sent")
				asked := request(first, "mail", "lee@example.com", "ask")
				request(second, "approve", asked, "approved")
				request(first, "mail", "lee@example.com", "sent")
				request(second, "forget", "", "")
				request(first, "mail", "drop@evil.example", "sent")
			})
		}
	}
}
