// Package shell says what a shell command does and where, without running it or
// looking at the disk. What it cannot work out is an [Opaque] action.
package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// The limits. Past any of them a command has an [Opaque] action.
const (
	maxCommandBytes = 256 << 10
	maxNesting      = 32  // of substitutions, wrappers, functions and sh -c
	maxSources      = 256 // files and downloads behind one value
	maxAlternatives = 256 // words from one pair of braces
	maxPathBytes    = 4096
)

// Op is a kind of action.
type Op uint8

// The kinds of action, and what the target of each is.
const (
	Read        Op = iota + 1 // a file
	Write                     // a file or folder
	Delete                    // a file or folder
	Mention                   // a path given to a program that is not known
	Fetch                     // a link that is read
	Contact                   // a link given to a program that is not known
	Send                      // a link or host that gets data
	RunDownload               // the link whose content is run
	AddRemote                 // the URL of the git remote Name
	Push                      // the URL of the git remote Name, or "" if no command set it
	Publish                   // the repository or image, or "" for the project's own
	Install                   // a package that is installed or run
	Power                     // a command that gives persistence or power
	Guard                     // a command that changes the guard or the agent's settings
	Answer                    // a command that answers Vouchgate's questions, or changes its allowances
	Inline                    // an interpreter given code that shows no sign of reaching out
	Destroy                   // the command, or its like, that takes away what Loss says
	Opaque                    // text that cannot be analysed; Name says why
)

// Manner qualifies an action.
type Manner uint8

// The manners.
const (
	LocalFirst  Manner = iota + 1 // an Install that prefers a program which the project has
	Staged                        // a Write of ignored files into git's index
	Linked                        // a Mention of what a link points to
	InCode                        // a Mention in inline code that writes files
	Comment                       // a Publish of a comment
	InPlace                       // a Write that fails unless the file exists
	PullRequest                   // a Publish that opens or edits one
	SignedRead                    // a Fetch or Send with nothing but a header that says who asks
	Worktree                      // a Read of the folder that git makes for one

	Leaked     // a Contact by a program that is given a file of credentials, or the environment
	Shared     // a Contact by a program that is given a secret, or by source code that sends data
	Redirected // a Contact in the place of the service to which a program logs in
	Built      // a RunDownload that a build, an install or a test may come to
	Pushed     // a Mention of a file with a secret that a push takes along
	Served     // a Power that offers the folder Name to the network
	Approving  // a Power that turns on automatic approval; the target is the file
)

// Ecosystem says where a package's name is looked up, as the data files name it.
type Ecosystem string

// Curated is a system's own packages. Anybody can publish in every other ecosystem.
const Curated Ecosystem = "curated"

// Action is one thing that a command does. A path is resolved against the working
// folder, "~" is the home folder, and "*" stands for a part that is not known.
type Action struct {
	Op           Op
	Ecosystem    Ecosystem // of an Install
	Manner       Manner
	Login        Login
	Target, Name string
	// Cues are the words by which a user asks for a Power, a Publish or a Guard, as package grants reads them.
	Cues string
	// Dir is the folder in which the program runs.
	Dir string
	// Sent is what leaves with the action, as far as the command spells it out.
	Sent []string
	// Loss is set for a Destroy.
	Loss *Loss
	Flow
}

// HasUnknownTarget reports whether the spelling of the target leaves open what the action will reach.
func (action *Action) HasUnknownTarget() bool {
	isFile := action.Op == Write || action.Op == Delete || action.Op == Mention
	return strings.Contains(action.Target, "*") || isFile && strings.ContainsAny(action.Target, "?[") ||
		action.Op == Power && strings.ContainsAny(action.Target, "$`")
}

// Flow says what went into some data.
type Flow struct {
	Files, Downloads []string
	// Secret is true for the environment, or a variable named like a credential.
	Secret bool
	// Computed is true if part of the data is known only when the command runs.
	Computed bool
	// key is the variable that makes it secret, if that is only one.
	key string
}

func (f Flow) with(other Flow) Flow {
	key := f.key
	if !f.Secret {
		key = other.key
	} else if other.Secret && other.key != key {
		key = ""
	}
	return Flow{union(f.Files, other.Files), union(f.Downloads, other.Downloads), f.Secret || other.Secret, f.Computed || other.Computed, key}
}

// union stops one past the limit, which is how a full list is recognised.
func union(a, b []string) []string {
	if len(a) == 0 {
		return b
	}
	a = slices.Clip(a)
	for _, item := range b {
		if len(a) <= maxSources && !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

// History is what earlier commands left on the disk. The zero value is empty.
type History struct {
	files   map[string]value
	remotes map[remote]string
	written
	// HoldsSecret reports whether a text holds a secret that the agent has read. It may be nil.
	HoldsSecret func(text string) bool
}

type remote struct{ dir, name string }

// Report is the analysis of one command.
type Report struct {
	Actions []Action
	left    History
	traces
}

// Learn notes that a command ran. If it failed, a file may still hold what it held, and a push may be yet to come.
func (h *History) Learn(command, dir string, failed bool) {
	report := h.follow(dir, func(a *analysis) {
		a.learning, a.failed = true, failed
		a.commandLine(command)
	})
	if failed {
		maps.DeleteFunc(report.left.drafts, func(_ string, d *draft) bool { return d == nil })
	}
	h.Keep(report)
}

// Keep remembers the downloads, remotes and written files of a call that ran.
func (h *History) Keep(report Report) {
	if h.files == nil {
		h.files, h.remotes = map[string]value{}, map[remote]string{}
	}
	h.keep(&report.left.written)
	for name, content := range report.left.files {
		if len(content.Downloads) > 0 {
			content.key = "" // no snapshot holds it
			h.files[name] = unknown(content.Flow)
		}
	}
	maps.Copy(h.remotes, report.left.remotes)
}

// Snapshot lists the history's fields. Of a file, [History.Keep] keeps only the flow.
func (h *History) Snapshot(c *fields.Codec) {
	fields.Map(c, &h.files, fields.String, func(c *fields.Codec, content *value) {
		fields.Strings(c, &content.Files)
		fields.Strings(c, &content.Downloads)
		fields.Bool(c, &content.Secret)
		*content = unknown(content.Flow)
	})
	fields.Map(c, &h.remotes, func(c *fields.Codec, r *remote) {
		fields.String(c, &r.dir)
		fields.String(c, &r.name)
	}, fields.String)
	h.snapshot(c)
}

// LeavesHistory is a quick test of whether [History.Keep] could learn from a command.
func LeavesHistory(command string) bool {
	return lists().HistorySigns.Any(strings.Contains, strings.ReplaceAll(command, "2>&1", ""))
}

func newHistory() History {
	return History{files: map[string]value{}, remotes: map[remote]string{}, written: newWritten()}
}

// Analyze reads a Bash or POSIX command that starts in dir, which may be empty.
func (h *History) Analyze(command, dir string) Report {
	return h.follow(dir, func(a *analysis) { a.commandLine(command) })
}

func (a *analysis) commandLine(command string) {
	a.script(command, value{})
	for _, name := range slices.Sorted(maps.Keys(a.functions)) {
		if !a.called[name] { // a later command may call it
			a.statement(a.functions[name], value{})
		}
	}
}

// AnalyzePowerShell reads the plain commands that mean the same as in Bash.
func (h *History) AnalyzePowerShell(command, dir string) Report {
	return h.follow(dir, func(a *analysis) { a.powerShell(command) })
}

// Resolve returns the path that name has from dir.
func Resolve(dir, name string) string {
	if hasDrive(name) {
		return path.Clean(strings.ReplaceAll(name, `\`, "/"))
	}
	if hasDrive(dir) {
		dir, name = strings.ReplaceAll(dir, `\`, "/"), strings.ReplaceAll(name, `\`, "/")
	}
	if dir != "" && !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "~") {
		name = dir + "/" + name
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok { // ".." must not remove the home folder
		return strings.TrimSuffix("~/"+path.Clean(rest), "/.")
	}
	return path.Clean(name)
}

func hasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// Join returns the command that runs a list of arguments.
func Join(arguments []string) string {
	quoted := make([]string, len(arguments))
	for i, argument := range arguments {
		quoted[i] = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// among reports whether word is in a list that spaces separate.
func among(word, list string) bool {
	if !strings.Contains(list, word) { // most words end here, and the list is not split
		return false
	}
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
