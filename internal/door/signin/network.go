package signin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"
)

const (
	requestTimeout = 30 * time.Second
	maxDocument    = 1 << 20
	maxRedirects   = 3
)

// zone is a part of the network.
type zone string

const (
	internet zone = "internet"
	intranet zone = "intranet"
	loopback zone = "loopback"
	nowhere  zone = "nowhere" // link-local and reserved addresses, such as a cloud's metadata service
)

func zoneOf(ip netip.Addr) zone {
	ip = ip.Unmap().WithZone("")
	in := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) })
	}
	switch {
	case ip.IsLoopback():
		return loopback
	case in("64:ff9b::/96"): // an IPv4 address behind a translator
		if inner := zoneOf(netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))); inner != loopback {
			return inner
		}
		return nowhere
	case !ip.IsGlobalUnicast(), in("0.0.0.0/8", "192.0.0.0/24", "240.0.0.0/4", "::/96", "2002::/16"):
		return nowhere
	case ip.IsPrivate(), in("100.64.0.0/10", "198.18.0.0/15", "64:ff9b:1::/48", "fec0::/10"):
		return intranet
	}
	return internet
}

// reach says where a server's metadata may send a request: no further inside than the server is.
type reach struct {
	Zone zone `json:"zone"` // the server's
	// Named holds the hosts, with their ports, that the user chose.
	Named []string `json:"named,omitempty"`
}

var errInternal = errors.New("it is an internal address, to which this server may not send Vouchgate; if that is your own issuer, name it with --issuer")

func (r reach) check(hostAndPort string, ip netip.Addr) error {
	target := zoneOf(ip)
	inside := r.Zone == loopback || r.Zone == intranet
	if target == internet || target == intranet && inside || target == loopback && r.Zone == loopback || slices.Contains(r.Named, hostAndPort) {
		return nil
	}
	return errInternal
}

// checkName judges an address before it is used, also by a browser. A name that
// is unknown here passes, since the browser may be on another machine.
func (r reach) checkName(ctx context.Context, a address) error {
	ips, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", a.Hostname())
	for _, ip := range ips {
		if err := r.check(a.hostAndPort(), ip); err != nil {
			return err
		}
	}
	return nil
}

// dial checks the address that is really connected to, whatever a name resolved to before.
func (r reach) dial(ctx context.Context, network, hostAndPort string) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err != nil {
			return err
		}
		return r.check(hostAndPort, target.Addr())
	}}
	return dialer.DialContext(ctx, network, hostAndPort)
}

// RoundTrip makes one request, and reads its whole response.
func (r reach) RoundTrip(request *http.Request) (*http.Response, error) {
	if _, err := parseAddress(request.URL.String()); err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Accept", "application/json")
	reply, err := r.transport().RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxDocument+1))
	_ = reply.Body.Close()
	if len(body) > maxDocument {
		err = fmt.Errorf("its answer is over %d MiB", maxDocument>>20)
	}
	if err != nil {
		return nil, err
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return reply, nil
}

func (r reach) transport() *http.Transport {
	return &http.Transport{DialContext: r.dial, DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: maxDocument}
}

// client follows a redirect only for a document, whose request holds no secret.
func (r reach) client() *http.Client {
	return &http.Client{Transport: r, Timeout: requestTimeout, CheckRedirect: func(_ *http.Request, before []*http.Request) error {
		if before[0].Method != http.MethodGet {
			return errors.New("it redirects, which is not followed")
		} else if len(before) > maxRedirects {
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		return nil
	}}
}

// fetch makes a request, and returns the response's status and body.
func (r reach) fetch(ctx context.Context, method, target string, header http.Header, body []byte) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return 0, nil, withoutURL(err)
	}
	if header != nil {
		request.Header = header
	}
	reply, err := r.client().Do(request)
	if err != nil {
		return 0, nil, fmt.Errorf("%s: %w", request.URL.Host, withoutURL(err))
	}
	defer func() { _ = reply.Body.Close() }()
	body, err = io.ReadAll(reply.Body)
	return reply.StatusCode, body, err
}

// withoutURL drops the address from an error, since it can hold a key.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
