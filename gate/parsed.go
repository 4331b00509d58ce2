package gate

import "github.com/vouchgate/vouchgate/internal/tree"

// lastParsed hands the arguments of a call from its decision to its record, which
// spares parsing them twice.
type lastParsed struct {
	args key
	root tree.Node
}

func (p *lastParsed) keep(call Call, root tree.Node) {
	const maxKeptBytes = 16 << 10
	if len(call.Args) <= maxKeptBytes {
		p.args, p.root = hashBytes(call.Args), root
	}
}

// take returns a call's arguments, which the caller may change.
func (p *lastParsed) take(call Call) (tree.Node, error) {
	kept := *p
	if *p = (lastParsed{}); kept.root.Kind == tree.Object && kept.args == hashBytes(call.Args) {
		return kept.root, nil
	}
	return parseArguments(call)
}
