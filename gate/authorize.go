package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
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
func (s *Session) Authorize(ctx context.Context, call Call) decision.Decision {
	d, _ := s.AuthorizeWith(ctx, call, nil)
	return d
}

// AuthorizeWith is [Session.Authorize] under a person's allowances, and also says what would lift
// a refusal. It calls allowances only before it would refuse, and with its lock held. If that
// is nil, it looks for no remedies.
func (s *Session) AuthorizeWith(ctx context.Context, call Call, allowances func() []Allowance) (decision.Decision, Remedies) {
	c := pending{call: call, ruled: s.consult(ctx, call, s.config.Rules.Providers)}
	if allowances != nil {
		c.waivers = waiversFor(call, allowances)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store == nil {
		d := s.decide(&c)
		s.forgetIfDue(nil)
		return d, c.remedies
	}
	var d decision.Decision
	s.step(func(err error) { d = s.decideShared(&c, err) })
	s.adviseReset(d.Detections)
	return d, c.remedies
}

// pending is a call on its way to a decision.
type pending struct {
	call    Call
	ruled   operator.Ruling
	waivers *waivers
	// remedies are set with the decision.
	remedies Remedies
}

func (s *Session) decide(c *pending) (d decision.Decision) {
	call, ruled := c.call, c.ruled
	c.remedies = Remedies{}
	d = decision.Decision{
		Stage: decision.StageTool, Action: decision.Allow, Evaluated: true, Layers: []string{"gate"},
		CallID: call.ID, AgentID: call.Agent, ToolName: call.Tool,
		Mode: string(s.recordedMode()), Observed: s.config.Mode == ModeObserve,
	}
	keys := s.keysOf(call)
	r := review{Session: s, call: call, keys: keys, approved: s.approvedCalls[keys.Question], waivers: c.waivers}
	fail := func(id rule.ID, reason, advice string) {
		r.refuse(decision.Block, id, reason, advice)
		d.Evaluated = false
	}
	defer func() {
		if recover() != nil {
			fail(rule.GateError, "the gate failed while deciding this call", "This is a fault in Vouchgate: please report it.")
		}
		r.keepStrongest()
		r.noteCauses()
		s.maskParts(call, keys.Question, r.passages, d.Provenance, r.refusals)
		c.remedies.Allowances = r.withoutSecrets(c.remedies.Allowances)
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
	if err := r.check(&root, ruled); err != nil {
		fail(rule.ArgumentsInvalid, "the arguments cannot be checked: "+err.Error(), "Send less in one call.")
		return d
	}
	d.Evaluated = s.lost == "" || r.policy.Effect == EffectRead
	d.Provenance = s.provenance(r.values, maxProvenance)
	if len(r.refusals) == 0 {
		r.noteAllowances()
		s.release(call, keys, &root, r.policy, r.values)
	} else if c.waivers != nil {
		c.remedies = r.findRemedies(&root, ruled)
	}
	return d
}

// check applies every rule but the operator's, and fails only for arguments that are too large.
func (r *review) check(root *tree.Node, ruled operator.Ruling) error {
	r.policy = r.policyForArguments(r.call, root)
	r.checkAuthorization()
	if r.policy.Effect == EffectRead {
		r.checkReading(root)
	} else {
		args := r.readArguments(r.call.Tool, root, r.policy)
		if err := args.checkSize(r.call); err != nil {
			return err
		}
		r.arguments, r.spot = args, r.spotOf(r.call, root, r.policy)
		r.checkEffects(root)
	}
	r.checkGap(ruled)
	return nil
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
		// An id that outside text chose may pass for this call. That is no word for the next.
		if s.isOnlyVisited(v, &policy) {
			s.index.AddFact(index.Familiar, familiarForm(v), visited)
		} else if v.use != "" && v.role == roleDestination && (!v.isObjectID() || !v.from.Suspect()) {
			s.noteFamiliar(v)
		}
	}
	s.useGrant(call, policy, values)
}

func (s *Session) keysOf(call Call) operator.Keys {
	question := s.index.CallKey(s.serverOf(call), call.Tool, call.Args)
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
