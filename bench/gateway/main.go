// Gateway measures what "vouchgate mcp" costs, against the same server with no
// gateway in the same run, and prints Markdown. See README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// bench is one run.
type bench struct {
	binary, scratch string
	against         string   // another binary, or ""
	flags           []string // for the gateway
	prose           string   // the path of the text that the server returns
	small, large    int      // timed calls
	soak            int      // calls over which growth is measured
	out             io.Writer
}

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context) (err error) {
	if len(os.Args) == 3 && os.Args[1] == serveArgument {
		return serve(os.Args[2], os.Stdin, os.Stdout)
	}
	b := bench{out: os.Stdout}
	flag.StringVar(&b.binary, "binary", "", "measure this `file` instead of building ./cmd/vouchgate")
	flag.StringVar(&b.against, "against", "", "time this `file` too, such as a release, and give the ratios")
	flag.StringVar(&b.prose, "prose", "", "take results from this text `file` of over 1 MiB (default: prose that comes with Go)")
	flag.IntVar(&b.small, "small", 3000, "time this `many` small calls of each kind")
	flag.IntVar(&b.large, "large", 21, "time this `many` large results of each kind")
	flag.IntVar(&b.soak, "calls", 100_000, "measure growth over this `many` calls; 0 skips that")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/gateway [flags] [-- FLAGS OF THE GATEWAY]")
		flag.PrintDefaults()
	}
	flag.Parse()
	b.flags = flag.Args()
	// Within these bounds no session fills.
	if b.small < 1 || b.small > 100_000 || b.large < 1 || b.large > 100 || b.soak < 0 || b.soak > 500_000 {
		return errors.New("-small takes 1 to 100000, -large 1 to 100, and -calls 0 to 500000")
	}
	if b.scratch, err = os.MkdirTemp("", "gateway"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	return b.measure(ctx)
}

func (b *bench) measure(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return errors.New("memory is read from /proc: run this on Linux")
	}
	if b.binary == "" {
		b.binary = filepath.Join(b.scratch, "vouchgate")
		build := exec.CommandContext(ctx, "go", "build", "-o", b.binary, "github.com/vouchgate/vouchgate/cmd/vouchgate") //nolint:gosec // a scratch path
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build: %w: %s", err, output)
		}
	}
	if b.prose == "" {
		b.prose = filepath.Join(b.scratch, "prose.txt")
		if err := collectProse(ctx, b.prose); err != nil {
			return fmt.Errorf("collect prose (or give -prose): %w", err)
		}
	}
	if _, err := readProse(b.prose); err != nil {
		return err
	}
	if err := b.latency(ctx); err != nil {
		return err
	}
	return b.memory(ctx)
}

func verdict(figure, target float64) string {
	if figure > target {
		return "**missed**"
	}
	return "met"
}
