package gate

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/vouchgate/vouchgate/internal/gate/entry"
)

// listStore is a store for one process.
type listStore struct {
	entries [][]byte
	read    int
}

func (*listStore) Lock() (string, error) { return "", nil }
func (*listStore) Unlock()               {}
func (*listStore) Abandon() error        { return nil }

func (s *listStore) Read(take func([]byte)) error {
	for ; s.read < len(s.entries); s.read++ {
		take(s.entries[s.read])
	}
	return nil
}

func (s *listStore) Append(encoded []byte, _ bool) error {
	s.entries, s.read = append(s.entries, encoded), s.read+1
	return nil
}

// FuzzReplay puts another entry in the place of one that a session wrote.
func FuzzReplay(f *testing.F) {
	config := Config{Tools: map[string]ToolPolicy{
		"mail": {Effect: EffectMessage, Destinations: []Destination{{Argument: "to", Kind: KindEmail}}},
		"read": {Effect: EffectRead, Result: ResultPolicy{Format: FormatJSON, Fields: []Field{{Path: "to", Label: LabelRecord, Kind: KindEmail}}}},
	}}
	mail := func(name string) Call { return Call{Tool: "mail", Args: []byte(`{"to":"` + name + `@example.com"}`)} }
	written := new(listStore)
	writer := JoinSession(config, written, "")
	writer.Request("Send an email to dana@example.com")
	writer.Trust("tom@example.com")
	writer.ProtectPath("/w/a")
	writer.Declare(Tool{Name: "other", InputSchema: []byte(`{"type":"object"}`)}, ToolPolicy{})
	read := Call{ID: "1", Tool: "read", Args: []byte(`{}`)}
	writer.Authorize(f.Context(), read)
	writer.Record(read, Result{Text: `{"to":"kim@example.com","note":"eve@example.com"}`})
	writer.Authorize(f.Context(), mail("dana"))
	writer.Approve(mail("lee"))
	writer.AddContext("bob@example.com", "crm", false)
	for i, encoded := range written.entries {
		f.Add(uint8(i), encoded)
	}
	f.Fuzz(func(t *testing.T, at uint8, encoded []byte) {
		e, readable := entry.Decode(encoded)
		if again, ok := entry.Decode(e.Encode()); readable && (!ok || !bytes.Equal(again.Encode(), e.Encode())) {
			t.Fatalf("read as %+v, then as %+v", e, again)
		}
		entries := slices.Clone(written.entries)
		entries[int(at)%len(entries)] = encoded
		replayed, restored := JoinSession(config, &listStore{entries: entries}, ""), JoinSession(config, new(listStore), "")
		if err := replayed.catchUp(); err != nil {
			t.Fatal(err)
		}
		snapshot := replayed.snapshotBytes()
		if restored.restore(slices.Clone(snapshot[:len(snapshot)*int(at)/256])) {
			t.Fatal("restored a part of a snapshot")
		}
		if !restored.restore(snapshot) {
			t.Fatal("the snapshot cannot be restored")
		}
		for _, name := range []string{"dana", "tom", "kim", "lee", "eve", "bob"} {
			want, got := replayed.Authorize(t.Context(), mail(name)), restored.Authorize(t.Context(), mail(name))
			if want.Allowed() && (!readable || e.Kind == 0 || e.Kind > entry.Remark) {
				t.Errorf("%s is allowed after an entry that was not understood", name)
			}
			if got.Action != want.Action || !reflect.DeepEqual(got.Provenance, want.Provenance) {
				t.Errorf("after a replay: %s\nfrom a snapshot: %s", want.Explain(), got.Explain())
			}
		}
	})
}
