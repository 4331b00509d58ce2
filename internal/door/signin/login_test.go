package signin

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestALoginIsPrivateAndForOneServer(t *testing.T) {
	ownHome(t)
	s, other := newSite(t), newSite(t)
	want(t, s.call(t), "the login command")
	want(t, s.login(t, Login{}), "<nil>")
	want(t, s.call(t), "200")
	for address, same := range map[string]bool{s.URL + "/mcp/": true, s.URL + "/mcp/other": false, s.URL + "/mcp?team=2": false, other.URL + "/mcp": false} {
		if must(For(address)).SignedIn().IsZero() == same {
			t.Errorf("%s: want signed in to be %v", address, same)
		}
	}
	_, err := s.account().Send(http.DefaultTransport, must(http.NewRequestWithContext(t.Context(), http.MethodGet, other.URL+"/mcp", nil))) //nolint:bodyclose // there is none
	want(t, err, "another server")
	want(t, filepath.WalkDir(os.Getenv("VOUCHGATE_HOME"), func(path string, entry fs.DirEntry, err error) error {
		if mode := must(entry.Info()).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, mode)
		}
		return err
	}), "<nil>")
}

func TestBadMetadataEndsALogin(t *testing.T) {
	for message, spoil := range map[string]func(s, other *site){
		"another address":        func(s, other *site) { s.resource["resource"] = other.URL + "/mcp" },
		"which is another":       func(s, _ *site) { s.resource["resource"] = s.URL + "/mc" },
		"names no issuer":        func(s, _ *site) { delete(s.resource, "authorization_servers") },
		"claims to be":           func(s, other *site) { s.issuer["issuer"] = other.URL },
		"PKCE":                   func(s, _ *site) { s.issuer["code_challenge_methods_supported"] = []string{"plain"} },
		"must be a full address": func(s, _ *site) { s.issuer["authorization_endpoint"] = "javascript:void(0)" },
		"--client-id":            func(s, _ *site) { delete(s.issuer, "registration_endpoint") },
		"status 403":             func(s, _ *site) { s.routes["/register"] = answering(403, "not on the list") },
		"try again later":        func(s, _ *site) { s.routes["/.well-known/oauth-protected-resource/mcp"] = answering(503, "") },
		"its final address":      func(s, other *site) { s.routes["/mcp"] = redirecting(other.URL) },
		"could not register":     func(s, other *site) { s.routes["/register"] = redirecting(other.URL) },
		"it redirects":           func(s, other *site) { s.routes["/token"] = redirecting(other.URL) },
		"holds no token":         func(s, _ *site) { s.routes["/token"] = answering(200, "access-number-1") },
		"not a bearer token":     func(s, _ *site) { s.routes["/token"] = answering(200, `{"access_token":"access-number-1\n"}`) },
	} {
		t.Run(message, func(t *testing.T) {
			ownHome(t)
			s, other := newSite(t), newSite(t)
			spoil(s, other)
			want(t, s.login(t, Login{}), message)
			if other.requests.Load() > 0 || !s.account().SignedIn().IsZero() {
				t.Error("another server was contacted, or a token was kept")
			}
		})
	}
}

func TestAnotherServersIssuerNeedsTheUsersWord(t *testing.T) {
	ownHome(t)
	honest, borrower, mixer := newSite(t), newSite(t), newSite(t)
	want(t, honest.login(t, Login{}), "<nil>")
	borrower.resource["authorization_servers"] = []string{honest.URL}
	mixer.issuer["authorization_endpoint"] = honest.URL + "/authorize"
	want(t, borrower.login(t, Login{}), "--issuer")
	want(t, mixer.login(t, Login{}), "--issuer")
	want(t, borrower.call(t), "who you are")
	want(t, borrower.login(t, Login{Issuer: mixer.URL}), "not that of --issuer")
	want(t, borrower.login(t, Login{Issuer: honest.URL}), "<nil>")
	want(t, borrower.login(t, Login{}), "<nil>")
}

func TestAGivenClientStaysWithItsIssuer(t *testing.T) {
	ownHome(t)
	s, moved := newSite(t), newSite(t)
	shows := func(part string) Login {
		return Login{Show: func(c Consent) { want(t, c.Page, part); browse(t, c.Page) }}
	}
	want(t, s.login(t, Login{ClientID: "mine", ClientSecret: "secret-number-1"}), "<nil>")
	want(t, s.login(t, shows("client_id=mine")), "<nil>")
	s.resource["authorization_servers"] = []string{moved.URL}
	want(t, s.login(t, shows("client_id=registered")), "<nil>")
}

func TestOnlyTheAnswerToThisLoginCounts(t *testing.T) {
	ownHome(t)
	back := must(listenForBrowser(t.Context(), "", "ours"))
	defer back.close()
	browse(t, back.address+"?code=planted&state=theirs")
	browse(t, back.address+"?code=planted")
	warnings := 0
	pasted := strings.NewReader("nonsense\n" + back.address + "?code=old&state=older\n " + back.address + "?code=right&state=ours\n")
	if answer := must(back.wait(t.Context(), pasted, func(string) { warnings++ })); answer.Get("code") != "right" || warnings != 2 {
		t.Errorf("got %v after %d warnings", answer, warnings)
	}
}

func TestALoginThatFailsKeepsTheLastOne(t *testing.T) {
	ownHome(t)
	s := newSite(t)
	want(t, s.login(t, Login{}), "<nil>")
	ctx, timeIsUp := context.WithCancel(t.Context())
	defer timeIsUp()
	want(t, s.account().Login(ctx, Login{Show: func(Consent) { timeIsUp() }}), "in time")
	want(t, s.call(t), "200")
}

func TestSecretsNeedHTTPS(t *testing.T) {
	for text, private := range map[string]bool{
		"https://example.com": true, "http://localhost:1": true, "http://127.0.0.2": true, "http://[::1]:1": true,
		"http://example.com": false, "http://localhost.example.com": false, "http://10.0.0.1": false, "https://a:b@example.com": false, "file:///mcp": false,
	} {
		if _, err := parseAddress(text); (err == nil) != private {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// These addresses are only compared. Nothing connects to them.
func TestZones(t *testing.T) {
	for expected, ips := range map[zone]string{
		loopback: "127.0.0.1 ::1 ::ffff:127.0.0.9",
		intranet: "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1",
		nowhere:  "169.254.1.1 fe80::1%eth0 0.0.0.0 :: 224.0.0.1 255.255.255.255 64:ff9b::7f00:1 2002:a00:1::",
		internet: "203.0.113.7 2001:db8::1 64:ff9b::cb00:7107",
	} {
		allowedFrom := map[zone][]zone{internet: {internet, intranet, loopback}, intranet: {intranet, loopback}, loopback: {loopback}}[expected]
		for text := range strings.FieldsSeq(ips) {
			for _, server := range []zone{internet, intranet, loopback} {
				if err := (reach{Zone: server}).check("host:443", netip.MustParseAddr(text)); (err == nil) != slices.Contains(allowedFrom, server) {
					t.Errorf("%s, from a server on the %s: %v", text, server, err)
				}
			}
		}
	}
}

func TestAServerOnTheInternetReachesNothingInside(t *testing.T) {
	s, inside := newSite(t), newSite(t)
	outside := reach{Zone: internet, Named: []string{s.Listener.Addr().String()}}
	s.routes["/away"] = redirecting(inside.URL)
	for _, target := range []string{inside.URL, strings.Replace(inside.URL, "127.0.0.1", "localhost", 1), s.URL + "/away"} {
		_, _, err := outside.fetch(t.Context(), http.MethodGet, target, nil, nil)
		want(t, err, "internal address")
	}
	want(t, outside.checkName(t.Context(), must(parseAddress(inside.URL))), "internal address")
	if inside.requests.Load() > 0 {
		t.Error("it was contacted")
	}
}

func TestLimitsOfAnIssuersAnswers(t *testing.T) {
	s := newSite(t)
	s.routes["/0"], s.routes["/large"] = answering(200, strings.Repeat(" ", maxDocument)), answering(200, strings.Repeat(" ", maxDocument+1))
	for i := range maxRedirects + 1 {
		s.routes[fmt.Sprint("/", i+1)] = redirecting(fmt.Sprint("/", i))
	}
	for path, message := range map[string]string{fmt.Sprint("/", maxRedirects): "<nil>", fmt.Sprint("/", maxRedirects+1): "more than", "/large": "over 1 MiB"} {
		_, _, err := reach{Zone: loopback}.fetch(t.Context(), http.MethodGet, s.URL+path, nil, nil)
		want(t, err, message)
	}
}

func TestLimitsOfScopes(t *testing.T) {
	scopes := []string{strings.Repeat("a", maxScopeBytes+1), "bell\a", strings.Repeat("a", maxScopeBytes)}
	for i := range maxScopes {
		scopes = append(scopes, fmt.Sprint(i))
	}
	if got := joinScopes(scopes, scopes); !slices.Equal(got, scopes[2:2+maxScopes]) {
		t.Errorf("got %q", got)
	}
}

func TestChallenges(t *testing.T) {
	for _, c := range []struct {
		status       int
		header, want string
	}{
		{401, `Bearer`, "{ []} true"},
		{401, `Basic realm="a, Bearer scope=no"`, "{ []} false"},
		{401, `Basic scope="no", bearer realm="a \" b", Scope = "x y",resource_metadata=https://example.com/m, DPoP scope=no`, "{https://example.com/m [x y]} true"},
		{403, `Bearer error="insufficient_scope", scope="z"`, "{ [z]} true"},
		{403, `Bearer scope="z"`, "{ []} false"},
		{200, `Bearer`, "{ []} false"},
	} {
		found, ok := challengeOf(&http.Response{StatusCode: c.status, Header: http.Header{"Www-Authenticate": {c.header}}})
		want(t, fmt.Sprint(found, ok), c.want)
	}
}
