package ledger_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/ledger/postgres"
)

// database is a ledger in PostgreSQL, and its writers' key.
type database struct {
	*testenv.Postgres
	t   *testing.T
	key *ledger.Key
}

func newDatabase(t *testing.T) database {
	return database{testenv.StartPostgres(t), t, good(ledger.CreateKey(filepath.Join(t.TempDir(), "key")))}
}

func (db database) connect(options string) *postgres.Store {
	store := good(postgres.Open(db.t.Context(), db.URL+options))
	db.t.Cleanup(store.Close)
	return store
}

func (db database) open() writer {
	return writer{good(ledger.OpenShared(db.t.Context(), db.connect(""), db.key, ledger.Config{})).Record, func() error { return nil }}
}

func (db database) verify(options string) ledger.Report {
	return good(ledger.Verify(db.t.Context(), db.connect(options), db.key.Public(), ledger.VerifyOptions{}))
}

func (db database) restart() ledger.Restart {
	return good(ledger.RecordRestart(db.t.Context(), db.connect(""), db.key, ""))
}

func TestAnErasedDatabaseFailsUntilAnOperatorSaysSo(t *testing.T) {
	db := newDatabase(t)
	running := db.open()
	running.fill(t, 3)
	for _, erase := range []string{
		`DELETE FROM vouchgate_ledger`,
		`TRUNCATE vouchgate_ledger; UPDATE vouchgate_ledger_head SET checkpoint = NULL`,
		`TRUNCATE vouchgate_ledger, vouchgate_ledger_head, vouchgate_migrations`,
		`DROP SCHEMA public CASCADE; CREATE SCHEMA public`,
	} {
		for _, next := range []func() writer{db.open, func() writer { return running }} {
			db.Exec(erase)
			next().fill(t, 1)
			running.fill(t, 1)
			if report := db.verify(""); report.Fault == nil || !report.Fault.Replaced || report.Records != 3 {
				t.Fatalf("%s: %+v", erase, report)
			}
			db.restart()
			running.fill(t, 1)
			if report := db.verify(""); report.Fault != nil || report.Restart.Cause != ledger.RestartRemoved || report.Records != 5 {
				t.Fatalf("%s, acknowledged: %+v", erase, report)
			}
		}
	}
}

func TestADatabasesLedgerIsSetAsideInASchema(t *testing.T) {
	db := newDatabase(t)
	running := db.open()
	running.fill(t, 3)
	if old := db.verify("&search_path=" + db.restart().SetAside); old.Fault != nil || old.Records != 3 {
		t.Errorf("the old ledger: %+v", old)
	}
	running.fill(t, 1)
	db.Exec(`DELETE FROM vouchgate_ledger_head`)
	if err := running.add(t, "1"); err == nil {
		t.Error("the writer went on over records with no checkpoint")
	}
	restart := db.restart()
	running.fill(t, 1)
	if report := db.verify(""); report.Fault != nil || report.Records != 3 || restart.Problem == "" {
		t.Errorf("%+v after %+v", report, restart)
	}
}

func TestAReplicaPutsItsKeyBack(t *testing.T) {
	db, state := newDatabase(t), t.TempDir()
	t.Setenv("VOUCHGATE_HOME", state)
	db.key = good(ledger.DefaultKey())
	running := db.open()
	if err := os.RemoveAll(filepath.Join(state, "keys")); err != nil {
		t.Fatal(err)
	}
	running.fill(t, 1)
	if good(ledger.DefaultKey()).Public() != db.key.Public() {
		t.Error("another key is stored")
	}
}
