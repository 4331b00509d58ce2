package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/product"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == serveArgument {
		main()
		return
	}
	m.Run()
}

// A run fails by itself if an answer is changed or the ledger misses a call.
func TestAShortRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark reads /proc")
	}
	var out strings.Builder
	b := bench{scratch: t.TempDir(), small: 5, large: 1, out: &out}
	b.binary = filepath.Join(b.scratch, "vouchgate")
	if err := product.Build(b.binary); err != nil {
		t.Fatal(err)
	}
	if err := b.measure(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{"| Small send |", "| 1 MiB of prose |", "| 100 calls, at rest |"} {
		if !strings.Contains(out.String(), row) {
			t.Errorf("no %q in:\n%s", row, &out)
		}
	}
}
