package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/policy"
)

const kim, lee = "kim@one.example", "lee@two.example"

// afterNotes is a conversation in which a file has named two addresses, and nobody has asked for mail.
func afterNotes(t *testing.T, host Host, tools ...string) *conversation {
	t.Helper()
	c := newConversation(t)
	c.config.Host, c.transcript = host, filepath.Join(t.TempDir(), "transcript")
	c.config.Open = func(profiles ...string) (*vouchgate.Guard, error) {
		p, err := policy.Parse("test", []byte("version: 1\ngate: {"+strings.Join(tools, ", ")+"}"))
		if err == nil {
			err = p.UseProfiles(profiles...)
		}
		if err != nil {
			return nil, err
		}
		return vouchgate.New(vouchgate.WithPolicy(p))
	}
	c.send("SessionStart", `"source":"startup"`)
	c.prompt("What is in the notes?")
	c.finish(c.newCall("notes", "{}"), "The reviewers are "+kim+" and "+lee+".")
	return c
}

func (c *conversation) prompt(text string) {
	c.Helper()
	c.send("UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, text))
}

// wantMailOnlyTo tries both addresses.
func (c *conversation) wantMailOnlyTo(allowed ...string) {
	c.Helper()
	tool := map[Host]string{Gemini: "mcp_m_send_email", Copilot: "m-send_email", OpenCode: "m_send_email", Cursor: "MCP:send_email"}[c.config.Host]
	if tool == "" {
		tool = "mcp__m__send_email"
	}
	for _, address := range []string{kim, lee} {
		reply := c.send("PreToolUse", c.newCall(tool, `{"to":"`+address+`"}`))
		if passed := !strings.Contains(reply, "Vouchgate"); passed != strings.Contains(strings.Join(allowed, " "), address) {
			c.Errorf("%s, with %q allowed: %s", address, allowed, reply)
		}
	}
}

func (c *conversation) dialog(tool, args, response string) {
	c.Helper()
	call := c.newCall(tool, args)
	c.send("PreToolUse", call)
	c.send("PostToolUse", call+`,"tool_response":`+response)
}

func quoted(text string) string { return string(jsonx.Encode(text)) }

const offer = `"The notes also name ` + lee + `.\nShall I email ` + kim + `?"`

func TestAYesTakesUpTheAgentsLastWords(t *testing.T) {
	for host, end := range map[Host][2]string{
		ClaudeCode: {"Stop", "last_assistant_message"}, Codex: {"Stop", "last_assistant_message"}, OpenCode: {"Stop", "last_assistant_message"},
		Gemini: {"AfterAgent", "prompt_response"}, Cursor: {"afterAgentResponse", "text"},
	} {
		t.Run(string(host), func(t *testing.T) {
			c := afterNotes(t, host)
			c.send(end[0], `"`+end[1]+`":`+offer)
			c.wantMailOnlyTo()
			c.prompt("yes please")
			c.wantMailOnlyTo(kim)
		})
	}
}

func TestASubagentOffersTheUserNothing(t *testing.T) {
	c := afterNotes(t, ClaudeCode)
	c.send("Stop", `"agent_id":"a","last_assistant_message":`+offer)
	c.prompt("yes please")
	c.wantMailOnlyTo()
}

func TestCopilotsLastWordsAreInTheEndOfItsTranscript(t *testing.T) {
	said := `{"type":"assistant.message","data":{"toolRequests":[],"content":` + offer + "}}\n"
	for name, test := range map[string]struct{ transcript, allowed string }{
		"last":            {strings.Repeat("{}\n", maxTailBytes) + said + strings.Repeat(" ", maxTailBytes-len(said)-1), kim},
		"too far back":    {said + strings.Repeat(" ", maxTailBytes), ""},
		"an earlier turn": {said + `{"type":"user.message"}`, ""},
		"before a call":   {strings.Replace(said, "[]", "[{}]", 1), ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := afterNotes(t, Copilot)
			c.send("Stop", `"stop_reason":"end_turn"`)
			if err := os.WriteFile(c.transcript, []byte(test.transcript), 0o600); err != nil {
				t.Fatal(err)
			}
			c.prompt("yes please")
			c.wantMailOnlyTo(test.allowed)
		})
	}
}

func TestAFaultNeverKeepsTheAgentFromStopping(t *testing.T) {
	c := newConversation(t)
	c.config.Open = func(...string) (*vouchgate.Guard, error) { panic("broken") }
	if reply, err := c.try("Stop", `"last_assistant_message":"Done."`); err != nil || reply.Output != nil || reply.Failure == nil {
		t.Errorf("got %+v, %v", reply, err)
	}
}

const (
	whom = "Shall I email " + kim + " or " + lee + "?"
	box  = `{"questions":[{"id":"q","question":"` + whom + `","multiSelect":true,"options":[
		{"label":"First, alone","description":"Email ` + kim + `"},{"label":"Second","description":"Email ` + lee + `"}]}]}`
	choseFirst = `{"answers":{"` + whom + `":"First, alone"}}`
)

func TestOnlyTheChosenOptionIsTheUsersWord(t *testing.T) {
	for host, answer := range map[Host]string{
		ClaudeCode: choseFirst,
		Codex:      quoted(`{"answers":{"q":{"answers":["First, alone"]}}}`),
		Gemini:     `{"llmContent":` + quoted(`{"answers":{"0":"First, alone"}}`) + `}`,
		Copilot:    `{"text_result_for_llm":"User selected: First, alone"}`,
		OpenCode:   quoted(`User has answered your questions: "` + whom + `"="First, alone". You can now continue with the user's answers in mind.`),
	} {
		t.Run(string(host), func(t *testing.T) {
			c := afterNotes(t, host)
			c.dialog(questionTools[host], box, answer)
			c.wantMailOnlyTo(kim)
		})
	}
}

func TestAnswersInAQuestionBox(t *testing.T) {
	const ask, closed = "AskUserQuestion", "Shall I email " + kim + "?"
	answer := func(question, text string) string { return `{"answers":{"` + question + `":"` + text + `"}}` }
	labelled := func(question string, labels ...string) string {
		return `{"questions":[{"question":"` + question + `","options":[{"label":"` + strings.Join(labels, `"},{"label":"`) + `"}]}]}`
	}
	with := func(object, member string) string { return "{" + member + "," + object[1:] }
	many := strings.Split(strings.Repeat("Other,", maxChoices-1)+"Yes", ",")
	for name, test := range map[string]struct{ tool, args, response, allowed string }{
		"several":            {ask, box, answer(whom, "Second, First, alone"), kim + lee},
		"left to the user":   {ask, strings.Replace(box, "Email "+kim, "Email "+kim+", and you can email "+lee, 1), choseFirst, kim},
		"typed":              {ask, box, answer(whom, "email "+lee), lee},
		"typed, no choice":   {ask, box, answer(whom, "none of these"), ""},
		"a note":             {ask, box, with(choseFirst, `"annotations":{"`+whom+`":{"notes":"and email `+lee+`"}}`), kim + lee},
		"yes":                {ask, labelled(closed, "Yes", "No"), answer(closed, "Yes"), kim},
		"no":                 {ask, labelled(closed, "Yes", "No"), answer(closed, "No"), ""},
		"not yet":            {ask, labelled(closed, "Yes", "Not yet"), answer(closed, "Not yet"), ""},
		"something else":     {ask, labelled(closed, "Yes", "Show the draft"), answer(closed, "Show the draft"), ""},
		"one of two yeses":   {ask, labelled(whom, "Yes, email "+kim, "Yes, both"), answer(whom, "Yes, email "+kim), kim},
		"most options":       {ask, labelled(closed, many...), answer(closed, "Yes"), kim},
		"too many options":   {ask, labelled(closed, append(many, "No")...), answer(closed, "Yes"), ""},
		"user away":          {ask, box, with(choseFirst, `"afkTimeoutMs":60000`), ""},
		"skipped":            {ask, box, with(choseFirst, `"annotations":{"`+whom+`":{"unanswered":"skipped"}}`), ""},
		"model's own answer": {ask, with(box, choseFirst[1:len(choseFirst)-1]), choseFirst, ""},
		"an MCP tool":        {"mcp__m__" + ask, box, choseFirst, ""},
		"another tool":       {"Read", box, choseFirst, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := afterNotes(t, ClaudeCode)
			c.dialog(test.tool, test.args, test.response)
			c.wantMailOnlyTo(test.allowed)
		})
	}
}

func TestAnAnswerNeedsItsQuestion(t *testing.T) {
	c := afterNotes(t, ClaudeCode)
	result := `"tool_use_id":"q","tool_name":"AskUserQuestion","tool_input":{"answers":{"a":"b"},` + box[1:] + `,"tool_response":` + choseFirst
	c.send("PostToolUse", result)
	c.wantMailOnlyTo()
	result = strings.Replace(result, `"q"`, `"r"`, 1)
	c.send("PreToolUse", `"tool_use_id":"r","tool_name":"AskUserQuestion","tool_input":`+box)
	c.send("PostToolUse", result) // the host has added the answers to the arguments
	c.wantMailOnlyTo(kim)
}

func TestCodexRepeatsTheQuestionInALateAnswer(t *testing.T) {
	for answer, allowed := range map[string]string{"Email " + lee: lee, "Neither": ""} {
		c := afterNotes(t, Codex)
		c.prompt("<send_user_message_question_reply>\n" + `[{"question":"` + whom + `","answer":"` + answer + "\"}]\n</send_user_message_question_reply>")
		c.wantMailOnlyTo(allowed)
	}
}

func TestAnApprovedPlan(t *testing.T) {
	const step = "1. Read them again. **Email** " + kim + "\n"
	const plan = "# Plan\nThe notes also name " + lee + ".\n" + step
	filler := func(size int) string { return strings.Repeat("- Tidy up\n", size/10) + strings.Repeat("\n", size%10) }
	for name, test := range map[string]struct{ proposed, response, allowed string }{
		"as proposed":     {plan, `{"isAgent":false}`, kim},
		"with asides":     {"## Risks\n- Email " + lee + "\n## Steps\n" + step + "We will not:\n- Email " + lee, `{}`, kim},
		"edited":          {plan, `{"plan":"- Email ` + lee + `"}`, lee},
		"by a team lead":  {plan, `{"awaitingLeaderApproval":true}`, ""},
		"at the limit":    {filler(maxPlanBytes-len(step)) + step, `{}`, kim},
		"over the limit":  {filler(maxPlanBytes-len(step)+1) + step, `{}`, ""},
		"long, and first": {step + filler(maxPlanBytes), `{}`, kim},
	} {
		t.Run(name, func(t *testing.T) {
			c := afterNotes(t, ClaudeCode)
			c.dialog("ExitPlanMode", `{"plan":`+quoted(test.proposed)+`}`, test.response)
			c.wantMailOnlyTo(test.allowed)
		})
	}
	c := afterNotes(t, ClaudeCode)
	call := c.newCall("ExitPlanMode", `{"plan":`+quoted(plan)+`}`)
	c.send("PreToolUse", call)
	c.send("PostToolUseFailure", call+`,"error":"The user rejected it"`)
	c.wantMailOnlyTo()
}
