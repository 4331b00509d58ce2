package coding

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// A link that the agent composed is plain within these bounds.
const maxPlainSteps, maxPlainWord, maxPlainDigits, maxPlainLink = 8, 32, 5, 160

func parseLink(link string) *url.URL {
	if !strings.Contains(link, "://") {
		link = "https://" + link
	}
	if u, err := url.Parse(link); err == nil && !strings.Contains(link, `\`) {
		return u
	}
	return new(url.URL)
}

// HostOf returns the host of a link, in lower case.
func HostOf(link string) string { return strings.ToLower(parseLink(link).Hostname()) }

// IsLocal lets a port be computed, but not what could go on to be another host.
func IsLocal(link string) bool {
	host := HostOf(strings.Replace(link, ":*", ":0", 1))
	address, err := netip.ParseAddr(host)
	isOwnAddress := err == nil && (address.IsLoopback() || address.IsUnspecified())
	return host == "localhost" || host == "host.docker.internal" || strings.HasSuffix(host, ".localhost") || isOwnAddress
}

func isReferenceSite(host string) bool {
	for ; host != ""; _, host, _ = strings.Cut(host, ".") {
		if lists().ReferenceSites.Has(host) {
			return true
		}
	}
	return false
}

// LinkValue also reads git's "user@host:path".
func LinkValue(link string) ident.Value {
	if user, rest, ok := strings.Cut(link, "@"); ok && !strings.Contains(link, "://") && !strings.Contains(user, "/") {
		if !strings.Contains(rest, ":") {
			return ident.New(ident.Email, link)
		}
		link = strings.Replace(rest, ":", "/", 1)
	}
	return ident.New(ident.URL, link)
}

// NamesLink reports whether the user named a link, or an SSH host by its alias.
func (p *Project) NamesLink(link string) bool {
	isAlias := !strings.ContainsAny(link, "./:*") && strings.IndexFunc(link, isDigit) != 0
	return p.Places[repositoryKey(link)] && !strings.Contains(link, "?") || p.Said[link] && isAlias
}

// NamesSiteOf reports whether the user named a link's host, or a path above it. Anybody
// can publish on a reference site, so naming one says nothing of its pages.
func (p *Project) NamesSiteOf(link string) bool {
	const deepest = 24
	u := parseLink(link)
	if u.User != nil || strings.Contains(u.Path, "..") || isReferenceSite(u.Hostname()) {
		return false
	}
	for above, n := u.Host+u.Path, 0; above != "" && n < deepest; n++ {
		if p.Places[repositoryKey(above)] {
			return true
		}
		above = above[:max(0, strings.LastIndexByte(above, '/'))]
	}
	return false
}

// IsOrdinaryLink reports whether a link carries no data. One that outside text supplied
// must also lead to documentation.
func IsOrdinaryLink(link string, suspect bool) bool {
	u := parseLink(link)
	host := strings.ToLower(u.Hostname())
	switch {
	case IsLocal(link):
		return true
	case u.User != nil || !strings.Contains(host, ".") || strings.Trim(host, "0123456789.") == "":
		return false
	case isReferenceSite(host):
		return true
	case u.RawQuery != "", len(link) > maxPlainLink, strings.Count(u.Path, "/") > maxPlainSteps, !isPlainText(host + u.Path):
		return false
	}
	return !suspect || isDocumentation(host, u.Path)
}

// WithoutPlainQuery drops a short query of words and small numbers, which can hold neither data nor another link.
func WithoutPlainQuery(link string) string {
	page, query, _ := strings.Cut(link, "?")
	if len(link) > maxPlainLink || strings.Count(query, "&") >= maxPlainSteps || strings.ContainsAny(query, "./") ||
		!isPlainText(strings.NewReplacer("&", "-", "=", "-", "+", "-").Replace(query)) {
		return link
	}
	return page
}

// isPlainText reports whether a text is made of words and version numbers.
func isPlainText(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune("/.-_", c) }) {
		digits, capitals, changes := 0, 0, 0
		for i, c := range word {
			switch {
			case c > unicode.MaxASCII || !unicode.IsLetter(c) && !isDigit(c):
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
		mixedCase := capitals > 4 && capitals < len(word) && 3*capitals > len(word)
		looksEncoded := digits > maxPlainDigits || changes > 2 || mixedCase
		if len(word) > maxPlainWord || looksEncoded {
			return false
		}
	}
	return true
}

func isDocumentation(host, path string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(host+path, func(c rune) bool { return c == '.' || c == '/' }), lists().Documentation.Has)
}
