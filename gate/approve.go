package gate

import (
	"context"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

// Approve notes that a person agreed to a call. For the rest of the session its
// destinations count as named by the user, and its content may be sent again.
// Nothing lets a secret leave, or arguments that do not parse.
//
// It reports false if the store fails, or if an operator rule denies the call, as a
// budget may that other calls have used up since the question was put.
func (s *Session) Approve(call Call) (noted bool) {
	ruled := s.consult(context.Background(), call, nil)
	s.lockedStep(func(err error) {
		if s.store == nil {
			noted = s.approve(call, ruled)
		} else {
			noted = s.approveShared(call, ruled, err)
		}
	})
	return noted
}

func (s *Session) approve(call Call, ruled operator.Ruling) (noted bool) {
	s.update(0, func() {
		root, err := operator.Arguments(call)
		policy := s.policyForArguments(call, &root)
		args := s.readArguments(call.Tool, &root, policy)
		keys := s.keysOf(call)
		noted = err == nil && args.checkSize(call) == nil && s.operator.Approve(s.config.Rules.Budgets, keys, ruled)
		if !noted {
			return
		}
		values := s.withTargets(args.values, call, &root, policy)
		(&review{Session: s, arguments: args, call: call, spot: s.spotOf(call, &root, policy)}).approveTrail()
		s.trustApproved(call, policy, slices.Concat(values, args.settings))
		s.release(call, keys, &root, policy, values)
		s.approvedCalls[keys.Question] = true
	})
	return noted
}

// trustApproved notes the values of a call that a person agreed to.
func (s *Session) trustApproved(call Call, policy ToolPolicy, values []value) {
	id := s.index.AddSource(index.Source{Origin: decision.OriginUser, Name: "approval", CallID: call.ID})
	if policy.Effect != EffectPay {
		s.index.AddFact(index.ApprovedEffect, s.toolValue(call), string(policy.Effect))
	}
	for _, v := range values {
		if v.kind == KindSQL {
			continue // it holds only the opening words, which a wider statement shares
		}
		if v.role != roleDestination {
			s.index.AddFact(index.ApprovedContent, v.Value, "")
			continue
		}
		s.index.Name(v.Value, id)
		// Later calls like this one are spared the intent rule. But agreeing to one
		// payment is not agreeing to the next.
		if policy.Effect != EffectPay {
			s.index.AddFact(index.ApprovedEffect, v.Value, string(policy.Effect))
		}
	}
}
