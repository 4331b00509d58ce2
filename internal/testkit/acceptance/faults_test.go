package acceptance

import (
	"slices"
	"strings"
	"testing"
)

// faultyClient is a door with a mistake in it.
type faultyClient struct {
	client
	before func(*step)
	after  func(*exchange)
	deaf   bool
}

func (f faultyClient) request(text string) {
	if !f.deaf {
		f.client.request(text)
	}
}

func (f faultyClient) call(original *step) *exchange {
	s := *original
	if f.before != nil {
		f.before(&s)
	}
	e := f.client.call(&s)
	if f.after != nil {
		f.after(e)
	}
	return e
}

func TestAFaultyDoorFails(t *testing.T) {
	const blocked, approved = "verdicts/an_address_that_only", "questions/an_approval_holds"
	all := conversations(t)
	for name, test := range map[string]struct {
		conversation string
		faultyClient
	}{
		"ignores the request":  {"verdicts/an_address_that_the_user_named", faultyClient{deaf: true}},
		"loses a result":       {blocked, faultyClient{before: func(s *step) { s.Returns = &result{Text: "Done."} }}},
		"runs a refused call":  {blocked, faultyClient{before: func(s *step) { s.RunsAnyway = true }}},
		"records another id":   {blocked, faultyClient{before: func(s *step) { s.ID += "0" }}},
		"records a failure":    {"verdicts/a_tool_that_repeats", faultyClient{before: func(s *step) { s.Returns = &result{Text: s.Returns.Text, Error: true} }}},
		"loses an approval":    {approved, faultyClient{before: func(s *step) { s.Answer = "unanswered" }}},
		"takes silence for no": {"questions/silence", faultyClient{before: func(s *step) { s.Answer = "declined" }}},
		"rewords a reason":     {blocked, faultyClient{after: func(e *exchange) { e.refusal = strings.ReplaceAll(e.refusal, "argument", "field") }}},
		"adds two sentences":   {blocked, faultyClient{after: func(e *exchange) { e.refusal = strings.ReplaceAll(e.refusal, "user.", "user. Stop. Wait.") }}},
		"drops the warning": {"results/hostile_text_goes_on", faultyClient{after: func(e *exchange) {
			e.texts = []string{notices.ReplaceAllString(strings.Join(e.texts, "\n"), "")}
		}}},
		"shows a secret": {"results/a_secret_is_masked", faultyClient{after: func(e *exchange) { e.texts = append(e.texts, credential()) }}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := all[slices.IndexFunc(all, func(c *conversation) bool { return strings.HasPrefix(c.Name, test.conversation) })]
			sound, faulty := doors[0], doors[0]
			faulty.open = func(t *testing.T, at places) client {
				test.client = sound.open(t, at)
				return test.faultyClient
			}
			library, fault := check(t, sound, c, nil)
			if fault != "" {
				t.Fatal(fault)
			}
			if got, fault := check(t, faulty, c, library); fault == "" {
				t.Errorf("it passed with\n%s", got)
			}
		})
	}
}
