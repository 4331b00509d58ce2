package hosts

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

const (
	urlFlag    = "--url"
	headerFlag = "--header-env"
	bearerKey  = "bearer_token_env_var" //nolint:gosec // the name of a setting
	// Only Codex names a token's variable, and it expands nothing in arguments.
	bearerFlag   = "--header"
	bearerPrefix = "Authorization: Bearer ${"
)

func addressOf(entry *node) *node { return cmp.Or(entry.get("httpUrl"), entry.get("url")) }

func headersOf(entry *node) *node { return cmp.Or(entry.get("headers"), entry.get("http_headers")) }

// remoteObstacle says why an entry without a command must stay as it is.
func (h Host) remoteObstacle(entry *node) string {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return entry.get(key) != nil })
	}
	transport := entry.get("type").string()
	if h.CommandList && transport == "remote" { // which may be either
		transport = ""
	}
	address, err := url.Parse(addressOf(entry).string())
	switch {
	case addressOf(entry).string() == "":
		return "it has neither a command nor a URL"
	case err != nil || address.Scheme != "http" && address.Scheme != "https":
		return "its URL is not a plain http or https address"
	case transport == "sse", transport == "" && strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/sse"):
		return "it uses the older SSE transport: switch it to streamable HTTP"
	case transport == "" && h.Name == "gemini-cli" && !has("httpUrl"):
		return `it may use the older SSE transport: if not, add "type": "http"`
	case has("type") && !h.isHTTP(entry.get("type").string()):
		return "its transport is not HTTP"
	case hasSignInSettings(entry):
		return `it has OAuth settings of the host's own: give them to "vouchgate login", remove them here, and install again`
	case MayHoldSecret(addressOf(entry).string()):
		return "its URL may hold a secret, which must not go on a command line: send it in a header"
	case slices.ContainsFunc(headersOf(entry).entries(), isRefusedHeader):
		return "it has a header that is empty or that the gateway sets (Content-*, Mcp-*, Host): remove that one"
	case slices.ContainsFunc(headersOf(entry).entries(), hasBadName):
		return "it has a header whose name HTTP does not allow: correct it"
	case h.TOML && has("headers"), !h.TOML && has("http_headers"), h.Name != "gemini-cli" && has("httpUrl"):
		return "it has a setting of another host, which this one ignores: remove that one"
	case has("headersHelper", "env_http_headers", "bearer_token", "env", "environment", "env_vars", "args", "command"), has("url") && has("httpUrl"):
		return "it has settings that do not carry over to the gateway: wrap it by hand with --url"
	}
	return ""
}

func (h Host) isHTTP(transport string) bool {
	if h.CommandList {
		return transport == "remote"
	}
	return strings.HasSuffix(strings.ToLower(transport), "http")
}

// localEntry returns the host's word for a server that it starts, and the key of that server's environment.
func (h Host) localEntry() (transport, envKey string) {
	if h.CommandList {
		return "local", "environment"
	}
	return "stdio", "env"
}

// hasSignInSettings reports whether an entry does more than switch sign-in on or off. A client
// that is registered for the host, or a narrower scope, would be lost in the gateway.
func hasSignInSettings(entry *node) bool {
	has := func(key string) bool { return entry.get(key) != nil }
	provider := entry.get("authProviderType").string()
	return slices.ContainsFunc([]string{"auth", "scopes", "oauth_resource", "oauthClientId"}, has) ||
		provider != "" && provider != "dynamic_discovery" ||
		slices.ContainsFunc(entry.get("oauth").entries(), func(setting *node) bool { return setting.key != "enabled" })
}

// MayNeedSignIn returns the wrapped remote servers that are sent no credential.
func (c Change) MayNeedSignIn() []Server {
	return slices.DeleteFunc(c.Edited.Servers(), func(s Server) bool { return s.State != Wrapped || !s.MayNeedSignIn() })
}

// MayNeedSignIn reports whether a gateway reaches a remote server and sends it no credential of its own.
func (s Server) MayNeedSignIn() bool {
	isCredential := regexp.MustCompile(`(?i)^[^=:]*(auth|key|token|secret)`).MatchString
	return len(s.Flag(urlFlag)) > 0 && !s.entry.get("oauth").is(falseKind) &&
		!slices.ContainsFunc(append(s.Flag(headerFlag), s.Flag(bearerFlag)...), isCredential)
}

func isRefusedHeader(header *node) bool {
	return header.text == "" || regexp.MustCompile(`(?i)^(content-|mcp-|(host|accept-encoding|last-event-id)$)`).MatchString(header.key)
}

func hasBadName(header *node) bool { return !httpguts.ValidHeaderFieldName(header.key) }

// MayHoldSecret judges a URL, and errs towards yes: a token in a path looks like any long word.
func MayHoldSecret(text string) bool {
	address, err := url.Parse(text)
	return err != nil || address.User != nil || address.RawQuery != "" || address.Fragment != "" ||
		regexp.MustCompile(`[$%{]|[^/]{20}`).MatchString(address.Path) ||
		secret.Find(address.String(), secret.Credential) != nil
}

// wrapRemote turns an HTTP entry into a stdio one. Its table of headers becomes
// the environment by a change of keys alone, so no secret moves.
func (h Host) wrapRemote(e *editor, s Server, g Gateway, mark []string) {
	local, envKey := h.localEntry()
	address := addressOf(s.entry)
	flags := append(slices.Clone(g.Flags), []string{urlFlag, address.text})
	if headers := headersOf(s.entry); headers != nil {
		e.rename(headers, envKey)
		for i, header := range headers.entries() {
			variable := fmt.Sprintf("VOUCHGATE_HEADER_%d", i+1)
			e.rename(header, variable)
			flags = append(flags, []string{headerFlag, header.key + "=" + variable})
		}
	}
	if bearer := s.entry.get(bearerKey); bearer.is(stringKind) {
		e.rename(bearer, "env_vars")
		e.replace(bearer.span, "["+e.raw(bearer.span)+"]")
		flags = append(flags, []string{bearerFlag, bearerPrefix + bearer.text + "}"})
	}
	if transport := s.entry.get("type"); transport != nil {
		e.replace(transport.span, quote(local))
	}
	e.rename(address, "command")
	args := strings.Join(quoteAll(withFlags(mark, flags)), ", ")
	if h.CommandList {
		e.replace(address.span, "["+quote(g.Binary)+", "+args+"]")
		return
	}
	e.replace(address.span, quote(g.Binary))
	e.addAfter(address, "args", "["+args+"]")
}

func (h Host) unwrapRemote(e *editor, s Server, original *node) {
	addressKey, headersKey := "url", "headers"
	if h.TOML {
		headersKey = "http_headers"
	}
	transport := s.entry.get("type")
	if original.get("httpUrl") != nil || h.Name == "gemini-cli" && transport == nil {
		addressKey = "httpUrl"
	}
	if transport != nil && h.CommandList {
		e.replace(transport.span, `"remote"`)
	} else if transport != nil {
		e.replace(transport.span, quote(cmp.Or(original.get("type").string(), "http")))
	}
	e.rename(s.entry.get("command"), addressKey)
	e.replace(s.entry.get("command").span, quote(strings.Join(s.Flag(urlFlag), "")))
	if !s.listed {
		e.remove(s.entry, s.entry.get("args"))
	}
	_, envKey := h.localEntry()
	if env := s.entry.get(envKey); env != nil {
		unwrapHeaders(e, s, env, headersKey)
	}
	passed := s.entry.get("env_vars")
	if names := passed.strings(); len(names) > 0 && slices.Contains(s.Flag(bearerFlag), bearerPrefix+names[0]+"}") {
		e.rename(passed, bearerKey)
		e.replace(passed.span, e.raw(passed.items[0].span))
	}
}

// unwrapHeaders leaves an environment to which the user has added, whose
// values must not be sent as headers, and puts the headers beside it.
func unwrapHeaders(e *editor, s Server, env *node, key string) {
	names := map[*node]string{}
	var pairs []string
	for _, flag := range s.Flag(headerFlag) {
		name, variable, _ := strings.Cut(flag, "=")
		if value := env.get(variable); value != nil {
			names[value] = name
			pairs = append(pairs, e.pair(quote(name), e.raw(value.span)))
		}
	}
	if len(names) < len(env.entries()) {
		e.addAfter(s.entry.get("command"), key, "{"+strings.Join(pairs, ", ")+"}")
		return
	}
	e.rename(env, key)
	for value, name := range names {
		e.rename(value, name)
	}
}
