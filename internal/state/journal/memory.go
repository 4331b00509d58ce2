package journal

import (
	"cmp"
	"container/list"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// MaxSeen bounds the digests that a session keeps of what it has seen.
const MaxSeen = 1 << 21

// Tool is a tool that was declared in a session.
type Tool struct {
	gate.Tool
	// PoisonedBy is the rule that its definition broke, or "".
	PoisonedBy string
}

// Memory is what a session knows besides its gate. It changes only by a [Note].
type Memory struct {
	// Label is what a door has noted on the session.
	Label []byte
	// Tools and Workspaces only grow, until a reset.
	Tools      []Tool
	Workspaces []string
	// TimesSeen counts what is remembered only by its digest, and Messages holds the events of
	// each message that a list has had. digests is the size of both.
	TimesSeen map[Digest]int
	Messages  map[Digest][]Digest
	digests   int

	// declared holds the latest definition under each tool's name.
	declared map[Digest]Digest
	resets   uint64

	ByKey        map[Digest]*Entry // the calls
	ByID         map[string]*Entry // the latest with each id
	open, closed list.List         // of *Entry, the oldest first
	bytes, added int
}

func newMemory() *Memory {
	return &Memory{
		TimesSeen: map[Digest]int{}, Messages: map[Digest][]Digest{}, declared: map[Digest]Digest{},
		ByKey: map[Digest]*Entry{}, ByID: map[string]*Entry{},
	}
}

// IsFull reports that no more digests are to be noted.
func (m *Memory) IsFull() bool { return m.digests >= MaxSeen }

// HasTool reports whether declaring a tool would change nothing.
func (m *Memory) HasTool(tool Tool) bool {
	name, definition := tool.digests()
	return m.declared[name] == definition
}

func (t *Tool) digests() (name, definition Digest) {
	return DigestOf(t.Server, t.Name), DigestOf(t.PoisonedBy, t.Description, string(t.InputSchema), string(t.Annotations))
}

// apply takes in a note, and may keep its bytes.
func (m *Memory) apply(n *Note) (understood bool) {
	switch n.Kind {
	case Decided:
		m.add(&Entry{Call: n.Call, Key: n.Key})
	case Moved:
		if e := cmp.Or(m.ByKey[n.Key], m.ByID[n.Call.ID]); e != nil {
			m.delist(e)
			e.State = n.Call.State
			m.enlist(e)
		}
	case Labelled:
		if n.Key == (Digest{}) {
			m.Label = n.Data
		} else if e := m.ByKey[n.Key]; e != nil {
			e.Note = n.Data
		}
	case Declared:
		name, definition := n.Tool.digests()
		m.Tools, m.declared[name] = append(m.Tools, n.Tool), definition
	case Workspace:
		m.Workspaces = append(m.Workspaces, string(n.Data))
	case Seen:
		m.see(n.Digests...)
	case Listed:
		m.Messages[n.Key] = n.Digests
		m.digests += 1 + len(n.Digests)
	case Reset:
		fresh := newMemory()
		fresh.Tools, fresh.declared, fresh.resets = m.Tools, m.declared, m.resets+1
		*m = *fresh
	default:
		return false
	}
	return true
}

func (m *Memory) see(digests ...Digest) {
	for _, digest := range digests {
		m.TimesSeen[digest]++
	}
	m.digests += len(digests)
}

// snapshot lists the whole memory.
func (m *Memory) snapshot(c *fields.Codec) {
	fields.Bytes(c, &m.Label)
	fields.List(c, &m.Tools, toolFields)
	fields.Strings(c, &m.Workspaces)
	fields.Map(c, &m.TimesSeen, digestField, fields.Number)
	fields.Map(c, &m.Messages, digestField, digestsField)
	fields.Number(c, &m.digests)
	fields.Map(c, &m.declared, digestField, digestField)
	fields.Number(c, &m.resets)
	calls := m.Calls()
	fields.List(c, &calls, func(c *fields.Codec, e **Entry) {
		if c.Decoding() {
			*e = new(Entry)
			defer m.add(*e) // once it is filled in
		}
		digestField(c, &(*e).Key)
		callFields(c, &(*e).Call)
	})
}
