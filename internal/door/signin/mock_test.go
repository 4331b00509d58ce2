package signin

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// site is a server and its issuer, for faults that the real ones do not have.
// Package mcp tests against the official SDK and the conformance suite.
type site struct {
	*httptest.Server
	resource, issuer map[string]any
	routes           map[string]http.HandlerFunc // in place of the usual ones
	requests, issued atomic.Int32
	lifetime         int
}

func newSite(t *testing.T) *site {
	s := &site{routes: map[string]http.HandlerFunc{}, lifetime: 3600}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	s.resource = map[string]any{"resource": s.URL + "/mcp", "authorization_servers": []string{s.URL}}
	s.issuer = map[string]any{
		"issuer": s.URL, "authorization_endpoint": s.URL + "/authorize", "token_endpoint": s.URL + "/token",
		"registration_endpoint": s.URL + "/register", "revocation_endpoint": s.URL + "/revoke", "code_challenge_methods_supported": []string{"S256"},
	}
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	if route := s.routes[r.URL.Path]; route != nil {
		route(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/mcp":
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer access-number-", s.issued.Load()) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
		}
	case "/.well-known/oauth-protected-resource/mcp":
		_ = json.NewEncoder(w).Encode(s.resource)
	case "/.well-known/oauth-authorization-server":
		_ = json.NewEncoder(w).Encode(s.issuer)
	case "/register":
		fmt.Fprint(w, `{"client_id":"registered"}`)
	case "/authorize":
		back := url.Values{"code": {"agreed"}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	case "/token":
		fmt.Fprintf(w, `{"access_token":"access-number-%d","refresh_token":"refresh-number-%[1]d","expires_in":%d}`, s.issued.Add(1), s.lifetime)
	case "/revoke":
	default:
		http.NotFound(w, r)
	}
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func redirecting(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusTemporaryRedirect).ServeHTTP
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ownHome(t *testing.T) { t.Setenv("VOUCHGATE_HOME", t.TempDir()) }

func (s *site) account() *Account {
	a := must(For(s.URL + "/mcp"))
	a.Command, a.Warn = "the login command", func(string) {}
	return a
}

func browse(t *testing.T, page string) {
	reply, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, page, nil)))
	if err != nil {
		t.Fatal(err)
	}
	_ = reply.Body.Close()
}

// login has a browser on this machine agree.
func (s *site) login(t *testing.T, options Login) error {
	if options.Show == nil {
		options.Show = func(c Consent) { browse(t, c.Page) }
	}
	return s.account().Login(t.Context(), options)
}

// call returns the status and body of a request through the account, or why there are none.
func (s *site) call(t *testing.T) string {
	a := s.account()
	reply, err := a.Send(http.DefaultTransport, must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/mcp", strings.NewReader("{}"))))
	if err != nil {
		return err.Error()
	}
	defer func() { _ = reply.Body.Close() }()
	if err := a.Refusal(reply); err != nil {
		return err.Error()
	}
	return fmt.Sprint(reply.StatusCode, reply.Header, string(must(io.ReadAll(reply.Body))))
}

// want checks a text or an error, which must also hold no token. For no error, part is "<nil>".
func want(t *testing.T, got any, part string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, part) || strings.Contains(text, "-number-") {
		t.Errorf("got %.500q, want %q and no token", text, part)
	}
}
