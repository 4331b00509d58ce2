package events

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"reflect"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

const (
	// maxKept bounds the shared tools, in bytes. Each also counts for entryOverhead.
	maxKept, entryOverhead = 64 << 20, 512
	// Each session holds a copy of the identifiers in the shared tools, where a tool that has
	// any counts for toolOverhead more. freeCopies is twice what 200 usual tools come to.
	freeCopies   = 1 << 13
	toolOverhead = 16
	// maxCopies bounds what the open sessions of a stream hold together beyond freeCopies each.
	maxCopies = 1 << 22
)

// catalogue holds the latest definition of each tool that was declared without
// a session. These serve every session and outlast a reset.
//
// A session takes in a whole definition only when it calls the tool. Before any call it
// takes the excerpts, since one tool's description may name a destination for another.
type catalogue struct {
	entries map[toolName]*catalogued
	// excerpted lists the entries that have an excerpt, the latest last.
	excerpted list.List
	// namesakes lists the entries of each name on all servers, the latest last.
	namesakes map[string]*list.List
	bytes     int
	version   int
	// weight is that of the entries, and weightAdded also of those that were replaced.
	weight, weightAdded int
}

type toolName struct{ server, name string }

type catalogued struct {
	vouchgate.Tool
	size, version int
	draft         gate.ToolPolicy
	// excerpt is the tool with only those texts that hold an identifier.
	excerpt vouchgate.Tool
	// weight is how many copies the excerpt counts for, or zero if no session needs it.
	weight int
	// These are its places in the catalogue's lists.
	place, namesakePlace *list.Element
	// first is set once the tool has been redefined. A policy is never loosened, so
	// sessions then need each draft, whether or not they call the tool meanwhile.
	first *firstDraft
}

// firstDraft was a tool's draft from one version of the catalogue until another.
type firstDraft struct {
	draft       gate.ToolPolicy
	from, until int
}

func newCatalogue() catalogue {
	return catalogue{entries: map[toolName]*catalogued{}, namesakes: map[string]*list.List{}}
}

func (c *catalogue) add(tools []vouchgate.Tool) error {
	c.version++
	for _, tool := range tools {
		name := toolName{tool.Server, tool.Name}
		earlier := c.entries[name]
		if earlier != nil && reflect.DeepEqual(earlier.Tool, tool) {
			continue
		}
		entry := &catalogued{Tool: tool, version: c.version}
		entry.size = entryOverhead + len(tool.Name) + len(tool.Description) + len(tool.InputSchema) + len(tool.Annotations)
		if c.bytes+entry.size > maxKept {
			return fmt.Errorf(`the shared tool definitions exceed %d MiB: declare tools with a "session"`, maxKept>>20)
		}
		entry.draft = policy.Draft(tool)
		entry.excerpt, entry.weight = gate.Excerpt(tool)
		if earlier != nil {
			c.replace(earlier, entry)
		}
		if entry.weight > 0 || earlier != nil {
			entry.weight += toolOverhead
			entry.place = c.excerpted.PushBack(entry)
		}
		if c.namesakes[tool.Name] == nil {
			c.namesakes[tool.Name] = list.New()
		}
		entry.namesakePlace = c.namesakes[tool.Name].PushBack(entry)
		c.entries[name] = entry
		c.bytes += entry.size
		c.weight += entry.weight
		c.weightAdded += entry.weight
	}
	return nil
}

func (c *catalogue) replace(earlier, later *catalogued) {
	later.first = cmp.Or(earlier.first, &firstDraft{draft: earlier.draft, from: earlier.version, until: later.version})
	if earlier.place != nil {
		c.excerpted.Remove(earlier.place)
	}
	c.namesakes[earlier.Name].Remove(earlier.namesakePlace)
	c.bytes -= earlier.size
	c.weight -= earlier.weight
}

// firstAfter returns the oldest entry of a list that is later than a version, or nil.
func firstAfter(entries *list.List, version int) (first *list.Element) {
	for at := entries.Back(); at != nil && at.Value.(*catalogued).version > version; at = at.Prev() {
		first = at
	}
	return first
}

// learned is what a session has of a catalogue.
type learned struct {
	// version and weightAdded are the catalogue's at the last learn.
	version, weightAdded int
	copies               int
	// whole holds the version of each definition that it has taken in whole.
	whole map[toolName]int
	// namesakes holds the catalogue's version when it last took in all tools of a name.
	namesakes map[string]int
}

// counted returns how many of a session's copies count towards maxCopies.
func counted(copies int) int { return max(0, copies-freeCopies) }

// newCopies returns the most that learn would add to the session's copies.
func (s *session) newCopies(shared *catalogue) int {
	return min(shared.weight, shared.weightAdded-s.learned.weightAdded)
}

// learn declares what a call needs of the shared tools. It is left until then, so that
// the session's own definitions come first.
func (s *session) learn(ctx context.Context, shared *catalogue, call vouchgate.Call) {
	for at := firstAfter(&shared.excerpted, s.learned.version); at != nil; at = at.Next() {
		entry := at.Value.(*catalogued)
		if first := entry.first; first != nil && first.from <= s.learned.version && s.learned.version < first.until {
			s.DeclarePolicy(vouchgate.Tool{Name: entry.Name, Server: entry.Server}, first.draft)
		}
		s.DeclarePolicy(entry.excerpt, entry.draft)
	}
	s.learned.copies += s.newCopies(shared)
	s.learned.version, s.learned.weightAdded = shared.version, shared.weightAdded
	if call.Server == "" {
		s.learnNamesakes(ctx, shared, call.Tool)
		return
	}
	s.learnWhole(ctx, shared, toolName{call.Server, call.Tool})
	s.learnWhole(ctx, shared, toolName{"", call.Tool})
}

// learnNamesakes takes in every server's tool of a name, since a call that names no server may go to any.
func (s *session) learnNamesakes(ctx context.Context, shared *catalogue, name string) {
	entries := shared.namesakes[name]
	if entries == nil {
		return
	}
	for at := firstAfter(entries, s.learned.namesakes[name]); at != nil; at = at.Next() {
		s.learnWhole(ctx, shared, toolName{at.Value.(*catalogued).Server, name})
	}
	if s.learned.namesakes == nil {
		s.learned.namesakes = map[string]int{}
	}
	s.learned.namesakes[name] = shared.version
}

func (s *session) learnWhole(ctx context.Context, shared *catalogue, name toolName) {
	entry := shared.entries[name]
	if entry == nil || entry.version == s.learned.whole[name] {
		return
	}
	s.noteDeclared(shared, []vouchgate.Tool{entry.Tool})
	s.ReceiveTools(ctx, entry.Tool)
}

// noteDeclared keeps shared tools that the session has whole from being screened and recorded again.
func (s *session) noteDeclared(shared *catalogue, tools []vouchgate.Tool) {
	if s.learned.whole == nil {
		s.learned.whole = map[toolName]int{}
	}
	for _, tool := range tools {
		name := toolName{tool.Server, tool.Name}
		if entry := shared.entries[name]; entry != nil {
			s.learned.whole[name] = entry.version
		}
	}
}
