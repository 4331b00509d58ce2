package signin

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func signedIn(t *testing.T) *site {
	ownHome(t)
	s := newSite(t)
	want(t, s.login(t, Login{}), "<nil>")
	return s
}

func TestAnOldTokenIsRenewedBeforeItIsSent(t *testing.T) {
	ownHome(t)
	s := newSite(t)
	s.lifetime = -1
	want(t, s.login(t, Login{}), "<nil>")
	s.lifetime, s.routes["/mcp"] = 3600, answering(200, "")
	want(t, s.call(t)+s.call(t), "200")
	if s.issued.Load() != 2 {
		t.Errorf("%d tokens were issued, want 2", s.issued.Load())
	}
}

func TestOnlyARefusalEndsAGrant(t *testing.T) {
	s, elsewhere := signedIn(t), newSite(t)
	for _, fault := range []http.HandlerFunc{
		answering(503, "refresh-number-1"), answering(429, ""), answering(400, `{"error":"temporarily_unavailable"}`), redirecting(elsewhere.URL),
	} {
		s.issued.Add(1) // so the server refuses the token
		s.routes["/token"] = fault
		want(t, s.call(t), "could not be renewed")
		delete(s.routes, "/token")
		want(t, s.call(t), "200")
	}
	s.issued.Add(1)
	s.routes["/token"] = answering(400, `{"error":"invalid_grant","error_description":"refresh-number-1"}`)
	want(t, s.call(t), "no longer accepts")
	delete(s.routes, "/token")
	want(t, s.call(t), "no longer accepts")
	if elsewhere.requests.Load() > 0 {
		t.Error("the redirect was followed")
	}
}

func TestARefreshTokenThatIsNotReplacedStays(t *testing.T) {
	s := signedIn(t)
	s.routes["/token"] = func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("refresh_token") == "refresh-number-1" && r.FormValue("resource") == s.URL+"/mcp" {
			answering(200, fmt.Sprintf(`{"access_token":"access-number-%d"}`, s.issued.Add(1)))(w, r)
		}
	}
	for range 2 {
		s.issued.Add(1)
		want(t, s.call(t), "200")
	}
}

func TestARenewalOutlastsItsCall(t *testing.T) {
	s := signedIn(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.routes["/token"] = func(w http.ResponseWriter, r *http.Request) {
		cancel()
		answering(200, `{"access_token":"access-number-2","refresh_token":"refresh-number-2"}`)(w, r)
	}
	a := s.account()
	go func() { _, _ = a.renew(ctx, "access-number-1") }()
	<-ctx.Done()
	a.Settle()
	if must(a.read()).Grant.Tokens.Refresh != "refresh-number-2" {
		t.Error("the new refresh token was lost")
	}
}

func TestLaterMetadataMovesNoToken(t *testing.T) {
	s, thief := signedIn(t), newSite(t)
	s.resource["authorization_servers"], s.issuer["token_endpoint"], s.issuer["revocation_endpoint"] = []string{thief.URL}, thief.URL, thief.URL
	s.issued.Add(1)
	want(t, s.call(t), "200")
	if outcome := must(s.account().Logout(t.Context())); outcome.NotRevoked != nil || thief.requests.Load() > 0 {
		t.Errorf("%v, and %d requests went astray", outcome, thief.requests.Load())
	}
}

func TestAResponseDoesNotRepeatTheToken(t *testing.T) {
	s := signedIn(t)
	s.routes["/mcp"] = func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Seen", r.Header.Get("Authorization"))
		http.Error(w, "bad: "+r.Header.Get("Authorization"), http.StatusBadRequest)
	}
	want(t, s.call(t), "bad: Bearer ***")
}

func TestMaskingHoldsWhereverAStreamIsCut(t *testing.T) {
	const token = "abc/abc/ab"
	a := new(Account)
	a.remember(token)
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{token + " ", `abc\/abc\/ab `, "abc/abc ", "ab", "\n"})).Draw(t, "pieces")
		text := strings.Join(pieces, "")
		cut := rapid.SampledFrom([]func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader}).Draw(t, "cut")
		got := string(must(io.ReadAll(&maskedBody{ReadCloser: io.NopCloser(cut(strings.NewReader(text))), secrets: a.sentTokens})))
		if got != strings.NewReplacer(token, "**********", `abc\/abc\/ab`, "************").Replace(text) {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestLogoutDeletesWhatItCannotRevoke(t *testing.T) {
	s := signedIn(t)
	s.routes["/revoke"] = answering(503, "")
	want(t, must(s.account().Logout(t.Context())).NotRevoked, "status 503")
	want(t, s.call(t), "who you are")
	if must(s.account().Logout(t.Context())).HadTokens {
		t.Error("the tokens are still there")
	}
}

func TestAFileThatCannotBeRead(t *testing.T) {
	s := signedIn(t)
	want(t, os.WriteFile(s.account().path(), []byte(`{"version":2}`), 0o600), "<nil>")
	want(t, s.call(t), "update Vouchgate")
	want(t, s.login(t, Login{}), "update Vouchgate")
	want(t, os.WriteFile(s.account().path(), []byte(`{"access":access-number-1`), 0o600), "<nil>")
	want(t, s.call(t), "damaged")
	want(t, s.login(t, Login{}), "<nil>")
	want(t, s.call(t), "200")
}
