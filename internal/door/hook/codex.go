package hook

import (
	"bytes"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// codexYield is how long a command runs before Codex, by default, shows the model its output so far.
const codexYield = 10 * time.Second

// completeOutput adds what a command printed before its last piece, which is all that
// Codex gives a hook. Its transcript has the whole, and is written at about the same time.
func (e *event) completeOutput() {
	const tries, pause = 5, 20 * time.Millisecond
	if e.host != Codex || e.kind != returned || e.mcp || e.call.Tool != "Bash" {
		return
	}
	out := &e.output
	out.mayBePartial = true
	for range tries {
		lines := lastLines(e.transcript)
		if len(lines) == 0 || e.call.ID == "" {
			return
		}
		for _, line := range lines {
			if !bytes.Contains(line, []byte(e.call.ID)) {
				continue
			}
			item := jsonx.Fields(jsonx.Fields(line).At("payload", "item"))
			if whole := item.TextAt("aggregated_output"); item.TextAt("id") == e.call.ID && item.Has("aggregated_output") {
				out.mayBePartial = false
				if !strings.Contains(out.result.Text, whole) {
					out.result.Text = strings.TrimSuffix(whole, out.result.Text) + out.result.Text
				}
			}
		}
		if !out.mayBePartial {
			return
		}
		time.Sleep(pause)
	}
}

// questionReplies reads the message in which Codex sends the answers to questions that did
// not hold up the turn. It repeats each question, which the agent wrote.
func questionReplies(prompt string) (questions []question, isReply bool) {
	const tag = "send_user_message_question_reply>"
	rest, isReply := strings.CutPrefix(strings.TrimSpace(prompt), "<"+tag)
	if !isReply {
		return nil, false
	}
	replies, _ := jsonx.ParseList([]byte(strings.TrimSuffix(strings.TrimSpace(rest), "</"+tag)), maxChoices)
	for _, raw := range replies {
		reply := jsonx.ParseShallow(raw)
		answer := option{label: reply.TextAt("answer")} // chosen or typed: it does not say
		questions = append(questions, question{text: reply.TextAt("question"), chosen: []option{answer}})
	}
	return questions, true
}
