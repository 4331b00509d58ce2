package service

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

// A page holds what one request changed: entries, each a kind and then its fields, each of
// those after its length. The first release wrote kinds other than pageEntry.
const (
	pageEntry = 'g' // an entry of the session's journal

	v1Tools     = 't' // the event
	v1Workspace = 'w' // the folder
	v1Allowed   = 'c' // the call's event, its decision's id and time
	v1Refused   = 'n' // the same
	v1Approved  = 'a' // the call's id
	v1Returned  = 'r' // the call's id
	v1Reset     = 'x'
)

var fieldsOfKind = map[byte]int{pageEntry: 1, v1Tools: 1, v1Workspace: 1, v1Allowed: 3, v1Refused: 3, v1Approved: 1, v1Returned: 1, v1Reset: 0}

// pages is a session's store. Whoever stores the pages keeps other processes out.
type pages struct {
	unread [][]byte
	next   []byte
}

func (*pages) Lock() (string, error) { return "", nil }
func (*pages) Unlock()               {}
func (*pages) Abandon() error        { return nil } // Append never fails

func (p *pages) Read(take func([]byte)) error {
	for _, entry := range p.unread {
		take(entry)
	}
	p.unread = nil
	return nil
}

func (p *pages) Append(entry []byte, _ bool) error {
	p.next = append(binary.AppendUvarint(append(p.next, pageEntry), uint64(len(entry))), entry...)
	return nil
}

func (p *pages) turn() (page []byte) {
	page, p.next = p.next, nil
	return page
}

func (p *pages) take(page []byte) error {
	for len(page) > 0 {
		kind := page[0]
		count, known := fieldsOfKind[kind]
		if page = page[1:]; !known {
			return journal.ErrUnknownNote
		}
		fields := make([][]byte, count)
		for i := range fields {
			size, n := binary.Uvarint(page)
			if n <= 0 || size > uint64(len(page)-n) {
				return journal.ErrUnknownNote
			}
			fields[i], page = page[n:n+int(size)], page[n+int(size):]
		}
		if kind == pageEntry {
			p.unread = append(p.unread, fields[0])
			continue
		}
		for _, note := range notesOfV1(kind, fields) {
			p.unread = append(p.unread, note.Encode())
		}
	}
	return nil
}

func notesOfV1(kind byte, fields [][]byte) (notes []*journal.Note) {
	switch kind {
	case v1Reset:
		return append(notes, &journal.Note{Kind: journal.Reset})
	case v1Workspace:
		return append(notes, &journal.Note{Kind: journal.Workspace, Text: string(fields[0])})
	case v1Approved:
		return append(notes, &journal.Note{Kind: journal.Moved, Call: gate.Call{ID: string(fields[0])}, State: journal.Approved})
	case v1Returned:
		return append(notes, &journal.Note{Kind: journal.Moved, Call: gate.Call{ID: string(fields[0])}, State: journal.Returned})
	}
	event := jsonx.Parse(fields[0])
	if kind == v1Tools {
		tools, _ := toolcall.ReadTools(event.Get("tools")) // they were read when they were stored
		for _, tool := range tools {
			notes = append(notes, new(journal.Memory).Declaration(journal.Tool{
				Name: tool.Name, Server: cmp.Or(tool.Server, event.Name("server")), Description: tool.Description,
				InputSchema: tool.InputSchema, Annotations: tool.Annotations,
			}))
		}
		return notes
	}
	call := gate.Call{ID: event.ID("id"), Tool: event.Name("tool"), Server: event.Name("server"), Agent: event.Name("agent")}
	call.Args = []byte(cmp.Or(string(event.Get("args")), "{}"))
	n := &journal.Note{Kind: journal.Decided, Key: journal.KeyOf(call), Call: call, State: journal.Asked, Text: string(fields[1])}
	if n.Time, _ = time.Parse(time.RFC3339Nano, string(fields[2])); kind == v1Allowed {
		n.State = journal.Running
	}
	return append(notes, n)
}
