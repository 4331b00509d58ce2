package ident

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// indexAny is several times faster than [strings.IndexAny] on short texts.
func indexAny(s string, a, b, c byte) int {
	for i := range len(s) {
		if s[i] == a || s[i] == b || s[i] == c {
			return i
		}
	}
	return -1
}

// schemeEnd returns where the host of a link starts, or 0 if s has no scheme.
// Browsers accept any slashes after the schemes of the web, or none.
func schemeEnd(s string) int {
	colon := strings.IndexByte(s, ':')
	if colon < 0 {
		return 0
	}
	if slashes := strings.Index(s, "://"); slashes >= 0 {
		colon = slashes
	} else if !slices.Contains(webSchemes, lowerASCII(s[:colon])) {
		return 0
	}
	return len(s) - len(strings.TrimLeft(s[colon+1:], `/\`))
}

var webSchemes = []string{"http", "https", "ws", "wss", "ftp"}

// looseLink returns the hosts that a link may reach, and its path. There are two
// when a backslash stands before an @, since parsers disagree on that.
func looseLink(rest string, certain bool) (hosts [2]string, linkPath string) {
	authority := rest
	if i := indexAny(rest, '/', '?', '#'); i >= 0 {
		authority, linkPath = rest[:i], rest[i:]
	}
	if i := indexAny(linkPath, '?', '#', '#'); i >= 0 {
		linkPath = linkPath[:i]
	}
	if !certain && linkPath == "" && strings.Contains(authority, "@") && !strings.Contains(authority, ":") {
		return hosts, "" // a mail address
	}
	before, _, split := strings.Cut(authority, `\`)
	hosts[0] = hostOf(before, certain)
	if split && strings.Contains(authority, "@") {
		hosts[1] = hostOf(authority, certain)
	}
	if linkPath != "" {
		linkPath = strings.TrimSuffix(path.Clean(linkPath), "/")
	}
	return hosts, linkPath
}

func hostOf(authority string, certain bool) string {
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if strings.HasPrefix(host, "[") {
		host, _, _ = strings.Cut(host[1:], "]")
		return looseIPv6(host)
	}
	host, _, _ = strings.Cut(host, ":")
	host = strings.Trim(host, ".")
	if host == "" || len(host) > maxAddress {
		return ""
	}
	if ascii.IsDigit(host[0]) && (certain || strings.Count(host, ".") == 3) {
		if address, ok := parseIPv4(host); ok {
			return address.String()
		}
	}
	if hostBytes.skip(host, 0) < len(host) {
		return ""
	}
	if dot := strings.LastIndexByte(host, '.'); !certain && (dot < 0 || len(host)-dot < 3 || ascii.IsDigit(host[dot+1])) {
		return ""
	}
	return strings.TrimPrefix(looseHost(host), "www.")
}

func looseIPv6(host string) string {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return ""
	}
	return address.Unmap().String()
}

// bareIPv6 returns the loose spelling of a text that is an IPv6 address, or "".
func bareIPv6(text string) string {
	if len(text) < len("::1") || strings.Count(text, ":") < 7 && !strings.Contains(text, "::") ||
		strings.Trim(text, "0123456789abcdef:.") != "" {
		return ""
	}
	return looseIPv6(text)
}

func looseHost(host string) string {
	if len(host) <= maxAddress && strings.Contains(host, "xn--") {
		if decoded, err := idna.Punycode.ToUnicode(host); err == nil {
			return fold(decoded)
		}
	}
	return host
}

// parseIPv4 reads an address as resolvers do: one to four parts, each decimal,
// octal or hex, of which the last fills the remaining bytes.
func parseIPv4(host string) (netip.Addr, bool) {
	var address uint64
	bits, parts := 32, strings.Count(host, ".")+1
	for part := range strings.SplitSeq(host, ".") {
		width := 8
		if parts--; parts == 0 {
			width = bits
		}
		if bits == 0 {
			return netip.Addr{}, false
		}
		n, err := strconv.ParseUint(part, 0, width)
		if err != nil {
			return netip.Addr{}, false
		}
		bits -= width
		address |= n << bits
	}
	return netip.AddrFrom4([4]byte{byte(address >> 24), byte(address >> 16), byte(address >> 8), byte(address)}), true
}

// LooseLink returns the hosts that a value reaches when it is used as a link, and
// its path, as [Scan] spells them. A host may be empty.
func LooseLink(value string) (hosts [2]string, linkPath string) {
	// Browsers drop tabs and line ends from a link.
	value = fold(without(strings.TrimSpace(value), func(r rune) bool { return r == '\t' || r == '\n' || r == '\r' }))
	if hosts[0] = bareIPv6(value); hosts[0] != "" {
		return hosts, ""
	}
	rest := strings.TrimLeft(value[schemeEnd(value):], "/")
	if hosts, linkPath = looseLink(rest, true); hosts[0] == "" {
		return looseLink(fold(Unescape(rest)), true)
	}
	return hosts, linkPath
}

// exactURL spells a link so that only the web's two schemes, "www.", the usual
// port and a final slash make no difference.
// A link that parsers could read in two ways keeps its
// own spelling, behind a mark that no allow entry has.
func exactURL(value string) string {
	full := value
	if !strings.Contains(value, "://") {
		full = "https://" + value
	}
	u, err := url.Parse(full)
	if err != nil || u.User != nil || u.Host == "" || strings.ContainsAny(value, "\\ ") || climbs(u.Path) {
		return "?" + value
	}
	exact := strings.TrimPrefix(lowerASCII(u.Host), "www.")
	switch u.Scheme {
	case "http":
		exact = strings.TrimSuffix(exact, ":80")
	case "https":
		exact = strings.TrimSuffix(exact, ":443")
	default:
		exact = u.Scheme + "://" + exact
	}
	exact += strings.TrimSuffix(u.EscapedPath(), "/")
	if u.RawQuery != "" {
		exact += "?" + u.RawQuery
	}
	return exact
}

// climbs also tries a second decoding, which a proxy in front of a server adds.
func climbs(linkPath string) bool {
	return strings.Contains(linkPath, `\`) || strings.Contains(Unescape(linkPath), "/..")
}

// isLink reports whether a word is a link, or a domain that a mail or chat
// program would turn into one.
func isLink(word string) bool {
	if schemeEnd(word) > 0 {
		return true
	}
	if !strings.Contains(word, ".") {
		return false
	}
	word = fold(word)
	hosts, linkPath := looseLink(word, false)
	host := hosts[0]
	if host == "" || word[0] == '.' {
		return false
	}
	ending := host[strings.LastIndexByte(host, '.')+1:]
	if ascii.IsDigit(ending[0]) {
		return true
	}
	switch ending {
	case "md", "py", "rs", "sh", "pl", "ps", "so", "cc", "tf", "zip", "mov", "java":
		return linkPath != "" || strings.HasPrefix(word, "www.") // more often a file
	}
	_, registered := publicsuffix.PublicSuffix("x." + ending)
	return registered || ending == "example" || ending == "test"
}
