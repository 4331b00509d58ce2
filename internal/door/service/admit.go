package service

import (
	"crypto/sha256"
	"errors"
	"hash/maphash"
	"net/http"
	"net/netip"
	"strings"

	"golang.org/x/time/rate"

	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// admission is what a request passes before its handler.
type admission struct {
	// byToken is keyed by digests, so the time of a lookup says nothing of a token.
	byToken map[[sha256.Size]byte]*caller
	// visitors stand in for callers in the playground. Addresses are hashed onto them.
	visitors   []*caller
	seed       maphash.Seed
	bodies     *httpguard.Room
	complaints *rate.Limiter
}

type caller struct {
	Name    string
	rights  Right
	limiter *rate.Limiter
}

func (a *admission) prepare(config *Config) {
	const visitors, complaintsPerSecond = 4096, 10
	limiter := func() *rate.Limiter { return rate.NewLimiter(rate.Limit(config.Rate), int(2*config.Rate)+1) }
	a.byToken, a.seed = map[[sha256.Size]byte]*caller{}, maphash.MakeSeed()
	a.bodies, a.complaints = httpguard.NewRoom(config.MaxBody), rate.NewLimiter(complaintsPerSecond, complaintsPerSecond)
	for _, c := range config.Callers {
		known := &caller{c.Name, c.Rights, limiter()}
		for _, token := range c.Tokens {
			a.byToken[sha256.Sum256([]byte(token))] = known
		}
	}
	for config.Storage == nil && len(a.visitors) < visitors {
		a.visitors = append(a.visitors, &caller{Name: "visitor", limiter: limiter()})
	}
}

func (s *Service) admit(x *exchange, needs Right) error {
	if needs == probe {
		return nil
	}
	if refusal, ok := errors.AsType[*httpguard.RefusedError](s.Access.Check(x.w.Header(), x.Request)); ok {
		return refuse(http.StatusForbidden, "forbidden", "%v", refusal).at(refusal.Header)
	}
	if needs == public {
		return nil
	}
	x.caller = s.identify(x.Request)
	switch {
	case x.caller == nil:
		return refuse(http.StatusUnauthorized, "unauthorized", `the token is missing or unknown: send "Authorization: Bearer TOKEN"`).at("Authorization")
	case x.caller.rights&needs != needs:
		wanted := map[Right]string{
			Decide: "a token that may decide", Read: "a token that may read the ledger",
			Answer: "a token that may answer, from VOUCHGATE_ANSWER_TOKEN_NAME", All: TokenVariable,
		}[needs]
		return refuse(http.StatusForbidden, "forbidden", "this route takes %s", wanted).at("Authorization")
	case !x.caller.limiter.Allow():
		return s.tooFast()
	}
	return nil
}

func (s *Service) tooFast() *problem {
	return refuse(http.StatusTooManyRequests, "rate_limited", "the limit is %v a second: send the request again later, or raise --rate", s.Rate)
}

func (a *admission) identify(r *http.Request) *caller {
	if a.visitors != nil {
		const subscriberBits = 64 // one IPv6 customer has that many addresses
		remote, _ := netip.ParseAddrPort(r.RemoteAddr)
		network, _ := remote.Addr().Unmap().Prefix(min(subscriberBits, remote.Addr().Unmap().BitLen()))
		return a.visitors[maphash.Comparable(a.seed, network)%uint64(len(a.visitors))]
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	return a.byToken[sha256.Sum256([]byte(strings.TrimSpace(token)))]
}

// readBody returns the body as UTF-8, however the file that it came from was saved.
func (s *Service) readBody(x *exchange) ([]byte, error) {
	tooLarge := func() error {
		return refuse(http.StatusRequestEntityTooLarge, "too_large", "the body is over %d bytes: send less at a time, or raise --max-body", s.MaxBody)
	}
	if encoding := x.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, refuse(http.StatusUnsupportedMediaType, "bad_request", "send the body uncompressed").at("Content-Encoding")
	}
	if x.ContentLength > s.MaxBody {
		return nil, tooLarge()
	}
	body, release, err := s.bodies.Receive(x.caller.Name, http.MaxBytesReader(x.w, x.Body, s.MaxBody))
	x.releaseBody = release
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case over:
		return nil, tooLarge()
	case errors.Is(err, httpguard.ErrNoRoom):
		return nil, refuse(http.StatusServiceUnavailable, "busy", "%v", err)
	case err != nil:
		return nil, refuse(http.StatusRequestTimeout, "incomplete", "the body did not arrive whole within %v: send it again", readTimeout)
	}
	return textfile.UTF8(body), nil
}
