// Package roles reads from a tool's definition what the tool does, what each of its arguments
// is for, and what the fields of its result are. It goes by English words, which are in
// words.txt. Effects, kinds and roles have the names that they have in package gate.
package roles

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxDraftedName bounds a name whose words are weighed with each argument. A tool with
// a longer one has an unknown effect.
const maxDraftedName = 1024

// Definition is what a server says of a tool. Only the name is needed.
type Definition struct {
	Name, Description   string
	Schema, Annotations []byte
}

// Draft is what a definition suggests.
type Draft struct {
	// Effect is empty if nothing tells it.
	Effect, Stakes string
	// Purpose holds orders that would ask for the tool, each starting with its verb.
	Purpose   []string
	Arguments []Argument
	// Open is true if a call may have arguments that are not listed.
	Open   bool
	Result Result
}

// Result is the sort of thing that a tool returns.
type Result uint8

// The sorts.
const (
	Text      Result = iota // a file, a page or a program's output
	Records                 // a system's own data
	Computed                // nothing that was not in the call
	FileTree                // file names, as JSON
	FileLines               // file names, one a line
)

// Read drafts a tool.
func Read(definition Definition) Draft {
	if len(definition.Name) > maxDraftedName {
		return Draft{Stakes: high, Open: true}
	}
	name := splitName(definition.Name)
	t := tool{
		name: name, description: readDescription(definition.Description, name),
		inputs: readSchema(definition.Schema), hints: readHints(definition.Annotations),
	}
	t.effect = t.draftEffect()
	d := Draft{Effect: t.effect, Result: t.draftResult()}
	if t.effect == read {
		d.Arguments = t.readerArguments()
		if len(d.Arguments) > 0 && d.Arguments[0].Kind == kindPath {
			d.Effect, d.Stakes = write, low
		}
		return d
	}
	d.Open, d.Purpose = t.open || !t.complete, t.purpose()
	if t.complete {
		d.Arguments = t.draftArguments()
	}
	d.Stakes = t.stakes(d.Arguments)
	return d
}

// tool is a definition, split into words.
type tool struct {
	name words
	description
	inputs
	hints
	effect string
}

type hints struct{ readOnly, changes, closedWorld bool }

func readHints(data []byte) hints {
	annotations, _ := tree.JSON(data) // none that parse is none
	is := func(key, value string) bool {
		hint := annotations.Child(key)
		return hint != nil && hint.Kind == tree.Literal && hint.Text == value
	}
	// Some libraries write out all of MCP's defaults for an author who said nothing.
	if is("readOnlyHint", "false") && is("destructiveHint", "true") && is("idempotentHint", "false") && is("openWorldHint", "true") {
		return hints{}
	}
	return hints{
		readOnly:    is("readOnlyHint", "true"),
		changes:     is("readOnlyHint", "false") || is("destructiveHint", "true") && !is("readOnlyHint", "true"),
		closedWorld: is("openWorldHint", "false"),
	}
}

// readerArguments covers two things that a reading tool may also do: save its answer
// to a file, and run any statement that it is given.
func (t *tool) readerArguments() (arguments []Argument) {
	for _, a := range t.arguments {
		output := !a.flag && !a.choice && a.name.has(lists().OutputWords) && lists().PathArguments.Has(a.name.last())
		savesPage := a.path == "filename" && !t.name.has(lists().FileNouns) && t.name.has(lists().BrowserNouns)
		switch {
		case output || savesPage:
			return []Argument{{a.path, Object, kindPath}}
		case t.holdsSQL(a) || lists().QueryWords.Has(a.name.last()) && t.name.has(lists().QueryWords):
			arguments = append(arguments, Argument{a.path, Code, kindSQL})
		case a.isAction() && !a.choice:
			arguments = append(arguments, Argument{a.path, Setting, kindAction})
		}
	}
	return arguments
}

func (t *tool) draftResult() Result {
	known := lists()
	onFolder := t.name.has(known.FolderNouns)
	findsFiles := t.closedWorld && t.name.last() == "files" && t.name.has(known.ListingVerbs)
	opensText := t.takes(known.PathArguments) || slices.ContainsFunc(t.arguments, func(a argument) bool { return a.namesFile(t) }) ||
		t.name.has(known.TextNouns) && t.name.has(known.OpeningVerbs)
	switch {
	case t.effect == fetch, t.delegates(), t.effect == execute && !slices.ContainsFunc(t.arguments, t.holdsSQL):
		return Text
	case t.effect != read:
		return Records
	case t.computes():
		return Computed
	case onFolder && slices.Contains(t.name, "tree"):
		return FileTree
	case onFolder && slices.Contains(t.name, "list") || findsFiles:
		return FileLines
	case t.handsOver(), t.name.has(known.ProseVerbs) && !t.name.has(known.PlainReadVerbs), opensText && !t.name.has(known.ListingVerbs):
		return Text
	}
	return Records
}
