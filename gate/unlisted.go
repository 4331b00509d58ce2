package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxUnlisted is how many arguments are added to a policy by name. Past it, all are.
const maxUnlisted = 16

// policyForArguments adds to a tool's policy what its author cannot have weighed, since
// the definition does not provide for it. Many tools pass such arguments on.
func (s *Session) policyForArguments(call Call, root *tree.Node) ToolPolicy {
	policy, isEntry := s.policyFor(call)
	policy = s.policyForCall(call, policy, root)
	if policy.Effect == EffectRead || policy.opaque() || policy.covers("*") {
		return policy
	}
	schema := s.schemaFor(call)
	if schema == nil {
		return policy
	}
	listed := &schema.Root
	if !policy.fits(listed) {
		listed = new(toolschema.Place)
	}
	if isEntry && policy.leaves() {
		policy.Destinations = append(slices.Clip(policy.Destinations), policy.omittedAddresses(s.draftFor(call))...)
	}
	found := unlisted{policy: &policy, schema: schema}
	found.walk(root, listed, make([]string, 0, 8))
	if found.tooMany() {
		found.strays, found.invited = []string{"*"}, nil
	}
	policy.Destinations = slices.Clip(policy.Destinations)
	for _, argument := range found.strays {
		stray := Destination{Argument: argument, Kind: KindText}
		if policy.Stakes != "" {
			stray = Destination{Argument: argument, Role: RoleAuto}
		}
		policy.Destinations = append(policy.Destinations, stray)
	}
	if policy.leaves() {
		policy.Content = append(append(slices.Clip(policy.Content), found.strays...), found.invited...)
	}
	return policy
}

// omittedAddresses returns the arguments that a draft takes for a party's address, such as "bcc",
// and that an entry names neither as a destination nor as content.
func (p *ToolPolicy) omittedAddresses(draft ToolPolicy) (omitted []Destination) {
	for _, d := range draft.Destinations {
		isAddress := d.Role == RoleParty && d.Kind != KindName // a name is often a guess
		if isAddress && p.omits(strings.Split(d.Argument, ".")) {
			omitted = append(omitted, d)
		}
	}
	return omitted
}

func (p *ToolPolicy) omits(keys []string) bool {
	at := p.siteOf(keys)
	return at.role == 0 && at.use == ""
}

// covers reports whether the policy leaves an argument's role to the call.
func (p *ToolPolicy) covers(argument string) bool {
	return slices.Contains(p.Destinations, Destination{Argument: argument, Role: RoleAuto})
}

// fits is false for a policy whose destinations are all misspelt, which would check none.
func (p *ToolPolicy) fits(listed *toolschema.Place) bool {
	return len(p.Destinations) == 0 || slices.ContainsFunc(p.Destinations, func(d Destination) bool {
		outermost, _, _ := strings.Cut(d.Argument, ".")
		return outermost == "*" || listed.Member(outermost) != nil || listed.Member(d.Argument) != nil
	})
}

// unlisted gathers the paths of a call that neither definition nor policy covers.
type unlisted struct {
	policy *ToolPolicy
	schema *toolschema.Schema
	// strays have a name or a value that the definition lacks. invited are inner objects
	// that take members of any name, which hold data far more often than recipients.
	strays, invited []string
}

func (u *unlisted) tooMany() bool { return len(u.strays)+len(u.invited) > maxUnlisted }

func (u *unlisted) walk(node *tree.Node, place *toolschema.Place, keys []string) {
	if len(keys) > 0 && place.Text {
		return
	}
	if (node.Kind == tree.String || node.Kind == tree.Number) && !u.schema.Offers(place, node.Text) && u.policy.omits(keys) {
		u.strays = withPath(u.strays, keys)
	}
	for i := 0; i < len(node.Children) && !u.tooMany(); i++ {
		if child := &node.Children[i]; node.Kind == tree.List {
			u.walk(child, place, keys)
		} else {
			u.walkMember(child, place, append(keys, child.Key))
		}
	}
}

func (u *unlisted) walkMember(node *tree.Node, parent *toolschema.Place, path []string) {
	open := parent.Open && len(path) > 1
	switch member := parent.Member(node.Key); {
	case member != nil:
		u.walk(node, member, path)
	case !u.policy.omits(path):
		// The policy may only pass through here, on its way to one member.
		u.walk(node, &toolschema.Place{Open: open}, path)
	case open:
		u.invited = withPath(u.invited, path[:len(path)-1])
	default:
		u.strays = withPath(u.strays, path)
	}
}

func withPath(paths, keys []string) []string {
	steps := make([]string, len(keys))
	for i, key := range keys {
		steps[i] = toolschema.Step(key)
	}
	return union(paths, []string{strings.Join(steps, ".")})
}
