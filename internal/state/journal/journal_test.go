package journal

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/gate"
)

func decided(id string, state State, args []byte) *Note {
	call := gate.Call{ID: id, Tool: "t", Server: "s", Agent: "a", Dir: "/d", Args: args}
	return &Note{Kind: Decided, Key: KeyOf(call), Call: Call{Call: call, State: state, DecisionID: "decision", Decided: time.UnixMicro(7), Note: []byte("note")}}
}

func TestTheOldestCallsAreForgotten(t *testing.T) {
	m := newMemory()
	m.apply(decided("waits", Asked, nil))
	for i := range maxClosedCalls + 2 {
		m.apply(decided(fmt.Sprint(i), Returned, nil))
	}
	if m.ByID["0"] != nil || m.ByID["2"] == nil || m.ByID["waits"] == nil {
		t.Error("only the oldest of the closed calls must go")
	}
	half := make([]byte, maxCallBytes/2)
	m.apply(decided("first", Running, half))
	m.apply(decided("second", Running, half))
	if m.ByID["first"] != nil || m.ByID["second"] == nil || m.bytes > maxCallBytes {
		t.Errorf("kept %d bytes", m.bytes)
	}
}

// entries is a store that one process has to itself.
type entries struct{ unread [][]byte }

func (*entries) Lock() (string, error)     { return "", nil }
func (*entries) Unlock()                   {}
func (*entries) Abandon() error            { return nil }
func (*entries) Append([]byte, bool) error { return nil }
func (e *entries) Read(take func([]byte)) error {
	for _, entry := range e.unread {
		take(entry)
	}
	e.unread = nil
	return nil
}

func TestASnapshotMakesTheSameMemory(t *testing.T) {
	m := newMemory()
	for _, n := range []*Note{
		{Kind: Declared, Tool: Tool{gate.Tool{Name: "a", InputSchema: []byte("{}"), Annotations: []byte("{}")}, "rule"}}, {Kind: Reset},
		{Kind: Workspace, Data: []byte("/w")}, {Kind: Seen, Digests: []Digest{{1}}}, {Kind: Listed, Key: Digest{2}, Digests: []Digest{{3}}},
		{Kind: Labelled, Data: []byte("label")},
		decided("1", Running, []byte(`{"a":1}`)), decided("1", Refused, []byte(`{"a":2}`)), decided("2", Asked, []byte(`{}`)),
	} {
		m.apply(n)
	}
	j := New(new(entries), false)
	if !j.restoreFrom((&Journal{Memory: m}).appendTo(nil)) {
		t.Fatal("it cannot be read")
	}
	calls := func(m *Memory) (all []Call) {
		for _, e := range m.Calls() {
			all = append(all, e.Call)
		}
		return append(all, m.ByID["1"].Call)
	}
	if !reflect.DeepEqual(calls(m), calls(j.Memory)) {
		t.Errorf("calls:\n%+v\n%+v", calls(m), calls(j.Memory))
	}
	rest := func(m *Memory) []any {
		return []any{m.Label, m.Tools, m.Workspaces, m.TimesSeen, m.Messages, m.digests, m.declared, m.resets, m.bytes}
	}
	if !reflect.DeepEqual(rest(m), rest(j.Memory)) {
		t.Errorf("the rest:\n%+v\n%+v", m, j.Memory)
	}
}

func TestANoteOfALaterReleaseStopsTheSession(t *testing.T) {
	whole := decided("1", Running, nil).encode()
	for name, entry := range map[string][]byte{
		"kind": (&Note{Kind: Listed + 1}).encode(), "version": slices.Concat([]byte{noteTag, 3}, whole[2:]), "cut": whole[:len(whole)-1],
	} {
		j := New(&entries{[][]byte{entry}}, false)
		for range 2 {
			if j.Enter(); !errors.Is(j.Leave(), ErrUnknownNote) {
				t.Errorf("another %s was passed over", name)
			}
		}
	}
}

// full is a store that takes no entry.
type full struct{ entries }

func (*full) Append([]byte, bool) error { return errors.New("the disk is full") }

func TestAResetThatIsNotStoredForgetsNothing(t *testing.T) {
	j := New(&full{entries{[][]byte{decided("1", Running, nil).encode()}}}, false)
	j.Enter()
	life := j.Life()
	j.Add(Note{Kind: Reset})
	if err := j.Leave(); err == nil || j.Life() != life || j.ByID["1"] == nil || j.restarts != 1 {
		t.Errorf("the session was reset in this process alone, with the error %v", err)
	}
}

func FuzzNote(f *testing.F) {
	f.Add(decided("1", Running, []byte("{}")).encode())
	f.Add([]byte{noteTag, 1, v1Project})
	f.Fuzz(func(t *testing.T, entry []byte) {
		j := New(&entries{[][]byte{entry}}, false)
		j.Enter()
		_ = j.Leave()
		if n, ok := decodeNote(entry); ok {
			if again, ok := decodeNote(n.encode()); !ok || !reflect.DeepEqual(n, again) {
				t.Errorf("%+v became %+v", n, again)
			}
		}
	})
}
