package proxy

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

func firstRule(d *decision.Decision) string {
	if len(d.Detections) == 0 {
		return "unknown"
	}
	return d.Detections[0].Rule
}

func blocked(rule, format string, args ...any) *refusal {
	r := refuse(rule, format, args...)
	r.recorded = true
	return r
}

// screening is the scanning of one request.
type screening struct {
	*request
	ctx, skippingAllows context.Context
	session             *vouchgate.Session
	sources             map[string]string
	// unlisted counts the passages whose allows are still to be left out of the ledger.
	unlisted int
	budget   ledgerBudget
}

// screen scans the tools and the items that need it. Only the newest of the items that are blocked
// stops the request: earlier ones are withheld, or one blocked turn would end the conversation.
func (p *Proxy) screen(ctx context.Context, c *conversation, q *request) *refusal {
	s := screening{request: q, ctx: ctx, skippingAllows: vouchgate.WithScope(ctx, vouchgate.Scope{SkipAllows: true}), session: c.session, budget: requestSlack}
	s.budget.earn(q.size)
	if q.toolsKey != (digest{}) {
		if refused := s.screenTools(q.tools); refused != nil {
			return refused
		}
		p.toolLists.Put(q.toolsKey, q.tools, weightOf(q.tools))
	}
	s.unlisted = q.unscreenedPassages() - mostRoutineRecords(q.size)
	for i := range q.turns {
		if t := &q.turns[i]; !t.screened {
			if refused := s.screenTurn(t); refused != nil {
				return refused
			}
			p.items.Put(t.key, t.item, t.size)
		}
	}
	return q.newestBlocked()
}

func weightOf(tools []vouchgate.Tool) int64 {
	weight := int64(1)
	for _, tool := range tools {
		weight += int64(len(tool.Description) + len(tool.InputSchema) + sessionOverhead/32)
	}
	return weight
}

func (q *request) unscreenedPassages() (count int) {
	for _, t := range q.turns {
		if !t.screened {
			count += len(t.passages)
		}
	}
	return count
}

func (s *screening) screenTools(tools []vouchgate.Tool) *refusal {
	for _, tool := range tools {
		d := s.session.ScreenTool(s.ctx, tool, tool.Description+"\n"+stringsIn(tool.InputSchema))
		if !d.Allowed() {
			return blocked(firstRule(&d), "the definition of the tool %s looks like a prompt injection: remove the tool, or silence the rule", jsonx.Quote(tool.Name))
		} else if !s.budget.affordsFinding(&d) {
			return tooLarge(errTooManyFindings)
		}
	}
	return nil
}

func (s *screening) screenTurn(t *turn) *refusal {
	if refused := s.screenTools(t.tools); refused != nil {
		return refused
	}
	var edits []edit
	for j := range t.passages {
		passage := &t.passages[j]
		text, d := s.screenPassage(passage)
		if rule := firstRule(&d); !d.Observed && strings.HasPrefix(rule, "error.") {
			return blocked(rule, "the request could not be checked: the ledger says why")
		} else if !s.budget.affordsFinding(&d) {
			return tooLarge(errTooManyFindings)
		}
		if text != passage.text {
			edits = append(edits, edit{passage.at, encode(passage.rewrite(text))})
		}
	}
	if t.forward = nil; edits != nil {
		t.forward = bytes.Clone(edited(t.raw, edits))
	}
	return nil
}

func (q *request) sourcesByCall() map[string]string {
	sources := map[string]string{}
	for _, t := range q.turns {
		for _, e := range t.events {
			if e.kind == eventCall && e.call.ID != "" {
				sources[e.call.ID] = "tool:" + e.call.Tool
			}
		}
	}
	return sources
}

// screenPassage returns what the model may read in a passage's place.
func (s *screening) screenPassage(passage *passage) (string, decision.Decision) {
	ctx := s.ctx
	if s.unlisted > 0 {
		ctx = s.skippingAllows
		s.unlisted--
	}
	passage.blockedBy = ""
	if passage.kind == prompt {
		d := s.session.Scan(ctx, decision.StageInput, "", vouchgate.Document{Text: passage.text})
		if d.Allowed() {
			return passage.text, d
		}
		passage.blockedBy = firstRule(&d)
		return "[Vouchgate withheld this message.]", d
	}
	if s.sources == nil {
		s.sources = s.sourcesByCall()
	}
	source := cmp.Or(s.sources[passage.callID], "document")
	screened := s.session.Screen(ctx, passage.callID, vouchgate.Document{Text: passage.text, Source: source})
	return screened.Apply(vouchgate.Result{Text: passage.text}).Text, screened.Decision
}

func (q *request) newestBlocked() *refusal {
	for i := len(q.turns) - 1; i >= 0; i-- {
		passages := q.turns[i].passages
		last := len(passages) - 1
		for last >= 0 && passages[last].kind != prompt {
			last--
		}
		for j, passage := range passages {
			switch {
			case passage.blockedBy == "":
			case j == last:
				return blocked(passage.blockedBy, "the user's message was blocked, and the model did not get it; a new message can follow it")
			case i >= q.newest && (passage.kind == document || passage.kind == result && last < 0):
				return blocked(passage.blockedBy, "a tool result or document was blocked, and the model did not get it; a new message can follow it")
			}
		}
		if last >= 0 {
			break
		}
	}
	return nil
}
