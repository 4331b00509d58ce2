package operator

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxShells is how many commands inside commands are read. More count as exposure.
const maxShells = 8

const sensitiveName = `(?:\w*_)?(?:SECRET|TOKEN|PASSWORD|PASSWD|CREDENTIALS|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)\b`

var (
	secretReference = wordlist.Pattern(`\$(?:\{|[Ee]nv:)?` + sensitiveName)
	secretName      = wordlist.Pattern(`^` + sensitiveName + `$`)
	// codeExposure matches program text that reads a secret variable, or prints all.
	codeExposure = wordlist.Pattern(`(?:\benv(?:iron)?(?:\.get)?|[Gg]etenv|\bENV)[.\[(]["']?` + sensitiveName +
		`|\b(?:print|log|dumps|stringify|dict|Println)\((?:os\.environ|process\.env|os\.Environ\(\))[,)]`)
	// tokenCommand matches commands whose output is a credential or the environment.
	tokenCommand = wordlist.Pattern(`^(?:(?:set|export|export -p|declare -[px]+|printenv(?: -\S+)?)$|gh auth token\b|gcloud auth .*print-\w+-token|` +
		`aws configure (?:export-credentials|get \S*(?:secret|token))|az account get-access-token|git credential fill|` +
		`security find-\w+-password|(?i:Get-ChildItem|gci|dir|ls) (?i:env):)`)
	// startsAsCommand spots a command in an argument whose name does not say so.
	startsAsCommand = wordlist.Pattern(`^(?:printenv\b|env *\||(?:sudo|cat|grep|curl|scp|cp|base64|xxd|bash|sh|echo) )`)
)

// readsVariables reports whether text reads a secret variable, or prints all.
func readsVariables(text string) bool {
	return matchesLine(secretReference, text, "SECRET", "TOKEN", "PASSW", "CREDENTIALS", "KEY") ||
		matchesLine(codeExposure, text, "env", "Env", "ENV")
}

// matchesLine tries a pattern only on lines that hold one of the words it needs,
// since a plain search is far quicker.
func matchesLine(wanted func() *regexp.Regexp, text string, needed ...string) bool {
	for line := range strings.Lines(text) {
		if slices.ContainsFunc(needed, func(word string) bool { return strings.Contains(line, word) }) && wanted().MatchString(line) {
			return true
		}
	}
	return false
}

// scriptExposes reads shell or program text.
func scriptExposes(script string, depth int) bool {
	if depth > maxShells || readsVariables(script) {
		return true
	}
	return slices.ContainsFunc(shell.Commands(script), func(c shell.Command) bool { return commandExposes(c, depth) })
}

func commandExposes(c shell.Command, depth int) bool {
	exposes := func(word string) bool { return wordExposes(word, depth) }
	words, bareEnv := withoutPrefixes(c.Words)
	if bareEnv || slices.ContainsFunc(c.Inputs, exposes) {
		return true
	}
	if len(words) == 0 {
		return false
	}
	if printsCredentials(path.Base(words[0]), words[1:]) {
		return true
	}
	onlyNamed := namesOnly(words)
	for i, word := range words {
		holdsCommand := strings.Contains(word, "$(") || strings.Contains(word, "`")
		if (holdsCommand || !onlyNamed(i)) && exposes(word) {
			return true
		}
	}
	return false
}

func printsCredentials(program string, operands []string) bool {
	return tokenCommand().MatchString(strings.TrimSpace(program+" "+strings.Join(operands, " "))) ||
		program == "printenv" && slices.ContainsFunc(operands, secretName().MatchString)
}

// namesOnly returns a test of whether a command's word at a position is not read as a file.
func namesOnly(words []string) func(position int) bool {
	known, program, operands := lists(), path.Base(words[0]), words[1:]
	isGitMention := program == "git" && len(operands) > 0 && known.GitMentioners.Has(operands[0])
	if isGitMention || known.Mentioners.Has(program) {
		return func(int) bool { return true }
	}
	unread := -1
	givesPattern := func(word string) bool { return word == "-f" || strings.HasPrefix(word, "-e") }
	switch {
	case program == "cp":
		unread = len(operands) // its target
	case known.Searchers.Has(program) && !slices.ContainsFunc(operands, givesPattern):
		unread = 1 + slices.IndexFunc(operands, func(word string) bool { return !strings.HasPrefix(word, "-") })
	}
	return func(i int) bool {
		option, _, _ := strings.Cut(words[i], "=")
		return known.NameOptions.Has(option) || i > 0 && (i == unread || known.NameOptions.Has(words[i-1]))
	}
}

func wordExposes(word string, depth int) bool {
	if strings.ContainsAny(word, " \t\n(;|<`") {
		name := fileIn(word)
		return startsAsPath().MatchString(name) && isCredentialFile(name, true) || scriptExposes(word, depth+1)
	}
	for item := range strings.SplitSeq(word, ",") { // a list in a program, or in PowerShell
		if name := fileIn(item); isCredentialFile(name, dashedOrStaged(name)) {
			return true
		}
	}
	return readsVariables(word)
}

// fileIn returns the file of "f=@file" or "HEAD:file".
func fileIn(word string) string {
	if strings.Contains(word, "://") {
		return word
	}
	return word[strings.LastIndexAny(word, "=@:")+1:]
}

// dashedOrStaged tells "prod.env" from a field such as "self.env".
func dashedOrStaged(name string) bool {
	stem := strings.TrimSuffix(name, ".env")
	return strings.Contains(stem, "-") || lists().Stages.Has(stem)
}

// withoutPrefixes drops what stands before a command's program.
func withoutPrefixes(words []string) (rest []string, endsInEnv bool) {
	for i, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		isPlainAssignment := assigns && name != "" && !strings.ContainsAny(word, " `(")
		switch {
		case lists().Prefixes.Has(path.Base(word)):
			endsInEnv = path.Base(word) == "env"
		case i > 0 && strings.HasPrefix(word, "-") && !assigns:
		case !isPlainAssignment || isCredentialFile(value, false):
			return words[i:], false
		}
	}
	return nil, endsInEnv
}
