package service

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// With VOUCHGATE_SCREENSHOTS set to a folder, this also leaves a picture of each view there.
func TestTheConsoleInChromium(t *testing.T) {
	testenv.Program(t, "playwright-core")
	serve := func(c *cluster, changes ...func(*Config)) string {
		server := httptest.NewServer(c.replica(append(changes, quiet)...))
		t.Cleanup(server.Close)
		return server.URL
	}
	c := newCluster(t)
	c.policy += `
gate:
  tools:
    search_contacts: {effect: read, result: {format: json, fields: [{path: email, label: record, kind: email}]}}
    read_inbox: {effect: read, result: {format: json, fields: [{path: from, label: claimed, kind: email}]}}`
	browser := exec.CommandContext(t.Context(), testenv.Program(t, "node"), "--test", "--test-reporter=spec", filepath.Join("testdata", "console.test.mjs"))
	browser.Env = append(os.Environ(),
		"CHROMIUM="+testenv.Program(t, "chromium"), "PACKAGES="+filepath.Join(testenv.ModuleRoot(t), ".cache", "node"),
		"SERVICE="+serve(c), "LEDGER="+filepath.Join(c.folder, "audit.jsonl"),
		"PLAYGROUND="+serve(newCluster(t), func(config *Config) { config.Storage = nil }))
	if out, err := browser.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
