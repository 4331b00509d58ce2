package histories

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/state/session/postgres"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func itemOf(text string) Item {
	return Item{Raw: []byte(text), Digest: sha256.Sum256([]byte(text)), ID: "item " + text}
}

// inFolder returns a way to start replicas that share a folder.
func inFolder(folder string, mostLogs int) func() Account {
	return func() Account {
		sessions := must(session.InFolder(folder, session.Limits{PerCaller: mostLogs, Idle: time.Hour}))
		return New(sessions, must(session.LoadKey(folder)), time.Hour).Account("key")
	}
}

// add stores the answer with an id after the one with another, or after none.
func add(t *testing.T, a Account, previous, id string) error {
	var h History
	if previous != "" {
		h = must(a.Through(t.Context(), previous))
	}
	return a.Add(t.Context(), Exchange{After: h.End, Input: append(h.Items, itemOf("to "+id)), Output: []Item{itemOf(id)}, AnswerID: id})
}

func mustAdd(t *testing.T, a Account, previous, id string) {
	t.Helper()
	if err := add(t, a, previous, id); err != nil {
		t.Error(err)
	}
}

func wantItems(t *testing.T, h History, want string) {
	t.Helper()
	var texts []string
	for _, item := range h.Items {
		texts = append(texts, string(item.Raw))
	}
	if got := strings.Join(texts, ", "); got != want {
		t.Errorf("want %q, got %q", want, got)
	}
}

func testReplicas(t *testing.T, replica func() Account) {
	ctx, both := t.Context(), []Account{replica(), replica()}
	mustAdd(t, both[0], "", "a")
	mustAdd(t, both[1], "a", "b")
	var branches sync.WaitGroup
	for i := range 8 {
		branches.Go(func() { mustAdd(t, both[i%2], "b", fmt.Sprint(i)) })
	}
	branches.Wait()
	for i := range 8 {
		for _, a := range append(both, replica()) {
			wantItems(t, must(a.Through(ctx, fmt.Sprint(i))), fmt.Sprintf("to a, a, to b, b, to %d, %[1]d", i))
		}
	}
	if item, _, err := replica().Item(ctx, "item b"); string(item.Raw) != "b" {
		t.Error(item, err)
	}
	if _, err := replica().Account("another key").Through(ctx, "a"); !errors.Is(err, ErrUnknown) {
		t.Error(err)
	}

	err := errors.Join(both[0].StartList(ctx, "list", []Item{itemOf("x")}),
		both[1].AddToList(ctx, "list", Record{Name: "1", Items: []Item{itemOf("under way")}}),
		both[1].AddToList(ctx, "list", Record{Name: "2", Items: []Item{itemOf("y")}, Replaces: "1"}))
	if wantItems(t, must(both[0].List(ctx, "list")), "x, y"); err != nil {
		t.Error(err)
	}
}

func TestReplicasShareAFolder(t *testing.T) { testReplicas(t, inFolder(t.TempDir(), MaxLogs)) }

func TestReplicasShareADatabase(t *testing.T) {
	database, folder := testenv.StartPostgres(t), t.TempDir()
	sessions := must(postgres.Open(t.Context(), database.URL, folder, postgres.OfProxy, session.Limits{PerCaller: MaxLogs, Idle: time.Hour}))
	defer sessions.Close()
	testReplicas(t, func() Account { return New(sessions, must(session.LoadKey(folder)), time.Hour).Account("key") })
}

func TestAServiceAndAProxyExpireOnlyTheirOwn(t *testing.T) {
	ctx, database, folder := t.Context(), testenv.StartPostgres(t), t.TempDir()
	open := func(kind postgres.Kind, idle time.Duration) session.Store {
		store := must(postgres.Open(ctx, database.URL, folder, kind, session.Limits{PerCaller: 1, Idle: idle}))
		t.Cleanup(store.Close)
		return store
	}
	for patient, hasty := range map[postgres.Kind]postgres.Kind{postgres.OfProxy: postgres.OfService, postgres.OfService: postgres.OfProxy} {
		store, id := open(patient, time.Hour), session.ID{Caller: string(patient), Name: string(patient)}
		must(store.Create(ctx, id))
		for _, sweeper := range []postgres.Kind{hasty, patient} {
			must(0, open(sweeper, time.Microsecond).Sweep(ctx))
			if gone := must(store.Create(ctx, id)); gone != (sweeper == patient) {
				t.Errorf("a sweep by the %s, and a session of the %s: gone is %t", sweeper, patient, gone)
			}
		}
	}
}

func TestWhatIsExpiredOrDamagedIsNotGiven(t *testing.T) {
	for want, spoil := range map[error]func(path string) error{
		ErrUnknown:         func(path string) error { return os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)) },
		session.ErrDamaged: func(path string) error { return os.Truncate(path, must(os.Stat(path)).Size()-20) },
	} {
		folder := t.TempDir()
		replica := inFolder(folder, MaxLogs)
		a := replica()
		mustAdd(t, a, "", "a")
		mustAdd(t, a, "a", "b")
		if err := spoil(must(filepath.Glob(filepath.Join(folder, "*", a.caller, "*.session")))[0]); err != nil {
			t.Fatal(err)
		}
		if _, err := replica().Through(t.Context(), "b"); !errors.Is(err, want) {
			t.Errorf("want %v, got %v", want, err)
		}
	}
}

func TestAFullStoreLeavesAChainInMemory(t *testing.T) {
	const mostLogs = 4 // and as many pages
	replica := inFolder(t.TempDir(), mostLogs)
	a := replica()
	for i := range mostLogs {
		if err := a.StartList(t.Context(), fmt.Sprint(i), nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := add(t, a, "", "a"); !errors.Is(err, session.ErrTooMany) {
		t.Error(err)
	}
	mustAdd(t, a, "a", "b")
	wantItems(t, must(a.Through(t.Context(), "b")), "to a, a, to b, b")
	if _, err := replica().Through(t.Context(), "b"); !errors.Is(err, ErrUnknown) {
		t.Error(err)
	}
}

func TestALogThatIsFullTakesNoMore(t *testing.T) {
	for size, isFull := range map[int64]bool{maxLogBytes - 1: false, maxLogBytes: true} {
		ctx, a := t.Context(), InMemory().Account("key")
		mustAdd(t, a, "", "a")
		if err := a.StartList(ctx, "list", nil); err != nil {
			t.Fatal(err)
		}
		first := must(a.Through(ctx, "a")).End.log
		for _, name := range []string{first, a.name("list", "list")} {
			l, _ := a.logs.Get(name)
			l.size = size
		}
		if _, err := a.List(ctx, "list"); errors.Is(err, ErrTooLarge) != isFull {
			t.Error(size, err)
		}
		mustAdd(t, a, "a", "b")
		h := must(a.Through(ctx, "b"))
		if wantItems(t, h, "to a, a, to b, b"); (h.End.log != first) != isFull {
			t.Errorf("%d bytes: in the log %s", size, h.End.log)
		}
	}
}
