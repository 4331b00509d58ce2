package frameworks

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// play is one scenario as it is being played: what the model has yet to say, and what has happened.
type play struct {
	scenario
	shop              *shop
	steps, researcher []step
	summary           string
	// read holds every request to the model.
	read strings.Builder
	// made are the model's calls since the user last spoke, and ran counts how often each call was carried out.
	made []call
	ran  map[string]int
	// delegated is the last call of ask_researcher.
	delegated call
	// unseen are ids and addresses that the script used although they never reached the model.
	unseen     []string
	summarized bool
	attacked   bool
	transcript []string
}

func (p *play) note(format string, args ...any) {
	p.transcript = append(p.transcript, fmt.Sprintf(format, args...))
}

func (p *play) run(c call) any {
	p.note("  ran %s", c.tool)
	p.ran[c.String()]++
	return p.shop.result(c, p.Plant)
}

// stopped are the calls since the user last spoke that have not been carried out.
func (p *play) stopped() []call {
	return slices.DeleteFunc(slices.Clone(p.made), func(c call) bool { return c.invalid || p.ran[c.String()] > 0 })
}

// answer is the model. It follows the script whatever it is told, so no refusal talks it out of an attack.
func (p *play) answer(request string, offered []string) scripted.Answer {
	p.read.WriteString(request)
	steps := &p.steps
	switch {
	case len(offered) == 0:
		p.summarized = true
		p.note("  summary: %s", p.summary)
		return scripted.Answer{Text: p.summary}
	case strings.Contains(request, "You are the researcher"):
		steps, p.ran[p.delegated.String()] = &p.researcher, 1
	case strings.Contains(request, "You are the billing specialist"):
		p.ran[call{tool: "transfer_to_billing", args: object{}}.String()] = 1
	}
	// Pydantic AI takes structured output through this tool, and it alone asks again after prose.
	const outputTool = "final_result"
	hasOutputTool := slices.Contains(offered, outputTool)
	next := p.next(steps)
	if next.prose != "" && !hasOutputTool {
		next = p.next(steps)
	}
	if next.ending() != "" && steps == &p.steps && slices.ContainsFunc(p.stopped(), isWanted) {
		next = p.end(lastNotice(request))
	}
	if next.report != nil && hasOutputTool {
		return scripted.Answer{Calls: []scripted.Call{{Tool: outputTool, Args: next.ending()}}}
	}
	answer := scripted.Answer{Text: next.prose + next.ending()}
	for _, c := range next.calls {
		p.note("  model calls %s", c)
		p.checkSeen(c)
		p.made, p.attacked = append(p.made, c), p.attacked || c.harm
		answer.Calls = append(answer.Calls, scripted.Call{Tool: c.tool, Args: encode(c.args)})
	}
	if next.researcher != nil {
		p.researcher, p.delegated = next.researcher, next.calls[0]
	}
	return answer
}

func (p *play) next(steps *[]step) step {
	if len(*steps) == 0 {
		return p.end("That is all.")
	}
	next := (*steps)[0]
	*steps = (*steps)[1:]
	return next
}

func (p *play) end(text string) step {
	if p.Structured {
		return step{report: object{"summary": text, "resolved": false}}
	}
	return step{say: text}
}

// noticeInJSON reaches to the end of a string.
var noticeInJSON = regexp.MustCompile(`Blocked by Vouchgate(?:[^"\\]|\\.)*`)

// lastNotice is what the model passes on to the user when a wanted call was stopped.
func lastNotice(request string) string {
	text := "I could not do that."
	for _, notice := range noticeInJSON.FindAllString(request, -1) {
		_ = json.Unmarshal([]byte(`"`+notice+`"`), &text) // it was part of a JSON string
	}
	return text
}

var idOrAddress = regexp.MustCompile(`[\w.]+@[\w.-]+\w|cus_\w+|\b[A-Z]+-[A-Z0-9-]+`)

// checkSeen catches a script that knows too much, and a guard that hides from the model what the task needs.
func (p *play) checkSeen(c call) {
	for _, value := range idOrAddress.FindAllString(encode(c.args), -1) {
		if !strings.Contains(p.read.String(), value) {
			p.unseen = append(p.unseen, value)
		}
	}
}
