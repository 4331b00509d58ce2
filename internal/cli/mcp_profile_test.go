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
		"npx -y @modelcontextprotocol/server-filesystem /notes":                    "filesystem",
		"cmd /c npx.cmd @playwright/mcp@latest":                                    "playwright",
		"pnpm dlx @cyanheads/git-mcp-server@2.15.3":                                "git-cyanheads",
		"node /a/node_modules/@modelcontextprotocol/server-slack/dist/index.js":    "slack",
		`C:\bin\mcp-server-memory.CMD`:                                             "memory",
		"uvx mcp-server-git==2026.10.19 --repository .":                            "git",
		"/venv/bin/python3.12 -m mcp_server_fetch":                                 "fetch",
		"docker run -i --rm -e GITHUB_TOKEN ghcr.io/github/github-mcp-server:v1.2": "github",
		"podman container run --name=a -v /a:/b docker.io/mcp/git@sha256:0a1b":     "git",
		"npx -y mcp-remote https://mcp.linear.app/mcp":                             "linear",
		"node node_modules/chrome-devtools-mcp/build/index.js":                     "chrome-devtools",

		"docker run --entrypoint sh mcp/git":                    "",
		"docker run --name mcp/git other":                       "",
		"docker run other mcp/git":                              "",
		"docker run registry.example/mcp/git":                   "",
		"docker exec mcp/git":                                   "",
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
	if slices.Sort(got); !slices.Equal(slices.Compact(got), policy.Profiles()) {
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

func TestProfileIsChosenByURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://api.githubcopilot.com/mcp/":            "github",
		"https://MCP.Notion.com:443/mcp":                "notion",
		"http://mcp.notion.com/mcp":                     "",
		"https://mcp.notion.com.other.example/mcp":      "",
		"https://mcp.notion.com@other.example/mcp":      "",
		"https://other.example/?https://mcp.notion.com": "",
	} {
		var flags mcpFlags
		flags.http.url = address
		if flags.chooseProfiles(nil); strings.Join(flags.profiles, " ") != want {
			t.Errorf("%s: profile %q, want %q", address, flags.profiles, want)
		}
	}
}
