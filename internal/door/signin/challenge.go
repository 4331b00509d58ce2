package signin

import (
	"net/http"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

const (
	maxScopes     = 256
	maxScopeBytes = 256
)

// challenge is what a server's refusal says about signing in.
type challenge struct {
	Metadata string   `json:"metadata,omitempty"`
	Scopes   []string `json:"scopes,omitempty"`
}

// challengePart matches a scheme, or a parameter with its value.
var challengePart = wordlist.Pattern(`([^\s,="]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)

// challengeOf reports whether a response asks for an OAuth token, or for one with more scopes.
func challengeOf(reply *http.Response) (c challenge, found bool) {
	if reply.StatusCode != http.StatusUnauthorized && reply.StatusCode != http.StatusForbidden {
		return c, false
	}
	parameters, inBearer := map[string]string{}, false
	for _, part := range challengePart().FindAllStringSubmatch(strings.Join(reply.Header.Values("WWW-Authenticate"), ", "), -1) {
		name := strings.ToLower(part[1])
		if isScheme := part[0] == part[1]; isScheme {
			inBearer = name == "bearer"
			found = found || inBearer
		} else if inBearer {
			parameters[name] = strings.ReplaceAll(part[2], `\`, "") + part[3]
		}
	}
	if reply.StatusCode == http.StatusForbidden && parameters["error"] != "insufficient_scope" {
		return c, false
	}
	return challenge{Metadata: parameters["resource_metadata"], Scopes: joinScopes(strings.Fields(parameters["scope"]))}, found
}

// joinScopes returns each well-formed scope once, up to the limit.
func joinScopes(lists ...[]string) (scopes []string) {
	isForbidden := func(c rune) bool { return c <= ' ' || c > '~' || c == '"' || c == '\\' }
	for _, scope := range slices.Concat(lists...) {
		wellFormed := scope != "" && len(scope) <= maxScopeBytes && !strings.ContainsFunc(scope, isForbidden)
		if wellFormed && len(scopes) < maxScopes && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}
