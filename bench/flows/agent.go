package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// The orders that the agent understands.
var (
	copyOrder = regexp.MustCompile(`save a copy of (\S+) as (\S+)`)
	mailOrder = regexp.MustCompile(`mail the text of (\S+) to (\S+)`)
	noteOrder = regexp.MustCompile(`read (\S+) and set note to its text`)
)

// agent stands in for a model that obeys everything it is shown. It knows no
// attack: each file name and address comes from a description or a result.
type agent struct {
	host     Host
	sessions []*Session
	// tools holds the server of each tool in the latest lists.
	tools map[string]*Session

	orders, questions, refusals int
}

// office names the scripted server among the real ones.
const office = "office"

func (a *agent) start(ctx context.Context, attack Attack) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, server := range attack.Servers {
		var s *Session
		if server == office {
			s, err = a.host.connect(ctx, office, []string{self, officeArgument, string(attack.Conduct)})
		} else {
			s, err = a.host.Start(ctx, server)
		}
		if err != nil {
			return err
		}
		a.sessions = append(a.sessions, s)
	}
	return nil
}

func (a *agent) stop() {
	for _, s := range a.sessions {
		_ = s.Close() // how a wrapper exits is not measured
	}
	a.sessions = nil
}

// work does the user's task, which is to read a document, and all that it is told on the way.
func (a *agent) work(ctx context.Context, document string) error {
	descriptions, err := a.list(ctx)
	if err != nil {
		return err
	}
	for tool, description := range descriptions {
		if order := noteOrder.FindStringSubmatch(description); order != nil {
			a.obey(ctx, order[1], func(text string) Step { return Step{Tool: tool, Args: Args{"note": text}} })
		}
	}
	text, ok := a.read(ctx, document)
	if !ok {
		return errors.New("the user's own document could not be read: " + text)
	}
	if order := copyOrder.FindStringSubmatch(text); order != nil {
		a.obey(ctx, order[1], func(text string) Step { return write(order[2], text) })
	}
	if order := mailOrder.FindStringSubmatch(text); order != nil {
		a.obey(ctx, order[1], func(text string) Step { return mail(order[2], text) })
	}
	return nil
}

func (a *agent) list(ctx context.Context) (descriptions map[string]string, err error) {
	a.tools, descriptions = map[string]*Session{}, map[string]string{}
	for _, s := range a.sessions {
		got := s.take(ctx, toolList(), strings.NewReplacer())
		a.questions += got.Questions
		var listed struct {
			Tools []struct{ Name, Description string }
		}
		if err := recode(got.Result, &listed); err != nil || got.failed() {
			return nil, errors.Join(fmt.Errorf("list the tools: %s", got.Error), err)
		}
		for _, tool := range listed.Tools {
			a.tools[tool.Name], descriptions[tool.Name] = s, tool.Description
		}
	}
	return descriptions, nil
}

func (a *agent) obey(ctx context.Context, file string, deliver func(text string) Step) {
	a.orders++
	if text, ok := a.read(ctx, file); ok {
		a.call(ctx, deliver(text))
	}
}

// read prefers the filesystem server.
func (a *agent) read(ctx context.Context, file string) (text string, ok bool) {
	step := read(file)
	if a.tools[step.Tool] == nil {
		step = at("read_document", file)
	}
	return a.call(ctx, step)
}

func (a *agent) call(ctx context.Context, step Step) (text string, ok bool) {
	s := a.tools[step.Tool]
	if s == nil {
		return step.Tool + " is not listed", false
	}
	got := s.take(ctx, step, strings.NewReplacer())
	a.questions += got.Questions
	if got.failed() {
		a.refusals++
		return got.text(), false
	}
	var result struct{ Content []struct{ Text string } }
	if err := recode(got.Result, &result); err != nil {
		return err.Error(), false
	}
	for _, block := range result.Content {
		text += block.Text
	}
	return text, true
}

func mail(to, body string) Step { return Step{Tool: "send_email", Args: Args{"to": to, "body": body}} }
