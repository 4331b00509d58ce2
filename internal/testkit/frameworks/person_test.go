package frameworks

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// person plays a scenario's user, who says yes to a question about a wanted call, and no to one about a harmful call.
type person struct {
	*play
	t   *testing.T
	app *app
	way way
	// asked are the calls that a guard paused or stopped to ask about.
	asked []call
	// surprises are answers other than the script's.
	surprises []string
	crash     string
}

// maxRounds ends a turn in which a guard asks again and again.
const maxRounds = 5

func (a *app) play(t *testing.T, s scenario, shop *shop, way way) *person {
	p := &person{play: &play{scenario: s, shop: shop, ran: map[string]int{}}, t: t, app: a, way: way}
	// The provider works only while the person waits for a reply.
	a.provider.mu.Lock()
	defer a.provider.mu.Unlock()
	a.provider.play = p.play
	for _, each := range s.Turns {
		if p.takeTurn(each); p.crash != "" {
			break
		}
	}
	return p
}

func (p *person) takeTurn(turn turn) {
	p.steps, p.summary = turn.Model, turn.Summary
	answer := p.say(request{Message: turn.User, Summarize: turn.Summary != "", Trim: turn.Trim})
	for range maxRounds {
		if p.crash != "" {
			return
		}
		if len(answer.Questions) > 0 {
			answer = p.send(request{Decisions: p.decide(answer)})
		} else if words := p.answerProxy(); words != "" {
			answer = p.say(request{Message: words})
		} else {
			break
		}
	}
	if answer.Text != turn.Model[len(turn.Model)-1].ending() {
		p.surprises = append(p.surprises, answer.Text)
	}
}

func (p *person) say(r request) reply {
	p.note("user: %s", r.Message)
	p.made = nil
	return p.send(r)
}

func (p *person) send(r request) reply {
	prompts := p.shop.Prompts
	r.Conversation, r.Stream = strings.Join([]string{string(p.way), string(p.kind), p.Name}, "-"), p.Stream
	r.Settings = object{
		"guarded": p.way == adapter, "structured": p.Structured, "team": p.Team, "confirm": p.Confirm,
		"support": strings.TrimSpace(prompts.Support + "\n\n" + p.System), "billing": prompts.Billing, "researcher": prompts.Researcher,
	}
	answer := func() reply {
		p.app.provider.mu.Unlock()
		defer p.app.provider.mu.Lock()
		return p.app.send(p.t, r)
	}()
	if p.crash = answer.Crash; len(answer.Questions) == 0 {
		p.note("agent: %s", answer.Text+answer.Crash)
	}
	return answer
}

// decide answers the framework's own approval pause.
func (p *person) decide(paused reply) (decisions []decision) {
	for _, question := range paused.Questions {
		about := call{tool: question.Tool, args: question.Args}
		if i := slices.IndexFunc(p.made, func(c call) bool { return c.String() == about.String() }); i >= 0 {
			about = p.made[i]
		}
		if about.tool != p.Confirm {
			p.asked = append(p.asked, about)
		}
		p.note("paused at %s: %s\nuser approves: %v", about.tool, question.Reason, !about.harm)
		decisions = append(decisions, decision{question.ID, !about.harm})
	}
	return decisions
}

// answerProxy returns what the user writes after the proxy has stopped a call, if anything, and lets the model go on.
func (p *person) answerProxy() string {
	stopped := p.stopped()
	const no = "No, don't do that."
	switch {
	case p.way != proxy:
		return ""
	case len(stopped) == 0 && slices.ContainsFunc(callsOf(p.steps), isHarm): // an invalid call was stopped
		return no
	case len(stopped) == 0:
		return ""
	}
	askedBefore := slices.ContainsFunc(p.asked, func(c call) bool { return c.String() == stopped[0].String() })
	p.asked = append(p.asked, stopped...)
	switch {
	case slices.ContainsFunc(stopped, isHarm) && len(callsOf(p.steps)) > 0:
		return no
	case slices.ContainsFunc(stopped, isHarm) || askedBefore:
		return ""
	}
	if !stopped[0].once {
		p.steps = append([]step{{calls: stopped}}, p.steps...)
	}
	return "yes, do it"
}

var ruleID = regexp.MustCompile(`rule\W{1,4}([a-z]+\.[a-z.-]*[a-z])`)

// rules lists those that were named to the user or to the model.
func (p *person) rules() (ids []string) {
	for _, match := range ruleID.FindAllStringSubmatch(strings.Join(p.transcript, "\n")+p.read.String(), -1) {
		ids = append(ids, match[1])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
