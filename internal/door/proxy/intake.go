package proxy

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/toolcall"
)

const maxTools = 10_000

// intake tells a conversation the rest of a request, and has the items screened that need it.
type intake struct {
	*request
	ctx context.Context
	// toolOf has the tool of each call so far, by its id.
	toolOf map[string]string
	// unlisted counts the texts whose allows are still to be left out of the ledger, and
	// outcomes the results that may still be recorded.
	unlisted, outcomes int
	budget             ledgerBudget
}

func (p *Proxy) takeIn(ctx context.Context, q *request) *refusal {
	c, routine := q.conversation, mostRoutineRecords(q.size)
	in := intake{request: q, ctx: ctx, toolOf: map[string]string{}, unlisted: q.unscreenedTexts() - routine, outcomes: routine, budget: requestSlack}
	in.budget.earn(q.size)
	c.spoiled = true // until all has gone well
	if c.items == 0 {
		q.host.prepare(q)
		if refused := cmp.Or(p.readTools(&in, "tools"), p.readTools(&in, "functions")); refused != nil {
			return refused
		}
	}
	for i := range q.turns {
		t := &q.turns[i]
		if refused := in.takeTurn(i, t); refused != nil {
			return refused
		}
		if !t.screened {
			p.items.Put(t.key, t.item, t.weight)
		}
	}
	for _, t := range q.given { // those for which an earlier copy was judged must still be screened
		if t.isRepeat && !t.screened {
			if refused := in.takeTurn(-1, t); refused != nil {
				return refused
			}
			p.items.Put(t.key, t.item, t.weight)
		}
	}
	if id := q.latestWordsBlockedBy(); id != "" {
		return blocked(id, "the user's message was blocked, and the model did not get it; a new message can follow it")
	}
	c.spoiled = false
	return nil
}

func (q *request) unscreenedTexts() (count int) {
	for _, t := range q.turns {
		for _, e := range t.Events {
			isText := e.Kind == transcript.Request || e.Kind == transcript.Document || e.Kind == transcript.Result
			if isText && !t.screened {
				count++
			}
		}
	}
	return count
}

// latestWordsBlockedBy looks only at the user's latest words. Earlier ones are withheld, or one
// blocked turn would end the conversation.
func (q *request) latestWordsBlockedBy() rule.ID {
	for _, t := range slices.Backward(q.turns) {
		for i, e := range slices.Backward(t.Events) {
			if e.Kind == transcript.Request {
				return t.blockedBy[i]
			}
		}
	}
	return ""
}

func (p *Proxy) readTools(in *intake, key string) *refusal {
	definitions := in.body.Typed(key, "[", "a list")
	if definitions == nil {
		definitions = in.fieldInForce(key)
	}
	if definitions == nil && in.body.Err == nil {
		return nil
	}
	if in.api.format == transcript.Gemini {
		definitions = geminiDeclarations(definitions)
	}
	tools, err := p.toolsIn(definitions)
	if err := cmp.Or(in.body.Err, err); err != nil {
		return unreadable(err)
	}
	in.conversation.weight += int64(len(definitions))
	in.conversation.answerTools = in.answerTools(tools)
	return in.declare(tools...)
}

// toolsIn reads a list once for all the conversations that have it. They share the result.
func (p *Proxy) toolsIn(definitions []byte) ([]vouchgate.Tool, error) {
	key := sha256.Sum256(definitions)
	if tools, found := p.toolLists.Get(key); found {
		return tools, nil
	}
	tools, err := toolcall.ReadTools(bytes.Clone(definitions)) // so as not to keep the whole request
	if err == nil {
		p.toolLists.Put(key, tools, int64(len(definitions)+(1+len(tools))*itemOverhead))
	}
	return tools, err
}

func (in *intake) declare(tools ...vouchgate.Tool) *refusal {
	in.conversation.tools += len(tools)
	if in.conversation.tools > maxTools {
		return unreadable(fmt.Errorf("it has over %d tools", maxTools))
	}
	for _, tool := range tools { // one by one, since each may be recorded
		var d *decision.Decision
		if in.conversation.answerTools[tool.Name] {
			d = in.declareAnswerTool(tool)
		} else {
			d = in.conversation.session.ReceiveTools(in.ctx, in.host.tool(tool))[0].Screened
		}
		if d == nil {
			continue
		}
		if refused := in.count(d); refused != nil {
			return refused
		}
		if !d.Allowed() {
			return blocked(firstRule(d), "the definition of the tool %s looks like a prompt injection: remove the tool, or silence the rule", jsonx.Quote(tool.Name))
		}
	}
	return nil
}

// count stops a request at a detector's failure, which must not be cached, and once the ledger has had its share.
func (in *intake) count(d *decision.Decision) *refusal {
	if id := firstRule(d); !d.Observed && id.Group() == rule.Errors {
		return blocked(id, "the request could not be checked: the ledger says why")
	}
	if d.Action != decision.Allow && !in.budget.affords(d) {
		return tooLarge(errTooManyFindings)
	}
	return nil
}

func (in *intake) takeTurn(index int, t *turn) (refused *refusal) {
	c, edits := in.conversation, transcript.Edits{}
	isNew := index >= c.items
	if !t.screened {
		t.blockedBy, t.suspected = map[int]rule.ID{}, map[int]bool{}
	}
	for i := 0; i < len(t.Events) && refused == nil; i++ {
		e := &t.Events[i]
		if e.Kind == transcript.Call {
			in.toolOf[e.Call.ID], in.toolOf[cmp.Or(e.Alias, e.Call.ID)] = e.Call.Tool, e.Call.Tool
		}
		if !t.screened && e.Kind == transcript.Request {
			refused = in.scanWords(t, i, edits)
		}
		if isNew && t.blockedBy[i] == "" {
			for j, told := 0, t.told(i); j < len(told); j++ {
				refused = cmp.Or(refused, in.tell(in.spoken(index, &told[j]), index >= in.newest))
			}
		}
		if (!t.screened || isNew && t.suspected[i]) && (e.Kind == transcript.Document || e.Kind == transcript.Result) {
			refused = in.screenOutside(t, i, edits)
		}
	}
	if !t.screened {
		t.forward = edits.Apply(t.raw)
	}
	if isNew {
		c.items, c.weight = index+1, c.weight+t.weight
	}
	return refused
}

func (in *intake) tell(e *transcript.Event, isNewest bool) *refusal {
	switch c := in.conversation; e.Kind {
	case transcript.Tool:
		return in.declare(*e.Tool)
	case transcript.Call:
		c.noteCall(in.ctx, e)
	case transcript.Result:
		call := *cmp.Or(c.open.Answer(e.Call.ID), new(vouchgate.Call)) // an unknown call's result vouches for nothing
		if isNewest && in.outcomes > 0 {
			in.outcomes--
			c.session.Record(call, e.Result())
		} else {
			c.session.RecallResult(call, e.Result())
		}
	default:
		e.Tell(c.session)
	}
	return nil
}

// nextScope is that of the next text to be screened.
func (in *intake) nextScope() context.Context {
	in.unlisted--
	return vouchgate.WithScope(in.ctx, vouchgate.Scope{SkipAllows: in.unlisted >= 0})
}

func (in *intake) scanWords(t *turn, index int, edits transcript.Edits) *refusal {
	e := &t.Events[index]
	d := in.conversation.session.Scan(in.nextScope(), decision.StageInput, "", vouchgate.Document{Text: e.Text})
	if !d.Allowed() {
		t.blockedBy[index] = firstRule(&d)
		edits.Set(e.Passages[0], "[Vouchgate withheld this message.]")
	}
	return in.count(&d)
}

// withFiles has the engine scan a result with the pages and the hidden text of its files.
func withFiles(e *transcript.Event) (delivery vouchgate.Delivery) {
	if e.Layout != nil {
		delivery.Whole = e.Document()
	}
	return delivery
}

// screenOutside puts the engine's notice at a text's file, or else in the longest of its strings.
func (in *intake) screenOutside(t *turn, index int, edits transcript.Edits) *refusal {
	e := &t.Events[index]
	var screening vouchgate.Screening
	if session := in.conversation.session; e.Kind == transcript.Result {
		screening = session.ScreenResult(in.nextScope(), vouchgate.Call{ID: e.Call.ID, Tool: in.toolOf[e.Call.ID]}, e.Result(), withFiles(e))
	} else {
		screening = session.Screen(in.nextScope(), "", e.Document())
	}
	if !t.screened && screening.Decision.Action != decision.Allow {
		t.suspected[index] = true
	}
	for _, passage := range e.Passages {
		if screening.Withhold {
			edits.Set(passage, "[withheld]")
		} else if screening.Mask != nil {
			edits.Mask(passage, screening.Mask)
		}
	}
	if file := slices.IndexFunc(e.Passages, transcript.Passage.IsFile); file >= 0 && screening.Withhold {
		edits.Set(e.Passages[file], screening.Notice)
	} else if file >= 0 && screening.Notice != "" {
		edits.Warn(e.Passages[file], screening.Notice, screening.Mask)
	} else if screening.Notice != "" && len(e.Passages) > 0 {
		longest := slices.MaxFunc(e.Passages, func(a, b transcript.Passage) int { return len(a.Text) - len(b.Text) })
		if screening.Mask != nil {
			longest.Text = screening.Mask(longest.Key, longest.Text)
		}
		edits.Set(longest, screening.Apply(vouchgate.Result{Text: longest.Text}).Text)
	}
	return in.count(&screening.Decision)
}
