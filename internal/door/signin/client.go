package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The ways in which a client proves itself to an issuer.
const (
	noSecret     = "none"
	secretInBody = "client_secret_post"
	secretBasic  = "client_secret_basic"
)

// client is Vouchgate as one issuer knows it.
type client struct {
	ID       string `json:"id"`
	Secret   string `json:"client_secret,omitempty"`
	Method   string `json:"method"`
	Redirect string `json:"redirect,omitempty"` // if the user fixed one
	// Given is true if the user supplied it, so that the next login uses it too.
	Given bool `json:"given,omitempty"`
}

const otherWays = "register an application there and give its --client-id, or send a token with --header"

// givenClient returns the client that the user supplied now or at the last login, if the issuer can use it.
func (d *discovery) givenClient(options Login, before grant) (c client, found bool) {
	switch {
	case options.ClientID != "":
		c = client{ID: options.ClientID, Secret: options.ClientSecret, Method: d.method(options.ClientSecret != ""), Given: true}
	case options.ClientDocument != "" && d.issuer.TakesDocuments:
		c = client{ID: options.ClientDocument, Method: noSecret, Given: true}
	case options.ClientDocument == "" && before.Client.Given:
		c = before.Client
	}
	c.Redirect = cmp.Or(options.Redirect, c.Redirect)
	return c, c.Given
}

func (d *discovery) method(hasSecret bool) string {
	switch {
	case !hasSecret:
		return noSecret
	case slices.Contains(d.issuer.AuthMethods, secretInBody):
		return secretInBody
	}
	return secretBasic
}

// register makes a new client by RFC 7591. An earlier one is not used again: if the issuer
// has forgotten it, only the browser would be told, and the login would wait in vain.
func (d *discovery) register(ctx context.Context, redirect string, scopes []string) (client, error) {
	if d.issuer.Registration == "" && d.issuer.TakesDocuments {
		return client{}, errors.New("the issuer registers no clients; give --client-metadata, " + otherWays)
	} else if d.issuer.Registration == "" {
		return client{}, errors.New("the issuer registers no clients; " + otherWays)
	}
	needsSecret := len(d.issuer.AuthMethods) > 0 && !slices.Contains(d.issuer.AuthMethods, noSecret)
	grants := []string{"authorization_code"}
	if len(d.issuer.GrantTypes) == 0 || slices.Contains(d.issuer.GrantTypes, "refresh_token") {
		grants = append(grants, "refresh_token")
	}
	description := map[string]any{
		"client_name": "Vouchgate", "application_type": "native", "redirect_uris": []string{redirect},
		"grant_types": grants, "response_types": []string{"code"}, "token_endpoint_auth_method": d.method(needsSecret),
	}
	if len(scopes) > 0 {
		description["scope"] = strings.Join(scopes, " ")
	}
	request, err := json.Marshal(description)
	if err != nil {
		return client{}, err
	}
	status, body, err := d.reach.fetch(ctx, http.MethodPost, d.issuer.Registration, http.Header{"Content-Type": {"application/json"}}, request)
	if err != nil {
		return client{}, fmt.Errorf("the issuer could not register Vouchgate: %w", err)
	}
	var answer struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
		Method string `json:"token_endpoint_auth_method"`
		Error  string `json:"error"`
	}
	if json.Unmarshal(body, &answer) != nil || status/100 != 2 || answer.ID == "" {
		return client{}, fmt.Errorf("the issuer did not register Vouchgate (%s); %s", describeRefusal(status, answer.Error), otherWays)
	}
	if answer.Secret == "" || answer.Method != secretInBody && answer.Method != secretBasic {
		answer.Method = d.method(answer.Secret != "")
	}
	return client{ID: answer.ID, Secret: answer.Secret, Method: answer.Method}, nil
}
