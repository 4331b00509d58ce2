package roles

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// argument is a place in a tool's arguments where a value can stand.
type argument struct {
	path         string
	name, parent words
	format       string
	// Each of these is true if nothing else may stand there. A bag is an object with any members.
	numeric, flag, choice, bag bool
}

// inputs is what a schema says of a tool's arguments.
type inputs struct {
	arguments []argument
	// actions holds the values that an argument such as "action" or "method" is limited to.
	actions []string
	// complete is false if the schema names no arguments or passes a limit.
	complete bool
	// open is true if it invites arguments that it does not name.
	open bool
}

func readSchema(data []byte) inputs {
	schema := toolschema.Read(data)
	root := &schema.Root
	arguments := appendArguments(nil, root, argument{})
	described := len(arguments) > 0 || root.Object && !root.Open
	return inputs{arguments: arguments, actions: readActions(data, arguments), complete: described && !schema.Cut, open: root.Open}
}

func readActions(schema []byte, arguments []argument) (actions []string) {
	at := slices.IndexFunc(arguments, func(a argument) bool { return a.choice && a.isAction() })
	if at < 0 {
		return nil
	}
	root, _ := tree.JSON(schema) // it has been parsed before
	if values := root.Child("properties").Child(arguments[at].path).Child("enum"); values != nil {
		for _, value := range values.Children {
			actions = append(actions, value.Text)
		}
	}
	return actions
}

func appendArguments(arguments []argument, place *toolschema.Place, outer argument) []argument {
	for _, member := range place.Members {
		a := argument{
			path: toolschema.Step(member.Name), name: splitWords(member.Name), parent: outer.name, format: member.Format, bag: member.Bag,
			numeric: member.Number && !member.Text, flag: member.Flag && !member.Text, choice: member.Choice && !member.Text,
		}
		if outer.path != "" {
			a.path = outer.path + "." + a.path
		}
		if member.Text || member.Number || member.Flag || member.Choice {
			arguments = append(arguments, a)
		}
		arguments = appendArguments(arguments, member, a)
	}
	return arguments
}

// takes reports whether free text or a number can stand in an argument whose name ends in one of the words.
func (in *inputs) takes(names wordlist.List) bool {
	return slices.ContainsFunc(in.arguments, func(a argument) bool { return !a.flag && !a.choice && names.Has(a.name.last()) })
}
