package roles

import (
	"path"
	"slices"
	"strings"
)

// Part is what an argument says of the place where a call reads or writes.
type Part uint8

// The parts.
const (
	NoPart     Part = iota
	Owner           // of a repository
	Repository      // its name, perhaps after its owner's
	Project         // a repository, if its tool or its value says so
	Item            // one page, ticket or the like
	File
)

// PartOf reads the name of a top-level argument.
func PartOf(argumentName string) Part {
	known, a := lists(), argument{name: Words(argumentName)}
	if a.namesID() && len(a.name) > 1 {
		a.name = a.name[:len(a.name)-1]
		if !a.name.has(known.PlaceWords) && !a.name.has(known.PersonWords) {
			return Item
		}
	}
	switch name := a.name.joined(); {
	case name == "owner":
		return Owner
	case known.RepositoryWords.Has(name):
		return Repository
	case name == "project":
		return Project
	case name == "id", name == "name":
		return Item
	case name == "path", name == "file_path":
		return File
	}
	return NoPart
}

// IsOfRepository reports whether a tool's name speaks of something that a repository has.
func IsOfRepository(tool string) bool { return nameOf(tool).has(lists().RepositoryNouns) }

// Uploads reports whether a tool's name says that it sends a file which is already there.
func Uploads(tool string) bool { return nameOf(tool).has(lists().UploadingWords) }

// HoldsSecrets reports whether a table's name says that it does.
func HoldsSecrets(table string) bool { return nameOf(table).has(lists().SecretNouns) }

// ReadsVariables reports whether a tool's name says that it returns the variables of a build or a program.
func ReadsVariables(tool string) bool { return nameOf(tool).has(lists().VariableNouns) }

// MakesRepository reports whether a tool's name says that it does.
func MakesRepository(tool string) bool {
	name := nameOf(tool)
	return name.has(lists().MakeVerbs) && lists().RepositoryWords.Has(name.last())
}

// IsDocumentName reports whether a file's name is that of a document or a picture, which no program takes for its settings.
func IsDocumentName(file string) bool {
	return lists().DocumentExtensions.Has(strings.ToLower(strings.TrimPrefix(path.Ext(file), ".")))
}

// IsOfOpenThing reports whether a tool's name speaks of a gist or the like.
func IsOfOpenThing(tool string) bool { return nameOf(tool).has(lists().OpenNouns) }

// IsOfAttachment reports whether a tool's name speaks of an attachment.
func IsOfAttachment(tool string) bool { return nameOf(tool).has(lists().AttachmentWords) }

// OnlyAdds reports whether an order, such as "create document", makes something new that guards nothing.
func OnlyAdds(order string) bool {
	known, name := lists(), nameOf(order)
	return (name.has(known.MakeVerbs) || name.has(known.KeepingVerbs)) && !name.has(known.GuardedNouns) && !name.has(known.StandingNouns)
}

// IsInsider reports whether an argument picks among those that a system already has: an assignee or a git remote.
func IsInsider(argumentName string) bool {
	return IsAssignee(argumentName) || nameOf(argumentName).has(lists().RemoteWords)
}

// IsAssignee reports whether it picks a member, which a system also knows by their address.
func IsAssignee(argumentName string) bool { return nameOf(argumentName).has(lists().AssigneeWords) }

// Groups reports whether a tool's name says that it links things, or adds them to a sprint or the like.
func Groups(tool string) bool {
	name := nameOf(tool)
	return name.has(lists().MakeVerbs) && name.has(lists().GroupingNouns)
}

// IsSender reports whether an argument says whom something comes from, and so sends nothing to them.
func IsSender(argumentName string) bool { return argument{name: Words(argumentName)}.namesSender() }

// OpensUp reports whether the value of an argument lets anyone see something.
func OpensUp(argumentName, value string) bool {
	known := lists()
	if value == "true" {
		return nameOf(argumentName).has(known.OpenWords)
	}
	return slices.ContainsFunc(Words(value), known.OpenWords.Has) && nameOf(argumentName).has(known.AudienceWords)
}

// KeepsPrivate reports whether an argument, such as "private: true" or "visibility: private", keeps others out.
func KeepsPrivate(argumentName, value string) bool {
	return value == "true" && Narrows(argumentName) || Narrows(value) && nameOf(argumentName).has(lists().AudienceWords)
}

func nameOf(name string) words { return splitName(name[:min(len(name), maxDraftedName)]) }
