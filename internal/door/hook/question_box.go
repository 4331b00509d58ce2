package hook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// maxChoices bounds the questions in one box, the options of each, and the answers to it.
const maxChoices = 16

// questionTools are the built-in tools whose result is what the user chose or typed.
var questionTools = map[Host]string{
	ClaudeCode: "AskUserQuestion", Codex: "request_user_input", Gemini: "ask_user", Copilot: "AskUserQuestion", OpenCode: "question",
}

// question is one that the agent asked in the host's box, with the user's answer.
type question struct {
	id, text        string
	options, chosen []option
	// several is true if more than one option can be chosen.
	several bool
	secret  bool
	typed   string
}

type option struct{ label, description string }

// answeredQuestions returns none for a result in a form that it does not know.
func (e *event) answeredQuestions() []question {
	questions := questionsIn(e.call.Args)
	text := e.output.result.Text
	result := jsonx.ParseShallow([]byte(cmp.Or(string(e.output.result.Data), text)))
	answers := jsonx.ParseShallow(result.Get("answers"))
	for i := range questions {
		q := &questions[i]
		switch e.host {
		case ClaudeCode:
			q.takeFromClaudeCode(result, answers)
		case Codex:
			given, _ := jsonx.ParseList(answers.At(q.id, "answers"), maxChoices)
			for _, answer := range given {
				q.take(strings.TrimPrefix(jsonx.Unquote(answer), "user_note: "))
			}
		case Gemini:
			q.take(answers.TextAt(strconv.Itoa(i)))
		case Copilot:
			if start, answer, _ := strings.Cut(text, ": "); len(questions) == 1 && (start == "User selected" || start == "User responded") {
				q.take(answer)
			}
		case OpenCode:
			q.take(openCodeAnswer(text, questions, i))
		case Cursor:
		}
	}
	if typed := result.TextAt("response"); typed != "" && e.host == ClaudeCode && !result.Has("afkTimeoutMs") {
		questions = append(questions, question{typed: typed})
	}
	return slices.DeleteFunc(questions, func(q question) bool { return q.secret })
}

func questionsIn(args []byte) (questions []question) {
	list := jsonx.ParseShallow(args).Get("questions")
	if list == nil {
		list = jsonx.ListOf(args) // Copilot asks one at a time
	}
	items, err := jsonx.ParseList(list, maxChoices)
	if err != nil {
		return nil
	}
	for _, item := range items {
		o := jsonx.ParseShallow(item)
		q := question{id: o.TextAt("id"), text: o.TextAt("question"), several: o.Flag("multiSelect") || o.Flag("multiple"), secret: o.Flag("isSecret")}
		options := slices.Concat(o.Items("options"), o.Items("choices"))
		if o.Err != nil || len(options) > maxChoices {
			return nil // an option that is not known would pass for the user's own words
		}
		for _, raw := range options {
			if fields := jsonx.ParseShallow(raw); isString(raw) {
				q.options = append(q.options, option{label: jsonx.Unquote(raw)})
			} else {
				q.options = append(q.options, option{fields.TextAt("label"), fields.TextAt("description")})
			}
		}
		questions = append(questions, q)
	}
	return questions
}

func (q *question) takeFromClaudeCode(result, answers *jsonx.Object) {
	if result.Has("afkTimeoutMs") || result.At("annotations", q.text, "unanswered") != nil {
		return
	}
	if answer := answers.TextAt(q.text); answer != "[No preference]" {
		q.take(answer)
	}
	q.take(result.TextAt("annotations", q.text, "notes"))
}

// take notes the options that an answer names, joined by commas. The rest was typed.
func (q *question) take(answer string) {
	for range q.options {
		var longest option
		for _, o := range q.options {
			named := answer == o.label || q.several && strings.HasPrefix(answer, o.label+", ")
			if named && len(o.label) > len(longest.label) {
				longest = o
			}
		}
		if longest.label == "" {
			break
		}
		if slices.ContainsFunc(q.options, func(o option) bool { return o.label == longest.label && o != longest }) {
			longest.description = "" // either may have been chosen
		}
		q.chosen, answer = append(q.chosen, longest), strings.TrimPrefix(answer[len(longest.label):], ", ")
	}
	q.typed = strings.TrimSpace(q.typed + "\n" + answer)
}

// openCodeAnswer takes an answer from a sentence with "question"="answer" for each. Nothing is
// escaped there, so a sentence that can be read in two ways gives none.
func openCodeAnswer(text string, questions []question, i int) string {
	const joint = `"="`
	if !strings.HasPrefix(text, "User has answered your questions: ") || strings.Count(text, joint) != len(questions) {
		return ""
	}
	end := `". You can now continue with the user's answers in mind.`
	if i+1 < len(questions) {
		end = `", "` + questions[i+1].text
	}
	answer, found := strings.CutSuffix(strings.Split(text, joint)[i+1], end)
	if !found || answer == "Unanswered" {
		return ""
	}
	return answer
}
