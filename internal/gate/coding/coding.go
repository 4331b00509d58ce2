// Package coding holds the gate's rules for an agent that works on a project: its
// workspaces and protected places, its packages and remotes, and what its commands may do.
//
// [Places] and [Project] are what a session remembers. A [Review] decides one action of a
// command, and reaches the rest of the gate only through [Gate].
package coding

import (
	_ "embed" // the words
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxPathBytes is the longest text that is taken for a path.
const maxPathBytes = 4096

//go:embed words.txt
var wordsFile string

var lists = wordlist.Lazy[struct {
	DeployCues, DeployedFolders, RemoteCues, ReadingCues, UsingCues wordlist.List

	ReferenceSites, Documentation, Trunks                                                                         wordlist.List
	PushCues, NewRequestCues, RequestWords, OpenRequestCues, LookingCues, ReviewCues, BranchWorkCues, InstallCues wordlist.List
	WorkflowCues, GitHookCues, ShellStartCues, InstructionCues, OwnInstructionCues, EnvFileCues                   wordlist.List
	InstructionFiles, AgentFolders, ProjectAgentFolders, NoteEndings, UsualHomeFolders                            wordlist.List
	WorktreeEndings, GitLeftovers, TranscriptFolders, CacheFolders                                                wordlist.List
	AgentFileCues                                                                                                 map[string]wordlist.List
	Homes, FoldersOfHomes, ScratchFolders, SystemFolders                                                          wordlist.List
	FolderArguments, EditingVerbs                                                                                 wordlist.List
}](wordsFile)

// FolderOf returns where a command starts, given its call's folder and arguments.
func FolderOf(dir string, arguments *tree.Node) string {
	for _, name := range lists().FolderArguments {
		if node := arguments.Child(name); node != nil && node.Kind == tree.String && node.Text != "" {
			return shell.Resolve(dir, node.Text)
		}
	}
	return dir
}

// EditsOnly reports whether a tool's name says that its file must exist.
func EditsOnly(tool string) bool {
	return lists().EditingVerbs.Any(strings.Contains, strings.ToLower(tool))
}

// InstallCues are those by which a user asks for a download to be run.
func InstallCues() string { return strings.Join(lists().InstallCues, " ") }

// ReadingCues are those by which a user gives a link to be looked at.
func ReadingCues() string { return strings.Join(lists().ReadingCues, " ") }

// UsingCues are those by which a user wants more done with it.
func UsingCues() string { return strings.Join(lists().UsingCues, " ") }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
