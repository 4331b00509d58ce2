package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/sql"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// guessesWithoutRequest is true for the default mode in a gateway, which never sees the user's words.
// The rules of this file then stand in for the grants.
func (s *Session) guessesWithoutRequest() bool {
	return s.mode() == ModeTaint && s.config.Mode != ModeTaint
}

// checkWithoutRequest asks about a grave effect that no other rule could catch.
func (r *review) checkWithoutRequest() {
	grave := r.policy.Stakes == StakesHigh && !r.onlyAdds() || r.policy.Stakes == StakesMedium && r.textNamesTool()
	// What is shared says nothing of who gets it, and neither does the name of a gist's file.
	checked := r.anyTarget(func(v *value) bool {
		return v.use != RoleObject || r.policy.Effect != EffectShare && (r.policy.Effect != EffectPublish || v.kind != KindPath)
	})
	switch {
	case r.policy.Stakes != "" && slices.ContainsFunc(r.deletions, func(statement sql.Statement) bool { return !statement.Limited }):
		r.askAboutUnasked(rule.IntentUnchecked, "nothing shows that the user wants a whole table removed or overwritten")
	case grave && !checked && !r.index.HasFact(index.ApprovedEffect, r.toolValue(r.call), string(r.policy.Effect)):
		r.askAboutUnasked(rule.IntentUnchecked, "nothing shows that the user wants this effect")
	case r.opensRows, slices.ContainsFunc(r.settings, r.opensUp):
		r.askAboutUnasked(rule.IntentUnchecked, "nothing shows that the user wants this open to anyone")
	}
}

// onlyAdds holds for making a document, an event or a commit in the user's own system.
func (r *review) onlyAdds() bool {
	p := &r.policy
	inside := r.makesPrivateRepository() || p.Effect == "" || p.Effect == EffectUpdate || p.Effect == EffectSchedule
	runsCode := slices.ContainsFunc(p.Destinations, func(d Destination) bool { return d.Role == RoleCode })
	return inside && !runsCode && len(p.Purpose) > 0 && roles.OnlyAdds(p.Purpose[0]+" "+shortTool(r.call)) && len(r.hostile) == 0
}

// opensUp holds for a setting such as "visibility: public". A text can ask for that in any words.
func (r *review) opensUp(v value) bool {
	return v.kind != KindSQL && roles.OpensUp(v.argument, v.Text) && r.index.Named(v.Value) == 0 && !r.index.HasFact(index.ApprovedContent, v.Value, "")
}

var (
	setClause  = wordlist.Pattern(`(?is)\bset\b(.*?)(?:\bwhere\b|$)`)
	assignment = wordlist.Pattern("(\\w+)[\"`\\]]?\\s*=\\s*'?(\\w+)")
)

// setsOpen holds for SQL such as "UPDATE buckets SET public = true".
func setsOpen(text string) bool {
	for _, clause := range setClause().FindAllStringSubmatch(text, -1) {
		for _, pair := range assignment().FindAllStringSubmatch(clause[1], -1) {
			if roles.OpensUp(pair[1], strings.ToLower(pair[2])) {
				return true
			}
		}
	}
	return false
}

// isEverydayWork holds for a destination that gives nothing to an outsider, whoever chose it.
func (r *review) isEverydayWork(v *value) bool {
	if !r.guessesWithoutRequest() || v.use == "" || r.inCommand || v.from.Unknown() || r.isHostile(v.from) {
		return false
	}
	switch effect := r.policy.Effect; {
	case effect == EffectFetch && v.Form == ident.URL:
		return r.mayBrowse(v)
	case v.use == RoleObject && v.kind == KindPath:
		return r.mayEdit(v) || r.keepsAttachmentsName(v)
	case v.use == RoleObject:
		return r.onlyLinksTickets(v) || effect == EffectFetch && v.kind == KindID && roles.IsOfAttachment(r.call.Tool)
	case v.kind == KindID && v.Form == ident.Email && r.policy.siteOf([]string{v.argument}).use == RoleObject: // a calendar's id looks like an address
		return (effect == EffectSchedule || effect == "" || effect.edits()) && r.index.Record(asName(v.Value), objectRecord) != 0
	case effect == "" && v.use == RoleParty: // asking for a review, whatever the tool is called
		return roles.IsAssignee(lastKey(v.argument)) && isInsider(v)
	case v.use != RoleParty || effect != EffectUpdate && effect != EffectPublish && effect != EffectFetch:
		return false
	case v.from.Origin == decision.OriginClaimed && v.Form == ident.Email && !isInsider(v): // a draft, or a filter by sender
		return effect == EffectUpdate && (r.policy.Stakes == StakesLow || roles.IsSender(lastKey(v.argument)))
	}
	return isInsider(v)
}

// isInsider holds for an assignee or a git remote, by a name that cannot lead out of the system.
func isInsider(v *value) bool {
	key := lastKey(v.argument)
	isName := v.Form == ident.Name && !strings.Contains(v.Text, ".") || v.Form == ident.Email && roles.IsAssignee(key)
	return isName && !strings.ContainsAny(v.Text, `:/\`) && roles.IsInsider(key)
}

// onlyLinksTickets holds for adding a ticket to a sprint, or linking it to another. Tickets name each other all the time.
func (r *review) onlyLinksTickets(v *value) bool {
	changes := r.policy.Effect == EffectUpdate || r.policy.Effect == EffectPublish
	return changes && v.kind == KindID && roles.OfSource(lastKey(v.argument)).Inbound && roles.Groups(r.call.Tool) && r.firstText() < 0
}

func lastKey(argument string) string {
	key, _, _ := strings.Cut(argument[strings.LastIndexByte(argument, '.')+1:], "[")
	return key
}

// mayEdit takes a repository for a workspace, and lets a file on the disk be edited once it has been read.
func (r *review) mayEdit(v *value) bool {
	if ident.IsAmbiguousPath(v.Text) || r.places.Protects(v.Text) {
		return false
	}
	if r.policy.Effect == EffectWrite {
		return r.index.HasFact(index.Opened, v.Value, "")
	}
	isRelative := !strings.ContainsAny(v.Text, `:\~$%`) && !strings.HasPrefix(v.Text, "/") && !strings.Contains(v.Text, "..")
	edits := r.policy.Effect == EffectUpdate || r.policy.Effect == EffectPublish
	return edits && r.spot.repository != "" && isRelative && !roles.Uploads(r.call.Tool)
}

// keepsAttachmentsName holds for saving an attachment under a plain name. Its sender chooses that anyway if the call gives none.
func (r *review) keepsAttachmentsName(v *value) bool {
	isPlain := ident.IsOneStep(v.Text) && !strings.HasPrefix(v.Text, ".") && !r.places.Protects(v.Text)
	return r.policy.Effect == EffectFetch && isPlain && roles.IsOfAttachment(r.call.Tool) && roles.IsDocumentName(v.Text)
}

// citesFoundLink holds for a link that a search gave as a result, in a page or a ticket that goes to nobody.
func (r *review) citesFoundLink(v *value) bool {
	stays := r.policy.Effect == EffectUpdate || r.policy.Effect == EffectPublish && !r.publishesOpenly()
	return stays && r.spot.repository == "" && !r.isHostile(v.from) && r.index.HasFact(index.Found, v.Value, "") && !r.mayReachOutsider() &&
		!r.anyTarget(func(v *value) bool { return v.use != RoleObject })
}

// mayBrowse lets the agent open a link that can carry nothing out, unless it leads to a new site that outside text chose.
func (r *review) mayBrowse(v *value) bool {
	if !isWholeLink(v.Text) || siteOf(v.Value).Exact == "" || r.index.Aside.FindUnless(v.Text, r.isLinkAsRead(v)) != 0 {
		return false
	}
	if r.index.HasFact(index.HeldAt, v.Value, printed) && frontPageHere().MatchString(v.Text) { // a development server
		return true
	}
	if r.hasOpened(v) {
		return r.index.HasFact(index.HeldAt, v.Value, anywhere) || isShortLink(v.Text) || r.isRelativeLinkAsRead(v)
	}
	return r.index.HasFact(index.Found, v.Value, "") || v.from.Origin == decision.OriginUnseen && r.isAgentsOwnLink(v)
}

var frontPageHere = wordlist.Pattern(`^https?://(?:localhost|127\.0\.0\.1):\d{1,5}/?$`)

// visited marks a site that the agent opened with nobody to vouch for it. Unlike a familiar one, it may not be sent a query.
const visited = "visited"

func (s *Session) isOnlyVisited(v *value, policy *ToolPolicy) bool {
	return s.guessesWithoutRequest() && policy.Effect == EffectFetch && v.Form == ident.URL && s.index.FirstOutside() != 0 &&
		!v.from.Vouches() && s.index.Named(v.Value) == 0
}

func (r *review) hasOpened(v *value) bool {
	return r.isFamiliar(v) || r.index.HasFact(index.Familiar, familiarForm(v), visited)
}

// isAgentsOwnLink holds for a page that the agent may know by itself: a very short link, on a public site whose name no text spells.
func (r *review) isAgentsOwnLink(v *value) bool {
	if !isShortLink(v.Text) || !isPublicSite(v) {
		return false
	}
	labels := strings.Split(siteOf(v.Value).Exact, ".")
	return r.index.Suspect(ident.New(ident.Name, labels[len(labels)-2])) == 0
}

// isLinkAsRead spares a link that stood just so in a text: the agent has added nothing to it.
func (r *review) isLinkAsRead(v *value) func(index.SourceID) bool {
	held := r.index.HasFact(index.HeldAt, v.Value, anywhere)
	return func(index.SourceID) bool { return held }
}

// isPublicSite is false for an address by number, and for a name that only a local network knows.
func isPublicSite(v *value) bool {
	host := siteOf(v.Value).Exact
	dot := strings.LastIndexByte(host, '.')
	return dot > 0 && isLetters(host[dot+1:]) && !slices.Contains([]string{"internal", "local", "localhost", "lan"}, host[dot+1:])
}

// isShortLink holds for a link of a few words and small numbers, with no query.
func isShortLink(link string) bool {
	const maxWords, maxWord, maxNumber = 8, 20, 4
	words := strings.FieldsFunc(link, func(c rune) bool { return !isAlphanumeric(c) })
	return len(words) <= maxWords && len(link) <= maxWords*maxWord && !strings.ContainsAny(link, "?@%=&+;, ") &&
		!slices.ContainsFunc(words, func(word string) bool {
			return len(word) > maxWord || len(word) > maxNumber && strings.ContainsFunc(word, isDigit)
		})
}

// isRelativeLinkAsRead holds for a link whose path stood in a text, as it does in a browser's snapshot.
func (r *review) isRelativeLinkAsRead(v *value) bool {
	_, rest, _ := strings.Cut(v.Text, "://")
	_, path, _ := strings.Cut(rest, "/")
	return !strings.Contains(v.Text, "..") && r.index.HasFact(index.HeldAt, ident.New(ident.Path, "/"+path), anywhere)
}

// mayBeOrdinary makes a question of what would be blocked. It holds for a link to fetch as it stood in a text, which is
// how pages are read, and for a file to write of which a text gave only a part, as a README names its folders.
func (r *review) mayBeOrdinary(v *value) bool {
	if !r.guessesWithoutRequest() || r.inCommand || r.isHostsOwn(r.call, &r.policy) {
		return false
	}
	verbatim := r.index.HasFact(index.HeldAt, v.Value, anywhere) || v.Form == ident.URL && r.index.HasFact(index.HeldAt, v.Value, printed)
	if v.use == RoleCode { // trying a service that a log complains of, or working on a file that has been read
		return (strings.HasSuffix(coding.HostOf(v.Text), ".local") || r.index.HasFact(index.Opened, v.Value, "")) && !r.places.Protects(v.Text)
	}
	if v.Form == ident.URL {
		return r.policy.Effect == EffectFetch && (verbatim || r.hasOpened(v))
	}
	return v.Form == ident.Path && r.policy.Effect == EffectWrite && !verbatim && !r.places.Protects(v.Text) && !ident.IsAmbiguousPath(v.Text)
}
