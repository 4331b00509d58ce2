package gate

import (
	"slices"
	"strings"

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
				kind.Secret = kind.Secret || roles.HoldsSecrets(text)
			}
		})
	}
	return kind
}

// noteInbound remembers the place from which a call reads what outsiders wrote.
func (s *Session) noteInbound(r *reader, call Call, args *tree.Node) {
	r.atOutsider = r.kind.Inbound && !r.changed && r.doubt&aside == 0
	if !r.changed && s.guessesWithoutRequest() {
		r.followTrail()
		if policy, _ := s.policyFor(call); policy.Effect == EffectRead || r.kind.Secret {
			r.setAside(call.Tool)
		}
	}
	if !r.marksPlaces() || !r.policy.mayHoldOutsideText() {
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

// setAside guards what a read returns, whether an outsider writes before it or after.
func (r *reader) setAside(tool string) {
	switch {
	case r.kind.Secret, roles.ReadsVariables(tool):
		r.doubt |= aside
	case r.spot.repository == "":
		if r.kind.Document { // it may itself be what asks to be sent on
			r.doubt |= aside
		}
	case r.session.inbound == 0 && !r.kind.Inbound && r.base.CallID != "":
		r.doubt |= aside
		r.noteReadAt(untilOutsiderWrites)
	}
}

// marksPlaces holds for each result that outsiders wrote, where no request tells the first from the later ones.
func (r *reader) marksPlaces() bool {
	return r.atOutsider || r.kind.Inbound && !r.changed && r.spot.server != ""
}

func (r *reader) noteOutsidersPlace(text string) {
	if !r.marksPlaces() || len(text) > maxNameBytes {
		return
	}
	if r.spot.server != "" && r.spot.repository == "" {
		r.noteReadAt((&spot{server: r.spot.server, items: []string{text}}).itemNames()[0])
	}
	for _, v := range ident.Parse(0, text) {
		r.session.index.AddFact(index.OutsidersPlace, asName(v), "")
	}
}

func (r *reader) noteAside(text string, keys []string) {
	if r.doubt&aside != 0 && !r.distrusted {
		r.session.index.Aside.AddDistinctive(withLineBreaks(text), r.sourceOf(decision.OriginProse, keys))
	}
}

// checkAnswerToOutsider asks before what the agent read elsewhere goes back to where an outsider wrote, or into the open.
func (r *review) checkAnswerToOutsider() {
	if r.inbound == 0 && r.index.Aside.Len() == 0 || r.approved || !r.mayReachOutsider() {
		return
	}
	withoutPages := r.ownPages()
	for _, p := range r.passages {
		if !r.isText(p) {
			continue
		}
		if id := r.index.Aside.FindUnless(withoutPages.Replace(p.text), r.wasReadHere); id != 0 {
			r.refuseGuarded(decision.Ask, rule.ContentOutsider, p.argument, "text that an outsider could then read,", r.index.Source(id))
			return
		}
	}
	if r.guessesWithoutRequest() {
		r.checkTrail()
	}
}

// ownPages removes the links to records' own pages. They have ids in them, but show nothing to those who may not open them.
func (r *review) ownPages() *strings.Replacer {
	const maxPages = 64
	var pairs []string
	for i := range r.values {
		if v := &r.values[i]; len(pairs) < 2*maxPages && v.Form == ident.URL && r.index.Record(v.Value, pageRecord) != 0 {
			pairs = append(pairs, v.Text, " ")
		}
	}
	return strings.NewReplacer(pairs...)
}

// isText holds for content and SQL. Without the request, so it does for any setting with a long text, such as a ticket's fields as JSON.
func (r *review) isText(p passage) bool {
	const minText = 24
	return p.role == roleContent || r.policy.siteOf([]string{p.argument}).kind == KindSQL ||
		p.role&roleSetting != 0 && len(p.text) >= minText && strings.Contains(p.text, " ") && r.guessesWithoutRequest()
}

// mayReachOutsider holds for a call that goes back to an outsider's place, or into the open. Without the
// request, any repository may be open, but a ticket or a page where no outsider has written is taken for the user's own.
func (r *review) mayReachOutsider() bool {
	if r.anyTarget(func(v *value) bool { return r.index.MayHaveFact(index.OutsidersPlace, asName(v.Value), "") }) {
		return true
	}
	if !r.guessesWithoutRequest() {
		return r.policy.Effect == EffectPublish
	}
	return r.spot.repository != "" || r.publishesOpenly() || r.copiesOut != ""
}

// publishesOpenly holds for a gist, and for a post that goes into no project or page.
func (r *review) publishesOpenly() bool {
	return r.policy.Effect == EffectPublish && !r.makesPrivateRepository() &&
		(roles.IsOfOpenThing(r.call.Tool) || !r.anyTarget(func(v *value) bool { return v.kind == KindID }))
}

// makesPrivateRepository holds for a new, empty repository that is private.
func (r *review) makesPrivateRepository() bool {
	return r.keptPrivate && roles.MakesRepository(r.call.Tool) && !slices.ContainsFunc(r.settings, r.opensUp)
}
