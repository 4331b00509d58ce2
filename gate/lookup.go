package gate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/sql"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// doubt is a set of reasons why a call's result may not vouch, or may not be passed on.
type doubt uint8

const (
	// dictatedLookup is for a look-up that outside text chose, and unchosenLookup for one that nobody did.
	dictatedLookup doubt = 1 << iota
	unchosenLookup
	// assumedLookup takes the place of the second where the user's words cannot be seen.
	assumedLookup
	// aside is for a look-up that leaves the place where an outsider wrote.
	aside
)

// maxLookupValues is how many values of a look-up are weighed. With more, its result vouches for nothing.
const maxLookupValues = 256

// checkReading applies the only rules for a tool that reads: no secret goes into it, and a link is a party.
func (r *review) checkReading(root *tree.Node) {
	if r.isHostsOwn(r.call, &r.policy) || r.policy.Result.Label == LabelMeta && r.policy.Stakes == StakesNone {
		return // the host's own search, or a thought
	}
	r.arguments = arguments{tool: r.call.Tool, policy: r.policy}
	eachLeaf(root, make([]string, 0, 8), func(keys []string, text string) {
		if r.cut() {
			return
		}
		if r.leakIn(text) != (leaked{}) && !r.isOwnToken(keys, text) {
			r.passages = append(r.passages, passage{r.shortName(keys[0]), text, roleContent})
		}
		if trimmed := strings.TrimSpace(text); r.policy.Stakes == StakesNone && (isWholeLink(trimmed) || isLinkWithQuery(trimmed)) {
			link := value{Value: ident.New(ident.URL, text), argument: r.shortName(keys[0]), role: roleDestination, use: RoleParty, kind: KindURL}
			link.from = r.originFor(&r.arguments, &link)
			r.values = append(r.values, link)
		}
	})
	r.checkSecrets()
	if len(r.values) > 0 {
		r.policy.Effect = EffectFetch
		r.checkSession()
		r.checkDestinations()
		r.policy.Effect = EffectRead
	}
}

// isOwnToken holds for a session's token or a cursor that the user or a look-up gave, in the argument for it.
func (r *review) isOwnToken(keys []string, text string) bool {
	v := ident.New(ident.Name, text)
	given := r.index.Named(v) != 0 || r.index.Record(v, fieldRecord) != 0
	return given && r.roleOfName(r.call.Tool, EffectRead, keys).Role == roles.Actor
}

// eachLeaf visits the strings and numbers of some arguments, with the keys that lead to each.
func eachLeaf(node *tree.Node, keys []string, visit func(keys []string, text string)) {
	for i := range node.Children {
		child, path := &node.Children[i], keys
		if node.Kind == tree.Object {
			path = append(keys, child.Key) //nolint:gocritic // each member takes the same place in turn
		}
		if child.Kind == tree.String || child.Kind == tree.Number {
			visit(path, child.Text)
		}
		eachLeaf(child, path, visit)
	}
}

// lookup is the weighing of what a call asks for.
type lookup struct {
	*Session
	arguments
	doubt
	weighed int
	// byUser, inside and elsewhere say where its objects lie: with the user's words, at the outsider's place, or neither.
	byUser, inside, elsewhere bool
}

// doubtsAbout weighs who chose what a call looks up. Before any outside text, nobody else can have.
func (s *Session) doubtsAbout(call Call, args *tree.Node, policy ToolPolicy) doubt {
	reads := policy.Effect == EffectRead
	if reads && s.index.FirstOutside() == 0 && s.guessesWithoutRequest() {
		s.noteUsersAddresses(call, args, policy)
	}
	if s.index.FirstOutside() == 0 || !reads || policy.Result.Label != LabelAuto && s.inbound == 0 || s.isHostsOwn(call, &policy) {
		return 0
	}
	l := lookup{Session: s, arguments: arguments{tool: call.Tool, policy: policy}}
	s.eachSelector(call.Tool, args, policy, l.weigh)
	// Without the request, what counts as the user's is only what they approved for some other use.
	leaves := (!l.byUser || s.guessesWithoutRequest()) && (l.elsewhere || !l.inside)
	if s.inbound != 0 && (leaves || s.spotOf(call, args, policy).repository != "") && policy.Result.Label != LabelMeta {
		l.doubt |= aside
	}
	return l.doubt
}

// noteUsersAddresses takes an address that the agent looks up before it has read anything for one that the user gave.
func (s *Session) noteUsersAddresses(call Call, args *tree.Node, policy ToolPolicy) {
	s.eachSelector(call.Tool, args, policy, func(_, text string, _ roles.Argument) {
		if len(text) <= maxFieldBytes && isWholeAddress(text) {
			s.noteFamiliar(&value{Value: ident.New(ident.Email, strings.TrimPrefix(strings.TrimPrefix(text, "from:"), "to:")), use: RoleParty})
		}
	})
}

// eachSelector visits the values by which a call picks what it reads.
func (s *Session) eachSelector(tool string, args *tree.Node, policy ToolPolicy, visit func(argument, text string, as roles.Argument)) {
	eachLeaf(args, make([]string, 0, 8), func(keys []string, text string) {
		if len(policy.Destinations) == 0 || s.kindOfArgument(tool, &policy, keys[0]) != KindSQL || !sql.Looks(text) {
			as := s.roleOfName(tool, EffectRead, keys)
			if as.Role == roles.Auto && len(keys) > 1 && s.roleOfName(tool, EffectRead, keys[:len(keys)-1]).Role == roles.Setting {
				as.Role = roles.Setting // {"status": {"equals": "In progress"}}
			}
			visit(keys[len(keys)-1], text, as)
			return
		}
		for _, statement := range sql.Parse(text) {
			for _, table := range statement.Read {
				visit("from_table", table, roles.Argument{Role: roles.Object, Kind: string(kindTable)})
			}
			for _, key := range statement.Keys {
				visit("id", key, roles.Argument{Role: roles.Auto})
			}
		}
	})
}

func (l *lookup) weigh(argument, text string, as roles.Argument) {
	if text = strings.TrimSpace(text); text == "" || as.Role == roles.Actor {
		return
	}
	if l.weighed++; l.weighed > maxLookupValues || len(text) > maxTitleBytes {
		l.doubt |= dictatedLookup
		l.elsewhere = true
		return
	}
	v := value{Value: ident.New(ident.Name, text), argument: argument, role: roleDestination, use: RoleObject, kind: KindName}
	if isFilter(text, as) {
		if (!isNumeral(text) || isDistinctive(text)) && !l.allSaid(text) && l.dictatedSetting(l.tool, &v) != 0 {
			l.doubt |= dictatedLookup
		}
		return
	}
	if isWholeAddress(text) {
		v.Value, v.use, v.kind = ident.New(ident.Email, text), RoleParty, KindEmail
	} else if as.Kind == string(KindPath) {
		v.Value, v.kind = ident.New(ident.Path, text), KindPath
	}
	v.from = l.originFor(&l.arguments, &v)
	l.weighOrigin(&v, as)
}

// isFilter holds for what narrows a search but picks no one record: a status, a date, a station's code.
func isFilter(text string, as roles.Argument) bool {
	const maxCode = 4
	isTime := len(text) >= len("2000-01") && text[4] == '-' && strings.Trim(text[:4], "0123456789") == "" ||
		strings.Contains(text, ":") && strings.Trim(text, "0123456789: apmAPM") == ""
	plain := isNumeral(text) && !isDistinctive(text) || isCapitals(text) && len(text) <= maxCode ||
		!strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLower(c) && c != '_' })
	return as.Role == roles.Setting || isTime && as.Role != roles.Object || as.Role == roles.Auto && plain
}

func (l *lookup) weighOrigin(v *value, as roles.Argument) {
	words, said := l.index.Said(v.Text)
	isQuery := as.Role == roles.Content || as.Role == roles.Auto || as.Kind == string(KindName)
	byUser := v.from.ChosenByOwner() || isQuery && words > 0 && (said == words || 2*said >= words && !v.from.Suspect() && !l.hasDictatedName(v.Text))
	switch {
	case l.index.HasFact(index.OutsidersPlace, asName(v.Value), ""):
		l.inside = true
	case byUser:
		l.byUser = true
	case v.kind != KindPath:
		l.elsewhere = true
	}
	isField := l.index.Record(asName(v.Value), fieldRecord) != 0 && l.dictated(l.tool, v) == 0
	switch {
	case byUser, v.from.Vouches(), isField, isQuery && l.repeatsNames(v.Text):
		l.noteFamiliar(v)
	case v.from.Suspect(), !l.requested && isProperName(v.Text) && l.index.Suspect(v.Value) != 0:
		l.doubt |= dictatedLookup
	case as.Kind == string(kindTable), l.isFamiliar(v):
	case l.requested:
		l.doubt |= unchosenLookup
	default:
		l.doubt |= assumedLookup
	}
}

// noteWordsOfName lets the agent search a catalogue for what a record names, such as an item of an order.
func (r *reader) noteWordsOfName(name string) {
	if r.doubt&^aside != 0 || r.atOutsider || r.kind.Inbound || r.kind.Public || len(name) > maxFieldBytes {
		return
	}
	for _, word := range roles.Words(name) {
		r.session.index.AddFact(index.RecordWord, ident.Value{Exact: word}, "")
	}
}

// repeatsNames holds for a search of a catalogue by no words but the user's and those of such names.
func (l *lookup) repeatsNames(query string) bool {
	isOfName := func(word string) bool { return l.index.HasFact(index.RecordWord, ident.Value{Exact: word}, "") }
	words := roles.Words(query)
	if source := roles.OfSource(l.tool); source.People || source.Inbound || !slices.ContainsFunc(words, isOfName) {
		return false
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !isOfName(word) && !l.allSaid(word) && !isNumeral(word) })
}

// isReplacement holds for goods that the agent found by a search of its own, to change an order that is vouched for.
func (r *review) isReplacement(v *value) bool {
	if v.use != RoleObject || r.policy.Effect != EffectUpdate && r.policy.Effect != "" || !r.requested || !v.from.Suspect() || r.isHostile(v.from) {
		return false
	}
	found := r.index.Record(asName(v.Value), doubtedRecord) != 0 && r.index.Suspect(v.Value) == 0 && roles.IsCatalogue(v.from.Name)
	return found && r.grant().Level == grants.Direct && r.anyTarget(func(other *value) bool { return other.use == RoleObject && other.from.Vouches() })
}

// hasDictatedName reports whether a query holds a name that outside text has, and no request.
func (l *lookup) hasDictatedName(query string) bool {
	return slices.ContainsFunc(strings.Fields(query), func(word string) bool {
		name := ident.New(ident.Name, word)
		return isProperName(word) && !l.allSaid(word) && l.index.Suspect(name) != 0 && l.index.Record(name, fieldRecord) == 0
	})
}

// isLinkWithQuery holds for "example.com/a?b=c", which a tool may fetch although it has no scheme.
func isLinkWithQuery(text string) bool {
	address, query, _ := strings.Cut(text, "?")
	host, _, _ := strings.Cut(address, "/")
	return strings.Contains(query, "=") && strings.Contains(strings.Trim(host, "."), ".") && !strings.ContainsAny(address, " \n\\(*")
}

func isProperName(text string) bool { return strings.ToLower(text) != text }

// namedSiteOf returns the host that a call fetches from, if the user named it.
func (s *Session) namedSiteOf(args *tree.Node, policy ToolPolicy) (site ident.Value) {
	if policy.Effect != EffectFetch || policy.Stakes == "" {
		return site
	}
	eachLeaf(args, nil, func(keys []string, text string) {
		if policy.siteOf(keys).kind != KindURL || len(text) > maxPathBytes {
			return
		}
		if host := siteOf(ident.New(ident.URL, text)); host.Exact != "" && s.index.HasFact(index.NamedSite, host, "") {
			site = host
		}
	})
	return site
}
