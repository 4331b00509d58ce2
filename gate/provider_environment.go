package gate

import (
	"context"
	"path"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// ProtectEnvironment denies, as "R-env", a call whose arguments carry a
// credential, name a file of credentials such as .env, or run a command that
// prints the environment. Templates such as .env.example pass, and so does prose
// that mentions these things. It reads spellings, and is no sandbox.
func ProtectEnvironment() Provider {
	return ProviderFunc(func(_ context.Context, call Call) (Verdict, error) {
		root, err := parseArguments(call)
		if err != nil {
			return Verdict{}, err
		}
		return decideEnvironment(&root), nil
	})
}

// usage is what an argument's name says of its text.
type usage uint8

const (
	usageUnknown usage = iota
	usageProse
	usagePath
	usageCommand
)

// usages is searched in order for the ending of an argument's name.
var usages = []struct {
	usage
	endings []string
}{
	{usageProse, []string{"transcript"}},
	{usageCommand, strings.Fields("command cmd commandline script code shell argv args exec run")},
	{usageProse, strings.Fields("content text body message title subject description summary comment note prompt question " +
		"query pattern regex string str diff patch label exclude excludepattern ignore thought reason")},
	{usagePath, strings.Fields("path file filename dir directory folder source src destination attachment uri")},
}

func usageOf(name string, parent usage) usage {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "")
	if name == "" {
		return parent
	}
	for _, known := range usages {
		for _, ending := range known.endings {
			if strings.HasSuffix(name, ending) || strings.HasSuffix(strings.TrimSuffix(name, "s"), ending) {
				return known.usage
			}
		}
	}
	return usageUnknown
}

func decideEnvironment(root *tree.Node) Verdict {
	if problem := exposure(root, usageUnknown, 0); problem != "" {
		return denial(ruleEnvironment, "an argument %s", problem)
	}
	return noObjection
}

const (
	problemCarried = "carries a credential, or text too deeply encoded to check"
	problemNamed   = "names a file or variable that holds credentials"
	problemRun     = "runs a command that reads credentials or the environment"
)

// exposure says how a value exposes credentials, if it does.
func exposure(node *tree.Node, used usage, quoted int) string {
	used = usageOf(node.Key, used)
	if holdsCredential(node.Key) {
		return problemCarried
	}
	if node.Kind == tree.String {
		return textExposure(node, used, quoted)
	}
	if words := argumentVector(node); used == usageCommand && words != nil && !strings.EqualFold(node.Key, "commands") {
		if commandExposes(words, 0) {
			return problemRun
		}
		used = usageProse // the words have been read in their places
	}
	for i := range node.Children {
		if problem := exposure(&node.Children[i], used, quoted); problem != "" {
			return problem
		}
	}
	return ""
}

func argumentVector(node *tree.Node) (words []string) {
	for _, child := range node.Children {
		if node.Kind != tree.List || len(child.Children) > 0 {
			return nil
		}
		words = append(words, child.Text)
	}
	return words
}

func textExposure(node *tree.Node, used usage, quoted int) string {
	text := strings.TrimSpace(node.Text)
	oneWord := !strings.ContainsAny(text, " \t\n")
	switch {
	case holdsCredential(text), isNamedCredential(node.Key, text):
		return problemCarried
	case used == usageProse:
		return ""
	case (used == usagePath || oneWord || startsAsPath.MatchString(text)) && isCredentialFile(text, used == usagePath),
		oneWord && strings.Contains(text, "$") && secretReference.MatchString(text):
		return problemNamed
	case (used == usageCommand || used == usageUnknown && startsAsCommand.MatchString(text)) && scriptExposes(text, 0):
		return problemRun
	}
	if inner, ok := node.Inner(); ok && quoted < maxQuoted {
		return exposure(&inner, used, quoted+1)
	}
	return ""
}

// noSecrets has read nothing, so it finds credentials by their shape alone.
var noSecrets localSession

func holdsCredential(text string) bool {
	return noSecrets.leakIn(text) != leak{}
}

var (
	startsAsPath = lazyPattern(`^(?:[~.]*/|[A-Za-z]:\\)`)
	// credentialPlace matches the end of a clean path in lower case.
	credentialPlace = lazyPattern(`/(?:\.envrc|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.git-credentials|\.vault-token|\.htpasswd|\.dev\.vars|` +
		`\.ssh|\.ssh/(?:id_[^/.]*|[^/]*\*|[^/]*\.pem|[^/.]*key)|id_(?:rsa|dsa|ecdsa|ed25519)|\.gnupg(?:/.*)?|` +
		`\.aws|\.aws/(?:credentials|\*|sso/cache/.*)|\.kube/config|\.docker/config\.json|\.config/gh/hosts\.yml|\.cargo/credentials(?:\.toml)?|` +
		`\.azure/[^/]*token[^/]*|gcloud/(?:credentials|access_tokens)\.db|application_default_credentials\.json|credentials\.(?:tfrc\.)?json|` +
		`(?:[^/]*[._-])?(?:priv(?:ate)?)?key\.pem|(?:private|server|tls|ssl|client|master)\.key|[^/]+\.(?:p12|pfx)|` +
		`proc/[^/]+/(?:task/[^/]+/)?environ|etc/g?shadow|run/secrets(?:/.*)?)$`)
	templateName = lazyPattern(`(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema|pub|public|md|[jt]s)(?:$|[._-])`)
)

// maxOpenablePath is the longest path on any system: 32,767 UTF-16 units on Windows.
const maxOpenablePath = 3 * 32767

// isCredentialFile takes "prod.env" for a file only if it is certain to be a
// path, since process.env is none.
func isCredentialFile(name string, certain bool) bool {
	name = strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
	if strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://") {
		return false
	}
	if rest, isURL := strings.CutPrefix(name, "file:"); isURL {
		name, _, _ = strings.Cut(strings.ReplaceAll(rest, "#", "?"), "?")
	}
	name, _, _ = strings.Cut(ident.Unescape(name), "\x00")
	certain = certain || strings.Contains(name, "/")
	name = strings.TrimRight(path.Clean("/"+strings.TrimSuffix(name, "::$data")), ". ") // Windows ignores these endings
	if len(name) > maxOpenablePath {
		return false
	}
	base := path.Base(name)
	suffix, dotEnv := strings.CutPrefix(base, ".env")
	dotEnv = dotEnv && (suffix == "" || strings.ContainsAny(suffix[:1], "._-*~"))
	found := dotEnv || certain && strings.HasSuffix(base, ".env") || credentialPlace.MatchString(name)
	return found && !templateName.MatchString(base)
}

// isNamedCredential reports a value that only its name, such as "password", shows to be a credential.
func isNamedCredential(name, text string) (named bool) {
	const shortestName, readOfName = 3, 64
	if len(name) < shortestName || len(text) > maxPathBytes {
		return false
	}
	member := `"` + name[max(0, len(name)-readOfName):] + `":"` + text + `"`
	start := len(member) - len(text) - 1
	secret.Each(member, secret.Credential, func(m secret.Match) {
		named = named || m.End > start && m.Start <= start+len("Bearer ") && m.End >= len(member)-1
	})
	return named
}
