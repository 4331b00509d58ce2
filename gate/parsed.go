package gate

import (
	"encoding/json"

	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
)

// maxKeptBytes bounds the arguments that a session holds on to after a decision.
const maxKeptBytes = 16 << 10

// lastParsed hands the arguments of a call from its decision to its record, which
// spares parsing and masking them twice. It holds them parsed or masked, never both.
type lastParsed struct {
	call    index.Key
	root    tree.Node
	masked  json.RawMessage // nil if nothing had to be masked
	secrets *redact.Secrets
}

func (p *lastParsed) keep(call Call, question index.Key, root tree.Node) {
	*p = lastParsed{}
	if len(call.Args) <= maxKeptBytes {
		p.call, p.root = question, root
	}
}

// take returns a call's arguments, which the caller may change.
func (p *lastParsed) take(call Call, question index.Key) (tree.Node, error) {
	kept := *p
	*p = lastParsed{}
	if kept.root.Kind == tree.Object && kept.call == question {
		return kept.root, nil
	}
	return operator.Arguments(call)
}

func (p *lastParsed) keepMaskedForm(call Call, question index.Key, masked json.RawMessage, secrets *redact.Secrets) {
	unchanged := len(call.Args) > 0 && &masked[0] == &call.Args[0]
	switch {
	case unchanged:
		*p = lastParsed{call: question, secrets: secrets}
	case len(masked) <= maxKeptBytes:
		*p = lastParsed{call: question, masked: masked, secrets: secrets}
	}
}

// maskedFormOf returns nil secrets unless this call is the one that was last masked.
func (p *lastParsed) maskedFormOf(call Call, question index.Key) (json.RawMessage, *redact.Secrets) {
	switch {
	case p.secrets == nil || p.call != question:
		return nil, nil
	case p.masked == nil:
		return call.Args, p.secrets
	}
	return p.masked, p.secrets
}
