package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
)

// resourceMetadata is a server's document of RFC 9728.
type resourceMetadata struct {
	Resource string   `json:"resource"`
	Issuers  []string `json:"authorization_servers"`
	Scopes   []string `json:"scopes_supported"`
}

type endpoints struct {
	Authorization string `json:"authorization_endpoint"`
	Token         string `json:"token_endpoint"`
	Revocation    string `json:"revocation_endpoint,omitempty"`
}

// issuerMetadata is an issuer's document of RFC 8414.
type issuerMetadata struct {
	endpoints
	Issuer           string   `json:"issuer"`
	Registration     string   `json:"registration_endpoint"`
	Scopes           []string `json:"scopes_supported"`
	GrantTypes       []string `json:"grant_types_supported"`
	AuthMethods      []string `json:"token_endpoint_auth_methods_supported"`
	ChallengeMethods []string `json:"code_challenge_methods_supported"`
	TakesDocuments   bool     `json:"client_id_metadata_document_supported"`
	NamesItself      bool     `json:"authorization_response_iss_parameter_supported"`
}

// discovery is what a login has found out about a server.
type discovery struct {
	server    address
	reach     reach
	refused   bool // the server answered 401
	challenge challenge
	resource  resourceMetadata
	issuer    issuerMetadata
}

// discover finds and checks a server's issuer. Chosen is the one that the user named, if any.
func discover(ctx context.Context, server address, wanted challenge, chosen string) (*discovery, error) {
	d := &discovery{server: server, reach: reach{Named: []string{server.hostAndPort()}}}
	if chosen != "" {
		issuer, err := parseAddress(chosen)
		if err != nil {
			return nil, fmt.Errorf("--issuer: %w", err)
		}
		d.reach.Named = append(d.reach.Named, issuer.hostAndPort())
	}
	if err := d.knock(ctx); err != nil {
		return nil, err
	}
	d.challenge.Metadata = cmp.Or(d.challenge.Metadata, wanted.Metadata)
	described, err := d.readResource(ctx)
	if err != nil {
		return nil, err
	}
	if described {
		err = d.readListedIssuer(ctx, chosen)
	} else {
		err = d.readUnlistedIssuer(ctx, chosen)
	}
	if err != nil {
		return nil, err
	}
	return d, d.checkIssuer(ctx)
}

// knock makes a request without a token, to learn the server's challenge and its zone.
func (d *discovery) knock(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var found zone
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		if peer, ok := info.Conn.RemoteAddr().(*net.TCPAddr); ok {
			found = zoneOf(peer.AddrPort().Addr())
		}
	}})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.server.String(), strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if err != nil {
		return withoutURL(err)
	}
	request.Header = http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}}
	reply, err := d.reach.transport().RoundTrip(request)
	if err != nil {
		return fmt.Errorf("the server could not be reached: %w", err)
	}
	_ = reply.Body.Close()
	if reply.StatusCode/100 == 3 {
		return fmt.Errorf("the server redirects (status %d), which is not followed; give its final address", reply.StatusCode)
	}
	d.reach.Zone, d.refused = found, reply.StatusCode == http.StatusUnauthorized
	d.challenge, _ = challengeOf(reply)
	return nil
}

// firstDocument returns the first of the places' documents that is complete. A place
// that fails is an error, so that an outage does not pass for a server without metadata.
func firstDocument[T any](ctx context.Context, r reach, places []string, complete func(T) bool) (document T, found bool, err error) {
	for _, place := range places {
		status, body, failure := r.fetch(ctx, http.MethodGet, place, nil, nil)
		if failure != nil {
			return document, false, failure
		}
		var candidate T
		if status == http.StatusOK && json.Unmarshal(body, &candidate) == nil && complete(candidate) {
			return candidate, true, nil
		} else if status >= http.StatusInternalServerError {
			err = fmt.Errorf("the answer has status %d; try again later", status)
		}
	}
	return document, false, err
}

func (d *discovery) readResource(ctx context.Context) (found bool, err error) {
	root := d.server.origin() + "/.well-known/oauth-protected-resource"
	places := slices.Compact([]string{cmp.Or(d.challenge.Metadata, root+d.server.path()), root + d.server.path(), root})
	d.resource, found, err = firstDocument(ctx, d.reach, places, func(m resourceMetadata) bool { return m.Resource != "" })
	if err != nil {
		return false, fmt.Errorf("the server's sign-in metadata could not be read: %w", err)
	} else if !found {
		d.resource.Resource = d.server.origin() + d.server.EscapedPath()
		return false, nil
	}
	if resource, err := parseAddress(d.resource.Resource); err != nil || !resource.covers(d.server) {
		return false, fmt.Errorf("the server asks for a token that is meant for %.200q, which is another address; if that is the server you mean, use that address",
			d.resource.Resource)
	}
	return true, nil
}

func (d *discovery) readListedIssuer(ctx context.Context, chosen string) error {
	listed := d.resource.Issuers
	if len(listed) == 0 && chosen == "" {
		return errors.New("the server's metadata names no issuer; name one with --issuer")
	}
	if chosen != "" && len(listed) > 0 && !slices.ContainsFunc(listed, func(issuer string) bool { return sameIssuer(issuer, chosen) }) {
		return fmt.Errorf("the server names the issuer %.200q, and not that of --issuer", listed[0])
	}
	if chosen == "" {
		chosen = listed[0]
	}
	switch found, err := d.readIssuer(ctx, chosen); {
	case err != nil:
		return err
	case !found:
		return fmt.Errorf("the issuer %.200q publishes no metadata; ask the server's operator, or send a token with --header", chosen)
	case !sameIssuer(d.issuer.Issuer, chosen):
		return fmt.Errorf("the metadata of the issuer %.200q claims to be that of %.200q; tell the server's operator", chosen, d.issuer.Issuer)
	}
	return nil
}

// readUnlistedIssuer serves revision 2025-03-26, in which a server is its own issuer.
func (d *discovery) readUnlistedIssuer(ctx context.Context, chosen string) error {
	if chosen != "" {
		return d.readListedIssuer(ctx, chosen)
	}
	origin := d.server.origin()
	switch found, err := d.readIssuer(ctx, origin); {
	case err != nil:
		return err
	case found && siteOf(d.issuer.Issuer) != d.server.site():
		return fmt.Errorf("the server's metadata claims to be that of the issuer %.200q; if that is right, name it with --issuer", d.issuer.Issuer)
	case !found && !d.refused:
		return errors.New("the server asks for no sign-in and describes none; check the address, or use the server as it is")
	case !found:
		d.issuer = issuerMetadata{
			endpoints: endpoints{Authorization: origin + "/authorize", Token: origin + "/token"},
			Issuer:    origin, Registration: origin + "/register", ChallengeMethods: []string{"S256"},
		}
	}
	return nil
}

func (d *discovery) readIssuer(ctx context.Context, name string) (found bool, err error) {
	issuer, err := parseAddress(name)
	if err == nil {
		const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
		origin, path := issuer.origin(), issuer.path()
		places := slices.Compact([]string{origin + oauth + path, origin + openID + path, origin + path + openID})
		d.issuer, found, err = firstDocument(ctx, d.reach, places, func(m issuerMetadata) bool { return m.Issuer != "" })
	}
	if err != nil {
		return false, fmt.Errorf("the issuer %.200q cannot be used: %w", name, err)
	}
	return found, nil
}

// checkIssuer finds now what would fail after the user has consented.
func (d *discovery) checkIssuer(ctx context.Context) error {
	if !slices.Contains(d.issuer.ChallengeMethods, "S256") {
		return errors.New("the issuer does not offer PKCE with S256, which MCP requires; send a token with --header instead")
	}
	for _, endpoint := range []string{d.issuer.Authorization, d.issuer.Token, cmp.Or(d.issuer.Revocation, d.issuer.Token)} {
		parsed, err := parseAddress(endpoint)
		if err == nil {
			err = d.reach.checkName(ctx, parsed)
		}
		if err != nil {
			return fmt.Errorf("the issuer's endpoint %.200q cannot be used: %w", endpoint, err)
		}
	}
	return nil
}

// checkNotBorrowed refuses a server that sends the user to the issuer of an unrelated
// server. An issuer that ignores the resource would give it a token that works there.
func (d *discovery) checkNotBorrowed(others []record) error {
	own, consent := d.server.site(), siteOf(d.issuer.Authorization)
	if consent == own {
		return nil
	}
	for _, other := range others {
		shared := sameIssuer(other.Grant.Issuer, d.issuer.Issuer) || siteOf(other.Grant.Endpoints.Authorization) == consent
		if site := siteOf(other.Server); shared && site != own {
			return fmt.Errorf("this server sends you to %s, where you sign in for %s, and might get a token that works there; "+
				"if you trust it with that, add --issuer %.200q", consent, site, d.issuer.Issuer)
		}
	}
	return nil
}
