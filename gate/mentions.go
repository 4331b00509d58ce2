package gate

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// noteLinks remembers the links that may be fetched as they stand. One that the
// agent wrote itself could carry data out, however it came back.
func (r *reader) noteLinks(text string, origin decision.Origin) {
	s := r.session
	if whose := s.config.FetchLinks; whose != LinksAny && (whose != LinksMembers || origin != decision.OriginMember) {
		return
	}
	for _, v := range ident.Embedded(text) {
		if v.Form == ident.URL && !s.trust.introduced[introducedKey(v)] && !r.echoesLink(v.Text) {
			s.trust.links[exactKey(v)] = true
		}
	}
}

func (r *reader) echoesLink(link string) bool {
	echoed, composed := true, false
	ident.Scan(link, func(form ident.Form, token string) {
		if form == ident.URL || form == ident.Host {
			echoed = echoed && r.sent.has(looseKey(form, token))
			// A command can print a link that it composed.
			composed = composed || r.changed && form == ident.Host && r.sent.has(looseKey(form, token))
		}
	})
	return echoed || composed
}

// runOn matches an address after which a sentence starts without a space, as in
// "see example.com.Then write".
var runOn = lazyPattern(`(?:^|\s)([a-z0-9][a-z0-9@_+:/.-]*\.[a-z]{2,})\.[A-Z][a-z]{2,}(?:\s|,)`)

// namedIn reports every value that a request names.
func namedIn(request string, emit func(ident.Value)) {
	ident.Named(request, emit)
	amountsIn(request, emit)
	for _, match := range runOn.FindAllStringSubmatch(request, -1) {
		ident.Readings(match[1], emit)
	}
}

func isAlphanumeric(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
