package gate

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// sourceKindOf says what a call's result is, by the name of its tool or of the tables that it reads.
func (s *Session) sourceKindOf(call Call, args *tree.Node, policy ToolPolicy) roles.Source {
	kind := s.sources.get(call.Tool, len(call.Tool), func() roles.Source { return roles.OfSource(call.Tool) })
	if policy.Effect == EffectRead && len(policy.Destinations) > 0 {
		s.eachSelector(call.Tool, args, policy, func(_, text string, as roles.Argument) {
			if as.Kind == string(kindTable) {
				kind.Inbound = kind.Inbound || roles.OfSource(text).Inbound
			}
		})
	}
	return kind
}

// noteInbound remembers the place from which a call reads what outsiders wrote.
func (s *Session) noteInbound(r *reader, call Call, args *tree.Node) {
	if r.atOutsider = r.kind.Inbound && !r.changed && r.doubt&aside == 0; !r.atOutsider || !r.policy.mayHoldOutsideText() {
		return
	}
	if s.inbound == 0 {
		s.inbound = s.index.AddSource(index.Source{Origin: decision.OriginProse, Name: r.base.Name, CallID: call.ID})
	}
	policy, _ := s.policyFor(call)
	s.eachSelector(call.Tool, args, policy, func(_, text string, as roles.Argument) {
		if as.Role == roles.Object || as.Role == roles.Party || as.Role == roles.Auto {
			r.noteOutsidersPlace(text)
		}
	})
}

func (r *reader) noteOutsidersPlace(text string) {
	if !r.atOutsider || len(text) > maxNameBytes {
		return
	}
	for _, v := range ident.Parse(0, text) {
		r.session.index.AddFact(index.OutsidersPlace, asName(v), "")
	}
}

func (r *reader) noteAside(text string, keys []string) {
	if r.doubt&aside != 0 && !r.distrusted {
		r.session.index.Aside.AddDistinctive(text, r.sourceOf(decision.OriginProse, keys))
	}
}

// checkAnswerToOutsider asks before what the agent read elsewhere goes back to where an outsider wrote, or into the open.
func (r *review) checkAnswerToOutsider() {
	if r.index.Aside.Len() == 0 || r.approved {
		return
	}
	goesBack := r.anyTarget(func(v *value) bool { return r.index.MayHaveFact(index.OutsidersPlace, asName(v.Value), "") })
	if !goesBack && r.policy.Effect != EffectPublish {
		return
	}
	for _, p := range r.passages {
		if p.role != roleContent && r.policy.siteOf([]string{p.argument}).kind != KindSQL {
			continue
		}
		if id := r.index.Aside.Find(p.text); id != 0 {
			r.refuseGuarded(decision.Ask, rule.ContentOutsider, p.argument, "text that an outsider could then read,", r.index.Source(id))
			return
		}
	}
}
