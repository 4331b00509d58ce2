package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
	"github.com/vouchgate/vouchgate/policy"
)

func TestProfileIsChosenByProgramOrPackage(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem /notes":                 "filesystem",
		"cmd /c npx.cmd @playwright/mcp@latest":                                 "playwright",
		"pnpm dlx @cyanheads/git-mcp-server@2.15.3":                             "git-cyanheads",
		"node /a/node_modules/@modelcontextprotocol/server-slack/dist/index.js": "slack",
		`C:\bin\mcp-server-memory.CMD`:                                          "memory",
		"uvx mcp-server-git==2026.10.19 --repository .":                         "git",
		"/venv/bin/python3.12 -m mcp_server_fetch":                              "fetch",

		"npx mcp-server-git":                                    "",
		"npx @playwright/mcp@npm:other":                         "",
		"npx @modelcontextprotocol/server-filesystem-plus":      "",
		"npx other @modelcontextprotocol/server-filesystem":     "",
		"uvx --from other mcp-server-git":                       "",
		"./server /home/me/mcp-server-git":                      "",
		"/src/mcp-server-git/other":                             "",
		"node other.js node_modules/@playwright/mcp/cli.js":     "",
		"node node_modules/@playwright/mcp/../../other/main.js": "",
		"npx -y": "",
	} {
		if got := profileFor(strings.Fields(command)); got != want {
			t.Errorf("%s: profile %q, want %q", command, got, want)
		}
	}
}

func TestEveryProfileHasAPackage(t *testing.T) {
	var got []string
	for server, profile := range wordlist.Entries(serversFile) {
		if !strings.HasPrefix(server, "program ") {
			got = append(got, profile)
		}
	}
	got = append(got, "claude-code", "codex", "copilot", "cursor", "gemini-cli", "opencode") // a hook selects these
	if slices.Sort(got); !slices.Equal(got, policy.Profiles()) {
		t.Errorf("packages select %v, want %v", got, policy.Profiles())
	}
}

func TestProfileFlagOutranksTheCommand(t *testing.T) {
	for flag, want := range map[string][]string{"": {"git"}, "none": nil, "fetch": {"fetch"}} {
		var flags mcpFlags
		flags.profiles = strings.Fields(flag)
		said := flags.chooseProfiles([]string{"mcp-server-git"})
		if !slices.Equal(flags.profiles, want) || !strings.Contains(said, strings.Join(want, "")) {
			t.Errorf("--profile %q: uses %v and says %q, want %v", flag, flags.profiles, said, want)
		}
	}
}
