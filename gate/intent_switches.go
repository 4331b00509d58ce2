package gate

import (
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxSwitches bounds the arguments of a call that are compared with the requests.
const maxSwitches = 32

// accord compares the call's switches, such as "enabled": false, with what the user said.
func (r *review) accord() (accord grants.Accord) {
	if r.inCommand {
		return grants.Unsaid
	}
	purpose := r.purposeOf(r.call.Tool, &r.policy)
	if !r.intent.TurnsAnything() && !purpose.Secures() {
		return grants.Unsaid
	}
	root, err := tree.Arguments(r.call.Args)
	if err != nil {
		return grants.Unsaid // such a call is blocked anyway
	}
	for _, s := range switchesIn(&root, nil) {
		accord = max(accord, r.intent.AccordOf(purpose, s))
	}
	return accord
}

// switchesIn leaves out lists, whose items may rightly be turned different ways.
func switchesIn(object *tree.Node, found []grants.Switch) []grants.Switch {
	for i := range object.Children {
		switch node := &object.Children[i]; {
		case node.Kind == tree.Object:
			found = switchesIn(node, found)
		case len(found) < maxSwitches && len(node.Key) <= maxNameBytes && grants.IsSwitchValue(node.Text):
			found = append(found, grants.Switch{Name: roles.Words(node.Key), Value: node.Text})
		}
	}
	return found
}
