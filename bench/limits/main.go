//go:build linux

// Command limits tries each limit of docs/limits.md from both sides under a memory
// cap, or with -growth compares usual input with ten times as much. See README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
)

const module = "github.com/vouchgate/vouchgate"

// roles are the parts that this program plays in its own trials.
var roles = map[string]func(args []string) error{"launch": launch, "pipe": pipe, "library": library}

func main() {
	role, args := measure, os.Args[1:]
	if len(args) > 0 && roles[args[0]] != nil {
		role, args = roles[args[0]], args[1:]
	}
	if err := role(args); err != nil {
		fmt.Fprintln(os.Stderr, "limits:", err)
		os.Exit(1)
	}
}

func measure(args []string) error {
	flags := flag.NewFlagSet("limits", flag.ExitOnError)
	growth := flags.Bool("growth", false, "compare usual input with ten times as much")
	only := flags.String("run", "", "try only what matches `REGEXP`")
	_ = flags.Parse(args) // it exits on an error
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "vouchgate-limits-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()                                            // it is temporary
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM) // so that the folder goes
	defer stop()
	b, err := newBench(ctx, folder)
	if err == nil {
		err = b.build()
	}
	if err != nil {
		return err
	}
	if err := b.checkCap(); err != nil {
		return err
	}
	if *growth {
		return b.compareGrowth(wanted)
	}
	return b.tryAll(wanted)
}

// bench is the built programs, and the table that they are held to.
type bench struct {
	ctx          context.Context
	root, folder string
	binary, self string
	table        table
}

func newBench(ctx context.Context, folder string) (*bench, error) {
	root, err := os.Getwd()
	for ; err == nil; root = filepath.Dir(root) {
		if _, missing := os.Stat(filepath.Join(root, "go.mod")); missing == nil {
			break
		} else if root == filepath.Dir(root) {
			err = errors.New("run this inside the checkout")
		}
	}
	if err != nil {
		return nil, err
	}
	b := &bench{
		ctx: ctx, root: root, folder: folder,
		binary: filepath.Join(folder, "vouchgate"), self: filepath.Join(folder, "limits"),
	}
	b.table, err = readTable(b.root)
	return b, err
}

func (b *bench) build() error {
	compile := exec.CommandContext(b.ctx, "go", "build", "-o", b.folder, module+"/cmd/vouchgate", module+"/bench/limits") //nolint:gosec // a folder of our own
	if out, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}
