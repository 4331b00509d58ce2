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
	return &Note{Kind: Decided, Key: KeyOf(call), Call: call, State: state, Text: "decision", Time: time.UnixMicro(7), Data: []byte("note")}
}

func TestTheOldestCallsAreForgotten(t *testing.T) {
	var m Memory
	m.Apply(decided("waits", Asked, nil))
	for i := range maxClosedCalls + 2 {
		m.Apply(decided(fmt.Sprint(i), Returned, nil))
	}
	if m.ByID("0") != nil || m.ByID("2") == nil || m.ByID("waits") == nil {
		t.Error("only the oldest of the closed calls must go")
	}
	half := make([]byte, maxCallBytes/2)
	m.Apply(decided("first", Running, half))
	m.Apply(decided("second", Running, half))
	if m.ByID("first") != nil || m.ByID("second") == nil || m.bytes > maxCallBytes {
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
	var m Memory
	for _, n := range []*Note{
		m.Declaration(Tool{Name: "a", PoisonedBy: "rule"}), {Kind: Reset}, {Kind: Workspace, Text: "/w"}, SeenNote(DigestOf("x")),
		{Kind: Labelled, Data: []byte("label")}, {Kind: Missed, State: State(gate.GapText), Text: "cause"},
		decided("1", Running, []byte(`{"a":1}`)), decided("1", Refused, []byte(`{"a":2}`)), decided("2", Asked, []byte(`{}`)),
	} {
		m.Apply(n)
	}
	j := New(new(entries), false)
	if !j.takeAll(m.appendTo(nil)) {
		t.Fatal("it cannot be read")
	}
	calls := func(m *Memory) (all []Call) {
		for _, e := range m.Calls() {
			all = append(all, e.Call)
		}
		return append(all, m.ByID("1").Call)
	}
	if !reflect.DeepEqual(calls(&m), calls(&j.Memory)) {
		t.Errorf("calls:\n%+v\n%+v", calls(&m), calls(&j.Memory))
	}
	if m.calls, j.calls = (Memory{}).calls, (Memory{}).calls; !reflect.DeepEqual(m, j.Memory) {
		t.Errorf("the rest:\n%+v\n%+v", m, j.Memory)
	}
}

func TestANoteOfALaterReleaseStopsTheSession(t *testing.T) {
	whole := decided("1", Running, nil).Encode()
	for name, entry := range map[string][]byte{
		"kind": (&Note{Kind: Listed + 1}).Encode(), "version": slices.Concat([]byte{noteTag, 3}, whole[2:]), "cut": whole[:len(whole)-1],
	} {
		j := New(&entries{[][]byte{entry}}, false)
		for range 2 {
			if j.Enter(); !errors.Is(j.Leave(), ErrUnknownNote) {
				t.Errorf("another %s was passed over", name)
			}
		}
	}
}

func FuzzNote(f *testing.F) {
	f.Add(decided("1", Running, []byte("{}")).Encode())
	f.Add([]byte{noteTag, 1, v1Project})
	f.Fuzz(func(t *testing.T, entry []byte) {
		j := New(&entries{[][]byte{entry}}, false)
		j.Enter()
		_ = j.Leave()
		if n, ok := decodeNote(entry); ok {
			if again, ok := decodeNote(n.Encode()); !ok || !reflect.DeepEqual(n, again) {
				t.Errorf("%+v became %+v", n, again)
			}
		}
	})
}
