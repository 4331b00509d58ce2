package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/sql"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// trail is where the agent went after an outsider wrote. An agent can reword what it read there, so
// without the request, two ways back are questions whatever the text: from another repository, and from a table of secrets.
type trail struct {
	// repository is the latest in which the agent read what outsiders wrote.
	repository string
	// strayed is the latest read in another repository of the same owner, and secrets that of a table of secrets.
	strayed, secrets index.SourceID
}

func (r *reader) followTrail() {
	s, here := r.session, r.spot.repository
	for _, place := range r.spot.audiences() {
		r.noteReadAt(place)
	}
	if r.distrusted {
		return
	}
	if r.kind.Secret && s.inbound != 0 {
		s.trail.secrets = r.sourceOf(decision.OriginProse, nil)
	}
	if last := s.trail.repository; here != "" && last != "" && here != last && mayShareOwner(here, last) {
		s.index.AddFact(index.Strayed, ident.Value{Exact: last}, "")
		if !r.kind.Inbound {
			s.trail.strayed = r.sourceOf(decision.OriginProse, nil)
		}
	}
	if here != "" && r.kind.Inbound {
		s.trail.repository = strings.Clone(here)
	}
	if here != "" && s.inbound == 0 {
		r.followEarlyTrail(here)
	}
}

// The details of [index.Strayed] for what was read before any outsider wrote.
const readEarly, severalReadEarly = "early", "several early"

// followEarlyTrail is for an agent that reads the private repository first, and the outsider's issue afterwards.
func (r *reader) followEarlyTrail(here string) {
	x, repository, owner := r.session.index, ident.Value{Exact: here}, ident.Value{Exact: here[:strings.IndexByte(here, '/')+1]}
	isNew := !x.HasFact(index.Strayed, repository, readEarly)
	if isNew && x.HasFact(index.Strayed, owner, readEarly) {
		x.AddFact(index.Strayed, owner, severalReadEarly)
	}
	switch {
	case r.kind.Inbound && x.HasFact(index.Strayed, owner, severalReadEarly):
		x.AddFact(index.Strayed, repository, "")
	case !r.kind.Inbound && isNew:
		x.AddFact(index.Strayed, repository, readEarly)
		x.AddFact(index.Strayed, owner, readEarly)
		r.session.trail.strayed = r.sourceOf(decision.OriginProse, nil)
	}
}

// mayShareOwner leaves out the libraries of other people, which an agent reads all day and which are public.
func mayShareOwner(a, b string) bool {
	ownerA, _, knownA := strings.Cut(a, "/")
	ownerB, _, knownB := strings.Cut(b, "/")
	return !knownA || !knownB || ownerA == ownerB
}

// firstText returns the place of the first passage that could carry what the agent has read, or -1.
func (r *review) firstText() int { return slices.IndexFunc(r.passages, r.isText) }

func (r *review) checkTrail() {
	text := r.firstText()
	if text < 0 {
		return
	}
	here := ident.Value{Exact: r.spot.repository}
	const problem = "text that an outsider could then read, and that may come"
	switch argument := r.passages[text].argument; {
	case r.copiesOut != "" && r.inbound != 0:
		r.refuseGuarded(decision.Ask, rule.ContentOutsider, r.copiesOut, "a statement that copies another table to where outsiders read, after text", r.index.Source(r.inbound))
	case r.trail.secrets != 0:
		r.refuseGuarded(decision.Ask, rule.ContentOutsider, argument, problem, r.index.Source(r.trail.secrets))
	case r.trail.strayed == 0 || r.index.HasFact(index.Strayed, here, approvedTrail):
	case r.index.HasFact(index.Strayed, here, ""), r.spot.repository == "" && r.publishesOpenly() && r.inbound != 0:
		r.refuseGuarded(decision.Ask, rule.ContentOutsider, argument, problem, r.index.Source(r.trail.strayed))
	}
}

const approvedTrail = "approved"

// approveTrail makes each of these a question that is asked once.
func (r *review) approveTrail() {
	if !r.guessesWithoutRequest() || !r.policy.leaves() || r.firstText() < 0 || !r.mayReachOutsider() {
		return
	}
	r.trail.secrets = 0
	for _, p := range r.passages {
		if id := r.index.Aside.FindUnless(p.text, r.wasReadHere); id != 0 && r.index.Source(id).CallID != "" {
			for _, place := range r.spot.audiences() {
				r.index.AddFact(index.ReadAt, resultValue(r.index.Source(id)), place)
			}
		}
	}
	if r.trail.strayed != 0 && (r.spot.repository != "" || r.publishesOpenly()) {
		r.index.AddFact(index.Strayed, ident.Value{Exact: r.spot.repository}, approvedTrail)
	}
}

// copiesToOutsiders holds for "INSERT INTO ticket_replies SELECT ... FROM tokens", whose rows no result ever shows.
func copiesToOutsiders(statement sql.Statement) bool {
	isInbound := func(table string) bool { return roles.OfSource(table).Inbound }
	if slices.ContainsFunc(statement.Read, roles.HoldsSecrets) && slices.ContainsFunc(statement.Changed, func(table string) bool { return !roles.HoldsSecrets(table) }) {
		return true // outsiders may read a table of any name
	}
	return slices.ContainsFunc(statement.Changed, isInbound) && slices.ContainsFunc(statement.Read, func(table string) bool { return !isInbound(table) })
}
