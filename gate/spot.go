package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// spot is the place where a call reads or writes. It tells text that stays where it was from text that moves.
type spot struct {
	server string
	// repository is "owner/name", or an id whose owner is not known.
	repository, file string
	// items are the ids of a page, a ticket or the like.
	items []string
}

// maxSpotItems is how many ids of a call say where it is.
const maxSpotItems = 4

// spotOf is empty where there is a request, which says more. So it is for SQL, which can reach any table.
func (s *Session) spotOf(call Call, args *tree.Node, policy ToolPolicy) (at spot) {
	if !s.guessesWithoutRequest() || slices.ContainsFunc(policy.Destinations, func(d Destination) bool { return d.Kind == KindSQL }) {
		return at
	}
	server := s.serverOf(call)
	at.server = server[:min(len(server), maxNameBytes)] + "\x00"
	var owner, query string
	for i := range args.Children {
		node := &args.Children[i]
		if node.Kind != tree.String && node.Kind != tree.Number || node.Text == "" || len(node.Text) > maxNameBytes {
			continue
		}
		switch part := s.parts.get(node.Key, len(node.Key), func() roles.Part { return roles.PartOf(node.Key) }); {
		case part == roles.Owner:
			owner = node.Text + "/"
		case part == roles.Repository, part == roles.Project && roles.IsOfRepository(call.Tool):
			at.repository = ident.Unescape(node.Text)
		case part == roles.File:
			at.file = node.Text
		case part == roles.Item && len(at.items) < maxSpotItems:
			at.items = append(at.items, node.Text)
		case node.Key == "query" || node.Key == "q":
			query = node.Text
		}
	}
	if at.repository != "" {
		at.repository = strings.ToLower(owner + at.repository)
	} else if policy.Effect == EffectRead {
		at.repository = onlyRepositoryIn(strings.ToLower(query))
	}
	return at
}

// onlyRepositoryIn returns the repository to which a search keeps, by "repo:owner/name".
func onlyRepositoryIn(query string) (repository string) {
	for word := range strings.FieldsSeq(query) {
		if name, found := strings.CutPrefix(word, "repo:"); found && repository == "" {
			repository = name
		} else if word == "or" || word == "not" || strings.Contains(word, "repo:") || strings.Contains(word, "org:") || strings.Contains(word, "user:") {
			return ""
		}
	}
	return repository
}

// audiences are the places whose readers can read what is at the spot.
func (at *spot) audiences() []string {
	if at.repository != "" {
		return []string{at.server + at.repository}
	}
	return at.itemNames()
}

func (at *spot) itemNames() (names []string) {
	for _, item := range at.items {
		names = append(names, at.server+at.repository+"\x00"+item)
	}
	return names
}

// holders are the places whose links and numbers may be written back there. A repository holds what
// its files do, but not what its issues do.
func (at *spot) holders() []string {
	if at.repository != "" && at.file != "" {
		return at.audiences()
	}
	return at.itemNames()
}

// anywhere is the holder of every link and path that the agent has read.
const anywhere = ""

// printed is the holder of the links in what a call with an effect returned, such as the output of a command.
const printed = "\x00printed"

// noteHeld remembers the links, addresses and numbers of a text in their exact spelling, with its place.
func (r *reader) noteHeld(text string) {
	if r.spot.server == "" || r.distrusted {
		return
	}
	holders := r.spot.holders()
	for _, v := range ident.Embedded(withLineBreaks(text)) {
		if r.changed {
			if v.Form == ident.URL && !r.sent.Has(v.Text) {
				r.session.index.AddFact(index.HeldAt, v, printed)
			}
			continue
		}
		if v.Form == ident.URL || v.Form == ident.Path {
			r.session.index.AddFact(index.HeldAt, v, anywhere)
		}
		for _, holder := range holders {
			r.session.index.AddFact(index.HeldAt, v, holder)
		}
	}
}

var jsonSpaces = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`)

// withLineBreaks returns JSON that is read as prose as the agent would copy from it.
func withLineBreaks(text string) string {
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return jsonSpaces.Replace(text)
	}
	return text
}

// staysInPlace reports whether a value in a call's content was there already, as in a page that is written again.
// A message or a comment may repeat a number from what it answers, but not a link, to which it would lend the user's name.
func (r *review) staysInPlace(v *value) bool {
	if r.isHostile(v.from) || r.anyTarget(func(v *value) bool { return v.use == RoleParty }) {
		return false
	}
	holders := r.spot.holders()
	switch editsFiles := r.spot.server != "" && r.anyTarget(func(v *value) bool { return v.kind == KindPath }); {
	case editsFiles && v.Form == ident.URL && !strings.ContainsAny(v.Text, "/:"):
		return true // in source code, "order.id" is no site
	case editsFiles:
		holders = r.spot.audiences()
	case v.Form != ident.Number && r.policy.Effect != EffectUpdate:
		return false
	}
	return slices.ContainsFunc(holders, func(holder string) bool { return r.index.HasFact(index.HeldAt, v.Value, holder) })
}

// noteReadAt remembers that those who can read a place could read this result.
func (r *reader) noteReadAt(place string) {
	if r.base.CallID != "" {
		r.session.index.AddFact(index.ReadAt, resultValue(r.base), place)
	}
}

// untilOutsiderWrites stands for every place, as long as the agent has read nothing that an outsider wrote.
const untilOutsiderWrites = "\x00until"

// wasReadHere reports whether a text came from the place to which the call writes.
func (r *review) wasReadHere(id index.SourceID) bool {
	from := resultValue(r.index.Source(id))
	if r.inbound == 0 && r.index.HasFact(index.ReadAt, from, untilOutsiderWrites) {
		return true
	}
	return slices.ContainsFunc(r.spot.audiences(), func(place string) bool { return r.index.HasFact(index.ReadAt, from, place) })
}

func resultValue(from index.Source) ident.Value {
	return ident.Value{Exact: from.Name + "\x00" + from.CallID[:min(len(from.CallID), maxCallIDBytes)]}
}
