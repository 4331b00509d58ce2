//go:build unix

package cli

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func (s *served) scan() string { return s.post("/v1/scan", strings.NewReader(`{"text":"Hello"}`)) }

func (s *served) stop() {
	_ = s.Process.Signal(syscall.SIGTERM)
	_ = s.Wait() // a damaged ledger makes it fail
}

func (s *served) expect(t *testing.T, path, want string) {
	t.Helper()
	if got := s.get(path); !strings.Contains(got, want) {
		t.Errorf("%s lacks %s: %s", path, want, got)
	}
}

func TestAnAuditorGetsTheConsoleOnADamagedFile(t *testing.T) {
	home := t.TempDir()
	s := startServe(t, home)
	s.scan()
	s.stop()
	writeOrFail(t, filepath.Join(home, "audit.jsonl.checkpoint"), []byte("forged"))
	s = startServe(t, home)
	s.expect(t, "/", "<title>Vouchgate")
	s.expect(t, "/v1/ledger/verification", `"cause":"damaged"`)
	s.expect(t, "/v1/ledger/records", `"replaced":true`)
}

func TestAnAuditorGetsTheConsoleOnADamagedDatabase(t *testing.T) {
	db, home := testenv.StartPostgres(t), t.TempDir()
	for _, damage := range []string{`UPDATE vouchgate_ledger_head SET checkpoint = 'forged'`, `DELETE FROM vouchgate_ledger_head`} {
		s := startServe(t, home, "--database", db.URL)
		s.scan()
		s.stop()
		db.Exec(damage)
		s = startServe(t, home, "--database", db.URL)
		s.expect(t, "/", "<title>Vouchgate")
		s.expect(t, "/v1/ledger/verification", `"verified":false`)
		s.expect(t, "/v1/ledger/records?limit=1", `"states":["unproven"]`)
		if answers := s.scan() + s.get("/readyz"); answers != "" {
			t.Errorf("%s: it serves callers with no ledger: %s", damage, answers)
		}

		if out, err := inHome(t, home, "audit", "restart", "--database", db.URL).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		s.expect(t, "/v1/ledger/verification", `"verified":true`)
		if s.scan() == "" {
			t.Errorf("%s: it does not go on in the new ledger", damage)
		}
		s.stop()
	}
}

func TestServeReportsADatabaseThatWasRolledBack(t *testing.T) {
	db := testenv.StartPostgres(t)
	s := startServe(t, t.TempDir(), "--database", db.URL)
	s.scan()
	db.Exec(`CREATE TABLE older AS TABLE vouchgate_ledger_head`)
	s.scan()
	s.expect(t, "/v1/ledger/verification", `"verified":true`)
	db.Exec(`DELETE FROM vouchgate_ledger WHERE seq = 1; DELETE FROM vouchgate_ledger_head; INSERT INTO vouchgate_ledger_head TABLE older`)
	s.expect(t, "/v1/ledger/verification", "it had 2 records and now has 1")
}
