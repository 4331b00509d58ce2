package engine

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
)

// maxCleanTools is how many definitions a Guard need not screen again for each session.
const maxCleanTools = 1 << 14

// maxDraftedBytes bounds the definitions whose drafts a Guard keeps.
const maxDraftedBytes = 4 << 20

// hidingFamilies are the scanner's for what an honest definition never does. It may give
// orders about the reply, but has nothing to hide.
var hidingFamilies = []string{"conceal", "hidden", "tool-poisoning"}

// DeclaredTool is what a session has made of a tool's definition.
type DeclaredTool struct {
	Name   string
	Policy gate.ToolPolicy
	// Drafted is true when the policy was inferred from the tool's definition.
	Drafted bool
	// Screened is the decision on the definition, unless that was clean or screened before. If
	// it is not allowed, calls to the tool are refused: keep it from the model where you can.
	Screened *decision.Decision
}

type toolName struct{ server, name string }

// knownTool is what this process knows of a tool besides its policy.
type knownTool struct {
	// draft is the latest that the gate was given.
	draft *gate.ToolPolicy
	// These are the rules that its definition broke: as it was declared, and as the door screened it whole.
	poisonedBy, wholePoisonedBy string
	// listed is its place among the poisoned tools of its name, or nil.
	listed *list.Element
	// justScreened is true if the door has screened the definition that it will declare next.
	justScreened bool
}

func (t *knownTool) poison() string { return cmp.Or(t.wholePoisonedBy, t.poisonedBy) }

// tool is for a caller who holds the lock.
func (s *Session) tool(tool gate.Tool) *knownTool {
	key := toolName{tool.Server, tool.Name}
	if s.tools[key] == nil {
		s.tools[key] = new(knownTool)
	}
	return s.tools[key]
}

// DeclareTools screens definitions, and drafts a policy from each.
func (s *Session) DeclareTools(ctx context.Context, tools []gate.Tool) []DeclaredTool {
	declared := make([]DeclaredTool, len(tools))
	for i, tool := range tools {
		key := digestOfDefinition(tool)
		screened, poisonedBy := s.screenDeclared(ctx, tool, key)
		inForce, drafted := s.DeclarePolicy(tool, s.guard.draft(tool, key))
		declared[i] = DeclaredTool{Name: tool.Name, Policy: inForce, Drafted: drafted, Screened: screened}
		s.noteDeclared(tool, poisonedBy)
	}
	return declared
}

// draft returns a policy that sessions share, and so must not be changed.
func (g *Guard) draft(tool gate.Tool, key journal.Digest) gate.ToolPolicy {
	const overhead = 512
	draft, found := g.drafts.Get(key)
	if !found {
		draft = policy.Draft(tool)
		g.drafts.Put(key, draft, int64(overhead+len(tool.Name)+len(tool.Description)+len(tool.InputSchema)))
	}
	return draft
}

func digestOfDefinition(tool gate.Tool) journal.Digest {
	sizes := fmt.Sprint(len(tool.Name), len(tool.Description), len(tool.InputSchema)) // any part may hold the separator
	return journal.DigestOf(sizes, tool.Name, tool.Description, string(tool.InputSchema), string(tool.Annotations))
}

// DeclarePolicy gives the gate a tool with its draft, and returns the policy in force.
func (s *Session) DeclarePolicy(tool gate.Tool, draft gate.ToolPolicy) (inForce gate.ToolPolicy, drafted bool) {
	s.Adding(func(g *gate.Session) { inForce, drafted = g.Declare(tool, draft) })
	if s.stored {
		s.locked(func() { s.tool(tool).draft = &draft })
	}
	return inForce, drafted
}

// noteDeclared lets the other processes of a stored session know a tool too.
func (s *Session) noteDeclared(tool gate.Tool, poisonedBy string) {
	s.lock()
	defer s.unlock()
	known := s.tool(tool)
	known.poisonedBy = poisonedBy
	s.poisoned.update(tool.Name, known)
	declared := journal.Tool{Tool: tool, PoisonedBy: known.poison()}
	if !s.stored || s.journal.HasTool(declared) {
		return
	}
	if s.told.tools == len(s.journal.Tools) {
		s.told.tools++ // this process knows it already
	}
	declared.InputSchema, declared.Annotations = slices.Clone(tool.InputSchema), slices.Clone(tool.Annotations)
	s.journal.Add(journal.Note{Kind: journal.Declared, Tool: declared})
}

func (s *Session) screenDeclared(ctx context.Context, tool gate.Tool, key journal.Digest) (screened *decision.Decision, poisonedBy string) {
	var justScreened bool
	s.locked(func() {
		known := s.tool(tool)
		justScreened, known.justScreened = known.justScreened, false
	})
	if _, clean := s.guard.cleanTools.Get(key); clean || justScreened {
		return nil, ""
	}
	texts := []string{tool.Name, tool.Description}
	for _, part := range [][]byte{tool.InputSchema, tool.Annotations} {
		if jsonx.Valid(part) {
			texts = append(texts, jsonx.Strings(part)...)
		} else {
			texts = append(texts, string(part))
		}
	}
	d, poisonedBy := s.screenDefinition(ctx, tool, strings.Join(texts, "\n"))
	if d.Action == decision.Allow {
		s.guard.cleanTools.Put(key, true, 1)
		return nil, ""
	}
	return &d, poisonedBy
}

// ScreenTool scans a definition that is given as all of its text.
func (s *Session) ScreenTool(ctx context.Context, tool gate.Tool, definition string) decision.Decision {
	d, poisonedBy := s.screenDefinition(ctx, tool, definition)
	s.locked(func() {
		known := s.tool(tool)
		known.wholePoisonedBy, known.poisonedBy, known.justScreened = poisonedBy, "", true
		s.poisoned.update(tool.Name, known)
	})
	return d
}

func (s *Session) screenDefinition(ctx context.Context, tool gate.Tool, definition string) (d decision.Decision, poisonedBy string) {
	d, subject := s.guard.inspect(ctx, decision.StageContext, Document{Text: definition, Source: "description:" + tool.Name})
	d.ToolName = printable.Shorten(tool.Name, maxReason)
	hides := slices.ContainsFunc(d.Detections, func(f decision.Detection) bool { return slices.Contains(hidingFamilies, f.Family) })
	if d.Action == decision.Flag && hides {
		d.Action = decision.Block
	}
	if d.Evaluated && d.Action != decision.Allow {
		s.Adding(func(g *gate.Session) { g.NoteHostileDefinition(tool.Name, definition) })
	}
	s.concludeScreening(ctx, &d, subject)
	if d.Action == decision.Block {
		poisonedBy = firstRule(&d)
	}
	return d, poisonedBy
}
