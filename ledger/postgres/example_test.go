package postgres_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/ledger/postgres"
)

func Example() {
	ctx := context.Background()
	store, err := postgres.Open(ctx, os.Getenv("DATABASE_URL"))
	check(err)
	defer store.Close()
	key, err := ledger.DefaultKey() // every writer needs the same one
	check(err)
	sink, err := ledger.OpenShared(ctx, store, key, ledger.Config{})
	check(err)
	guard, err := vouchgate.New(vouchgate.WithAudit(sink))
	check(err)
	guard.ScanInput(ctx, "What is my balance?")

	report, err := ledger.Verify(ctx, store, key.Public(), ledger.VerifyOptions{})
	check(err)
	fmt.Println(report.Records, "record, sound:", report.Fault == nil)
}

func TestTheExample(t *testing.T) {
	t.Setenv("DATABASE_URL", testenv.StartPostgres(t).URL)
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	testenv.WantOutput(t, Example, "1 record, sound: true\n")
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
