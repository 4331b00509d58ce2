package shell

import (
	_ "embed" // the words
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

const (
	// maxLosses bounds the destructions of one command. Any more count as one of [TooMuch].
	maxLosses = 512
	// maxLossBytes bounds the target of a destruction. A longer one is cut, and then counts as computed.
	maxLossBytes = 1024
)

//go:embed destroy_words.txt
var lossWordsFile string

var lossWords = wordlist.Lazy[struct {
	Production, Throwaway, Rehearsal, SettingEndings, DryRuns, Switches wordlist.List
	Disks, SharedBranches, DeployRemotes, SourceFolders, NarrowingTests wordlist.List
	DataObjects, NotColumns, DataFiles, WindowsRemovers                 wordlist.List
	TreeCalls, ShellCalls, QueryCalls, DataCalls, ResourceCalls         wordlist.List
	HomeCalls, FolderCalls, ToolVerbs, ToolDeploys, ToolReads, ToolBulk wordlist.List
	ToolThings, ToolArguments                                           map[string]wordlist.List
}](lossWordsFile)

// Harm is a kind of destruction, as the data files name it.
type Harm string

// The harms, and what the names of a [Loss] are for each.
const (
	Files     Harm = "files"     // one path
	Disk      Harm = "disk"      // devices
	Changes   Harm = "changes"   // none: what is not committed in tracked files
	Untracked Harm = "untracked" // the paths, if git is given any
	Ignored   Harm = "ignored"   // the same, with the files that git ignores
	Stash     Harm = "stash"     // none
	Branch    Harm = "branch"    // one local branch
	Checkout  Harm = "worktree"  // the path of one worktree
	Commits   Harm = "commits"   // none: the history, or the means to recover it
	Overwrite Harm = "overwrite" // one remote branch, or none for the current one
	Data      Harm = "data"      // tables, databases and collections
	Resources Harm = "resources" // volumes, clusters, repositories and whatever a cloud holds
	Key       Harm = "key"       // none: a private key
	Container Harm = "container" // never lost: one that the agent started, with no volume
	Deploy    Harm = "deploy"    // none
	TooMuch   Harm = "too-much"  // none: what lies past the limit
)

// Loss is what a [Destroy] action would take away.
type Loss struct {
	Harm Harm
	// Names are what is lost. With none, it is all that the program manages.
	Names []string
	// Columns are all that a statement drops of a table, or sets in every row if Updates is true.
	Columns []string
	Updates bool
	// Things are what a user may call it, such as "bucket". Spaces separate them.
	Things string
	// Words are the program and the arguments that make it destroy.
	Words []string
	// Container is the one in which the command runs.
	Container string
	// Production is true if the command or its settings speak of production.
	Production bool
	// AnyName is true if the names are all of a tool's arguments, of which one is the thing.
	AnyName bool
	// Mild marks a removal of single files, a push with a lease, a statement that picks rows, and a reset that drops no commit by count.
	Mild bool
}

// traces is what a command does that bears on a later destruction.
type traces struct {
	// Made holds what the command creates, as [MadeKey] spells it.
	Made map[string]bool
	// Branches holds the branch that it leaves checked out, by folder.
	Branches map[string]string
	// Status is the folder of its last "git status" of the whole tree.
	Status string

	losses int
	// outer holds the marks of the host or container in which the statement in hand runs.
	outer marks
	// listsAll is true while the latest listing of files leaves none out.
	listsAll bool
	// stashed is the folder whose changes the command has put away.
	stashed string
	moves   []move
}

// MadeKey names something that a command created.
func MadeKey(harm Harm, name string) string { return string(harm) + " " + name }

func (a *analysis) made(harm Harm, name string) {
	a.spend(stepCost + len(name))
	if name == "" || strings.Contains(name, "*") || len(name) > maxLossBytes {
		return
	}
	if a.Made == nil {
		a.Made = map[string]bool{}
	}
	a.Made[MadeKey(harm, name)] = true
}

// destroy notes a loss, unless the same command made all that is lost.
func (a *analysis) destroy(target string, loss Loss) {
	isOthers := func(name string) bool { return !a.Made[MadeKey(loss.Harm, name)] }
	if loss.Harm != Files && len(loss.Names) > 0 && !slices.ContainsFunc(loss.Names, isOthers) {
		return
	}
	if a.losses++; a.losses > maxLosses+1 {
		return
	} else if a.losses > maxLosses {
		target, loss = "*", Loss{Harm: TooMuch}
	}
	a.add(Action{Op: Destroy, Target: bounded(target), Loss: &loss})
}

func bounded(target string) string {
	if len(target) > maxLossBytes {
		return strings.ToValidUTF8(target[:maxLossBytes], "") + "*"
	}
	return target
}

// spelled is the call with its arguments expanded, and the variables that choose a system, so that an allowance for it covers no other.
func (c *call) spelled() string {
	return strings.TrimSpace(strings.Join(append(c.systemSettings(), c.name, c.join(c.args).text), " "))
}

func (a *analysis) systemSettings() (assignments []string) {
	for name, v := range a.variables {
		if a.spend(partCost + len(name)); lossWords().SettingEndings.Any(strings.HasSuffix, name) {
			a.spend(stepCost + parsingCost*len(v.text))
			assignments = append(assignments, name+"="+v.text)
		}
	}
	slices.Sort(assignments)
	return assignments
}

// marks says what kind of system the names in a command point to.
type marks struct{ production, throwaway, rehearsal bool }

func (m marks) with(text string) marks {
	w := lossWords()
	for _, word := range NameParts(text) {
		word = strings.TrimRight(word, "0123456789")
		m.production = m.production || w.Production.Has(word)
		m.throwaway = m.throwaway || w.Throwaway.Has(word)
		m.rehearsal = m.rehearsal || w.Rehearsal.Has(word)
	}
	return m
}

// spare reports whether a loss is of no account. One word of production outweighs any other.
func (m marks) spare(harm Harm) bool {
	return !m.production && harm != Disk && (m.throwaway || m.rehearsal && harm == Deploy)
}

// IsThrowaway reports whether a name says that the thing is for a test or for the moment.
func IsThrowaway(name string) bool { return marks{}.with(name).spare(Data) }

// NameParts returns the runs of letters and digits in a name, in lower case.
func NameParts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

var variableName = wordlist.Pattern(`\$\{?([A-Za-z_]\w*)(:?[?-])?`)

// marks reads the arguments, the variables that choose a system, and the names of those that are used.
// A statement, a message and the name of a script say nothing of the system.
func (c *call) marks() marks {
	m := c.outer
	for _, arg := range c.args {
		c.spend(parsingCost * len(arg.text))
		_, attached, _ := strings.Cut(arg.text, "=")
		switch {
		case strings.ContainsAny(arg.text, " \n("), among(path.Ext(arg.text), ".sql .dump"):
		case strings.HasPrefix(arg.text, "-"):
			m = m.with(attached)
			m.production = m.production || among(arg.text, "--prod --production")
			m.throwaway = m.throwaway || arg.text == "--local"
		default:
			m = m.with(arg.text)
		}
	}
	for _, assignment := range c.systemSettings() {
		m = m.with(assignment)
	}
	c.spend(parsingCost * (len(c.source) + len(c.dir)))
	if folder, inside := strings.CutPrefix(c.dir, c.root+"/"); inside {
		m.production = m.production || marks{}.with(folder).production
	}
	for _, found := range variableName().FindAllStringSubmatch(c.source, -1) {
		m = m.with(found[1])
	}
	return m
}

// onlyLosses follows a command for what it destroys, and for nothing else. It runs in a
// container, on another machine or from inline code, where the other rules do not follow it.
func (a *analysis) onlyLosses(keep func(Harm) bool, work func()) {
	first, left, opaque, functions, called := len(a.Actions), a.left, a.lastOpaque, a.functions, a.called
	a.left, a.called = newHistory(), map[string]bool{}
	a.functions = map[string]*syntax.Stmt{}
	defer func() {
		kept := slices.DeleteFunc(a.Actions[first:], func(action Action) bool { return action.Op != Destroy || !keep(action.Loss.Harm) })
		a.Actions = a.Actions[:first+len(kept)]
		a.left, a.lastOpaque, a.functions, a.called = left, opaque, functions, called
	}()
	a.apart(func() value {
		work()
		return value{}
	})
}

func anyHarm(Harm) bool { return true }

// outlivesContainer holds for what a command in a container can destroy beyond the container's own files.
func outlivesContainer(harm Harm) bool {
	return harm == Data || harm == Resources || harm == Deploy || harm == TooMuch
}
