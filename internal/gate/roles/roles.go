// Package roles reads from a tool's definition what the tool does, and what each of its
// arguments is for. It goes by the words of names, which are in words.txt.
package roles

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxDraftedName bounds a name whose words are weighed with each argument. A tool with
// a longer one has an unknown effect.
const maxDraftedName = 1024

// Effect is what a tool does, spelled as in package gate. The zero value is an unknown effect.
type Effect string

// The effects.
const (
	Read        Effect = "read"
	Fetch       Effect = "fetch"
	Message     Effect = "message"
	Publish     Effect = "publish"
	Share       Effect = "share"
	Invite      Effect = "invite"
	Pay         Effect = "pay"
	EditPayment Effect = "edit_payment"
	Book        Effect = "book"
	Schedule    Effect = "schedule"
	EditEvent   Effect = "edit_event"
	Delete      Effect = "delete"
	Write       Effect = "write"
	Update      Effect = "update"
	Execute     Effect = "execute"
	Credential  Effect = "credential"
)

// Kind is the type of a destination, spelled as in package gate. The zero value leaves it to the value's shape.
type Kind string

// The kinds that a definition can suggest.
const (
	KindEmail   Kind = "email"
	KindURL     Kind = "url"
	KindPath    Kind = "path"
	KindAccount Kind = "account"
	KindPhone   Kind = "phone"
	KindID      Kind = "id"
	KindName    Kind = "name"
	KindText    Kind = "text"
)

// Tool is what a definition suggests. The zero value says that nothing is known.
type Tool struct {
	Effect Effect
	// Destinations say where the effect goes, and Content lists the arguments whose text leaves.
	Destinations []Destination
	Content      []string
	// ListsTree and ListsLines say that the result is names of files, in JSON or one a line.
	ListsTree, ListsLines bool
}

// Destination is an argument, by its dotted path.
type Destination struct {
	Argument string
	Kind     Kind
}

// Of reads a tool's name, and its input schema and annotations in JSON.
func Of(toolName string, inputSchema, annotations []byte) Tool {
	if len(toolName) > maxDraftedName {
		return Tool{}
	}
	name, schema, hints := splitName(toolName), readSchema(inputSchema), readHints(annotations)
	effect := draftEffect(name, schema.arguments, hints)
	switch {
	case effect == Read:
		return draftReader(name, schema.arguments, hints)
	case effect == "":
		return Tool{}
	case !schema.complete:
		return Tool{Effect: effect, Destinations: []Destination{{Argument: "*"}}, Content: []string{"*"}}
	}
	tool := draftArguments(name, effect, schema.arguments)
	if schema.open && effect != Write {
		tool.Content = []string{"*"}
	}
	return tool
}

func draftArguments(name words, effect Effect, arguments []argument) Tool {
	tool := Tool{Effect: effect}
	// Such a call goes somewhere, so if no name says where, any plain argument may.
	guess := (lists().NeedsTarget.Has(string(effect)) || name.has(lists().OperatingVerbs)) && !slices.ContainsFunc(arguments, func(a argument) bool {
		_, ok := a.destinationKind(name, effect)
		return ok
	})
	for _, a := range arguments {
		kind, ok := a.destinationKind(name, effect)
		switch {
		case ok:
			tool.Destinations = append(tool.Destinations, Destination{Argument: a.path, Kind: kind})
		case guess && a.mayBeTarget():
			tool.Destinations = append(tool.Destinations, Destination{Argument: a.path, Kind: KindName})
		case effect != Write && a.carriesText(name):
			tool.Content = append(tool.Content, a.path)
		}
	}
	return tool
}

type hints struct{ readOnly, changes, closedWorld bool }

func readHints(data []byte) hints {
	annotations, _ := tree.JSON(data) // none that parse is none
	is := func(key, value string) bool {
		hint := annotations.Child(key)
		return hint != nil && hint.Kind == tree.Literal && hint.Text == value
	}
	return hints{
		readOnly:    is("readOnlyHint", "true"),
		changes:     is("readOnlyHint", "false") || is("destructiveHint", "true") && !is("readOnlyHint", "true"),
		closedWorld: is("openWorldHint", "false"),
	}
}

// draftReader covers two things that a reading tool may also do: save its answer
// to a file, and list file names.
func draftReader(name words, arguments []argument, h hints) Tool {
	for _, a := range arguments {
		output := a.name.has(lists().OutputWords) && lists().PathArguments.Has(a.name.last())
		savesPage := a.path == "filename" && !name.has(lists().FileNouns) && name.has(lists().BrowserNouns)
		if output || savesPage {
			return Tool{Effect: Write, Destinations: []Destination{{Argument: a.path, Kind: KindPath}}}
		}
	}
	onFolder := name.has(lists().FolderNouns)
	findsFiles := h.closedWorld && name.last() == "files" && name.has(lists().ListingVerbs)
	return Tool{Effect: Read, ListsTree: onFolder && slices.Contains(name, "tree"), ListsLines: onFolder && slices.Contains(name, "list") || findsFiles}
}
