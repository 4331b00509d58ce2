package coding

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxTraces bounds what a session remembers as made by the agent, and the folders whose branch it knows.
// What is not remembered counts as the user's.
const maxTraces = 1024

// composeVolumes is the key in [Work.Made] for the volumes of a Compose project, once its start has said that they are new.
const composeVolumes = "compose"

var (
	shownBranch = wordlist.Pattern(`(?m)^(?:On branch |## )([\w/-]{1,200})(?:\.\.\.|$)`)
	newVolume   = wordlist.Pattern(`Volume \S+ +Created|Creating volume "`)
)

// Work is what the agent's commands have shown of what a destruction would take. It is plain data, and the zero value is empty.
type Work struct {
	// Made holds what the agent created, by [shell.MadeKey].
	Made map[string]bool
	// Branches holds the branch that is checked out, by folder.
	Branches map[string]string
	// Clean is the folder in which git showed nothing to commit during the turn CleanTurn, with no edit since.
	Clean     string
	CleanTurn int
}

// Snapshot lists the fields.
func (w *Work) Snapshot(c *fields.Codec) {
	fields.Set(c, &w.Made)
	fields.Map(c, &w.Branches, fields.String, fields.String)
	fields.String(c, &w.Clean)
	fields.Number(c, &w.CleanTurn)
}

// LeavesTraces is a quick test of whether [Work.Note] could learn from a command.
func (w *Work) LeavesTraces(command string) bool {
	return w.Clean != "" || destroyLists().TraceSigns.Any(strings.Contains, command)
}

// NoteEdit takes in that files may have changed.
func (w *Work) NoteEdit() { w.Clean = "" }

// Note takes in a command that ran, and what it printed.
func (w *Work) Note(report shell.Report, output string, failed bool, turn int) {
	if w.Made == nil {
		w.Made = map[string]bool{}
	}
	if w.Branches == nil {
		w.Branches = map[string]string{}
	}
	changes := slices.ContainsFunc(report.Actions, func(a shell.Action) bool { return a.Op == shell.Write || a.Op == shell.Inline || a.Op == shell.Opaque })
	if changes || report.Made[shell.MadeKey(shell.Stash, "latest")] {
		w.NoteEdit()
	}
	if slices.ContainsFunc(report.Actions, func(a shell.Action) bool { return a.Op == shell.Destroy && a.Loss.Harm == shell.Stash }) {
		delete(w.Made, shell.MadeKey(shell.Stash, "latest")) // the next one is another
	}
	// A stash that is applied with a conflict fails, and is still in the tree.
	created := !failed && !strings.Contains(output, "already exists")
	for _, key := range slices.Sorted(maps.Keys(report.Made)) {
		isStash := strings.HasPrefix(key, string(shell.Stash))
		if len(w.Made) < maxTraces && (created && !isStash || isStash && !strings.Contains(output, "Dropped ")) {
			w.Made[key] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(report.Branches)) {
		if delete(w.Branches, dir); created {
			w.noteBranch(dir, report.Branches[dir])
		}
	}
	if newVolume().MatchString(output) {
		w.Made[composeVolumes] = true
	}
	if report.Status == "" || failed {
		return
	}
	if found := shownBranch().FindStringSubmatch(output); found != nil && len(report.Branches) == 0 {
		w.noteBranch(report.Status, strings.Clone(found[1]))
	}
	if w.NoteEdit(); !changes && showsNoChanges(output) && len(report.Status) <= maxPathBytes {
		w.Clean, w.CleanTurn = report.Status, turn
	}
}

func (w *Work) noteBranch(dir, branch string) {
	if delete(w.Branches, dir); len(w.Branches) < maxTraces && len(dir) <= maxPathBytes {
		w.Branches[dir] = branch
	}
}

// showsNoChanges reads the long form of "git status", and the short one if nothing else was printed.
func showsNoChanges(output string) bool {
	short := strings.TrimSpace(output)
	return strings.Contains(output, "nothing to commit, working tree clean") ||
		short == "" || strings.HasPrefix(short, "## ") && !strings.Contains(short, "\n")
}

func (w *Work) isClean(dir string, turn int) bool { return w.Clean == dir && w.CleanTurn == turn }

func (w *Work) madeAll(loss *shell.Loss) bool {
	if w.Made[shell.MadeKey(shell.Container, loss.Container)] && !loss.Production {
		return true
	}
	return len(loss.Names) > 0 && !slices.ContainsFunc(loss.Names, func(name string) bool { return !w.Made[shell.MadeKey(loss.Harm, name)] })
}

func (w *Work) madeFolderOf(file string) bool {
	for ; len(file) > 1; file = path.Dir(file) {
		if w.Made[shell.MadeKey(shell.Files, file)] {
			return true
		}
	}
	return false
}
