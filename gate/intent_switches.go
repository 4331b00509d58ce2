package gate

import (
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxSwitches bounds the arguments of a call that are compared with the requests. With more, no request grants it.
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
	switches := switchesIn(&root, purpose.Secures(), nil)
	if len(switches) > maxSwitches {
		return grants.Unbidden
	}
	for _, s := range switches {
		accord = max(accord, r.intent.AccordOf(purpose, s))
	}
	return accord
}

// switchesIn stops one past the limit. It opens lists only if told to, since their items may rightly be turned different ways.
func switchesIn(object *tree.Node, inLists bool, found []grants.Switch) []grants.Switch {
	for i := range object.Children {
		switch node := &object.Children[i]; {
		case node.Kind == tree.Object, node.Kind == tree.List && inLists:
			found = switchesIn(node, inLists, found)
		case object.Kind == tree.Object && len(found) <= maxSwitches && grants.IsSwitchValue(node.Text):
			found = append(found, grants.Switch{Name: roles.Words(node.Key), Value: node.Text})
		}
	}
	return found
}
