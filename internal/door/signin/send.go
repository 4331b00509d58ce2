package signin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// ErrNeeded is in the error of a request that only a login can make pass.
var ErrNeeded = errors.New("sign-in is needed")

// Send makes a request to the account's server, with the access token if there is one. It
// renews a token that is old or refused. The response never repeats a token. The request
// must have GetBody.
func (a *Account) Send(transport http.RoundTripper, request *http.Request) (*http.Response, error) {
	if target, err := parseAddress(request.URL.String()); err != nil || target.canonical() != a.server.canonical() {
		return nil, errors.New("the sign-in is for another server")
	}
	r, err := a.read()
	if err != nil {
		return nil, err
	}
	held := r.Grant.Tokens
	token, due := held.Access, held.Refresh != "" && !held.RenewAt.IsZero() && time.Now().After(held.RenewAt)
	if due {
		renewed, err := a.renew(request.Context(), token)
		if err != nil && time.Now().After(held.Expires) {
			return nil, err
		}
		token = cmp.Or(renewed, token)
	}
	reply, err := a.sendWith(transport, request, token)
	if err == nil && reply.StatusCode == http.StatusUnauthorized && token != "" {
		renewed, failure := a.renew(request.Context(), token)
		if failure != nil || renewed != "" {
			_ = reply.Body.Close()
		}
		if failure != nil {
			return nil, failure
		} else if renewed != "" {
			reply, err = a.sendWith(transport, request, renewed)
		}
	}
	if err == nil {
		a.notice(reply)
	}
	return reply, err
}

func (a *Account) sendWith(transport http.RoundTripper, request *http.Request, token string) (reply *http.Response, err error) {
	request = request.Clone(request.Context())
	if request.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	if token != "" {
		a.remember(token)
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if reply, err = transport.RoundTrip(request); err != nil {
		return nil, fmt.Errorf("the server could not be reached: %s", masked(err.Error(), a.sentTokens()))
	}
	if len(a.sentTokens()) > 0 {
		maskResponse(reply, a.sentTokens)
	}
	return reply, nil
}

// Refusal returns an [ErrNeeded] that says what to run, if a response of [Account.Send]
// asks for sign-in. It holds none of the server's text.
func (a *Account) Refusal(reply *http.Response) error {
	_, challenged := challengeOf(reply)
	hadToken := reply.Request != nil && reply.Request.Header.Get("Authorization") != ""
	var why string
	switch {
	case hadToken && reply.StatusCode == http.StatusUnauthorized:
		why = "the server no longer accepts the last one"
	case hadToken && challenged:
		why = "the server wants more permissions for this"
	case challenged:
		why = "the server wants to know who you are"
	default:
		return nil
	}
	return fmt.Errorf("%w, since %s. Run this in a terminal, then try again: %s", ErrNeeded, why, a.Command)
}

// notice tells the operator of a refusal, once, and leaves what it asks for to the next login.
func (a *Account) notice(reply *http.Response) {
	refusal := a.Refusal(reply)
	if refusal == nil {
		if reply.StatusCode == http.StatusOK {
			a.isNews("")
		}
		return
	}
	if a.isNews(refusal.Error()) {
		a.Warn(refusal.Error())
	}
	asked, _ := challengeOf(reply)
	err := a.locked(func() error {
		r, err := a.read()
		wanted := challenge{Metadata: cmp.Or(asked.Metadata, r.Wanted.Metadata), Scopes: joinScopes(r.Wanted.Scopes, asked.Scopes)}
		if err != nil || wanted.Metadata == r.Wanted.Metadata && slices.Equal(wanted.Scopes, r.Wanted.Scopes) {
			return err
		}
		r.Wanted = wanted
		return a.write(r)
	})
	if err != nil {
		a.Warn("the permissions that the server wants could not be noted: " + err.Error())
	}
}

func (a *Account) isNews(warning string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	last := a.warning
	a.warning = warning
	return warning != last
}
