// Package httpguard is what every listener needs. It keeps out web pages that it was not meant
// for, keeps requests from filling its memory, and lets them finish when it stops.
package httpguard

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Access says under which names a listener may be reached, and from which pages.
type Access struct {
	// Hosts are accepted in the Host header beside loopback names, and Origins in the
	// Origin header beside the listener's own.
	Hosts, Origins []string
	// AnyAddress also accepts a Host that is an IP address, which DNS cannot rebind.
	AnyAddress bool
}

// RefusedError names the header that is not allowed.
type RefusedError struct{ Header string }

func (e *RefusedError) Error() string {
	return "this " + e.Header + " is not allowed; --allow-" + strings.ToLower(e.Header) + " adds one"
}

// Check returns a [*RefusedError] or nil. For a page from one of the Origins, it
// adds the header that lets the page read the reply.
func (a *Access) Check(reply http.Header, r *http.Request) error {
	host := (&url.URL{Host: r.Host}).Hostname()
	address, err := netip.ParseAddr(host)
	byAddress := address.IsLoopback() || a.AnyAddress && err == nil
	byName := strings.EqualFold(host, "localhost") || containsFold(a.Hosts, host)
	if !byAddress && !byName {
		return &RefusedError{"Host"}
	}
	switch origin := strings.Join(r.Header["Origin"], ","); {
	case r.Header["Origin"] == nil, containsFold([]string{"http://" + r.Host, "https://" + r.Host}, origin):
	case containsFold(a.Origins, origin):
		reply.Set("Access-Control-Allow-Origin", origin)
		reply.Set("Vary", "Origin")
	default:
		return &RefusedError{"Origin"}
	}
	return nil
}

func containsFold(list []string, text string) bool {
	return slices.ContainsFunc(list, func(entry string) bool { return strings.EqualFold(entry, text) })
}
