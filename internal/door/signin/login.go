package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// Login says how to sign in. Show and Warn are required.
type Login struct {
	// Issuer, if set, is the only issuer that the server may name.
	Issuer string
	// ClientID and ClientSecret are those of a client that was registered beforehand.
	ClientID, ClientSecret string
	// ClientDocument is the address of a client-id metadata document.
	ClientDocument string
	// Redirect is where the browser returns to. By default it has a free port.
	Redirect string
	// Scopes replace those that the server suggests.
	Scopes []string

	// Show sends the user to the issuer's page.
	Show func(Consent)
	Warn func(string)
	// Pasted gives, line by line, the address at which a browser on another machine ended.
	Pasted io.Reader
}

// Consent is what the user is asked to agree to.
type Consent struct {
	Page, Issuer, Resource string
	Scopes                 []string
}

// Login has the user sign in, and stores the tokens. If it fails, an earlier sign-in stays.
func (a *Account) Login(ctx context.Context, options Login) error {
	if err := checkDocument(options.ClientDocument); err != nil {
		return err
	}
	stored, err := a.read()
	if err != nil && !errors.Is(err, errDamaged) {
		return err
	}
	if err := a.locked(func() error { return nil }); err != nil { // before the user goes to any trouble
		return err
	}
	d, err := discover(ctx, a.server, stored.Wanted, cmp.Or(options.Issuer, stored.Grant.namedIssuer()))
	if err != nil {
		return err
	}
	before := stored.Grant
	if !sameIssuer(before.Issuer, d.issuer.Issuer) { // nothing of one issuer's goes to another
		before = grant{}
	}
	if options.Issuer == "" && before.Endpoints.Authorization != d.issuer.Authorization {
		if err := d.checkNotBorrowed(a.others()); err != nil {
			return err
		}
	}
	g := grant{
		Issuer: d.issuer.Issuer, IssuerNamed: options.Issuer != "" || before.IssuerNamed,
		Resource: d.resource.Resource, Endpoints: d.issuer.endpoints, Reach: d.reach,
		Scopes: d.scopes(options.Scopes, before.Scopes, stored.Wanted.Scopes),
	}
	if err := d.authorize(ctx, &g, options, before); err != nil {
		return err
	}
	return a.locked(func() error { return a.write(record{Grant: g}) })
}

// namedIssuer returns the issuer if the user chose it, which holds until they choose another.
func (g *grant) namedIssuer() string {
	if g.IssuerNamed {
		return g.Issuer
	}
	return ""
}

func checkDocument(document string) error {
	if document == "" {
		return nil
	}
	if a, err := parseAddress(document); err != nil || a.Scheme != "https" || a.path() == "" || strings.Contains(document, "#") {
		return errors.New("--client-metadata must be an https address with a path, such as https://example.com/vouchgate.json")
	}
	return nil
}

// scopes keeps those of the last login, so that gaining one permission loses no other.
func (d *discovery) scopes(chosen, before, wanted []string) []string {
	var scopes []string
	switch {
	case len(chosen) > 0:
		scopes = joinScopes(strings.Fields(strings.Join(chosen, " ")))
	case len(before) > 0:
		scopes = joinScopes(before, wanted)
	case len(d.challenge.Scopes)+len(wanted) > 0:
		scopes = joinScopes(d.challenge.Scopes, wanted)
	default:
		scopes = joinScopes(d.resource.Scopes)
	}
	// Some issuers give a refresh token only for this scope. Alone, it would displace their default ones.
	if offline := "offline_access"; len(scopes) > 0 && slices.Contains(d.issuer.Scopes, offline) {
		return joinScopes(scopes, []string{offline})
	}
	return scopes
}

// authorize gives the grant its client and tokens.
func (d *discovery) authorize(ctx context.Context, g *grant, options Login, before grant) error {
	var given bool
	g.Client, given = d.givenClient(options, before)
	back, err := listenForBrowser(ctx, g.Client.Redirect, rand.Text())
	if err != nil {
		return err
	}
	defer back.close()
	if !given {
		if g.Client, err = d.register(ctx, back.address, g.Scopes); err != nil {
			return err
		}
	}
	verifier := oauth2.GenerateVerifier()
	config := oauth2.Config{ClientID: g.Client.ID, Endpoint: oauth2.Endpoint{AuthURL: g.Endpoints.Authorization}, RedirectURL: back.address, Scopes: g.Scopes}
	page := config.AuthCodeURL(back.state, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", g.Resource))
	options.Show(Consent{Page: page, Issuer: g.Issuer, Resource: g.Resource, Scopes: g.Scopes})

	answer, err := back.wait(ctx, options.Pasted, options.Warn)
	if err != nil {
		return err
	}
	if err := d.checkAnswer(answer); err != nil {
		return err
	}
	g.Tokens, err = g.requestTokens(ctx, url.Values{
		"grant_type": {"authorization_code"}, "code": {answer.Get("code")}, "code_verifier": {verifier}, "redirect_uri": {back.address},
	})
	if err != nil {
		return fmt.Errorf("%w; check the client's id and secret if you gave any, and try again", err)
	}
	g.SignedIn = time.Now().UTC()
	return nil
}

// checkAnswer follows RFC 9207: the code of one issuer must not be taken to another.
func (d *discovery) checkAnswer(answer url.Values) error {
	named := answer["iss"]
	switch {
	case len(named) == 0 && d.issuer.NamesItself:
		return errors.New("the answer does not name its issuer, though this one promises to, so it was not used; tell the server's operator")
	case len(named) > 0 && !slices.Equal(named, []string{d.issuer.Issuer}):
		return fmt.Errorf("the answer came from the issuer %.200q and not from %.200q, so it was not used; tell the server's operator", named[0], d.issuer.Issuer)
	case answer.Has("error"):
		return fmt.Errorf("the issuer did not sign you in: %.300q", strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description")))
	case answer.Get("code") == "":
		return errors.New("the issuer's answer holds no code; try again")
	}
	return nil
}

// Logout is what became of a sign-in.
type Logout struct {
	HadTokens bool
	// NotRevoked says why the issuer may still honour the tokens.
	NotRevoked error
}

// Logout deletes all that is stored, and then asks the issuer to revoke the tokens.
func (a *Account) Logout(ctx context.Context) (Logout, error) {
	if _, err := os.Stat(a.path()); errors.Is(err, os.ErrNotExist) {
		return Logout{}, nil
	}
	var stored record
	var unreadable error
	err := a.locked(func() error {
		stored, unreadable = a.read()
		return os.Remove(a.path())
	})
	switch {
	case err != nil:
		return Logout{}, err
	case unreadable != nil:
		return Logout{HadTokens: true, NotRevoked: errors.New("their file could not be read")}, nil //nolint:nilerr // it is gone all the same
	case stored.Grant.Tokens.Access == "":
		return Logout{}, nil
	}
	return Logout{HadTokens: true, NotRevoked: stored.Grant.revoke(ctx)}, nil
}
