package questions

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/gate"
)

func TestBothStoresKeepOnlySoManyQuestions(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", filepath.Join(t.TempDir(), "home"))
	callOf := func(i int) gate.Call { return gate.Call{Tool: "send", Args: fmt.Appendf(nil, `{ "n":%d}`, i)} }
	for name, store := range map[string]Store{"memory": new(Memory), "folder": FolderOf("a")} {
		for i := range maxPerSession + 5 {
			if err := store.Put(&Entry{State: Open, Question: Question{Call: callOf(i), Asked: time.Now()}}); err != nil {
				t.Fatal(err)
			}
		}
		latest := callOf(maxPerSession + 4)
		if e := store.Get(latest, Open); e == nil || !e.IsAbout(&latest) || len(store.List(Open)) != maxPerSession {
			t.Errorf("%s: the latest is %+v, of %d", name, e, len(store.List(Open)))
		}
		if store.Remove(latest, Approved) || !store.Remove(latest, Open) || store.Remove(latest, Open) {
			t.Errorf("%s: an entry must be taken once, and only in its own state", name)
		}
	}
}
