package shell

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var (
	// answerWords finds "vouchgate approve" and its like, however a language quotes or separates the words.
	answerWords = wordlist.Pattern(`(?i)vouchgate(?:\.exe)?[^\w./-]+(?:--home(?:=|[^\w./-]+)\S+[^\w./-]+|Space\W+)*(?:approve|allow\W+(?:Space\W+)?(?:add|remove|-))`)
	// answerArguments finds the same after the program has been given another name.
	answerArguments = wordlist.Pattern(`(?i)\bapprove\s+(?:--\S+\s+)*Q-[0-9a-f]{8}\b|\sallow\s+add\s`)
	// liftWords finds the commands that lift a refusal and need no terminal.
	liftWords = wordlist.Pattern(`(?i)vouchgate(?:\.exe)?[^\w./-]+(?:--home(?:=|[^\w./-]+)\S+[^\w./-]+)*(?:pins\W+(?:accept|forget)|session\W+reset)`)
)

// MayAnswer reports whether code in any language has the words of an [Answer], unless it is a command that only reads.
func MayAnswer(code string) bool {
	return strings.Contains(strings.ToLower(code), "vouchgate") && answerWords().MatchString(code) && !onlyReads(code)
}

// MayLiftGuard is the same for accepting pinned tools and resetting a session.
func MayLiftGuard(code string) bool {
	return strings.Contains(strings.ToLower(code), "vouchgate") && liftWords().MatchString(code) && !onlyReads(code)
}

func onlyReads(command string) bool {
	actions := new(History).Analyze(command, "").Actions
	return len(actions) > 0 && !slices.ContainsFunc(actions, func(a Action) bool { return a.Op != Read })
}

// vouchgate lets only the commands that are known to change nothing pass.
func vouchgate(c *call) value {
	first, second := c.operand(0).text, c.operand(1).text
	showsHelp := len(c.operands) == 0 || len(c.options) == 1 && c.has("--help -h")
	switch {
	case showsHelp, among(first, "scan doctor version help demo eval completion why"):
	case among(first, "audit policy pins session allow") && (second == "" || among(second, "list show diff verify check explain export prove draft suggest test")):
	case among(first, "approve allow"):
		c.add(Action{Op: Answer, Target: c.source})
	default:
		c.add(Action{Op: Guard, Target: c.source, Name: first})
	}
	return c.output()
}

// answersIn notes an [Answer] in text that is run, but that cannot be followed.
func (a *analysis) answersIn(text string) {
	a.spend(len(text))
	if strings.Contains(strings.ToLower(text), "vouchgate") && answerWords().MatchString(text) {
		a.add(Action{Op: Answer, Target: a.source})
	}
}

// typesAnswer looks into what a program is given to type or run in a terminal of its own.
func (c *call) typesAnswer() {
	if !lists().Terminals.Has(c.name) {
		return
	}
	typed := c.join(append(slices.Clip(c.args), c.in))
	c.answersIn(typed.text)
	c.spend(len(c.source))
	if answerArguments().MatchString(typed.text) || typed.Computed && strings.Contains(c.source, "vouchgate why") {
		c.add(Action{Op: Answer, Target: c.source})
	}
}

// wrapsAnswer reports whether arguments start with the words of an [Answer].
func wrapsAnswer(args []value) bool {
	return len(args) > 2 && among(args[1].text, "approve allow --home") && programName(args[0].text) == "vouchgate"
}
