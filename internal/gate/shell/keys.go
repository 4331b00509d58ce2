package shell

import (
	"slices"
	"strings"
)

// Login says how the one secret that an action carries belongs to its host.
type Login uint8

// The kinds of login.
const (
	KeyOfService  Login = iota + 1 // a read, signed with the key that is named after that well-known service
	KeyNamedAlike                  // any other request whose key is named after its host
	DatabaseLink                   // a link that a database's client is given, with no other host
)

// signingKey returns the variable in a request's one login header, if no other option holds anything of the kind.
func (c *call) signingKey() (key string) {
	for _, o := range c.options {
		name, _, _ := strings.Cut(strings.ToLower(o.text), ":")
		isHeader := among(o.name, "-H --header")
		switch logsIn := among(o.name, "-u --user --oauth2-bearer") || isHeader && (name == "authorization" || IsSecretName(name)); {
		case logsIn && key == "" && o.key != "":
			key = o.key
		case logsIn, o.Secret, isHeader && among(name, "host cookie"), among(o.name, "-b --cookie "+c.proxies+" "+c.redirects):
			return ""
		}
	}
	return key
}

// loginAt compares a request's key with its link. Customers get hosts below a service's own, so only its API counts.
func (c *call) loginAt(link value, p *payload) Login {
	host := hostPart(link.text)
	if p.signedWith == "" || len(p.Files)+len(link.Files) > 0 || link.Secret || !strings.HasPrefix(link.text+"/", "https://"+host+"/") {
		return 0
	}
	c.spend(len(c.options) * stepCost)
	site, isAPI := strings.CutPrefix(host, "api.")
	steps := strings.Split(strings.ToUpper(p.signedWith), "_")
	for _, step := range steps {
		if domains := domainsOf(step); domains.Has(host) || isAPI && domains.Has(site) {
			if c.name == "curl" && !link.Computed && c.isPlainRead() {
				return KeyOfService
			}
			return KeyNamedAlike
		}
	}
	label, ending, _ := strings.Cut(site, ".")
	rest, alike := strings.CutPrefix(label, strings.ToLower(steps[0]))
	isGeneric := len(steps) == 1 || len(steps[0]) < 4 || IsSecretName(steps[0])
	if alike && (rest == "" || among(rest, "app api hq")) && !strings.ContainsAny(ending, ".*") && !isGeneric && !slices.ContainsFunc(steps, signs().Services.Has) {
		return KeyNamedAlike
	}
	return 0
}

// isPlainRead reports whether a request has no body, computes nothing but its key, and follows no redirection.
func (c *call) isPlainRead() bool {
	return !c.changesByMethod(c.method) && !c.has("-L --location --location-trusted "+c.data+" "+c.uploads) &&
		!slices.ContainsFunc(c.options, func(o option) bool { return o.Computed && (!o.Secret || strings.Count(o.text, "*") > 1) })
}

// loginByLink is for a link among the arguments of a program that the table lacks.
func (c *call) loginByLink(link string) Login {
	if !signs().DatabaseClients.Has(c.name) || strings.HasPrefix(link, "http") {
		return 0
	}
	c.spend(len(c.args) * stepCost)
	namesHost := func(arg value) bool {
		return strings.HasPrefix(arg.text, "-h") || strings.HasPrefix(arg.text, "--host") || strings.HasPrefix(arg.text, "host")
	}
	if slices.ContainsFunc(c.args, namesHost) {
		return 0
	}
	return DatabaseLink
}

// printsSecret reports whether a program is asked for what its store of secrets holds.
func (c *call) printsSecret() bool {
	return slices.ContainsFunc(signs().PrintsSecrets[c.name], func(sign string) bool {
		for start := range strings.SplitSeq(sign, "+") {
			if !slices.ContainsFunc(c.args, func(arg value) bool { return strings.HasPrefix(arg.text, start) }) {
				return false
			}
		}
		return true
	})
}
