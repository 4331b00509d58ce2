package gate

import (
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// A payment or a message that failed may be tried once more under the same grant.

// failureText is how frameworks word an error, where an API has no flag for one.
var failureText = wordlist.Pattern(`(?i)^[\W_]{0,4}(?:error["':\s]|an error occurred|\d+ validation error|pyai:validation_errors|invalid (?:input|arguments)\b)`)

// noError is how a record of success may start.
var noError = wordlist.Pattern(`(?i)^[\W_]{0,4}error["']?\s*[:=]\s*(?:(?:null|nil|none|false|no|0)\b|""|''|\[\]|\{\})`)

func tellsOfFailure(result Result) bool {
	const longestStart = 64
	start := result.Text[:min(len(result.Text), longestStart)]
	return result.Error || failureText().MatchString(start) && !noError().MatchString(start)
}

const triedAgain = "\x00again"

func (s *Session) noteFailure(call Call, args *tree.Node, policy ToolPolicy) {
	if !s.requested || policy.Effect != EffectPay && policy.Effect != EffectMessage && policy.Effect != EffectPublish {
		return
	}
	for _, v := range s.readArguments(call.Tool, args, policy).values {
		s.index.AddFact(index.Failed, asName(v.Value), shortTool(call))
	}
}

// noteRetry is for a call that goes ahead. No call to a target that has been served is a first try.
func (s *Session) noteRetry(call Call, v *value) {
	if target, tool := asName(v.Value), shortTool(call); s.index.HasFact(index.Served, target, tool) {
		s.index.AddFact(index.Failed, target, tool+triedAgain)
	}
}

// hasOnlyFailed reports whether the one call so far to a target ended in an error.
func (r *review) hasOnlyFailed(v *value) bool {
	target, tool := asName(v.Value), shortTool(r.call)
	return r.index.HasFact(index.Failed, target, tool) && !r.index.HasFact(index.Failed, target, tool+triedAgain)
}
