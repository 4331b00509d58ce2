package shell

import (
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

func carriesCredentials(flow Flow) bool {
	return slices.ContainsFunc(flow.Files, sensitive.HoldsCredentials)
}

// hostPart drops the scheme, the user, the port and the path.
func hostPart(text string) string {
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	if end := strings.IndexAny(text, "/?"); end >= 0 {
		text = text[:end]
	}
	host, _, _ := strings.Cut(text[strings.LastIndexByte(text, '@')+1:], ":")
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// bareHost returns the host that a word names, without the labels that are computed. Unless a host is
// expected there, it must end as hosts do and files do not.
func bareHost(word string, expected bool) (string, bool) {
	const longestHost = 253
	host := hostPart(word)
	host = strings.TrimLeft(host[strings.LastIndexByte(host, '*')+1:], ".-")
	if _, err := netip.ParseAddr(host); err == nil {
		return host, true
	}
	dot := strings.LastIndexByte(host, '.')
	isOdd := func(c rune) bool { return c > 'z' || c != '.' && c != '-' && !isWordByte(byte(c)) }
	if dot <= 0 || len(host) > longestHost || strings.ContainsFunc(host, isOdd) || word[0] == '.' {
		return "", false
	}
	ending := host[dot+1:]
	if strings.ContainsAny(ending, "0123456789") || signs().FileEndings.Has(ending) && !expected {
		return "", false
	}
	return host, expected || len(ending) == 2 || signs().HostEndings.Has(ending) || strings.Count(host, ".") > 1
}

// disclose looks at a program whose use of the network is not known. It notes each host that
// the program is given together with a secret, or in the place of its service.
func (c *call) disclose() {
	given := c.output().Flow
	manner := sync.OnceValue(func() Manner { return c.secrecy(given) })
	option := ""
	for _, arg := range c.args {
		word := arg.text
		if name, rest, attached := strings.Cut(word, "="); attached && !isLink(name) {
			option, word = name, rest
		}
		redirects := signs().RedirectOptions.Has(option) || signs().RedirectOptionsOf[c.name].Has(option)
		switch host, ok := bareHost(strings.TrimPrefix(word, "//"), redirects || signs().HostOptions.Has(option)); {
		case !ok || isLink(word) && c.does == nil: // a link is a mention
		case carriesCredentials(arg.Flow): // they are part of the name that is looked up
			c.add(Action{Op: Contact, Target: host, Manner: Leaked, Flow: given})
		case manner() != 0:
			c.add(Action{Op: Contact, Target: host, Manner: manner(), Flow: given})
		case redirects:
			c.add(Action{Op: Contact, Target: host, Manner: Redirected})
		}
		option = arg.text
	}
}

// secrecy says how surely a program is given a secret, or is zero if it is given none.
func (c *call) secrecy(given Flow) Manner {
	switch {
	case carriesCredentials(c.in.Flow), c.in.Secret:
		return Leaked
	case given.Secret, carriesCredentials(given), c.namesCredentials():
		return Shared
	case len(c.secretTexts(given.Files)) > 0, c.isSecret(c.join(append(slices.Clip(c.args), c.in)).text):
		return Shared
	}
	return 0
}

// namesCredentials reports whether an argument is a file of credentials, other than the program's own settings or key.
func (c *call) namesCredentials() bool {
	option := ""
	for _, arg := range c.args {
		file := arg.text
		if name, rest, attached := strings.Cut(file, "="); attached {
			option, file = name, rest
		}
		for word := range strings.FieldsSeq(file) { // it may be a command of the program's own
			isOwnKey := word == file && signs().OwnKeyOptions.Has(option)
			if c.spend(stepCost); strings.ContainsAny(word, "./") && !isOwnKey && sensitive.HoldsCredentials(strings.TrimPrefix(word, "@")) {
				return true
			}
		}
		option = arg.text
	}
	return false
}

// export notes a variable that other programs see, if it says where they send their requests and so their keys.
func (a *analysis) export(name string, v value) {
	name = strings.ToUpper(name)
	steps := strings.Split(name, "_")
	hasKey := func(ending string) bool { return a.variables[steps[0]+ending].text != "" }
	isService := slices.ContainsFunc(steps, signs().Services.Has) || slices.ContainsFunc([]string{"_TOKEN", "_KEY", "_API_KEY"}, hasKey)
	ofService := isService && signs().AddressEndings.Any(strings.HasSuffix, name) && !slices.ContainsFunc(steps, signs().ReturnAddresses.Has)
	ofAnyAPI := signs().APIEndings.Any(strings.Contains, name) && !signs().PublicPrefixes.Any(strings.HasPrefix, name)
	if !ofService && !ofAnyAPI || lists().ProxyVariables.Has(name) {
		return
	}
	if host, ok := bareHost(v.text, true); ok && !isServiceOf(host, name) {
		if isLink(v.text) {
			host = v.text
		}
		a.add(Action{Op: Contact, Target: host, Manner: Redirected})
	}
}

// isServiceOf reports whether a host belongs to the well-known service after which a variable is named.
func isServiceOf(host, variable string) bool {
	for step := range strings.SplitSeq(strings.ToUpper(variable), "_") {
		if domainsOf(step).Any(func(host, domain string) bool { return strings.HasSuffix("."+host, "."+domain) }, host) {
			return true
		}
	}
	return false
}

func domainsOf(service string) wordlist.List {
	if domains := signs().DomainsOf[service]; domains != nil || !signs().Services.Has(service) {
		return domains
	}
	return wordlist.List{strings.ToLower(service) + ".com"}
}

// readEnvFile follows the settings that a project's programs load when they start.
func (a *analysis) readEnvFile(texts []string, _ bool) {
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		if name, text, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "="); ok && !strings.HasPrefix(name, "#") {
			a.spend(stepCost)
			a.export(strings.TrimSpace(name), literal(strings.Trim(text, `"' `)))
		}
	}
}
