package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/structure"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// Many servers answer in sentences. Without the request, the gate makes what it can of their labels. An outsider
// could have forged those, so they give no more than that outsider would get by describing an object.

// readLabelledIDs takes the ids of a listing or a receipt for listed: enough to change an object, but not to delete or pay.
// Their links may stand in content.
func (r *reader) readLabelledIDs(text string) {
	if !r.session.guessesWithoutRequest() || r.doubt&dictatedLookup != 0 || !r.kind.Lists && !r.kind.Several && !r.changed {
		return
	}
	ids := structure.LabelledIDs(text)
	for _, link := range structure.LabelledLinks(text) {
		steps := strings.Split(link, "/")
		isOwn := slices.ContainsFunc(ids[:min(len(ids), maxSiblings)], func(id string) bool { return slices.Contains(steps, id) })
		if r.changed && !r.sent.Has(link) || isOwn && !r.kind.Inbound && !r.kind.Public {
			r.session.index.AddRecord(ident.New(ident.URL, link), pageRecord, r.sourceOf(decision.OriginListed, nil))
		}
	}
	for _, id := range ids {
		r.record(id, objectRecord, decision.OriginListed, nil)
		r.noteOutsidersPlace(id)
		r.sent.AddText(id)
		r.sent.Rendering = true
	}
}

// readLabelledLines takes in the senders and ids at the head of a mail, and the links that a search of the web has found.
func (r *reader) readLabelledLines(text string) {
	if !r.session.guessesWithoutRequest() || r.changed || r.distrusted || !r.kind.Inbound && !r.kind.Searches {
		return
	}
	if r.kind.Inbound {
		text, _, _ = strings.Cut(text, "\n\n")
	}
	for key, value := range structure.Lines(text) {
		switch field := r.fieldNamed(key); {
		case field == roles.ClaimedField && r.kind.Inbound:
			r.leaf(value, Field{Label: LabelClaimed}, []string{key})
		case field == roles.IDField && r.kind.Inbound && isIDShaped(value) && r.doubt&dictatedLookup == 0: // "Thread ID: ..."
			r.record(value, objectRecord, decision.OriginListed, []string{key})
			r.noteOutsidersPlace(value)
			r.sent.AddText(value)
		case field == roles.LinkField:
			r.noteFound(value)
		}
	}
}

func (r *reader) noteFound(link string) {
	if r.kind.Searches && r.doubt&dictatedLookup == 0 && isWholeLink(link) && !r.sent.Has(link) {
		r.session.index.AddFact(index.Found, ident.New(ident.URL, link), "")
	}
}

// isOwnPage holds for the link by which a system shows the record that is being read: it has that record's id.
func (r *reader) isOwnPage(link string, field roles.Field) bool {
	if field != roles.LinkField || r.object == nil || r.kind.Public || r.kind.People || len(link) > maxTitleBytes || !isWholeLink(link) {
		return false
	}
	steps := strings.Split(link, "/")
	steps = steps[min(len(steps), len([]string{"https:", "", "host"})):]
	return slices.ContainsFunc(r.object.Children[:min(len(r.object.Children), maxSiblings)], func(member tree.Node) bool {
		return member.Text != "" && member.Kind != tree.Literal && r.fieldNamed(member.Key) == roles.IDField && slices.Contains(steps, member.Text)
	})
}
