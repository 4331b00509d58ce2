package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

const (
	// maxProvenance bounds the origins in a decision. [Session.Trace] gives them all,
	// unless their texts add up to more than maxTraceBytes.
	maxProvenance, maxTraceBytes = 64, 32 << 20
	// maxCallIDBytes bounds the id of a call where an origin repeats it.
	maxCallIDBytes = 1024
)

// Authorize decides a call. The decision is not sealed. Its cost depends on the
// call and not on how much the session has read.
func (s *Session) Authorize(ctx context.Context, call Call) (d decision.Decision) {
	ruled := s.consult(ctx, call, s.config.Rules.Providers)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store == nil {
		return s.decide(call, ruled)
	}
	s.step(func(err error) {
		if err == nil {
			d, err = s.decideAndStore(call, ruled)
		}
		if err != nil {
			d = s.decideWithoutStore(call, ruled, err)
		}
	})
	s.adviseReset(d.Detections)
	return d
}

func (s *Session) decide(call Call, ruled operator.Ruling) (d decision.Decision) {
	d = decision.Decision{
		Stage: decision.StageTool, Action: decision.Allow, Evaluated: true, Layers: []string{"gate"},
		CallID: call.ID, AgentID: call.Agent, ToolName: call.Tool,
		Mode: string(s.recordedMode()), Observed: s.config.Mode == ModeObserve,
	}
	keys := s.keysOf(call)
	r := review{Session: s, call: call, keys: keys, approved: s.approvedCalls[keys.Question]}
	fail := func(id rule.ID, reason, advice string) {
		r.refuse(decision.Block, id, reason, advice)
		d.Evaluated = false
	}
	defer func() {
		if recover() != nil {
			fail(rule.GateError, "the gate failed while deciding this call", "This is a fault in Vouchgate: please report it.")
		}
		r.keepStrongest()
		s.maskParts(call, keys.Question, r.passages, d.Provenance, r.refusals)
		r.conclude(&d)
		if d.Action == decision.Allow || d.Action == decision.Flag {
			s.operator.Pay(keys, ruled.Charges)
		}
	}()

	if s.invalid != nil {
		fail(rule.PolicyInvalid, "the gate's policy is not valid: "+s.invalid.Error(), "Correct the policy.")
		return d
	}
	if call.Tool == "" {
		fail(rule.ArgumentsInvalid, "the call names no tool", "Set the call's Tool.")
		return d
	}
	root, err := operator.Arguments(call)
	if err != nil {
		fail(rule.ArgumentsInvalid, "the arguments cannot be checked: "+err.Error(), "Send one JSON object with distinct keys.")
		return d
	}
	s.parsed.keep(call, keys.Question, root)
	if !r.admit(ruled, &d) {
		return d
	}
	r.policy = s.policyForArguments(call, &root)
	r.checkAuthorization()
	if r.policy.Effect == EffectRead {
		r.checkReading(&root)
		d.Provenance = s.provenance(r.values, maxProvenance)
	} else {
		args := s.readArguments(call.Tool, &root, r.policy)
		if err := args.checkSize(call); err != nil {
			fail(rule.ArgumentsInvalid, "the arguments cannot be checked: "+err.Error(), "Send less in one call.")
			return d
		}
		r.arguments = args
		r.checkEffects(&root)
		d.Evaluated = s.lost == ""
		d.Provenance = s.provenance(r.values, maxProvenance)
	}
	r.checkGap(ruled)
	if len(r.refusals) == 0 {
		s.release(call, keys, &root, r.policy, r.values)
	}
	return d
}

func (r *review) conclude(d *decision.Decision) {
	for _, refused := range r.refusals {
		d.Action = decision.Stronger(d.Action, refused.action)
		d.RiskScore = max(d.RiskScore, refused.detection.Score)
		d.Detections = append(d.Detections, refused.detection)
	}
	d.Detections = append(d.Detections, r.notes...)
}

// keepStrongest drops the refusals that a decision has no room for.
func (r *review) keepStrongest() {
	slices.SortStableFunc(r.refusals, func(a, b refusal) int { return cmp.Compare(b.detection.Score, a.detection.Score) })
	r.refusals = r.refusals[:min(len(r.refusals), maxDetections)]
}

// release notes that a call goes ahead.
func (s *Session) release(call Call, keys operator.Keys, args *tree.Node, policy ToolPolicy, values []value) {
	s.index.AddSent(args)
	delete(s.approvedCalls, keys.Question)
	occurrence := s.occurrence(keys)
	s.running[occurrence]++
	if doubted := s.doubtsAbout(call, args, policy); doubted != 0 {
		s.doubts[occurrence] |= doubted
	}
	for i := range values {
		v := &values[i]
		if !v.from.Vouches() {
			s.index.Introduce(v.Value)
		}
		if v.use != "" && v.role == roleDestination {
			s.noteFamiliar(v)
		}
	}
	s.useGrant(call, policy, values)
}

func (s *Session) keysOf(call Call) operator.Keys {
	question := s.index.CallKey(call.Server, call.Tool, call.Args)
	return operator.Keys{Question: question, AskedBy: s.index.Derive(question, call.Agent), ID: call.ID}
}

// occurrence identifies a call by what it asks for and by its id.
func (s *Session) occurrence(call operator.Keys) index.Key {
	return s.index.Derive(call.Question, call.ID)
}

// Trace says where each value in a call's arguments came from, without deciding.
// For a tool that only reads, it covers every argument.
func (s *Session) Trace(call Call) (origins []decision.Provenance, err error) {
	s.lockedStep(func(unusable error) {
		origins, err = s.trace(call)
		err = cmp.Or(unusable, err)
	})
	return origins, err
}

func (s *Session) trace(call Call) ([]decision.Provenance, error) {
	root, err := operator.Arguments(call)
	if err != nil {
		return nil, fmt.Errorf("the arguments cannot be traced: %w", err)
	}
	policy := s.policyForArguments(call, &root)
	if policy.Effect == EffectRead {
		policy = ToolPolicy{}
	}
	args := s.readArguments(call.Tool, &root, policy)
	if args.cut() {
		return nil, fmt.Errorf("the arguments cannot be traced: %w", errTooManyParts)
	}
	args.values = s.withTargets(args.values, call, &root, policy)
	if tracedBytes(args.values) > maxTraceBytes {
		return nil, fmt.Errorf("the arguments cannot be traced: their origins take more than %d MiB, so trace a part at a time", maxTraceBytes>>20)
	}
	origins, keys := s.provenance(args.values, len(args.values)), s.keysOf(call)
	s.parsed.keep(call, keys.Question, root)
	s.maskParts(call, keys.Question, args.passages, origins, nil)
	s.parsed = lastParsed{}
	return origins, nil
}

func tracedBytes(values []value) (size int) {
	for i := range values {
		v := &values[i]
		for _, text := range [...]string{v.argument, v.Text, v.from.Name, v.from.Field} {
			size += min(len(text), maxNameBytes)
		}
		size += min(len(v.from.CallID), maxCallIDBytes)
	}
	return size
}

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
		} else if err == nil && s.lost == "" && s.approve(call, ruled) {
			err = s.append(entry.Entry{Kind: entry.Approved, Call: call})
			s.require(err)
			noted = err == nil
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
		id := s.index.AddSource(index.Source{Origin: decision.OriginUser, Name: "approval", CallID: call.ID})
		if policy.Effect != EffectPay {
			s.index.AddFact(index.ApprovedEffect, toolValue(call), string(policy.Effect))
		}
		for _, v := range slices.Concat(values, args.settings) {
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
		s.release(call, keys, &root, policy, values)
		s.approvedCalls[keys.Question] = true
	})
	return noted
}

// provenance lists up to limit values, those from outside text first if some must
// be left out.
func (s *Session) provenance(values []value, limit int) []decision.Provenance {
	if len(values) > limit {
		suspect := slices.DeleteFunc(slices.Clone(values), func(v value) bool { return !v.from.Suspect() })
		others := slices.DeleteFunc(slices.Clone(values), func(v value) bool { return v.from.Suspect() })
		values = slices.Concat(suspect, others)[:limit]
	}
	list := slices.Grow([]decision.Provenance(nil), len(values))
	for i := range values {
		v := &values[i]
		list = append(list, decision.Provenance{
			Argument: s.display(v.argument), Value: s.display(v.Text), Origin: v.from.Origin,
			Source: v.from.Name, CallID: printable.Shorten(v.from.CallID, maxCallIDBytes), Field: s.display(v.from.Field),
		})
	}
	return list
}
