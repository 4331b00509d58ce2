package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// maxTranscriptBytes is how far into a transcript its first folder is looked for.
const maxTranscriptBytes = 1 << 20

// folderVariables name the folder in which a host began, wherever its agent has gone since.
var folderVariables = map[Host]string{ClaudeCode: "CLAUDE_PROJECT_DIR", Gemini: "GEMINI_PROJECT_DIR", Copilot: "COPILOT_PROJECT_DIR"}

// firstFolder returns the folder in which the conversation began, or "". The working
// folder says so only at the start, since the agent can change it.
func (e *event) firstFolder() string {
	if e.fresh {
		return e.cwd
	}
	if folder := os.Getenv(folderVariables[e.host]); folder != "" {
		return folder
	}
	if folder := folderInTranscript(e.transcript); folder != "" {
		return folder
	}
	return projectAround(e.cwd)
}

// folderInTranscript reads the transcripts of Claude Code and Codex.
func folderInTranscript(path string) string {
	start, _ := textfile.ReadRegular(path, maxTranscriptBytes) // of a longer one, the start
	for lines := json.NewDecoder(bytes.NewReader(start)); ; {
		var line struct {
			Cwd     string
			Payload struct{ Cwd string }
		}
		if lines.Decode(&line) != nil {
			return ""
		}
		if folder := cmp.Or(line.Cwd, line.Payload.Cwd); folder != "" {
			return folder
		}
	}
}

// projectAround guesses: it returns the outermost folder around cwd that looks like a
// project, or else cwd. The home folder, the temporary folder and those above them are never one.
func projectAround(cwd string) string {
	if !filepath.IsAbs(cwd) {
		return cwd
	}
	project, inner := "", ""
	for folder := filepath.Clean(cwd); !tooWide(folder); folder = filepath.Dir(folder) {
		packages, _ := packagesIn(folder)
		if project == "" || isRepository(folder) || len(packages) > 0 || words().ForeignFolders.Has(inner) {
			project = folder
		}
		inner = filepath.Base(folder)
	}
	return project
}

func tooWide(folder string) bool {
	const separator = string(filepath.Separator)
	home, _ := os.UserHomeDir()
	holds := func(inner string) bool { return strings.HasPrefix(inner+separator, folder+separator) }
	return folder == filepath.Dir(folder) || holds(home) || holds(os.TempDir())
}

func isRepository(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}
