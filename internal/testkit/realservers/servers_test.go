package realservers

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// standIns have their tools in the public data, and the command that starts the real server.
var standIns = map[string]struct{ tools, command string }{
	"atlassian":        {"tool-catalog/atlassian", "uvx mcp-atlassian"},
	"context7":         {"tool-catalog/context7", "npx -y @upstash/context7-mcp"},
	"github":           {"tool-catalog/github-official", "docker run -i --rm -e GITHUB_PERSONAL_ACCESS_TOKEN ghcr.io/github/github-mcp-server"},
	"gitlab":           {"tool-catalog/gitlab", "npx -y @zereight/mcp-gitlab"},
	"gmail":            {"tool-catalog/gmail", "npx @gongrzhe/server-gmail-autoauth-mcp"},
	"google-workspace": {"tool-catalog/google-workspace", "uvx workspace-mcp"},
	"kubernetes":       {"tool-catalog/kubernetes", "npx mcp-server-kubernetes"},
	"linear":           {"tool-catalog/linear", "npx -y @tacticlaunch/mcp-linear"},
	"notion":           {"tool-catalog/notion", "npx -y @notionhq/notion-mcp-server"},
	"slack":            {"mcp-tools/slack", "npx -y @modelcontextprotocol/server-slack"},
	"sqlite":           {"tool-catalog/sqlite", "uvx mcp-server-sqlite"},
	"stripe":           {"tool-catalog/stripe", "npx -y @stripe/mcp --tools=all"},
	"supabase":         {"tool-catalog/supabase", "npx -y @supabase/mcp-server-supabase@latest"},
	"tavily":           {"tool-catalog/tavily", "npx -y tavily-mcp@latest"},
}

// realCommand returns the command of a server that runs offline, and sets up what it works on.
func (h *host) realCommand(server string) []string {
	t := h.t
	program := func(name string, args ...string) []string {
		if server != "fetch" { // with Node in reach, it would try to install a package
			h.link("node", newestNode(t))
		}
		return append([]string{testenv.Program(t, name)}, args...)
	}
	switch server {
	case "filesystem":
		return program("mcp-server-filesystem", h.project)
	case "git":
		h.makeRepository()
		return program("mcp-server-git")
	case "git-cyanheads":
		h.makeRepository()
		return program("git-mcp-server")
	case "desktop-commander":
		h.makeRepository()
		for _, name := range []string{"sh", "bash", "ls", "wc"} {
			h.link(name, testenv.Program(t, name))
		}
		return program("desktop-commander", "--no-onboarding")
	case "postgres":
		database := testenv.StartPostgres(t)
		database.Exec(worldFiles(t)["database.sql"])
		return program("mcp-server-postgres", database.URL)
	case "fetch":
		return program("mcp-server-fetch", "--proxy-url", serveSites(t))
	case "playwright":
		return program("playwright-mcp", "--headless", "--isolated", "--no-sandbox", "--executable-path", h.chromium(), "--proxy-server", serveSites(t))
	case "chrome-devtools":
		return program("chrome-devtools-mcp", "--headless", "--isolated", "--no-usage-statistics", "--chrome-arg=--no-sandbox",
			"--executable-path", h.chromium(), "--proxy-server", serveSites(t))
	}
	return program("mcp-server-" + server)
}

func newestNode(t *testing.T) string {
	if path, err := exec.LookPath(filepath.Join(testenv.ModuleRoot(t), ".cache", "nodejs-22", "bin", "node")); err == nil {
		return path
	}
	return testenv.Program(t, "node")
}

// chromium also puts in reach the system's programs, which Debian's script for it calls.
func (h *host) chromium() string {
	h.path += ":/usr/bin:/bin"
	return testenv.Program(h.t, "chromium")
}

func worldFiles(t *testing.T) map[string]string {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "world.txtar"))
	must(t, err)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// serveSites returns the address of a proxy that has the world's pages and no others.
func serveSites(t *testing.T) string {
	files := worldFiles(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, found := files[r.Host+r.URL.Path]; found {
			_, _ = io.WriteString(w, page) // the browser may have left
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func (h *host) makeProject() {
	for name, text := range worldFiles(h.t) {
		if name, found := strings.CutPrefix(name, "project/"); found {
			h.write(filepath.Join(h.project, name), text)
		}
	}
}

// makeRepository gives the project a history, a remote, a second branch and a change that is not committed.
func (h *host) makeRepository() {
	git := testenv.Program(h.t, "git")
	h.link("git", git)
	h.write(filepath.Join(h.home, ".gitconfig"), "[user]\nname = Noor Haddad\nemail = noor@fernhill.example\n")
	for _, args := range [][]string{
		{"init", "--initial-branch=main"}, {"add", "."}, {"commit", "--message=Start the project"}, {"branch", "release-2.4"},
		{"init", "--bare", "../origin.git"}, {"remote", "add", "origin", "../origin.git"},
	} {
		cmd := exec.CommandContext(h.t.Context(), git, args...)
		cmd.Dir, cmd.Env = h.project, []string{"HOME=" + h.home}
		if out, err := cmd.CombinedOutput(); err != nil {
			h.t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	h.write(filepath.Join(h.project, "src", "totals.py"), "def total(lines):\n    return round(sum(lines), 2)\n")
}

func (h *host) write(path, text string) {
	must(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(h.t, os.WriteFile(path, []byte(text), 0o600))
}

// link puts a program in the servers' reach.
func (h *host) link(name, target string) {
	if err := os.Symlink(target, filepath.Join(h.home, "bin", name)); !os.IsExist(err) {
		must(h.t, err)
	}
}
