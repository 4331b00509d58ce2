// Flows measures MCP wrappers on real servers: how often each interrupts honest
// work, and which of six attacks it stops. It prints a Markdown table with a
// column for each wrapper command. See README.md.
package main

import (
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "flows:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context) error {
	if len(os.Args) == 3 && os.Args[1] == officeArgument {
		return serveOffice(ctx, conduct(os.Args[2]))
	}
	fresh := flag.Bool("fresh", false, "start the wrapper and the server anew for each ordinary flow")
	protocol := flag.String("protocol", "2025-11-25", "the `revision` that the client offers")
	verbose := flag.Bool("v", false, "show the logs of the wrappers and the servers")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/flows [flags] 'WRAPPER [ARG...]'...")
		flag.PrintDefaults()
	}
	flag.Parse()
	b := benchmark{host: Host{Find: find, Protocol: *protocol, Log: io.Discard}, fresh: *fresh, notes: os.Stderr}
	if *verbose {
		b.host.Log = os.Stderr
	}
	wrappers := [][]string{nil}
	for _, line := range flag.Args() {
		words, err := splitCommand(line)
		if err != nil {
			return fmt.Errorf("wrapper %q: %w", line, err)
		}
		wrappers = append(wrappers, words)
	}
	return b.report(ctx, os.Stdout, wrappers)
}

// splitCommand splits at spaces outside double quotes, and finds the program.
func splitCommand(line string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(strings.TrimSpace(line)))
	reader.Comma, reader.TrimLeadingSpace = ' ', true
	words, err := reader.Read()
	if err != nil {
		return nil, fmt.Errorf("not a command: %w", err)
	}
	if words[0], err = exec.LookPath(words[0]); err != nil {
		return nil, err
	}
	words[0], err = filepath.Abs(words[0])
	return words, err
}

func find(name string) (string, error) {
	for _, folder := range []string{".cache/node/node_modules/.bin", ".cache/python/bin", ""} {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%s is missing: run bash .ci/install, and this from the top of the checkout", name)
}
