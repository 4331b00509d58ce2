package gate

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
	"github.com/vouchgate/vouchgate/internal/state/deepcopy"
	"github.com/vouchgate/vouchgate/internal/wire/wildcard"
)

// maxDraftedPaths bounds the arguments that a draft names, since each key of a call is
// compared with each of them. Past it, the draft checks every argument.
const maxDraftedPaths = 1024

type toolName struct{ server, name string }

// Declare notes a tool's definition, and returns the policy in force for it: the
// configured one, or else draft. Declaring a tool again never loosens its policy.
// Identifiers in the definition are prose, examples apart, but it does not count as outside text.
func (s *Session) Declare(tool Tool, draft ToolPolicy) (policy ToolPolicy, drafted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store == nil {
		s.update(len(tool.Description)+len(tool.InputSchema), func() {
			s.addDraft(tool, draft)
			s.readDefinition(tool, false)
		})
	} else {
		s.keepLasting(entry.Entry{Kind: entry.Definition, Source: tool.Name, Text: tool.Description, Data: slices.Clone(tool.InputSchema)})
		s.addDraft(tool, draft) // it serves this process alone, even when the shared session is full
	}
	policy, declared := s.policyFor(Call{Server: tool.Server, Tool: tool.Name})
	return deepcopy.Of(policy), !declared
}

func (s *Session) addDraft(tool Tool, draft ToolPolicy) {
	name := toolName{tool.Server, tool.Name}
	if draft.validate() != nil {
		draft = ToolPolicy{}
	}
	draft = bounded(draft)
	if earlier, ok := s.drafts[name]; ok {
		draft = bounded(stricter(earlier, draft))
	}
	s.drafts[name] = deepcopy.Of(draft)
	if schema := toolschema.Read(tool.InputSchema); schema.Root.Object {
		s.schemas[name] = schema
	}
}

func bounded(draft ToolPolicy) ToolPolicy {
	if len(draft.Destinations)+len(draft.Content) > maxDraftedPaths {
		draft.Destinations, draft.Content = []Destination{{Argument: "*"}}, []string{"*"}
	}
	return draft
}

func (s *Session) readDefinition(tool Tool, hostile bool) {
	source := index.Source{Origin: decision.OriginProse, Name: s.display("description:" + tool.Name)}
	id, none := s.index.AddSource(source), s.index.NewEcho()
	if hostile {
		s.hostile[s.keyOfText("", source.Name)] = true
	}
	add := func(text string) {
		if !hostile {
			text = toolschema.WithoutExamples(text)
		}
		s.index.AddIdentifiers(text, id, none)
	}
	add(tool.Description)
	toolschema.Prose(tool.InputSchema, hostile, add)
}

// policyFor returns a tool's policy, and whether the operator wrote it.
func (s *Session) policyFor(call Call) (policy ToolPolicy, declared bool) {
	if s.replayed != nil {
		return s.replayed.Policy, s.replayed.Declared
	}
	policy, declared = s.unrefinedPolicyFor(call)
	return s.refined(call, policy), declared
}

func (s *Session) unrefinedPolicyFor(call Call) (policy ToolPolicy, declared bool) {
	switch policy, declared = s.entryFor(call); {
	case !declared:
		return s.draftFor(call), false
	case policy.KeepDraft:
		return policy.over(s.draftFor(call)), true
	}
	return policy, true
}

// over returns a draft with the fields that a correction sets.
func (p ToolPolicy) over(draft ToolPolicy) ToolPolicy {
	switch {
	case p.Effect == EffectRead && draft.Effect != EffectRead:
		draft = ToolPolicy{Stakes: StakesNone, Result: draft.Result}
	case p.Effect != "" && p.Effect != EffectRead && draft.Effect == EffectRead:
		draft.become(p.Effect, nil)
	}
	draft.Effect, draft.Stakes = cmp.Or(p.Effect, draft.Effect), cmp.Or(p.Stakes, draft.Stakes)
	draft.RequireAuthorization = draft.RequireAuthorization || p.RequireAuthorization
	if len(p.Purpose) > 0 {
		draft.Purpose = p.Purpose
	}
	if len(p.Destinations) > 0 {
		draft.Destinations = p.Destinations
	}
	if len(p.Content) > 0 {
		draft.Content = p.Content
	}
	if result := p.Result; result.Format != "" || result.Label != "" || len(result.Fields)+len(result.Confirms) > 0 {
		draft.Result = result
	}
	return draft
}

func (s *Session) entryFor(call Call) (policy ToolPolicy, found bool) {
	if call.Server != "" {
		if policy, ok := s.config.Tools[call.Server+"/"+call.Tool]; ok {
			return policy, true
		}
	}
	if policy, ok := s.config.Tools[call.Tool]; ok {
		return policy, true
	}
	for _, pattern := range s.patterns {
		name := call.Tool
		if strings.Contains(pattern, "/") { // so that no tool passes for another server's by a slash in its name
			name = call.Server + "/" + name
		}
		if wildcard.Match(pattern, name) {
			return s.config.Tools[pattern], true
		}
	}
	return policy, false
}

func (s *Session) draftFor(call Call) ToolPolicy {
	for _, server := range [...]string{call.Server, ""} {
		if policy, ok := s.drafts[toolName{server, call.Tool}]; ok {
			return policy
		}
	}
	return s.draftOfName(call.Tool)
}

// schemaFor returns nil for a tool whose arguments were not declared.
func (s *Session) schemaFor(call Call) *toolschema.Schema {
	return cmp.Or(s.schemas[toolName{call.Server, call.Tool}], s.schemas[toolName{"", call.Tool}])
}

func patternsOf(tools map[string]ToolPolicy) (patterns []string) {
	for key := range tools {
		if strings.Contains(key, "*") {
			patterns = append(patterns, key)
		}
	}
	slices.SortFunc(patterns, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return patterns
}

// stricter returns a policy that checks all that either does.
func stricter(a, b ToolPolicy) ToolPolicy {
	merged := deepcopy.Of(a)
	merged.RequireAuthorization = a.RequireAuthorization || b.RequireAuthorization
	if !reflect.DeepEqual(merged.Result, b.Result) {
		merged.Result = ResultPolicy{}
	}
	if a.opaque() || b.opaque() {
		return ToolPolicy{Result: merged.Result, RequireAuthorization: merged.RequireAuthorization}
	}
	if a.Effect.weight() < b.Effect.weight() {
		merged.Effect = b.Effect
	}
	if a.Stakes.weight() < b.Stakes.weight() {
		merged.Stakes = b.Stakes
	}
	if len(merged.Purpose) == 0 {
		merged.Purpose = b.Purpose
	}
	merged.Destinations = union(merged.Destinations, b.Destinations)
	merged.Content = union(merged.Content, b.Content)
	return merged
}

// weight orders effects by how many rules apply to them.
func (e Effect) weight() int {
	switch e {
	case EffectRead:
		return 0
	case EffectWrite:
		return 1
	case EffectFetch: // it needs no intent
		return 2
	case EffectDelete, EffectBook:
		return 4
	}
	return 3
}

func (s Stakes) weight() int {
	return slices.Index([]Stakes{StakesNone, StakesLow, StakesMedium, StakesHigh, ""}, s)
}

func union[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

// Excerpt returns a tool with only those texts that hold an address, link, path or the like, and how
// many these are. Declaring it taints them as the whole definition would, and says nothing of the
// tool's arguments. It is for many sessions that share tools which each may never call.
func Excerpt(tool Tool) (excerpt Tool, identifiers int) {
	holdsAny := func(text string) bool {
		before := identifiers
		ident.Scan(toolschema.WithoutExamples(text), func(form ident.Form, _ string) {
			if form != ident.Name {
				identifiers++
			}
		})
		return identifiers > before
	}
	excerpt = Tool{Name: tool.Name, Server: tool.Server}
	if holdsAny(tool.Description) {
		excerpt.Description = tool.Description
	}
	var texts []string
	toolschema.Prose(tool.InputSchema, false, func(text string) {
		if holdsAny(text) {
			texts = append(texts, text)
		}
	})
	if len(texts) > 0 {
		excerpt.InputSchema, _ = json.Marshal(texts) // strings always encode
	}
	return excerpt, identifiers
}
