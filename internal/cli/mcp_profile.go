package cli

import (
	"regexp"
	"slices"
	"strings"
)

// noProfile is the value of --profile that leaves every tool to its draft.
const noProfile = "none"

// Profiles by what starts their servers. The same name can belong to different
// owners on npm and PyPI, so the lists stay apart.
var (
	npmProfiles = map[string]string{
		"@modelcontextprotocol/server-everything": "everything",
		"@modelcontextprotocol/server-filesystem": "filesystem",
		"@modelcontextprotocol/server-github":     "github",
		"@modelcontextprotocol/server-memory":     "memory",
		"@modelcontextprotocol/server-postgres":   "postgres",
		"@modelcontextprotocol/server-slack":      "slack",
		"@cyanheads/git-mcp-server":               "git-cyanheads",
		"@playwright/mcp":                         "playwright",
	}
	pythonProfiles  = map[string]string{"mcp-server-git": "git", "mcp-server-fetch": "fetch"}
	programProfiles = map[string]string{
		"mcp-server-everything": "everything", "mcp-server-filesystem": "filesystem", "mcp-server-github": "github",
		"mcp-server-memory": "memory", "mcp-server-postgres": "postgres", "mcp-server-slack": "slack",
		"mcp-server-git": "git", "mcp-server-fetch": "fetch", "playwright-mcp": "playwright",
	}
)

var (
	// launcherWords may stand between a launcher and its package. Any other option
	// could change what the name means, as --from and --registry do.
	launcherWords = []string{"-y", "--yes", "-q", "--quiet", "--silent", "--offline", "-u", "--", "run", "tool", "dlx", "exec", "x"}
	// packageVersion leaves out aliases and links, which name another package.
	packageVersion  = regexp.MustCompile(`(@|==)[\w^~][\w.+-]*$`)
	installedScript = regexp.MustCompile(`(?:^|/)node_modules/(@[^/]+/[^/]+)/(?:dist/)?\w+\.js$`)
	pythonProgram   = regexp.MustCompile(`^(py|python[\d.]*)$`)
	programSuffix   = regexp.MustCompile(`\.(exe|cmd|bat)$`)
)

// profileFor returns the profile of the server that a command starts, or "".
// Labels grant trust, so it goes only by the program or package that the operator
// named: never by the server's arguments, or by what a server says it is.
func profileFor(command []string) string {
	program := strings.ToLower(command[0][strings.LastIndexAny(command[0], `/\`)+1:])
	program = programSuffix.ReplaceAllString(program, "")
	rest := command[1:]
	for len(rest) > 0 && slices.Contains(launcherWords, rest[0]) {
		rest = rest[1:]
	}
	if profile := programProfiles[program]; profile != "" || len(rest) == 0 {
		return profile
	}
	switch name := packageVersion.ReplaceAllString(rest[0], ""); program {
	case "npx", "npm", "pnpm", "pnpx", "yarn", "bun", "bunx":
		return npmProfiles[name]
	case "uvx", "uv", "pipx":
		return pythonProfiles[name]
	case "node":
		if match := installedScript.FindStringSubmatch(strings.ReplaceAll(rest[0], `\`, "/")); match != nil {
			return npmProfiles[match[1]]
		}
	case "cmd":
		if len(rest) > 1 && strings.EqualFold(rest[0], "/c") {
			return profileFor(rest[1:])
		}
	}
	if pythonProgram.MatchString(program) && len(rest) > 1 && rest[0] == "-m" {
		return pythonProfiles[strings.ReplaceAll(rest[1], "_", "-")]
	}
	return ""
}

// chooseProfiles settles f.profiles, and returns what to tell the operator.
func (f *mcpFlags) chooseProfiles(command []string) string {
	switch {
	case slices.Equal(f.profiles, []string{noProfile}):
		f.profiles = nil
		return "using no profile"
	case len(f.profiles) > 0:
		return "using profile " + strings.Join(f.profiles, ", ")
	case len(command) == 0:
		return "using no profile; --profile names one"
	}
	profile := profileFor(command)
	if profile == "" {
		return "no built-in profile matches the command; --profile names one"
	}
	f.profiles = []string{profile}
	return "using profile " + profile + ", chosen from the command; --profile none turns it off"
}
