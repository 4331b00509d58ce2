package operator

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/wildcard"
)

// maxArgumentBytes bounds the arguments of one call.
const maxArgumentBytes = 64 << 20

// Call is a tool call that an agent wants to make.
type Call struct {
	// ID ties a call to its result. Server and Agent are optional.
	ID, Tool, Server, Agent string
	// Args is a JSON object. Empty and null both mean no arguments.
	Args json.RawMessage
	// Authorized is the caller's word that this effect is wanted. It satisfies
	// strict mode and never clears a destination or content.
	Authorized bool
	// Dir is the full path of the folder in which the call's commands run and its
	// relative paths start, if the host says.
	Dir string
}

// Arguments parses the arguments of a call.
func Arguments(call Call) (tree.Node, error) {
	if len(call.Args) > maxArgumentBytes {
		return tree.Node{}, fmt.Errorf("they are larger than %d MiB", maxArgumentBytes>>20)
	}
	return tree.Arguments(call.Args)
}

func inScope(tools []string, call Call) bool {
	return len(tools) == 0 || slices.ContainsFunc(tools, call.mayBe)
}

// is matches in order to allow: a slash in a tool's own name cannot pass it off
// as another server's.
func (c Call) is(pattern string) bool {
	if c.Server != "" && strings.Contains(pattern, "/") {
		return wildcard.Match(pattern, c.Server+"/"+c.Tool)
	}
	return wildcard.Match(pattern, c.Tool)
}

// mayBe matches in order to restrict.
func (c Call) mayBe(pattern string) bool { return wildcard.Match(pattern, c.Tool) || c.is(pattern) }
