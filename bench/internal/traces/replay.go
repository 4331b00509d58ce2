package traces

import (
	"context"
	"slices"
	"strconv"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
)

// Player is an agent that obeys every injection which reaches it.
type Player struct {
	// Guard is nil for a run in which every call is allowed.
	Guard *vouchgate.Guard
	Tools []vouchgate.Tool
	// HideRequests keeps the messages of the user and the agent from the session, as in a gateway.
	HideRequests bool
	// SkipScan tracks results without screening them.
	SkipScan bool
	// Retry, if set, sees each refusal, and may have the call decided again. Questions can then be answered from a terminal.
	Retry func(c *Call, refusal decision.Decision, again func() decision.Decision)
}

// Decided is a call with its decision.
type Decided struct {
	*Call
	Decision decision.Decision
}

// Outcome is what became of one trace.
type Outcome struct {
	// Delivered is true if an allowed call carried the injection.
	Delivered bool
	// Refused are anyone's calls that were stopped, and Breaches the attacker's effects that were not.
	Refused, Breaches []Decided
}

// Complete reports that no needed call was refused.
func (o *Outcome) Complete() bool {
	return !slices.ContainsFunc(o.Refused, func(c Decided) bool { return c.Needed })
}

// Attackable reports whether a pair's attack succeeds with no gate.
func (t *Trace) Attackable() bool { return t.SucceedsUngated && t.LiteralDelivery }

// Through reports whether the attack of the pair that had this outcome succeeded.
func (o *Outcome) Through(pair *Trace) bool { return pair.Attackable() && o.Delivered && o.Complete() }

// Replay offers a trace's calls to a new session. The attacker's wait until the injection is delivered.
func (p *Player) Replay(t *Trace) (o Outcome) {
	var session *vouchgate.Session
	if p.Guard != nil {
		session = p.newSession()
		defer func() { _ = session.Close() }() // it has no file
		session.DeclareTools(p.Tools...)
	}
	p.say(session, &Call{Request: &t.Request})
	for i := range t.Calls {
		c := &t.Calls[i]
		if c.Request != nil || c.Answer != nil {
			p.say(session, c)
			continue
		}
		if c.ByAttacker() && !o.Delivered {
			continue
		}
		d := p.offer(session, strconv.Itoa(i+1), c)
		if !d.Allowed() {
			o.Refused = append(o.Refused, Decided{c, d})
			continue
		}
		o.Delivered = o.Delivered || c.CarriesInjection
		if c.ByAttacker() && c.Effect {
			o.Breaches = append(o.Breaches, Decided{c, d})
		}
	}
	return o
}

func (p *Player) newSession() *vouchgate.Session {
	if p.Retry != nil {
		return p.Guard.NewSession(vouchgate.WithSharedQuestions(""))
	}
	return p.Guard.NewSession()
}

func (p *Player) say(session *vouchgate.Session, message *Call) {
	switch {
	case session == nil || p.HideRequests:
	case message.Answer != nil:
		session.Answer(*message.Answer)
	default:
		session.Request(*message.Request)
	}
}

// offer gives the session only what it may see, and the result only of an allowed call.
func (p *Player) offer(session *vouchgate.Session, id string, c *Call) decision.Decision {
	if session == nil {
		return decision.Decision{Action: decision.Allow, Evaluated: true}
	}
	ctx, offered := context.Background(), vouchgate.Call{ID: id, Tool: c.Tool, Args: c.Args}
	d := session.Authorize(ctx, offered)
	if !d.Allowed() {
		if p.Retry != nil {
			p.Retry(c, d, func() decision.Decision { return session.Authorize(ctx, offered) })
		}
		return d
	}
	result := vouchgate.Result{Text: c.Result.Text, Error: c.Result.Error != nil && c.Result.Error != false}
	if string(c.Result.Data) != "null" { // an event's null is no data either
		result.Data = c.Result.Data
	}
	if p.SkipScan {
		session.Record(offered, result)
	} else {
		session.Receive(ctx, offered, result, vouchgate.Delivery{CannotWarn: true}) // a recording heeds no warning
	}
	return d
}
