package journal

import (
	"cmp"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

// Version 1 of a note, which only the hooks of release 0.1 wrote, is noteTag, 1, a kind, a digest and JSON.
const (
	v1SubjectAt = 3
	v1BodyAt    = v1SubjectAt + len(Digest{})

	v1Project, v1Delegated = 1, 3
)

// applyV1 takes in what outlasts an upgrade. A question that was open is put again.
func (m *Memory) applyV1(entry []byte) (understood bool) {
	if len(entry) < v1BodyAt || entry[1] != 1 {
		return false
	}
	switch entry[2] {
	case v1Project:
		m.Label = slices.Clone(entry[v1BodyAt:])
	case v1Delegated:
		m.see(Digest(entry[v1SubjectAt:]))
	}
	return true
}

// The parts of a page that its service wrote in place of notes, with their fields.
const (
	v1Tools     = 't' // the event
	v1Workspace = 'w' // the folder
	v1Allowed   = 'c' // the call's event, its decision's id and time
	v1Refused   = 'n' // the same, also for a question
	v1Approved  = 'a' // the call's id
	v1Returned  = 'r' // the call's id
	v1Reset     = 'x'
)

var (
	fieldsOfPart = map[byte]int{entryPart: 1, v1Tools: 1, v1Workspace: 1, v1Allowed: 3, v1Refused: 3, v1Approved: 1, v1Returned: 1, v1Reset: 0}
	stateOfPart  = map[byte]State{v1Allowed: Running, v1Refused: Asked, v1Approved: Approved, v1Returned: Returned}
)

func notesOfV1(kind byte, fields [][]byte) (notes []Note) {
	switch kind {
	case v1Reset:
		return []Note{{Kind: Reset}}
	case v1Workspace:
		return []Note{{Kind: Workspace, Data: fields[0]}}
	case v1Approved, v1Returned:
		return []Note{{Kind: Moved, Call: Call{Call: gate.Call{ID: string(fields[0])}, State: stateOfPart[kind]}}}
	}
	event := jsonx.Parse(fields[0])
	if kind == v1Tools {
		tools, _ := toolcall.ReadTools(event.Get("tools")) // they were read when they were stored
		for _, tool := range tools {
			tool.Server = cmp.Or(tool.Server, event.Name("server"))
			notes = append(notes, Note{Kind: Declared, Tool: Tool{Tool: tool}})
		}
		return notes
	}
	call := gate.Call{ID: event.ID("id"), Tool: event.Name("tool"), Server: event.Name("server"), Agent: event.Name("agent")}
	call.Args = []byte(cmp.Or(string(event.Get("args")), "{}"))
	decided, _ := time.Parse(time.RFC3339Nano, string(fields[2]))
	return []Note{{Kind: Decided, Key: KeyOf(call), Call: Call{Call: call, State: stateOfPart[kind], DecisionID: string(fields[1]), Decided: decided}}}
}
