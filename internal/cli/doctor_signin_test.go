package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/command/doctor"
	"github.com/vouchgate/vouchgate/internal/command/hosts"
)

func TestDoctorSaysWhetherARemoteServerIsSignedIn(t *testing.T) {
	const address = "https://tools.example/mcp"
	const since = `"issuer":"https://id.example","signed_in":"2026-03-15T12:00:00Z"`
	for name, c := range map[string]struct {
		flags, stored, want string
		problems            int
	}{
		"never":     {want: "signed out   desk: if it needs sign-in, run: vouchgate login " + address},
		"refused":   {stored: `"wanted":{"scopes":["read"]}`, want: "signed out   desk: it needs sign-in", problems: 1},
		"signed in": {stored: `"grant":{` + since + `,"tokens":{"access_token":"a"}}`, want: "signed in    desk: since 2026-03-1"},
		"run out":   {stored: `"grant":{` + since + `,"tokens":{"access_token":"a","expires":"2020-01-01T00:00:00Z"}}`, want: "it needs sign-in", problems: 1},
		"damaged":   {stored: `"grant":`, want: "is damaged", problems: 1},
		"header":    {flags: `,"--header-env","Authorization=DESK"`, stored: `"wanted":{"scopes":["read"]}`, want: "guarded      desk"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			state, config := filepath.Join(folder, "state"), filepath.Join(folder, "host.json")
			t.Setenv("VOUCHGATE_HOME", state)
			write := func(path, text string) {
				if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			binary := filepath.Join(folder, "vouchgate.exe")
			write(binary, "")
			write(config, fmt.Sprintf(`{"mcpServers":{"desk":{"command":%q,"args":["mcp","--url",%q%s]}}}`, binary, address, c.flags))
			if c.stored != "" {
				write(filepath.Join(state, "sign-in", fmt.Sprintf("%.16x", sha256.Sum256([]byte(address))), "credentials.json"),
					fmt.Sprintf(`{"version":1,"server":%q,%s}`, address, c.stored))
			}
			host, err := hosts.Find("claude-desktop")
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			d := doctor.Doctor{Out: &out, Config: config, LoadPolicy: policyOfFlags, ToolsOf: toolsOfServer, SignInOf: signInOfServer}
			if problems, err := d.Run(t.Context(), []hosts.Host{host}); err != nil || problems != c.problems || !strings.Contains(out.String(), c.want) {
				t.Errorf("%d problems, error %v:\n%s", problems, err, &out)
			}
		})
	}
}
