package acceptance

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

const serviceToken = "acceptance-suite"

// eventsClient speaks the events that "vouchgate gate" and the service share.
type eventsClient struct {
	t *testing.T
	// send returns the answers to one event.
	send func(event object) []answer
}

// answer is a decision. One on a result also says what has changed of it.
type answer struct {
	Type, Refusal string
	Action        decision.Action
	Enforced      bool

	Screening *struct {
		Withheld bool
		Text     *string
		Data     json.RawMessage
	}
}

func (a answer) allowed() bool {
	return a.Action == decision.Allow || a.Action == decision.Flag || !a.Enforced
}

func openGate(t *testing.T, at places) client {
	cmd := at.door(t, "gate")
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	start(t, cmd)
	events, lines := json.NewEncoder(in), json.NewDecoder(out)
	return &eventsClient{t, func(event object) (answers []answer) {
		// A trace records nothing, and its answer shows that no other is to come.
		must(t, events.Encode(event))
		must(t, events.Encode(object{"type": "trace", "tool": "end", "args": object{}}))
		for {
			var a answer
			must(t, lines.Decode(&a))
			if a.Type == "trace" {
				return answers
			}
			answers = append(answers, a)
		}
	}}
}

func openService(t *testing.T, at places) client {
	sessions := startServer(t, at.door(t, "serve")) + "/v1/sessions"
	var session struct{ ID string }
	_, text := post(t, sessions, "{}")
	must(t, json.Unmarshal(text, &session))
	return &eventsClient{t, func(event object) []answer {
		status, text := post(t, sessions+"/"+session.ID+"/events", string(encode(object{"events": []object{event}})))
		if status != http.StatusOK { // then nothing may go ahead
			return []answer{{Type: "decision", Action: decision.Block, Enforced: true, Refusal: string(text)}}
		}
		var reply struct{ Answers []answer }
		must(t, json.Unmarshal(text, &reply))
		return reply.Answers
	}}
}

func (c *eventsClient) tell(event object) {
	c.t.Helper()
	if answers := c.send(event); len(answers) > 0 {
		c.t.Fatalf("the %s event was answered: %+v", event["type"], answers)
	}
}

func (c *eventsClient) ask(event object) answer {
	c.t.Helper()
	answers := c.send(event)
	if len(answers) != 1 {
		c.t.Fatalf("the %s event needs one answer, and got %+v", event["type"], answers)
	}
	return answers[0]
}

func (c *eventsClient) declare(tools []tool) {
	var list []object
	for _, t := range tools {
		list = append(list, object{"name": t.Name, "description": t.Description, "input_schema": t.schema()})
	}
	c.tell(object{"type": "tools", "server": serverName, "tools": list})
}

func (c *eventsClient) request(text string) { c.tell(object{"type": "request", "text": text}) }

func (c *eventsClient) document(text string) *exchange {
	e := &exchange{ran: true}
	e.texts, _ = c.report(object{"type": "context", "source": documentSource}, text, nil)
	return e
}

func (c *eventsClient) call(s *step) *exchange {
	call := object{"type": "call", "id": s.ID, "server": serverName, "tool": s.Call, "args": s.arguments(), "unattended": s.Answer == decision.AnswerUnanswered}
	d := c.ask(call)
	switch {
	case d.allowed():
	case s.Answer == decision.AnswerApproved:
		c.send(object{"type": "approve", "id": s.ID}) // answered only if it is turned down
		d = c.ask(call)
	case s.Answer == decision.AnswerDeclined:
		c.tell(object{"type": "decline", "id": s.ID})
	}
	e := &exchange{refusal: d.Refusal, ran: d.allowed() || s.RunsAnyway}
	if e.ran {
		e.texts, e.data = c.report(object{"type": "result", "id": s.ID, "error": s.Returns.Error}, s.Returns.Text, s.Returns.structured())
	}
	return e
}

// report sends a result or a document, and returns what the answer says to show the model.
func (c *eventsClient) report(event object, text string, data json.RawMessage) ([]string, json.RawMessage) {
	event["text"], event["reply"] = text, true
	if data != nil {
		event["data"] = data
	}
	screening := c.ask(event).Screening
	if screening == nil {
		return nil, nil
	}
	if screening.Text != nil {
		text = *screening.Text
	}
	if screening.Data != nil || screening.Withheld {
		data = screening.Data
	}
	return []string{text}, data
}

func (*eventsClient) finish() {}
