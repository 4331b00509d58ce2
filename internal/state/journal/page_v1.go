package journal

import (
	"cmp"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

// The parts of a page that release 0.1 wrote in place of notes, with their fields.
const (
	v1Tools     = 't' // the event
	v1Workspace = 'w' // the folder
	v1Allowed   = 'c' // the call's event, its decision's id and time
	v1Refused   = 'n' // the same, also for a question
	v1Approved  = 'a' // the call's id
	v1Returned  = 'r' // the call's id
	v1Reset     = 'x'
)

var fieldsOfPart = map[byte]int{entryPart: 1, v1Tools: 1, v1Workspace: 1, v1Allowed: 3, v1Refused: 3, v1Approved: 1, v1Returned: 1, v1Reset: 0}

func notesOfV1(kind byte, fields [][]byte) (notes []*Note) {
	switch kind {
	case v1Reset:
		return append(notes, &Note{Kind: Reset})
	case v1Workspace:
		return append(notes, &Note{Kind: Workspace, Text: string(fields[0])})
	case v1Approved:
		return append(notes, &Note{Kind: Moved, Call: gate.Call{ID: string(fields[0])}, State: Approved})
	case v1Returned:
		return append(notes, &Note{Kind: Moved, Call: gate.Call{ID: string(fields[0])}, State: Returned})
	}
	event := jsonx.Parse(fields[0])
	if kind == v1Tools {
		tools, _ := toolcall.ReadTools(event.Get("tools")) // they were read when they were stored
		for _, tool := range tools {
			notes = append(notes, new(Memory).Declaration(Tool{
				Name: tool.Name, Server: cmp.Or(tool.Server, event.Name("server")), Description: tool.Description,
				InputSchema: tool.InputSchema, Annotations: tool.Annotations,
			}))
		}
		return notes
	}
	call := gate.Call{ID: event.ID("id"), Tool: event.Name("tool"), Server: event.Name("server"), Agent: event.Name("agent")}
	call.Args = []byte(cmp.Or(string(event.Get("args")), "{}"))
	n := &Note{Kind: Decided, Key: KeyOf(call), Call: call, State: Asked, Text: string(fields[1])}
	if n.Time, _ = time.Parse(time.RFC3339Nano, string(fields[2])); kind == v1Allowed {
		n.State = Running
	}
	return append(notes, n)
}
