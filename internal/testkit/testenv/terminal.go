package testenv

import (
	"os"
	"testing"

	"golang.org/x/term"
)

// Terminal returns a terminal on which nothing is typed, as the input of a command that needs one.
func Terminal(t testing.TB) *os.File {
	t.Helper()
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		Missing(t, "needs a pseudo-terminal: %v", err)
	}
	t.Cleanup(func() { _ = terminal.Close() })
	if !term.IsTerminal(int(terminal.Fd())) {
		Missing(t, "needs a system on which /dev/ptmx is a terminal")
	}
	return terminal
}
