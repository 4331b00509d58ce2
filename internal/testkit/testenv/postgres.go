package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Postgres is a cluster that one test has to itself.
type Postgres struct {
	URL string

	t                testing.TB
	programs, folder string
	port             int
}

// StartPostgres starts an empty cluster on loopback, which ends with the test.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off PATH
	if len(found) == 0 {
		found = []string{Program(t, "initdb")}
	}
	// Not t.TempDir, which another user cannot enter.
	folder, err := os.MkdirTemp("", "vouchgate-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	p := &Postgres{t: t, programs: filepath.Dir(slices.Max(found)), folder: folder, port: FreePort(t)}
	p.URL = fmt.Sprintf("postgres://vouchgate@127.0.0.1:%d/postgres?sslmode=disable", p.port)
	t.Cleanup(func() {
		_ = p.command("pg_ctl", "stop", "--mode=immediate").Run() // the test may have stopped it
		_ = os.RemoveAll(folder)
	})
	p.run("initdb", "--username=vouchgate", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")
	p.Start()
	return p
}

// Start starts a cluster that was crashed.
func (p *Postgres) Start() {
	p.t.Helper()
	p.run("pg_ctl", "start", "--wait", "--log=server.log", fmt.Sprintf("--options=-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories=", p.port))
}

// Crash ends every process of the cluster without a checkpoint.
func (p *Postgres) Crash() {
	p.t.Helper()
	p.run("pg_ctl", "stop", "--mode=immediate")
}

// Exec runs SQL.
func (p *Postgres) Exec(statements string) {
	p.t.Helper()
	p.run("psql", "--no-psqlrc", "--command="+statements, p.URL)
}

func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), filepath.Join(p.programs, program), args...) //nolint:gosec // PostgreSQL's own
	cmd.Dir, cmd.Env = p.folder, append(os.Environ(), "PGDATA="+filepath.Join(p.folder, "data"))
	if err := leaveRoot(cmd, p.folder); err != nil {
		p.t.Fatal(err)
	}
	return cmd
}

func (p *Postgres) run(program string, args ...string) {
	p.t.Helper()
	if out, err := p.command(program, args...).CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}
