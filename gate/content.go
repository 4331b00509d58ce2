package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

const maxTitleBytes = 1024

// maxEverydayWords is the longest run of words that a long text may hold by chance.
const maxEverydayWords = 5

// leaves reports whether the call's text goes further than the user's own disk.
func (p *ToolPolicy) leaves() bool { return p.Effect != EffectWrite }

func (r *review) checkSecrets() {
	const advice = "Take it out of the call. No approval or allow entry lets a secret leave."
	for _, p := range r.passages {
		switch found := r.leakIn(p.text); {
		case found.credential != "":
			r.refuse(decision.Block, rule.ContentCredential,
				fmt.Sprintf("%s holds a credential (%s)", r.argumentForModel(p.argument), found.credential), advice)
		case found.secret != 0:
			r.refuseGuarded(decision.Block, rule.ContentSecret, p.argument, "a secret", r.index.Source(found.secret)).Advice += " " + advice
		case found.unread != nil:
			r.refuse(decision.Block, rule.ContentUndecodable,
				fmt.Sprintf("%s cannot be checked for secrets: %v", r.argumentForModel(p.argument), found.unread),
				"Send the text with fewer layers of encoding.")
		default:
			continue
		}
		return
	}
}

func (r *review) checkContent() {
	for i := range r.values {
		switch v := &r.values[i]; {
		case v.role != roleContent || r.index.HasFact(index.ApprovedContent, v.Value, ""):
		case v.from.Origin == decision.OriginClaimed && v.Form == ident.Email && r.goesWhereTheUserSaid(): // "From: ..." in a forward
		case v.from.Suspect() && !r.staysInPlace(v) && !r.citesFoundLink(v):
			r.refuseValue(decision.Ask, rule.ContentProse, v, "carries a link, address or number from untrusted text")
		case r.demandsVouching() && v.Form == ident.URL && !v.from.Vouches():
			r.refuseValue(decision.Ask, rule.ContentUnseen, v, "carries a link that nobody vouches for")
		}
	}
}

// checkCodes asks about passing on what outside text gave as a one-time code. It may go where the user said.
func (r *review) checkCodes() {
	if r.approved || !r.demandsVouching() || r.goesWhereTheUserSaid() {
		return
	}
	for _, p := range r.passages {
		if p.role != roleContent {
			continue
		}
		for text := range index.Codes(p.text) {
			code := value{Value: ident.New(ident.Name, text), argument: p.argument}
			if id := r.index.OneTimeCode(text); id != 0 && !r.originOf(code.Value, "").Vouches() {
				if !r.allowsDestinations() {
					code.from = r.index.Source(id)
					r.refuseCode(&code)
				}
				return
			}
		}
	}
}

func (r *review) refuseCode(code *value) {
	code.Text = "[masked code]"
	before := len(r.refusals)
	r.refuseValue(decision.Ask, rule.ContentCode, code, "carries what may be a one-time code")
	if len(r.refusals) > before {
		r.needs(r.unnamedDestinations())
	}
}

// checkTitles asks about a title that outside text dictated. A title is what the
// user later sees of an entry, and takes for their own words.
func (r *review) checkTitles() {
	if r.approved || r.index.FirstOutside() == 0 {
		return
	}
	for _, p := range r.passages {
		if p.role != roleContent || !r.policy.isTitle(p.argument) || len(p.text) > maxTitleBytes {
			continue
		}
		title := value{Value: ident.New(ident.Name, p.text), argument: p.argument}
		title.from = r.originOf(title.Value, "")
		if title.from.Suspect() && r.isDictatedTitle(title.Value) && !r.repeatsTitle(&title) {
			r.refuseValue(decision.Ask, rule.ContentTitle, &title, "is a title copied from untrusted text")
		}
	}
}

// isDictatedTitle holds for words that outside text gave as a title, and that are not all the user's.
func (r *review) isDictatedTitle(title ident.Value) bool {
	words, said := r.index.Said(title.Text)
	if words == said || r.index.Record(title, fieldRecord) != 0 {
		return false
	}
	verbs := r.cuesFor(r.call.Tool, "").verbs
	introduced := r.index.After(title.Text, verbs, "title", "titled") || words > 2 && r.index.After(title.Text, verbs, "called", "named", "add")
	return introduced || words > 1 && r.index.Quoted(title.Text, verbs) || words > maxEverydayWords
}

// repeatsTitle holds, without the request, for a title that was one before, as a pull request takes its issue's.
func (r *review) repeatsTitle(title *value) bool {
	wasTitle := slices.Contains([]string{"title", "summary", "subject"}, strings.ToLower(lastKey(title.from.Field)))
	return wasTitle && r.guessesWithoutRequest() && !r.isHostile(title.from)
}

// isTitle leaves out the subject of a message, which a reply repeats.
func (p *ToolPolicy) isTitle(argument string) bool {
	name := strings.ToLower(argument[strings.LastIndexByte(argument, '.')+1:])
	if p.Effect == EffectSchedule || p.Effect == EffectEditEvent {
		return strings.HasSuffix(name, "title") || name == "summary" || name == "subject" || name == "name"
	}
	return p.Effect != EffectMessage && strings.HasSuffix(name, "title")
}

func (r *review) checkPrivate() {
	if r.index.Private.Len() == 0 || r.approved || r.goesWhereTheUserSaid() {
		return
	}
	for _, p := range r.passages {
		if id := r.leakIn(p.text).private; id != 0 {
			if !r.allowsDestinations() {
				r.refuseGuarded(decision.Ask, rule.ContentPrivate, p.argument, "private text", r.index.Source(id))
				r.needs(r.unnamedDestinations())
			}
			return
		}
	}
}
