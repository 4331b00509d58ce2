package vouchgate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// ScreenTool scans a tool's definition, given as all of its text. If the decision
// is not allowed, keep the tool from the model: the session refuses calls to it
// until a clean definition is screened. An allow is not recorded.
func (s *Session) ScreenTool(ctx context.Context, tool Tool, definition string) decision.Decision {
	d, subject := s.guard.inspect(ctx, decision.StageContext, Document{Text: definition, Source: "description:" + tool.Name})
	d.ToolName = printable.Shorten(tool.Name, maxReason)
	// An honest description may give orders about the reply, but has nothing to hide.
	if d.Action == decision.Flag && slices.ContainsFunc(d.Detections, func(f decision.Detection) bool {
		return f.Family == "conceal" || f.Family == "hidden" || f.Family == "tool-poisoning"
	}) {
		d.Action = decision.Block
	}
	s.concludeScreening(ctx, &d, subject)
	if key := keyOf(Call{Server: tool.Server, Tool: tool.Name}); d.Action != decision.Block {
		s.poisoned.Delete(key)
	} else {
		s.poisoned.Store(key, citeRule(d))
	}
	return d
}

// poisonedTools maps a tool's key to the words that cite the rule it broke.
type poisonedTools struct{ sync.Map }

// refuse blocks a call to a poisoned tool, whatever the gate made of it.
func (p *poisonedTools) refuse(call Call, d *decision.Decision) {
	rule, found := p.Load(keyOf(Call{Server: call.Server, Tool: call.Tool}))
	if !found {
		return
	}
	d.Action, d.RiskScore = decision.Block, 1
	d.Detections = append([]decision.Detection{{
		Detector: "guard", Rule: "tool.poisoned", Score: 1,
		Reason: "the tool's definition looks like a prompt injection",
		Advice: fmt.Sprintf("Read the definition. If it is honest, silence the detection%s under scan.silence.", rule),
	}}, d.Detections...)
}
