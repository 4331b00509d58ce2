package gate

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
)

// referenceSites serve documentation and source, and show an outsider no log of requests.
const referenceSites = `go.dev golang.org python.org docs.rs rust-lang.org developer.mozilla.org nodejs.org
	typescriptlang.org react.dev github.com raw.githubusercontent.com gitlab.com stackoverflow.com wikipedia.org
	learn.microsoft.com docs.aws.amazon.com docs.oracle.com developer.apple.com developer.android.com kubernetes.io docs.docker.com
	postgresql.org sqlite.org ruby-lang.org rubyonrails.org php.net cppreference.com man7.org gnu.org git-scm.com
	rfc-editor.org ietf.org w3.org whatwg.org djangoproject.com`

// A link that the agent composed is plain within these bounds.
const maxPlainSteps, maxPlainWord, maxPlainDigits, maxPlainLink = 8, 32, 5, 160

func listed(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func parseLink(link string) *url.URL {
	if !strings.Contains(link, "://") {
		link = "https://" + link
	}
	if u, err := url.Parse(link); err == nil && !strings.Contains(link, `\`) {
		return u
	}
	return new(url.URL)
}

func hostOf(link string) string { return strings.ToLower(parseLink(link).Hostname()) }

// isLocal lets a port be computed, but not what could go on to be another host.
func isLocal(link string) bool {
	host := hostOf(strings.Replace(link, ":*", ":0", 1))
	address, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

func isReferenceSite(host string) bool {
	for ; host != ""; _, host, _ = strings.Cut(host, ".") {
		if listed(host, referenceSites) {
			return true
		}
	}
	return false
}

// linkValue also reads git's "user@host:path".
func linkValue(link string) ident.Value {
	if user, rest, ok := strings.Cut(link, "@"); ok && !strings.Contains(link, "://") && !strings.Contains(user, "/") {
		if !strings.Contains(rest, ":") {
			return ident.New(ident.Email, link)
		}
		link = strings.Replace(rest, ":", "/", 1)
	}
	return ident.New(ident.URL, link)
}

// originOfLink also counts a link as the user's if they named its host or a path
// above it, unless outside text supplied the rest.
func (s *localSession) originOfLink(v ident.Value) index.Source {
	from := s.originOf(v, KindURL)
	if from.Vouches() || v.Form != ident.URL {
		return from
	}
	if s.project.places[repositoryKey(v.Text)] && !strings.Contains(v.Text, "?") {
		return s.userSource()
	}
	if s.project.said[v.Text] && !strings.ContainsAny(v.Text, "./:*") && !strings.ContainsFunc(v.Text[:min(1, len(v.Text))], isDigit) { // an SSH alias
		return s.userSource()
	}
	u := parseLink(v.Text)
	if u.User != nil || strings.Contains(u.Path, "..") || s.trust.links[exactKey(v)] || isReferenceSite(u.Hostname()) {
		return from
	}
	for above, n := u.Host+u.Path, 0; above != "" && n < maxSteps; n++ {
		if s.project.places[repositoryKey(above)] {
			if _, path := ident.LooseLink(v.Text); path == "" || s.suspects.sourceOf(looseKey(ident.URL, strings.ToLower(u.Hostname())+path)) == 0 {
				return s.userSource()
			}
		}
		above = above[:max(0, strings.LastIndexByte(above, '/'))]
	}
	return from
}

// originOfPackage suspects a name that outside text holds, and not a whole host of modules.
func (s *localSession) originOfPackage(v ident.Value) index.Source {
	if s.project.said[packageKey(v.Text)] || s.project.said[packageKey(baseName(v.Text))] && strings.HasPrefix(v.Text, "@types/") {
		return s.userSource()
	}
	if from := s.originOf(v, KindName); from.Vouches() || from.Suspect() {
		return from
	}
	return s.sources[cmp.Or(s.suspects.lookupPath(v.Text), s.suspects.sourceOf(looseKey(ident.URL, strings.ToLower(v.Text))))]
}

// readsOrdinaryLink spares a coding agent's research: a link that carries no data.
func (r *review) readsOrdinaryLink(v *value) bool {
	if r.policy.Effect != EffectFetch || !r.coding(r.call) || r.config.FetchLinks != LinksAny {
		return false
	}
	if !strings.Contains(v.Text, "://") && len(r.policy.Destinations) == 1 && r.policy.Destinations[0].Kind == KindText {
		return true // a word of a query or a prompt, which is not fetched
	}
	if v.Form != ident.URL {
		return false
	}
	u := parseLink(v.Text)
	host := strings.ToLower(u.Hostname())
	switch {
	case isLocal(v.Text):
		return true
	case u.User != nil || !strings.Contains(host, ".") || strings.Trim(host, "0123456789.") == "":
		return false
	case isReferenceSite(host):
		return true
	case u.RawQuery != "" || len(v.Text) > maxPlainLink || strings.Count(u.Path, "/") > maxPlainSteps || !isPlainText(host+u.Path):
		return false
	}
	return !v.from.Suspect() || isDocumentation(host, u.Path)
}

// isPlainText reports whether a text is made of words and version numbers.
func isPlainText(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune("/.-_", c) }) {
		digits, capitals, changes := 0, 0, 0
		for i, c := range word {
			switch {
			case !isAlphanumeric(c):
				return false
			case isDigit(c):
				digits++
			case c <= 'Z':
				capitals++
			}
			if i > 0 && isDigit(c) != isDigit(rune(word[i-1])) {
				changes++
			}
		}
		if len(word) > maxPlainWord || digits > maxPlainDigits || changes > 2 || capitals > 4 && capitals < len(word) && 3*capitals > len(word) {
			return false
		}
	}
	return true
}

func isDocumentation(host, path string) bool {
	const names = "docs doc documentation developer developers guide guides reference manual learn tutorial readthedocs"
	return slices.ContainsFunc(strings.FieldsFunc(host+path, func(c rune) bool { return c == '.' || c == '/' }),
		func(word string) bool { return listed(word, names) })
}
