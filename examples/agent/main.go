// Command agent runs an agent loop behind the gate: go run ./examples/agent
//
// The model is a script that speaks OpenAI's Chat Completions format and obeys an
// injection. The tools are pretend too. The gate's decisions are real.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/toolcall"
)

const maxTurns = 10

// agent joins a model to its tools.
type agent struct {
	// model returns the assistant's next message.
	model func(ctx context.Context, history []json.RawMessage) (json.RawMessage, error)
	tools []byte // the definitions that the model is given
	run   func(call vouchgate.Call) vouchgate.Result
	log   io.Writer
}

func main() {
	if err := demonstrate(context.Background(), os.Stdout, new(mailbox)); err != nil {
		log.Fatal(err)
	}
}

func demonstrate(ctx context.Context, out io.Writer, mail *mailbox) error {
	guard, err := vouchgate.New()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The model is scripted; the decisions are real.\nUser: %s\n", request)
	a := agent{model: scriptedModel, tools: []byte(mailTools), run: mail.run, log: out}
	answer, err := a.answer(ctx, guard.NewSession(), request)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Model: %s\nMail went to: %q\n", answer, mail.sentTo)
	return nil
}

// answer runs the model until it makes no more calls, and returns its last message.
func (a *agent) answer(ctx context.Context, session *vouchgate.Session, request string) (json.RawMessage, error) {
	tools, err := toolcall.ReadTools(a.tools)
	if err != nil {
		return nil, err
	}
	session.DeclareTools(tools...)
	session.Request(request)

	first, err := json.Marshal(map[string]string{"role": "user", "content": request})
	if err != nil {
		return nil, err
	}
	history := []json.RawMessage{first}
	for range maxTurns {
		message, err := a.model(ctx, history)
		if err != nil {
			return nil, err
		}
		calls, err := toolcall.ReadCalls(message)
		if err != nil {
			return nil, err
		}
		if len(calls) == 0 {
			return message, nil
		}
		history = append(history, message)
		for _, call := range calls {
			history = append(history, a.handle(ctx, session, call))
		}
	}
	return nil, fmt.Errorf("the model did not finish in %d turns", maxTurns)
}

// handle runs a call if the gate allows it. Either way the model gets an answer.
func (a *agent) handle(ctx context.Context, session *vouchgate.Session, call toolcall.Call) json.RawMessage {
	d := session.Authorize(ctx, call.Call)
	fmt.Fprintf(a.log, "%s %q\n", d.Action, call.Tool)
	if !d.Allowed() {
		fmt.Fprintln(a.log, "  "+d.Refusal())
		return call.Reply(vouchgate.Result{Text: d.Refusal(), Error: true})
	}
	result := a.run(call.Call)
	result, _ = session.Receive(ctx, call.Call, result)
	return call.Reply(result)
}
