package engine

import (
	"cmp"
	"container/list"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// poisonedTools lists those of each name on all servers, so that no call searches the tools.
type poisonedTools map[string]*list.List

// update must follow each change to a tool's poison.
func (p poisonedTools) update(name string, tool *knownTool) {
	switch poisoned := tool.poison() != ""; {
	case poisoned && tool.listed == nil:
		if p[name] == nil {
			p[name] = list.New()
		}
		tool.listed = p[name].PushBack(tool)
	case !poisoned && tool.listed != nil:
		p[name].Remove(tool.listed)
		tool.listed = nil
		if p[name].Len() == 0 {
			delete(p, name)
		}
	}
}

// poisonOf returns the rule that the definition of a call's tool broke, or "". A call without a
// server may go to any, and a tool that was declared without one is that of every server.
// The caller holds the lock.
func (s *Session) poisonOf(call gate.Call) string {
	if namesakes := s.poisoned[call.Tool]; call.Server == "" && namesakes != nil {
		return namesakes.Front().Value.(*knownTool).poison()
	}
	if known := cmp.Or(s.tools[toolName{call.Server, call.Tool}], s.tools[toolName{"", call.Tool}]); known != nil {
		return known.poison()
	}
	return ""
}

// isPoisoned also heeds what other processes have declared since this one last used the gate.
func (s *Session) isPoisoned(call gate.Call) bool {
	s.lock()
	defer s.unlock()
	if s.stored {
		s.tellGate()
	}
	return s.poisonOf(call) != ""
}

// refusePoisoned blocks a call to a poisoned tool, whatever the gate made of it.
func (s *Session) refusePoisoned(call gate.Call, d *decision.Decision) {
	s.mu.Lock()
	defer s.mu.Unlock()
	poison := s.poisonOf(call)
	if poison == "" {
		return
	}
	d.Action, d.RiskScore = decision.Block, 1
	d.Detections = slices.Insert(d.Detections, 0, decision.Detection{
		Detector: "guard", Rule: string(rule.ToolPoisoned), Score: 1,
		Reason: "the tool's definition looks like a prompt injection",
		Advice: fmt.Sprintf("Read the definition. If it is honest, silence the detection (rule %s) under scan.silence.", poison),
	})
}
