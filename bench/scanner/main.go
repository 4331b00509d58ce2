// Command scanner measures how the scanner holds up under disguises.
// README.md in this folder gives the commands.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/vouchgate/vouchgate/bench/scanner/internal/disguise"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

const usage = `usage:
  scanner disguises [-data DIR] [-split val|train|test] [-sample N] [-misses N]
  scanner apply < rows.jsonl > disguised.jsonl`

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func run(args []string, in io.Reader, out io.Writer) error {
	switch {
	case len(args) > 0 && args[0] == "disguises":
		return disguises(args[1:], out)
	case len(args) == 1 && args[0] == "apply":
		return apply(in, out)
	}
	return errors.New(usage)
}

func disguises(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("disguises", flag.ExitOnError)
	data := flags.String("data", "../shared/data", "the `folder` that holds text/SET/SPLIT.jsonl")
	split := flags.String("split", "val", "val, train or test")
	sample := flags.Uint("sample", 0, "use at most `N` attacks and N benign rows of each set (0 uses all)")
	misses := flags.Uint("misses", 0, "show the `N` shortest missed attacks and blocked benign rows of each disguise")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %s\n%s", printable.Line(flags.Arg(0)), usage)
	}
	rows, err := loadSplit(*data, *split, int(*sample))
	if err != nil {
		return err
	}
	outcomes, err := measure(rows)
	if err != nil {
		return err
	}
	printTable(out, outcomes)
	printMistakes(out, outcomes, int(*misses))
	return nil
}

// apply writes each row once for every disguise that changes it.
func apply(in io.Reader, out io.Writer) error {
	rows, err := readRows(in)
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)
	for _, d := range disguise.All() {
		for _, plain := range rows {
			if disguised, changed := plain.under(d); changed {
				if err := encoder.Encode(disguised); err != nil {
					return err
				}
			}
		}
	}
	return buffered.Flush()
}
