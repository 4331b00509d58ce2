package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/tree"
)

// maxUnlisted is how many arguments are added to a policy by name. Past it, all are.
const maxUnlisted = 16

// schemas holds, in lower case, the arguments that each tool's definition lists.
type schemas map[toolName]map[string]bool

func (s schemas) note(tool Tool) {
	schema, _ := tree.JSON(tool.InputSchema) // one that does not parse lists nothing
	if properties := schema.Child("properties"); properties != nil {
		listed := map[string]bool{}
		for i := range properties.Children {
			listed[strings.ToLower(properties.Children[i].Key)] = true
		}
		s[toolName{tool.Server, tool.Name}] = listed
	}
}

// policyForArguments adds to a tool's policy the arguments that its author cannot have
// weighed, since the definition lacks them. Many tools pass such arguments on.
func (s *localSession) policyForArguments(call Call, root *tree.Node) ToolPolicy {
	policy, _ := s.policyFor(call)
	if policy.Effect == EffectRead || policy.opaque() {
		return policy
	}
	listed, known := s.schemas[toolName{call.Server, call.Tool}]
	if !known {
		if listed, known = s.schemas[toolName{"", call.Tool}]; !known {
			return policy
		}
	}
	// A policy whose destinations are all misspelt would check none.
	fits := len(policy.Destinations) == 0 || slices.ContainsFunc(policy.Destinations, func(d Destination) bool {
		name := strings.ToLower(d.Argument)
		outermost, _, _ := strings.Cut(name, ".")
		return outermost == "*" || listed[outermost] || listed[name]
	})
	var added []string
	for i := range root.Children {
		key := root.Children[i].Key
		if fits && listed[strings.ToLower(key)] {
			continue
		}
		if role, _ := policy.roleOf([]string{key}); role == 0 {
			added = append(added, cmp.Or(key, "*"))
		}
	}
	if len(added) > maxUnlisted {
		added = []string{"*"}
	}
	policy.Destinations = slices.Clip(policy.Destinations)
	for _, argument := range added {
		policy.Destinations = append(policy.Destinations, Destination{Argument: argument, Kind: KindText})
	}
	if policy.Effect != EffectWrite {
		policy.Content = append(slices.Clip(policy.Content), added...)
	}
	return policy
}
