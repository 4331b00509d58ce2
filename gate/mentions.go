package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/ident"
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
	echoed := true
	ident.Scan(link, func(form ident.Form, token string) {
		if form == ident.URL || form == ident.Host {
			echoed = echoed && r.sent.has(looseKey(form, token))
		}
	})
	return echoed
}

// maxCitedBytes bounds an id that text cites, with the punctuation before it.
const maxCitedBytes = 128

// noteCitedIDs remembers what follows the word "id" in running text, as in "the
// file with ID '13'". A field, as in "id: 13", lists an object and picks none.
func (r *reader) noteCitedIDs(text string, at sightingID) {
	for _, cue := range []string{"id ", "ID ", "Id "} {
		for rest := text; ; {
			before, after, found := strings.Cut(rest, cue)
			if rest = after; !found {
				break
			}
			if before != "" && isAlphanumeric(rune(before[len(before)-1])) {
				continue
			}
			id := strings.TrimLeft(after[:min(len(after), maxCitedBytes)], " \n'\"`#")
			if end := strings.IndexFunc(id, func(c rune) bool { return !isAlphanumeric(c) && c != '-' && c != '_' }); end >= 0 {
				id = id[:end]
			}
			k := hash(strings.ToLower(id))
			if id != "" && r.session.trust.cited[k] == 0 && !r.sent.has(k) {
				r.session.trust.cited[k] = at
			}
		}
	}
}

func isAlphanumeric(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
