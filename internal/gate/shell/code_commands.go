package shell

import (
	"regexp"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// The parts of a call that starts a command which is spelled out, with no setting that changes what runs or where.
const (
	plainString  = `(?:'[^'\\\n]*'|"[^"\\\n]*")`
	plainList    = `\[\s*` + plainString + `(?:\s*,\s*` + plainString + `)*\s*,?\s*\]`
	plainSetting = `\s*,\s*(?:(?:check|capture_output|text|timeout)\s*=\s*\w+|std(?:out|err)\s*=\s*subprocess\.[A-Z]+)`
	pythonCall   = `\b(?:subprocess\.(?:run|call|check_call|check_output)|os\.system)\(\s*`
	nodeModule   = `require\(['"](?:node:)?child_process['"]\)`
)

const callMark = " \x00 "

var (
	stringOrComment = wordlist.Pattern(plainString + `|(?:#|//).*`)
	quotedString    = wordlist.Pattern(plainString)
	// The first group of a match is a list of arguments, and the second a line for the shell.
	plainCalls = map[string]func() *regexp.Regexp{
		"python": wordlist.Pattern(pythonCall + `(?:(` + plainList + `)(?:` + plainSetting + `)*|(` + plainString + `)(?:` + plainSetting + `|\s*,\s*shell\s*=\s*True)*)\s*\)`),
		"node": wordlist.Pattern(`(?:` + nodeModule + `\.)?\b(?:(?:execFileSync|spawnSync)\(\s*(` + plainString + `\s*,\s*` + plainList + `)|execSync\(\s*(` + plainString + `))` +
			`(?:\s*,\s*\{(?:\s*(?:stdio|encoding)\s*:\s*['"][\w-]+['"]\s*,?)*\s*\})?\s*\)`),
	}
	// plainImport gives the module no other name. Its groups are what else it imports.
	plainImport = wordlist.Pattern(`(?m)(\bimport (?:\w+, *)*)subprocess *(,|;|$)|\{\s*(?:(?:execSync|execFileSync|spawnSync)\s*,?\s*)+\}\s*=\s*` + nodeModule + ` *(?:;|$)`)
)

// runPlainCommands follows the commands that inline code starts, if all are spelled out and it runs nothing else.
func (c *call) runPlainCommands(code value) (out Flow, followed bool) {
	pattern := plainCalls[languageOfProgram(c.name)]
	if pattern == nil || code.Computed || lists().SurroundingSigns.Any(strings.Contains, strings.ToLower(code.text)) {
		return out, false
	}
	c.spend(parsingCost * len(code.text))
	calls := pattern().FindAllStringSubmatch(code.text, -1)
	marked := pattern().ReplaceAllString(code.text, callMark)
	parts := []string{plainImport().ReplaceAllString(marked, "$1$2")}
	for _, found := range calls {
		parts = append(parts, found[1]+found[2]) // what looks like a string may be code between two
	}
	allAreCode := strings.Count(stringOrComment().ReplaceAllString(marked, ""), callMark) == len(calls)
	if rest := strings.Join(parts, "\n"); len(calls) == 0 || !allAreCode || c.runsOtherCode(rest, strings.ToLower(rest)) {
		return out, false
	}
	in := c.in
	if in.text == code.text {
		in = value{}
	}
	defer func(source, text string) { c.source, c.text = source, text }(c.source, c.text)
	for _, found := range calls {
		var words []string
		for _, quoted := range quotedString().FindAllString(found[1]+found[2], -1) {
			words = append(words, quoted[1:len(quoted)-1])
		}
		line := words[0]
		if found[1] != "" {
			line = Join(words)
		}
		out = out.with(c.apart(func() value { return c.script(line, in) }).Flow)
	}
	return out, true
}
