package signin

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// ErrNotPrivate says that a token could be read on its way to an address.
var ErrNotPrivate = errors.New("sign-in needs https, except on this machine")

// address is a URL to which a secret can be sent.
type address struct{ *url.URL }

// parseAddress never repeats the text, which can hold a key.
func parseAddress(text string) (address, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return address{}, errors.New("it must be a full address without a user, such as https://example.com/mcp")
	}
	u.Host, u.Fragment = strings.ToLower(u.Host), ""
	if a := (address{u}); u.Scheme == "https" || a.isLoopback() {
		return a, nil
	}
	return address{}, ErrNotPrivate
}

func (a address) isLoopback() bool {
	ip, err := netip.ParseAddr(a.Hostname())
	return a.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}

func (a address) defaultPort() string {
	if a.Scheme == "http" {
		return "80"
	}
	return "443"
}

func (a address) hostAndPort() string {
	if a.Port() == "" {
		return net.JoinHostPort(a.Hostname(), a.defaultPort())
	}
	return a.Host
}

func (a address) origin() string {
	return a.Scheme + "://" + strings.TrimSuffix(a.Host, ":"+a.defaultPort())
}

func (a address) path() string { return strings.TrimSuffix(a.EscapedPath(), "/") }

// canonical is the same for the usual spellings of one address.
func (a address) canonical() string {
	if a.RawQuery != "" {
		return a.origin() + a.path() + "?" + a.RawQuery
	}
	return a.origin() + a.path()
}

// covers reports whether b is at a's path, or below it.
func (a address) covers(b address) bool {
	return a.origin() == b.origin() && strings.HasPrefix(b.path()+"/", a.path()+"/")
}

// site names an address's owner: its registered domain, or else its host and port.
func (a address) site() string {
	if _, err := netip.ParseAddr(a.Hostname()); err != nil {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(a.Hostname()); err == nil {
			return domain
		}
	}
	return a.hostAndPort()
}

// siteOf returns "" for what is not an address.
func siteOf(text string) string {
	if a, err := parseAddress(text); err == nil {
		return a.site()
	}
	return ""
}

// sameIssuer forgives a last slash, on which servers and their issuers often disagree.
func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }
