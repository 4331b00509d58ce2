package gate

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// maxShells is how many commands inside commands are read. More count as exposure.
const maxShells = 8

const sensitiveName = `(?:\w*_)?(?:SECRET|TOKEN|PASSWORD|PASSWD|CREDENTIALS|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)\b`

var (
	secretReference = lazyPattern(`\$(?:\{|[Ee]nv:)?` + sensitiveName)
	secretName      = lazyPattern(`^` + sensitiveName + `$`)
	// codeExposure matches program text that reads a secret variable, or prints all.
	codeExposure = lazyPattern(`(?:\benv(?:iron)?(?:\.get)?|[Gg]etenv|\bENV)[.\[(]["']?` + sensitiveName +
		`|\b(?:print|log|dumps|stringify|dict|Println)\((?:os\.environ|process\.env|os\.Environ\(\))[,)]`)
	// tokenCommand matches commands whose output is a credential or the environment.
	tokenCommand = lazyPattern(`^(?:(?:set|export|export -p|declare -[px]+|printenv(?: -\S+| 2)?)$|gh auth token\b|gcloud auth .*print-\w+-token|` +
		`aws configure (?:export-credentials|get \S*(?:secret|token))|az account get-access-token|git credential fill|` +
		`security find-\w+-password|(?i:Get-ChildItem|gci|dir|ls) (?i:env):)`)
	// startsAsCommand spots a command in an argument whose name does not say so.
	startsAsCommand = lazyPattern(`^(?:printenv\b|env *\||(?:sudo|cat|grep|curl|scp|cp|base64|xxd|bash|sh|echo) )`)

	commandPrefixes = strings.Fields("sudo doas env time nohup exec command xargs then do else if while !")
	// mentioners take file names or prose, and show no file's content.
	mentioners     = strings.Fields("echo printf ls stat test [ [[ touch chmod chown")
	gitMentioners  = strings.Fields("commit check-ignore rm status tag")
	searchers      = strings.Fields("grep egrep rg ag")
	nameOnlyOption = lazyPattern(`^(?:--(?:exclude(?:-dir)?|ignore|message|title|body)|-i?name)(=|$)`)
)

// readsVariables reports whether text reads a secret variable, or prints all.
func readsVariables(text string) bool {
	return matchesLine(secretReference, text, "SECRET", "TOKEN", "PASSW", "CREDENTIALS", "KEY") ||
		matchesLine(codeExposure, text, "env", "Env", "ENV")
}

// matchesLine tries a pattern only on lines that hold one of the words it needs,
// since a plain search is far quicker.
func matchesLine(wanted pattern, text string, needed ...string) bool {
	for line := range strings.Lines(text) {
		if slices.ContainsFunc(needed, func(word string) bool { return strings.Contains(line, word) }) && wanted.MatchString(line) {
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
	return slices.ContainsFunc(splitCommands(script), func(words []string) bool { return commandExposes(words, depth) })
}

func commandExposes(words []string, depth int) bool {
	words, bareEnv := withoutPrefixes(words)
	if len(words) == 0 {
		return bareEnv
	}
	program, operands := path.Base(words[0]), words[1:]
	line, _, _ := strings.Cut(program+" "+strings.Join(operands, " "), " >")
	if tokenCommand.MatchString(strings.TrimSpace(line)) || program == "printenv" && slices.ContainsFunc(operands, secretName.MatchString) {
		return true
	}
	mentions := slices.Contains(mentioners, program) || program == "git" && len(operands) > 0 && slices.Contains(gitMentioners, operands[0])
	patternAt := -1
	if slices.Contains(searchers, program) && !slices.ContainsFunc(operands, func(word string) bool { return word == "-f" || strings.HasPrefix(word, "-e") }) {
		patternAt = 1 + slices.IndexFunc(operands, func(word string) bool { return !strings.HasPrefix(word, "-") })
	}
	for i, word := range words {
		before := words[max(0, i-1)]
		option := nameOnlyOption().FindStringSubmatch(before)
		switch {
		case strings.Contains(word, "$(") || strings.Contains(word, "`"):
			if scriptExposes(word, depth+1) {
				return true
			}
		case before != "<" && (mentions || i == patternAt && i > 0 || i > 0 && option != nil && option[1] == "" || nameOnlyOption.MatchString(word)):
		case before == ">" || program == "cp" && i == len(words)-1: // written, not read
		case wordExposes(word, depth):
			return true
		}
	}
	return false
}

func wordExposes(word string, depth int) bool {
	name := word[strings.LastIndexAny(word, "=@:")+1:]
	if strings.Contains(word, "://") {
		name = word
	}
	if !strings.ContainsAny(word, " \t\n(;|<") {
		return readsVariables(word) || isCredentialFile(name, dashedOrStaged(name))
	}
	return startsAsPath.MatchString(name) && isCredentialFile(name, true) || scriptExposes(word, depth+1)
}

// dashedOrStaged tells "prod.env" from a field such as "self.env".
func dashedOrStaged(name string) bool {
	stem := strings.TrimSuffix(name, ".env")
	return strings.Contains(stem, "-") || slices.Contains([]string{"prod", "production", "staging", "dev", "local", "secret", "secrets", "*"}, stem)
}

// withoutPrefixes drops what stands before a command's program.
func withoutPrefixes(words []string) (rest []string, endsInEnv bool) {
	for i, word := range words {
		switch name, value, assigns := strings.Cut(word, "="); {
		case slices.Contains(commandPrefixes, path.Base(word)):
			endsInEnv = path.Base(word) == "env"
		case word == "=": // an assignment in a program
			return words[i:], false
		case endsInEnv && word == ">":
			return nil, true
		case i > 0 && strings.HasPrefix(word, "-") && !assigns:
		case !assigns || name == "" || strings.ContainsAny(word, " `(") || isCredentialFile(value, false):
			return words[i:], false
		}
	}
	return nil, endsInEnv
}

// splitCommands cuts text into commands and their words, with quotes and comments
// removed. A redirection is a word of its own.
func splitCommands(script string) (commands [][]string) {
	var (
		words []string
		word  strings.Builder
		quote rune
		// substituted is true in a command that began with "$(".
		substituted bool
	)
	endWord := func() {
		if word.Len() > 0 {
			words = append(words, word.String())
			word.Reset()
		}
	}
	for i, c := range script + "\n" {
		switch {
		case quote == '#' && c != '\n':
		case quote != 0 && quote != '#' && c != quote:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			quote ^= c
		case c == '#' && word.Len() == 0:
			quote = c
		case strings.ContainsRune(";|&\n()`", c):
			endWord()
			inCall := c == ')' && len(words) == 1 && (words[0] == "env" || words[0] == "set") && !substituted
			if substituted = i > 0 && script[i-1] == '$'; len(words) > 0 && !inCall { // print(env) runs no command
				commands = append(commands, words)
			}
			words, quote = nil, 0
		case c == '<' || c == '>':
			endWord()
			words = append(words, string(c))
		case c == ',' || unicode.IsSpace(c):
			endWord()
		default:
			word.WriteRune(c)
		}
	}
	if endWord(); len(words) > 0 { // a quote was left open
		commands = append(commands, words)
	}
	return commands
}
