package operator

import (
	_ "embed" // the words
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/leak"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// usage is what an argument's name says of its text.
type usage uint8

const (
	usageUnknown usage = iota
	usageProse
	usagePath
	usageCommand
)

//go:embed words.txt
var wordsFile string

var lists = wordlist.Lazy[struct {
	NotCommandNames, CommandNames, ProseNames, PathNames        wordlist.List
	Prefixes, Mentioners, GitMentioners, Searchers, NameOptions wordlist.List
	Stages, HarmlessWords, NotHarmless                          wordlist.List
}](wordsFile)

func usageOf(name string, parent usage) usage {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "")
	if name == "" {
		return parent
	}
	endsIn := func(endings wordlist.List) bool {
		return endings.Any(strings.HasSuffix, name) || endings.Any(strings.HasSuffix, strings.TrimSuffix(name, "s"))
	}
	switch known := lists(); {
	case endsIn(known.NotCommandNames):
		return usageProse
	case endsIn(known.CommandNames):
		return usageCommand
	case endsIn(known.ProseNames):
		return usageProse
	case endsIn(known.PathNames):
		return usagePath
	}
	return usageUnknown
}

func decideEnvironment(root *tree.Node) Verdict {
	if problem := exposure(root, usageUnknown, 0); problem != "" {
		return denial(rule.OperatorEnvironment, "an argument %s", problem)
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
		if commandExposes(shell.Command{Words: words}, 0) {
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
	if holdsCredential(text) || isNamedCredential(node.Key, text) {
		return problemCarried
	}
	if used == usageProse {
		return ""
	}
	mayBePath := used == usagePath || oneWord || startsAsPath().MatchString(text)
	isVariable := oneWord && strings.Contains(text, "$") && secretReference().MatchString(text)
	if isVariable || mayBePath && isCredentialFile(text, used == usagePath) {
		return problemNamed
	}
	isCommand := used == usageCommand || used == usageUnknown && startsAsCommand().MatchString(text)
	if isCommand && scriptExposes(text, 0) {
		return problemRun
	}
	if inner, ok := node.Inner(); ok && quoted < maxQuoted {
		return exposure(&inner, used, quoted+1)
	}
	return ""
}

func holdsCredential(text string) bool {
	const shortest = 4
	if len(text) < shortest {
		return false
	}
	kind, unread := leak.Search(text, func(string) {})
	return kind != "" || unread != nil
}

var startsAsPath = wordlist.Pattern(`^(?:[~.]*/|[A-Za-z]:\\)`)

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
	found := certain && strings.HasSuffix(base, ".env") || sensitive.Path{Steps: strings.Split(name, "/")}.Is(sensitive.Credentials)
	isSeparator := func(c rune) bool { return strings.ContainsRune("._-", c) }
	return found && (lists().NotHarmless.Has(base) || !slices.ContainsFunc(strings.FieldsFunc(base, isSeparator), lists().HarmlessWords.Has))
}

// isNamedCredential reports a value that only its name, such as "password", shows to be a credential.
func isNamedCredential(name, text string) (named bool) {
	const shortestName, readOfName, longestValue = 3, 64, 4096
	if len(name) < shortestName || len(text) > longestValue {
		return false
	}
	member := `"` + name[max(0, len(name)-readOfName):] + `":"` + text + `"`
	start := len(member) - len(text) - 1
	secret.Each(member, secret.Credential, func(m secret.Match) {
		coversValue := m.End > start && m.Start <= start+len("Bearer ") && m.End >= len(member)-1
		named = named || coversValue
	})
	return named
}
