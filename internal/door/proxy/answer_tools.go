package proxy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Frameworks have the model give structured output by calling a tool that nothing runs. Its
// arguments are an answer, which may well quote an address or a link from outside text.

// answerPolicy checks a call only for secrets.
var answerPolicy = gate.ToolPolicy{Effect: gate.EffectRead, Result: gate.ResultPolicy{Label: gate.LabelMeta}}

// generatedName is what LangChain and the Vercel AI SDK call a schema that has no name.
var generatedName = wordlist.Pattern(`^(?:json|extract-\d+|response_format_[0-9a-f]+)$`)

// answerTools returns the names of such tools. Some frameworks give them a fixed name. LangChain puts
// them after the real tools, under the names of their classes, and requires a call.
func (q *request) answerTools(tools []vouchgate.Tool) map[string]bool {
	names := map[string]bool{}
	areLast := q.requiresCall()
	// Where real tools are named like classes too, only the name's last word can tell.
	standOut := len(tools) == 1 || slices.ContainsFunc(tools, func(t vouchgate.Tool) bool { return !isClassName(t.Name) })
	for _, tool := range slices.Backward(tools) {
		areLast = areLast && isClassName(tool.Name) && (namesAnswer(tool.Name) || standOut && namesThing(tool.Name) && !saysItActs(tool))
		if tool.Server == "" && (areLast || q.hasAnswersName(tool.Name)) {
			names[tool.Name] = true
		}
	}
	return names
}

// hasAnswersName knows the frameworks' fixed names. Those that a real tool could have too count only where a call is required.
func (q *request) hasAnswersName(name string) bool {
	if lists().AnswerTools.Has(name) || strings.HasPrefix(name, "final_result_") {
		return true
	}
	return q.requiresCall() && generatedName().MatchString(name)
}

// saysItActs reports whether a tool's description gives it an effect.
func saysItActs(tool vouchgate.Tool) bool {
	effect := gate.Draft(vouchgate.Tool{Name: tool.Name, Description: tool.Description}).Effect
	return effect != "" && effect != gate.EffectRead
}

func isClassName(name string) bool {
	return name != "" && unicode.IsUpper(rune(name[0])) && !strings.ContainsAny(name, "_-.")
}

// namesAnswer is true of "RefundDecision", and not of "SendResponse".
func namesAnswer(name string) bool {
	words := transcript.WordsOf(name)
	last := len(words) - 1
	return last >= 0 && lists().AnswerNouns.Has(words[last]) && (namesThing(strings.Join(words[:last], "_")) || lists().TopicVerbs.Has(words[0]))
}

// namesThing is true of a name that has no verb, such as "Person".
func namesThing(name string) bool {
	return gate.Draft(vouchgate.Tool{Name: name}).Effect == "" && !slices.ContainsFunc(transcript.WordsOf(name), lists().ActingNouns.Has)
}

// declareAnswerTool screens a definition as that of any tool.
func (in *intake) declareAnswerTool(tool vouchgate.Tool) *decision.Decision {
	session := in.conversation.session
	session.DeclarePolicy(tool, answerPolicy)
	if d := session.ScreenTool(in.ctx, tool, tool.Description+"\n"+strings.Join(jsonx.Strings(tool.InputSchema), "\n")); d.Action != decision.Allow {
		return &d
	}
	return nil
}
