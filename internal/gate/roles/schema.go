package roles

import "github.com/vouchgate/vouchgate/internal/gate/toolschema"

// argument is a place in a tool's arguments where free text or a number can stand.
type argument struct {
	path         string
	name, parent words
	format       string
	numeric      bool
}

// inputs is what a schema says of a tool's arguments.
type inputs struct {
	arguments []argument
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
	return inputs{arguments: arguments, complete: described && !schema.Cut, open: root.Open}
}

func appendArguments(arguments []argument, place *toolschema.Place, outer argument) []argument {
	for _, member := range place.Members {
		a := argument{
			path: toolschema.Step(member.Name), name: splitWords(member.Name), parent: outer.name,
			format: member.Format, numeric: !member.Text,
		}
		if outer.path != "" {
			a.path = outer.path + "." + a.path
		}
		if member.Text || member.Number {
			arguments = append(arguments, a)
		}
		arguments = appendArguments(arguments, member, a)
	}
	return arguments
}
