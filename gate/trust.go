package gate

import (
	"path"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

var vouchingKinds = []Kind{"", KindEmail, KindURL, KindPath, KindAccount, KindPhone, KindID, KindName}

// form returns the shape that values of the kind have, or 0 for any.
func (k Kind) form() ident.Form {
	switch k.plain() {
	case KindEmail:
		return ident.Email
	case KindURL:
		return ident.URL
	case KindPath:
		return ident.Path
	case KindAccount, KindPhone:
		return ident.Number
	case KindID, KindName:
		return ident.Name
	}
	return 0
}

// of narrows a kind to the ids or names of one sort of thing.
func (k Kind) of(thing string) Kind {
	if thing == "" {
		return k
	}
	return k + " of " + Kind(thing)
}

// plain undoes [Kind.of].
func (k Kind) plain() Kind {
	plain, _, _ := strings.Cut(string(k), " ")
	return Kind(plain)
}

func exactKey(v ident.Value) key { return hash(v.Exact).then(key(v.Form)) }

// trust holds what is vouched for, by exact spelling.
type trust struct {
	allowed ident.AllowList
	named   map[key]index.SourceID // by the user
	records recordSet              // by a record or a listing, for one kind
	// introduced holds values that the agent put into a system through an effect.
	// That the system then shows them proves nothing.
	introduced map[key]bool
	// links may be fetched, by [Config.FetchLinks].
	links map[key]bool
	// approvedEffects holds each effect and destination that a person approved.
	approvedEffects map[key]bool
}

func newTrust(allow []string) trust {
	return trust{
		allowed:    ident.NewAllowList(allow),
		named:      map[key]index.SourceID{},
		introduced: map[key]bool{}, links: map[key]bool{}, approvedEffects: map[key]bool{},
	}
}

func (t *trust) entries() int {
	return len(t.named) + t.records.len() + len(t.introduced) + len(t.links) + len(t.approvedEffects)
}

func approvalKey(effect Effect, v *value) key { return exactKey(v.Value).then(hash(string(effect))) }

// approveEffect spares later calls like an approved one the intent rule. Agreeing to one
// payment is not agreeing to the next.
func (t *trust) approveEffect(effect Effect, values []value) {
	for i := range values {
		if v := &values[i]; v.role == roleDestination && effect != EffectPay {
			t.approvedEffects[approvalKey(effect, v)] = true
		}
	}
}

// isAllowed reports whether a whole text is on the operator's list.
func (t *trust) isAllowed(text string) bool {
	values := ident.Parse(0, text)
	return len(values) == 1 && values[0].Text == text && t.allowed.Has(values[0])
}

func (t *trust) addRecord(v ident.Value, kind Kind, id index.SourceID) {
	k := exactKey(v).then(hash(string(kind)))
	if v.Exact != "" && (len(t.introduced) == 0 || !t.introduced[introducedKey(v)]) {
		t.records.add(k, id)
	}
}

// introducedKey is loose, because a system may respell what it was given.
func introducedKey(v ident.Value) key {
	if v.Form == ident.Path {
		return hash(ident.Squeeze(path.Base(v.Exact)))
	}
	return hash(ident.Squeeze(v.Exact))
}

func (t *trust) record(v ident.Value, kind Kind) index.SourceID {
	if t.records.len() == 0 {
		return 0
	}
	exact := exactKey(v)
	if id := t.records.sourceOf(exact.then(hash(string(kind)))); id != 0 {
		return id
	}
	kind = kind.plain()
	for _, k := range vouchingKinds {
		if k == "" || k == kind || kind.form() != v.Form && k.form() == v.Form || kind == "" {
			if id := t.records.sourceOf(exact.then(hash(string(k)))); id != 0 {
				return id
			}
		}
	}
	return 0
}

// originOf says who chose a value. The origins that vouch come first, so that no
// text can take trust away from a value by naming it.
func (s *localSession) originOf(v ident.Value, kind Kind) index.Source {
	if id := s.trust.named[exactKey(v)]; id != 0 {
		return s.sources[id]
	}
	if kind == KindAmount {
		return s.sources[s.originOfAmount(v)]
	}
	if s.trust.allowed.Has(v) {
		return index.Source{Origin: decision.OriginAllowed}
	}
	if id := s.trust.record(v, kind); id != 0 {
		return s.sources[id]
	}
	return s.sources[s.suspects.lookup(v)]
}

// userNamed reports whether the user named a file, link or address.
func (s *localSession) userNamed(text string) (named bool) {
	if len(s.trust.named) == 0 || len(text) > maxPathBytes {
		return false
	}
	ident.Readings(strings.TrimPrefix(strings.TrimPrefix(text, "web:"), "file:"), func(v ident.Value) {
		named = named || v.Form != ident.Name && s.trust.named[exactKey(v)] != 0
	})
	return named
}

// pointsAtSource reports whether a call reads something that the user named.
func (s *localSession) pointsAtSource(args *tree.Node) (named bool) {
	args.Strings(func(text string, isKey bool) { named = named || !isKey && s.userNamed(text) })
	return named
}
