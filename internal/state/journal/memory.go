package journal

import (
	"encoding/json"

	"github.com/vouchgate/vouchgate/gate"
)

// Tool is a tool that was declared in a session.
type Tool struct {
	Name        string `json:"name"`
	Server      string `json:"server,omitempty"`
	Description string `json:"description,omitempty"`
	InputSchema []byte `json:"input_schema,omitempty"`
	Annotations []byte `json:"annotations,omitempty"`
	// PoisonedBy is the rule that its definition broke, or "".
	PoisonedBy string `json:"poisoned_by,omitempty"`
}

// Memory is what a session knows besides its gate. It is not safe for concurrent use, and
// changes only by [Memory.Apply].
type Memory struct {
	calls
	// Label is what a door has noted on the session.
	Label []byte
	// Tools and Workspaces only grow, until a reset.
	Tools      []Tool
	Workspaces []string
	// Gap is the most that the journal is known to have lost, and GapCause says how.
	Gap      gate.Gap
	GapCause string

	// declared holds the digest of each tool's latest note.
	declared map[[2]string]Digest
	resets   uint64
}

// Declaration returns the note that declares a tool, or nil if that would change nothing.
func (m *Memory) Declaration(tool Tool) *Note {
	data, _ := json.Marshal(tool) // strings and bytes always encode
	if m.declared[[2]string{tool.Server, tool.Name}] == DigestOf(string(data)) {
		return nil
	}
	return &Note{Kind: Declared, Data: data}
}

// Apply takes in a note, and may keep its bytes.
func (m *Memory) Apply(n *Note) (understood bool) {
	switch n.Kind {
	case Decided:
		m.add(&Entry{Call: Call{n.Call, n.State, n.Text, n.Time, n.Flag, n.Data}, Key: n.Key})
	case Moved:
		if e := m.subjectOf(n); e != nil {
			m.move(e, n.State)
		}
	case Labelled:
		if n.Key == (Digest{}) {
			m.Label = n.Data
		} else if e := m.ByKey(n.Key); e != nil {
			e.Note = n.Data
		}
	case Declared:
		return m.declare(n.Data)
	case Workspace:
		m.Workspaces = append(m.Workspaces, n.Text)
	case Seen, Listed:
		return m.applySeen(n)
	case Missed:
		if gap := gate.Gap(n.State); gap > m.Gap {
			m.Gap, m.GapCause = gap, n.Text
		}
	case Reset:
		*m = Memory{Tools: m.Tools, declared: m.declared, resets: m.resets + 1}
	default:
		return false
	}
	return true
}

func (m *Memory) subjectOf(n *Note) *Entry {
	if n.Key == (Digest{}) {
		return m.ByID(n.Call.ID)
	}
	return m.ByKey(n.Key)
}

func (m *Memory) declare(data []byte) (understood bool) {
	var tool Tool
	if json.Unmarshal(data, &tool) != nil {
		return false
	}
	if m.declared == nil {
		m.declared = map[[2]string]Digest{}
	}
	m.Tools, m.declared[[2]string{tool.Server, tool.Name}] = append(m.Tools, tool), DigestOf(string(data))
	return true
}

// appendTo writes the fewest notes that make this memory again.
func (m *Memory) appendTo(list []byte) []byte {
	write := func(n *Note) { list = appendField(list, n.Encode()) }
	for range m.resets {
		write(&Note{Kind: Reset})
	}
	write(&Note{Kind: Labelled, Data: m.Label})
	write(&Note{Kind: Missed, State: State(m.Gap), Text: m.GapCause})
	m.writeSeen(write)
	for _, tool := range m.Tools {
		write(new(Memory).Declaration(tool))
	}
	for _, folder := range m.Workspaces {
		write(&Note{Kind: Workspace, Text: folder})
	}
	for _, e := range m.Calls() {
		write(&Note{Kind: Decided, Key: e.Key, Call: e.Call.Call, State: e.State, Time: e.Decided, Flag: e.Ambiguous, Text: e.DecisionID, Data: e.Note})
	}
	return list
}
