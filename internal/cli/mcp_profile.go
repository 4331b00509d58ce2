package cli

import (
	_ "embed"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// noProfile is the value of --profile that leaves every tool to its draft.
const noProfile = "none"

//go:embed mcp_servers.txt
var serversFile string

// listedProfile returns the profile of an "npm" or "python" package, a "program", an "image" or a "host", or "".
func listedProfile(kind, name string) string {
	return maps.Collect(wordlist.Entries(serversFile))[kind+" "+name]
}

var (
	// launcherWords may stand between a launcher and its package. Any other option
	// could change what the name means, as --from and --registry do.
	launcherWords = []string{"-y", "--yes", "-q", "--quiet", "--silent", "--offline", "-u", "--", "run", "tool", "dlx", "exec", "x"}
	// packageVersion leaves out aliases and links, which name another package.
	packageVersion  = regexp.MustCompile(`(@|==)[\w^~][\w.+-]*$`)
	installedScript = regexp.MustCompile(`(?:^|/)node_modules/((?:@[^/]+/)?[^/]+)/(?:dist/|build/)?\w+\.js$`)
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
	if slices.Contains([]string{"docker", "podman", "nerdctl"}, program) {
		return listedProfile("image", imageIn(rest))
	}
	for len(rest) > 0 && slices.Contains(launcherWords, rest[0]) {
		rest = rest[1:]
	}
	if profile := listedProfile("program", program); profile != "" || len(rest) == 0 {
		return profile
	}
	switch name := packageVersion.ReplaceAllString(rest[0], ""); program {
	case "npx", "npm", "pnpm", "pnpx", "yarn", "bun", "bunx":
		if name == "mcp-remote" && len(rest) > 1 {
			return profileAt(rest[1])
		}
		return listedProfile("npm", name)
	case "uvx", "uv", "pipx":
		return listedProfile("python", name)
	case "node":
		if match := installedScript.FindStringSubmatch(strings.ReplaceAll(rest[0], `\`, "/")); match != nil {
			return listedProfile("npm", match[1])
		}
	case "cmd":
		if len(rest) > 1 && strings.EqualFold(rest[0], "/c") {
			return profileFor(rest[1:])
		}
	}
	if pythonProgram.MatchString(program) && len(rest) > 1 && rest[0] == "-m" {
		return listedProfile("python", strings.ReplaceAll(rest[1], "_", "-"))
	}
	return ""
}

// Options of "docker run" that leave the image's own program in place. Those of the second list take a value.
var (
	containerSwitches = []string{"-i", "-t", "-it", "--interactive", "--rm", "--init", "--read-only", "-q", "--quiet"}
	containerOptions  = []string{
		"-e", "--env", "--env-file", "-v", "--volume", "--mount", "--name", "--network", "--net", "-p", "--publish", "-u", "--user",
		"-w", "--workdir", "--pull", "--platform", "--add-host", "--cap-drop", "--security-opt", "-m", "--memory", "--cpus", "-l", "--label",
	}
	imageVersion = regexp.MustCompile(`(:[\w.-]+)?(@sha256:\w+)?$`)
)

// imageIn returns the image that "docker run" starts, without its version. After an option that it does not know, it returns "".
func imageIn(args []string) string {
	if len(args) > 0 && args[0] == "container" {
		args = args[1:]
	}
	for i := 1; i < len(args) && args[0] == "run"; i++ {
		switch option, _, hasValue := strings.Cut(args[i], "="); {
		case !strings.HasPrefix(option, "-"):
			return strings.TrimPrefix(imageVersion.ReplaceAllString(args[i], ""), "docker.io/")
		case slices.Contains(containerSwitches, option):
		case !slices.Contains(containerOptions, option):
			return ""
		case !hasValue:
			i++
		}
	}
	return ""
}

// profileAt returns the profile of the server at an address, or "". Only HTTPS shows whose server it is.
func profileAt(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" {
		return ""
	}
	return listedProfile("host", strings.TrimSuffix(strings.ToLower(parsed.Host), ":443"))
}

// chooseProfiles settles f.profiles, and returns what to tell the operator.
func (f *mcpFlags) chooseProfiles(command []string) string {
	switch {
	case slices.Equal(f.profiles, []string{noProfile}):
		f.profiles = nil
		return "using no profile"
	case len(f.profiles) > 0:
		return "using profile " + strings.Join(f.profiles, ", ")
	case len(command) == 0 && profileAt(f.http.url) != "":
		f.profiles = []string{profileAt(f.http.url)}
		return "using profile " + f.profiles[0] + ", chosen from the URL; --profile none turns it off"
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
