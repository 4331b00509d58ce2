package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// renewEarly is how long before its end a token is renewed, if it lives for twice as long.
const renewEarly = time.Minute

// errGrantEnded says that only a new login can help.
var errGrantEnded = errors.New("the issuer refused")

// knownError matches the error codes of OAuth. Other text of an issuer's could repeat a secret, or address the model.
var knownError = wordlist.Pattern(`^(?:invalid_(?:request|client|grant|scope|target|token|redirect_uri|client_metadata)|unauthorized_client|` +
	`unsupported_(?:grant|response|token)_type|access_denied|server_error|temporarily_unavailable)$`)

func describeRefusal(status int, code string) string {
	if knownError().MatchString(code) {
		return code
	}
	return fmt.Sprint("status ", status)
}

// requestTokens asks the token endpoint. It goes through clientcredentials, the one part
// of x/oauth2 that lets a renewal carry the resource, as MCP requires.
func (g *grant) requestTokens(ctx context.Context, form url.Values) (tokens, error) {
	form.Set("resource", g.Resource)
	config := clientcredentials.Config{
		ClientID: g.Client.ID, ClientSecret: g.Client.Secret, TokenURL: g.Endpoints.Token, EndpointParams: form, AuthStyle: oauth2.AuthStyleInParams,
	}
	if g.Client.Method == secretBasic {
		config.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, g.Reach.client()))
	if err != nil {
		return tokens{}, g.explain(err)
	}
	if token.Type() != "Bearer" || strings.ContainsFunc(token.AccessToken, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return tokens{}, errors.New("the issuer's answer is not a bearer token")
	}
	t := tokens{Access: token.AccessToken, Refresh: token.RefreshToken}
	if !token.Expiry.IsZero() {
		t.Expires = token.Expiry.UTC()
		t.RenewAt = t.Expires.Add(-min(renewEarly, time.Until(t.Expires)/2))
	}
	return t, nil
}

// explain says why no token came, and repeats nothing of the issuer's answer.
func (g *grant) explain(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := refusal.Response.StatusCode
		passing := refusal.ErrorCode == "temporarily_unavailable" || refusal.ErrorCode == "server_error"
		if !passing && (status == http.StatusBadRequest || status == http.StatusUnauthorized || status == http.StatusOK || refusal.ErrorCode == "invalid_grant") {
			return fmt.Errorf("%w (%s)", errGrantEnded, describeRefusal(status, refusal.ErrorCode))
		}
		return fmt.Errorf("the issuer failed (%s)", describeRefusal(status, refusal.ErrorCode))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the issuer could not be used: %s", masked(failure.Err.Error(), g.secrets()))
	}
	return errors.New("the issuer's answer holds no token")
}

func (g *grant) secrets() []string {
	return []string{g.Tokens.Access, g.Tokens.Refresh, g.Client.Secret}
}

// renew returns an access token other than stale, or "" if the user must sign in again.
// A refresh token may work only once, so it is read, spent and replaced under the lock.
func (a *Account) renew(ctx context.Context, stale string) (access string, err error) {
	a.renewing.Lock()
	defer a.renewing.Unlock()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	err = a.locked(func() error {
		r, err := a.read()
		if err != nil || r.Grant.Tokens.Access != stale { // another has renewed it, or signed out
			access = r.Grant.Tokens.Access
			return err
		}
		if r.Grant.Tokens.Refresh == "" {
			return nil
		}
		// A client that cancels its call must not lose the new refresh token.
		form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {r.Grant.Tokens.Refresh}}
		renewed, err := r.Grant.requestTokens(context.WithoutCancel(ctx), form)
		if errors.Is(err, errGrantEnded) {
			r.Grant.Tokens.Refresh = ""
			return a.write(r)
		} else if err != nil {
			return err
		}
		r.Grant.Tokens, access = renewed, renewed.Access
		return a.write(r)
	})
	if err != nil {
		return "", fmt.Errorf("the sign-in could not be renewed: %w; try again, and if it lasts run: %s", err, a.Command)
	}
	return access, nil
}

// Settle waits for a renewal that is under way. A program that ended before would lose the sign-in.
func (a *Account) Settle() {
	a.renewing.Lock()
	defer a.renewing.Unlock()
}

// revoke asks the issuer to end the tokens, by RFC 7009. The refresh token decides
// the outcome, since an issuer need not revoke access tokens.
func (g *grant) revoke(ctx context.Context) error {
	if g.Endpoints.Revocation == "" {
		return errors.New("the issuer offers no way to")
	}
	if g.Tokens.Refresh == "" {
		return g.revokeOne(ctx, "access_token", g.Tokens.Access)
	}
	err := g.revokeOne(ctx, "refresh_token", g.Tokens.Refresh)
	_ = g.revokeOne(ctx, "access_token", g.Tokens.Access)
	return err
}

func (g *grant) revokeOne(ctx context.Context, kind, token string) error {
	form := url.Values{"token": {token}, "token_type_hint": {kind}, "client_id": {g.Client.ID}}
	request := http.Request{Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}
	switch g.Client.Method {
	case secretBasic:
		request.SetBasicAuth(url.QueryEscape(g.Client.ID), url.QueryEscape(g.Client.Secret))
	case secretInBody:
		form.Set("client_secret", g.Client.Secret)
	}
	status, _, err := g.Reach.fetch(ctx, http.MethodPost, g.Endpoints.Revocation, request.Header, []byte(form.Encode()))
	if err != nil {
		return errors.New(masked(err.Error(), g.secrets()))
	} else if status/100 != 2 {
		return fmt.Errorf("the issuer answered with status %d", status)
	}
	return nil
}
